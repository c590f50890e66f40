/** Builds the command and environment of a new pane, and registers the pane in the tmux state. */

import { resolve } from 'node:path';
import { compileChildVariables } from '../detect/manifest/child-variables.ts';
import { BUILT_IN_CHILD_VARIABLES } from '../host/agents/built-in-manifests.precomputed.ts';
import { mayUserManifestSet, readManifestFiles } from '../host/agents/manifest-files.ts';
import { isDirectory } from '../host/fs/files.ts';
import { withoutParentVariables } from '../host/process/environment.ts';
import { formatTmuxVariable, prependTmuxShimPath } from '../host/session/shims.ts';
import type { PaneInfo } from '../protocol/records.ts';
import type { Arguments } from './arguments.ts';
import { type Environment, type Pane, type SessionState, setActivePane, setActiveWindow } from './model.ts';
import { getSessionOption } from './options.ts';
import { printPanes, renderFormat } from './render.ts';
import type { Server } from './server.ts';

export const PANE_ADDRESS = '#{session_name}:#{window_index}.#{pane_index}';

export const parseEnvironmentFlags = (args: Arguments): Environment =>
  Object.fromEntries(args.getAll('e').flatMap((pair) => (/^[^=]+=/.test(pair) ? [pair.split(/=(.*)/s, 2)] : [])));

/** A session inherits the environment of the command that created it, so credentials never leak between callers. */
export async function loadInheritedEnvironment(): Promise<Record<string, string>> {
  // The manifest parser takes about as long to load as the rest of the command takes to run.
  const pattern = compileChildVariables(
    mayUserManifestSet('child_variables')
      ? new (await import('../detect/catalog.ts')).Catalog(readManifestFiles()).manifests
      : BUILT_IN_CHILD_VARIABLES,
  );
  // covey sets these three variables itself.
  const env = { ...process.env, TERM: null, COLORTERM: null, SSH_AUTH_SOCK: null };
  return withoutParentVariables(env, { isChildVariable: (name) => pattern.test(name) });
}

export const buildTmuxEnvironment = (
  server: Server,
  sessionId: number,
  path = process.env.PATH,
): Record<'TMUX' | 'PATH', string> => ({
  TMUX: formatTmuxVariable(server.socket, server.pid, sessionId),
  PATH: prependTmuxShimPath(server.host.launcher, path),
});

/** Builds the environment of a program that runs outside a pane, such as that of `run-shell`. */
export function buildCommandEnvironment(server: Server, session: SessionState | undefined): NodeJS.ProcessEnv {
  const entries = Object.entries({ ...server.state.env, ...session?.env }).map(([name, value]) => [
    name,
    value ?? undefined,
  ]);
  return {
    ...process.env,
    ...Object.fromEntries(entries),
    ...buildTmuxEnvironment(server, session?.id ?? -1),
    COVEY_SOCKET: server.host.server.socket,
    COVEY_SESSION: undefined,
  };
}

/** Resolves `-c`. As in tmux, a missing directory falls back to the home directory. */
export async function resolveStartDirectory(server: Server, args: Arguments, contextPane?: Pane): Promise<string> {
  // A hook may run in any process, whose directory means nothing to the session.
  const baseDirectory = (!server.hasClient && contextPane?.window.session.state.cwd) || '.';
  const directory = resolve(baseDirectory, await renderFormat(server, args.get('c') ?? '.', contextPane));
  return isDirectory(directory) ? directory : '~';
}

export function buildLaunchParams(
  server: Server,
  session: SessionState,
  args: Arguments,
  paneId = server.state.next.pane,
): { command?: string[]; env: Environment; keep_open: true } {
  const { state } = server;
  const getOption = (name: string): string | undefined => getSessionOption(state, session, name);
  const shell = getOption('default-shell');
  const commandLine = args.positionals[0] || getOption('default-command');
  const explicitEnv = parseEnvironmentFlags(args);
  // A `screen` or `tmux` type describes tmux's own emulator, whose keys and sequences differ from covey's.
  const terminalType = state.options.server['default-terminal']?.replace(/^(screen|tmux).*/s, '');
  const env = {
    ...state.env,
    ...session.env,
    ...(terminalType && { TERM: terminalType }),
    ...explicitEnv,
    ...(shell && { SHELL: shell }),
    TMUX_PANE: `%${paneId}`,
  };
  const shellArgv = commandLine
    ? [shell ?? process.env.SHELL ?? '/bin/sh', '-c', commandLine]
    : shell
      ? [shell]
      : undefined;
  return {
    command: args.positionals.length > 1 ? args.positionals : shellArgv,
    env: { ...env, ...buildTmuxEnvironment(server, session.id, explicitEnv.PATH ?? undefined) },
    keep_open: true,
  };
}

const MAX_HISTORY_LINES = 1_000_000;

/** Assigns a tmux pane id to a newly opened pane. */
export function registerPane(server: Server, info: PaneInfo, args: Arguments): void {
  server.createdPaneId = server.state.next.pane;
  server.state.panes[info.terminal_id] = {
    id: server.state.next.pane++,
    options: {},
    isTmuxOwned: true,
    command: args.positionals,
    startDirectory: info.cwd,
  };
}

/** Applies `-d`, `-P` and `-F` after a command has opened or moved a pane. */
export async function finishPaneCommand(
  server: Server,
  { terminal_id }: PaneInfo,
  args: Arguments,
  format = PANE_ADDRESS,
  selectionScope?: 'window' | 'pane' | 'both',
): Promise<Pane> {
  await server.refresh();
  const pane = server.panes.find(({ info }) => info.terminal_id === terminal_id);
  if (!pane) throw new Error('the new pane has been closed');
  const historyLimit = getSessionOption(server.state, pane.window.session.state, 'history-limit');
  if (historyLimit)
    await server.call('pane.raise_history_limit', {
      pane_id: pane.info.pane_id,
      lines: Math.min(Number(historyLimit), MAX_HISTORY_LINES),
    });
  if (selectionScope && !args.has('d')) {
    if (selectionScope !== 'window') setActivePane(pane);
    if (selectionScope !== 'pane') setActiveWindow(pane.window);
    server.currentPaneId = pane.state.id;
    await server.showCurrentPane(pane.window.session);
  }
  if (args.has('P')) await printPanes(server, args.get('F') ?? format, [pane]);
  return pane;
}
