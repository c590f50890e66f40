/** Finds a program, and the variables that it starts with, as if the user had typed its name at a new shell. */
import { quoteShellArg } from '../../base/text.ts';
import type { EnvPatch, Workspace } from '../../core/topology.ts';
import { buildInteractiveCommand, readShellEnvironment, SHELL_TIMEOUT_MS } from '../../host/process/environment.ts';
import { runProcess } from '../../host/process/run.ts';
import { getShellName } from '../../host/process/shell-syntax.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import { buildWorkspaceEnv } from '../profiles/profiles.ts';
import { buildHelperEnvironment } from '../session/environment.ts';
import type { Session } from '../session/session.ts';

type Env = Record<string, string>;

export interface ShellLaunch {
  argv: string[];
  /** The changes that the start-up files make. */
  startupEnv: EnvPatch;
  isFound: boolean;
}

const SHELL_STATE_VARIABLE = /^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|GPG_TTY|PS\d|PROMPT\w*|COVEY_\w+|HERDR_\w+)$/;
const SEARCH_PATH_LIFETIME_MS = 60_000;

const pendingReads = new Map<string, Promise<Env>>();
const searchPaths = new WeakMap<Session, { expiryMs: number; path: Promise<string> }>();

/** Agents that start together share one shell. */
function readEnvironment(shell: string[], env: Env): Promise<Env> {
  const key = JSON.stringify([shell, env]);
  return pendingReads.getOrInsertComputed(key, () =>
    readShellEnvironment(shell, env).finally(() => pendingReads.delete(key)),
  );
}

/** `terminal.shell` may be any program or script, which must not be run to read its variables. */
const isKnownShell = ([program = '', ...args]: string[]): boolean =>
  /^(sh|bash|dash|ash|zsh|fish|m?ksh|t?csh|nu)$/.test(getShellName(program)) &&
  !args.some((arg) => /^-[a-z]*c$/.test(arg));

const toLoginShell = (shell: string[]): string[] => (shell.includes('-l') ? shell : [...shell, '-l']);

function diffEnvironments(baseEnv: Env, shellEnv: Env): EnvPatch {
  const changedNames = Object.keys({ ...baseEnv, ...shellEnv }).filter(
    (name) => baseEnv[name] !== shellEnv[name] && !SHELL_STATE_VARIABLE.test(name),
  );
  return Object.fromEntries(changedNames.map((name) => [name, shellEnv[name] ?? null]));
}

/** Tries a pane's shell, then a login shell, which also reads `.profile`, and then aliases and functions. */
export async function resolveShellLaunch(
  session: Session,
  workspace: Workspace | undefined,
  argv: string[],
  requestedEnv: EnvPatch = {},
): Promise<ShellLaunch> {
  const [program = ''] = argv;
  const env = buildHelperEnvironment(
    session,
    {},
    { ...(workspace && buildWorkspaceEnv(session, workspace)), ...requestedEnv },
  );
  const shell = session.settings.getShellCommand(env);
  if (!isKnownShell(shell)) return { argv, startupEnv: {}, isFound: findExecutable(program, env.PATH) !== undefined };
  const hasProgram = ({ PATH }: Env): boolean => program.includes('/') || findExecutable(program, PATH) !== undefined;
  const shellEnv = await readEnvironment(shell, env);
  const startupEnv = diffEnvironments(env, shellEnv);
  if (hasProgram(shellEnv)) return { argv, startupEnv, isFound: true };
  // A start-up file may replace PATH instead of extending it.
  if (hasProgram(env))
    return { argv, startupEnv: { ...startupEnv, PATH: `${shellEnv.PATH}:${env.PATH}` }, isFound: true };
  const loginEnv = await readEnvironment(toLoginShell(shell), env);
  if (hasProgram(loginEnv))
    return { argv, startupEnv: { ...startupEnv, ...diffEnvironments(env, loginEnv) }, isFound: true };
  const lookupCommand = buildInteractiveCommand(shell, `type ${quoteShellArg(program)}`);
  const { exitCode } = await runProcess(lookupCommand, { env, cwd: '/', timeoutMs: SHELL_TIMEOUT_MS });
  if (exitCode !== 0) return { argv, startupEnv, isFound: false };
  return { argv: buildInteractiveCommand(shell, argv.map(quoteShellArg).join(' ')), startupEnv: {}, isFound: true };
}

/** Returns every directory that `resolveShellLaunch` searches. It is cached, because menus wait for it. */
export function readSearchPath(session: Session): Promise<string> {
  const cached = searchPaths.get(session);
  if (cached && session.clock.now() < cached.expiryMs) return cached.path;
  const env = buildHelperEnvironment(session, {}, {});
  const shell = session.settings.getShellCommand(env);
  const shells = isKnownShell(shell) ? [shell, toLoginShell(shell)] : [];
  const path = Promise.all(shells.map((argv) => readEnvironment(argv, env))).then((shellEnvs) =>
    [env, ...shellEnvs].map(({ PATH }) => PATH).join(':'),
  );
  searchPaths.set(session, { expiryMs: session.clock.now() + SEARCH_PATH_LIFETIME_MS, path });
  return path;
}
