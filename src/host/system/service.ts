/** Generates the systemd unit or launchd agent that starts a session at login. */
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { getConfigDirectory } from '../fs/paths.ts';

export interface ServiceSettings {
  session: string;
  /** The argv that runs covey on `session`. */
  coveyArgv: string[];
  env: Record<string, string>;
}

export interface Service {
  path: string;
  text: string;
  /** The shell command that enables and starts the service. */
  enableCommand: string;
}

/** systemd.syntax(7) and systemd.unit(5): quoted, with C escapes, and `%` begins a specifier. */
const quoteSystemdArg = (arg: string): string => JSON.stringify(arg).replaceAll('%', '%%');

function buildSystemdUnit({ session, coveyArgv, env }: ServiceSettings): Service {
  const name = session === 'default' ? 'covey.service' : `covey-${session}.service`;
  // systemd.service(5): `:` turns off the expansion of variables.
  const command = `:${coveyArgv.map(quoteSystemdArg).join(' ')} server`;
  const text = `[Unit]
Description=covey session ${session}

[Service]
# The unit has no main process: covey replaces a crashed server itself, and systemd must not end the panes meanwhile.
Type=oneshot
RemainAfterExit=yes
OOMPolicy=continue
ExecStart=${command} start
ExecReload=${command} restart
ExecStop=-${command} stop
TimeoutStopSec=20
TasksMax=infinity
${Object.entries(env)
  .map(([variable, value]) => `Environment=${quoteSystemdArg(`${variable}=${value}`)}`)
  .join('\n')}

[Install]
WantedBy=default.target
`;
  const enableCommand = `systemctl --user daemon-reload && systemctl --user enable --now ${name}`;
  return { path: join(dirname(getConfigDirectory()), 'systemd/user', name), text, enableCommand };
}

const formatXmlElement = (tag: string, text: string): string =>
  `<${tag}>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</${tag}>`;

function buildLaunchdAgent({ session, coveyArgv, env }: ServiceSettings): Service {
  const label = `covey.${session}`;
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${formatXmlElement('string', label)}
  <key>ProgramArguments</key>
  <array>${[...coveyArgv, 'server', 'start'].map((arg) => formatXmlElement('string', arg)).join('')}</array>
  <key>EnvironmentVariables</key>
  <dict>${Object.entries(env)
    .map(([variable, value]) => formatXmlElement('key', variable) + formatXmlElement('string', value))
    .join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`;
  const enableCommand = `launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/${label}.plist`;
  return { path: join(homedir(), 'Library/LaunchAgents', `${label}.plist`), text, enableCommand };
}

export const buildService = (settings: ServiceSettings, platform = process.platform): Service =>
  platform === 'darwin' ? buildLaunchdAgent(settings) : buildSystemdUnit(settings);
