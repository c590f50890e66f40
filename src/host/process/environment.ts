/** The environment of a new pane. */

import { quoteShellArg } from '../../base/text.ts';
import { getHerdrConfigPath, getSshAgentPath } from '../fs/paths.ts';
import type { SessionAddress } from '../session/sessions.ts';
import { getShimDirectory } from '../session/shims.ts';
import { runProcess } from './run.ts';
import { adaptCommandLine, getShellName } from './shell-syntax.ts';

type Env = Record<string, string>;

const buildAlternationPattern = (...patterns: string[]): RegExp => new RegExp(`^(${patterns.join('|')})$`);

/** The part of the manifest catalog that this layer needs. */
export interface ChildVariableMatcher {
  isChildVariable(name: string): boolean;
}

/** Set by many agents, so they belong to no manifest. */
const COMMON_AGENT_VARIABLES = ['AI_AGENT', 'AGENT'];
// These variables identify the multiplexer, npm script, terminal, login session or systemd unit that started the
// server.
const PARENT_IDENTITY_PATTERN = buildAlternationPattern(
  'COVEY_(SESSION|AGENT|SOCKET|PANE_ID|TERMINAL_ID)|HERDR_.*|TMUX(_PANE)?|STY|WINDOW|TERMCAP|ZELLIJ(_SESSION_NAME|_PANE_ID)?',
  'npm_.*|INIT_CWD|PNPM_SCRIPT_SRC_DIR',
  'TERM_PROGRAM.*|TERM_SESSION_ID|TERMINAL_EMULATOR|LC_TERMINAL.*|WINDOWID|VTE_VERSION|COLORFGBG|INSIDE_EMACS|NVIM',
  '(KITTY|WEZTERM|ITERM|ALACRITTY|GHOSTTY|KONSOLE|GNOME_TERMINAL|TILIX|TERMINATOR|XTERM|WARP|WT|VSCODE)_.*',
  'SSH_(TTY|CLIENT|CONNECTION)|GPG_TTY|XDG_SESSION_ID|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|NOTIFY_SOCKET',
  'OSC7577_TOKEN|COLUMNS|LINES|SHLVL|OLDPWD|_',
);
// Agents and npm set these values to disable prompts, pagers and colour in their commands.
const NON_INTERACTIVE_PATTERN =
  /^((GIT_EDITOR|GIT_SEQUENCE_EDITOR)=true|(GIT_|GH_)?PAGER=cat|NO_COLOR=1|GIT_TERMINAL_PROMPT=0|COLORTERM=|COREPACK_ENABLE_AUTO_PIN=0|NoDefaultCurrentDirectoryInExePath=1)$/;
const NPM_VARIABLE_PATTERN = /^(NODE|COLOR)=/;
const NPM_BIN_DIRECTORY_PATTERN = /\/node_modules\/\.bin$|\/node-gyp-bin$/;
export const SHELL_TIMEOUT_MS = 10_000;

export const DESKTOP_VARIABLES = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'DBUS_SESSION_BUS_ADDRESS',
  'XDG_RUNTIME_DIR',
];

/**
 * Whether variable `name` is valid for one login session only, and so is stale in a program restarted after a reboot.
 */
export const isLoginScopedVariable = (name: string): boolean =>
  DESKTOP_VARIABLES.includes(name) ||
  /^(SSH_(AUTH_SOCK|AGENT_PID)|PWD|TMPDIR|TERM|COLORTERM|PS\d|BASH_FUNC_.*)$/.test(name);

export function withoutParentVariables(
  env: Record<string, string | null | undefined>,
  catalog: ChildVariableMatcher,
): Env {
  const isAgentVariable = (name: string): boolean =>
    COMMON_AGENT_VARIABLES.includes(name) || catalog.isChildVariable(name);
  const isStartedByAgent = Object.keys(env).some(isAgentVariable);
  const isStartedByNpm = env.npm_execpath !== undefined;
  const shouldInherit = ([name, value]: [string, unknown]): boolean =>
    typeof value === 'string' &&
    !isAgentVariable(name) &&
    !PARENT_IDENTITY_PATTERN.test(name) &&
    !(isStartedByAgent && NON_INTERACTIVE_PATTERN.test(`${name}=${value}`)) &&
    !(isStartedByNpm && NPM_VARIABLE_PATTERN.test(`${name}=`)) &&
    !(name === 'GIT_ASKPASS' && env.VSCODE_GIT_ASKPASS_MAIN);
  const filteredEnv = Object.fromEntries(Object.entries(env).filter(shouldInherit)) as Env;
  const pathDirectories =
    isStartedByNpm && filteredEnv.PATH?.split(':').filter((directory) => !NPM_BIN_DIRECTORY_PATTERN.test(directory));
  return pathDirectories ? { ...filteredEnv, PATH: pathDirectories.join(':') } : filteredEnv;
}

/** Returns the argv that runs `line` after the start-up files of `shell`. With -c, nushell reads them only at login. */
export const buildInteractiveCommand = (shell: string[], line: string): string[] => [
  ...shell,
  ...(getShellName(shell[0] ?? '') === 'nu' && !shell.includes('-l') ? ['-l'] : []),
  '-i',
  '-c',
  line,
];

/**
 * Returns the environment of a new `shell` after it has read its start-up files, or `env` if the shell does not print
 * it.
 */
export async function readShellEnvironment(shell: string[], env: Env): Promise<Env> {
  const printCommand = [
    process.execPath,
    '-p',
    'String.fromCharCode(0) + JSON.stringify(process.env) + String.fromCharCode(0)',
  ]
    .map(quoteShellArg)
    .join(' ');
  const { stdout } = await runProcess(buildInteractiveCommand(shell, adaptCommandLine(shell[0] ?? '', printCommand)), {
    env,
    cwd: '/',
    timeoutMs: SHELL_TIMEOUT_MS,
  });
  const json = /\0(\{".*"\})\0/.exec(stdout)?.[1];
  return json ? JSON.parse(json) : env;
}

export interface PaneIdentity extends SessionAddress {
  workspaceId: string;
  tabId: string;
  paneId: string;
}

export function buildPaneEnvironment(
  inheritedEnv: NodeJS.ProcessEnv,
  patch: Record<string, string | null>,
  { socket, session, launcher, workspaceId, tabId, paneId }: PaneIdentity,
  catalog: ChildVariableMatcher,
): Record<string, string> {
  const defaults = { TERM: 'xterm-256color', COLORTERM: 'truecolor', SSH_AUTH_SOCK: getSshAgentPath(session) };
  const patchedEnv = { ...withoutParentVariables(inheritedEnv, catalog), ...defaults, ...patch };
  const env: Record<string, string> = Object.fromEntries(
    Object.entries(patchedEnv).filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
  const launcherDirectory = launcher.slice(0, launcher.lastIndexOf('/'));
  return {
    ...env,
    PATH: [
      ...new Set([
        launcherDirectory,
        ...(env.PATH ?? '/usr/local/bin:/usr/bin:/bin').split(':'),
        getShimDirectory(launcher, 'herdr'),
      ]),
    ].join(':'),
    COVEY_SOCKET: socket,
    COVEY_PANE_ID: paneId,
    HERDR_ENV: '1',
    HERDR_SOCKET_PATH: socket,
    HERDR_CONFIG_PATH: getHerdrConfigPath(),
    HERDR_BIN_PATH: `${getShimDirectory(launcher, 'herdr')}/herdr`,
    HERDR_WORKSPACE_ID: workspaceId,
    HERDR_TAB_ID: tabId,
    HERDR_PANE_ID: paneId,
    ...(session === 'default' ? {} : { HERDR_SESSION: session }),
  };
}
