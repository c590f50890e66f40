import { readTextIfPresent, writeFileAtomically } from '../../../host/fs/files.ts';
import { getSocketPath } from '../../../host/fs/paths.ts';
import { withoutParentVariables } from '../../../host/process/environment.ts';
import { buildService } from '../../../host/system/service.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';
import { print } from '../../output/print.ts';

/** Variables that a service manager does not set. None of them contains a secret. */
const FORWARDED_VARIABLES = ['PATH', 'SHELL', 'LANG', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_CACHE_HOME'];
const SYSTEMD_HINT = `systemd stops your services when your last login ends, and starts them only when you log in.
To keep agents running while you are logged out, and to resume them at boot, turn on lingering:
  loginctl enable-linger`;
const LAUNCHD_HINT = 'launchd starts the agent at each login. Agents that a logout has ended are resumed then.';

export async function run(invocation: Invocation<{ print?: boolean; force?: boolean }>): Promise<void> {
  const { server, program, values } = invocation;
  const { session, socket } = server;
  const serverArgs = socket === getSocketPath(session) ? ['--session', session] : ['--socket', socket];
  // FORWARDED_VARIABLES contains no agent variable, so the manifests are not needed.
  const env = Object.fromEntries(
    Object.entries(withoutParentVariables(process.env, { isChildVariable: () => false })).filter(([name]) =>
      FORWARDED_VARIABLES.includes(name),
    ),
  );
  const { path, text, enableCommand } = buildService({
    session,
    coveyArgv: [process.execPath, program.launcher, ...serverArgs],
    env,
  });
  if (values.print) return print(text);
  if ((readTextIfPresent(path) ?? text) !== text && !values.force) {
    throw new ApiError('service_exists', `${path} exists and differs`, 'see the new one with --print, or add --force');
  }
  writeFileAtomically(path, text);
  const hint = process.platform === 'darwin' ? LAUNCHD_HINT : SYSTEMD_HINT;
  invocation.printTextOrJson(`Wrote ${path}. To use it:\n  ${enableCommand}\n\n${hint}`, {
    path,
    enable: enableCommand,
  });
}
