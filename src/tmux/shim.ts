/** Implements `covey tmux-shim`. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { findExecutable } from '../host/process/spawn.ts';
import { TmuxCommandError } from './arguments.ts';
import { createSessionState } from './commands/sessions.ts';
import type { Interpreter } from './interpreter.ts';
import { buildTmuxEnvironment } from './launch.ts';

/** Registers the workspace of the `caller` pane as a tmux session, and returns the pane's tmux environment. */
async function registerCallerPane(interpreter: Interpreter, caller: string): Promise<NodeJS.ProcessEnv> {
  const { server } = interpreter;
  await interpreter.connect(true);
  const { workspace_id, terminal_id } = (await server.call('pane.get', { pane_id: caller })).pane;
  const { state } = server;
  if (!state.sessions[workspace_id]) {
    state.sessions[workspace_id] = {
      ...createSessionState(server, `covey-${workspace_id}`, process.cwd()),
      isUserWorkspace: true,
    };
    state.next.session++;
    await server.refresh();
  }
  await server.close();
  return {
    ...buildTmuxEnvironment(server, state.sessions[workspace_id]?.id ?? -1),
    TMUX_PANE: `%${state.panes[terminal_id]?.id}`,
  };
}

export async function runWithShim(interpreter: Interpreter, argv: string[]): Promise<number> {
  const { server } = interpreter;
  const [program, ...args] = argv[0] === '--' ? argv.slice(1) : argv;
  if (!program) throw new TmuxCommandError('usage: covey tmux-shim -- COMMAND [ARGS...]');
  const { caller, socket } = server.host.server;
  const tmuxEnv = caller
    ? await registerCallerPane(interpreter, caller)
    : { ...buildTmuxEnvironment(server, -1), TMUX_PANE: undefined };
  const env = { ...process.env, ...tmuxEnv, COVEY_SOCKET: socket, COVEY_SESSION: undefined };
  if (!findExecutable(program, tmuxEnv.PATH)) throw new TmuxCommandError(`${program}: command not found`);
  const child = spawn(program, args, { env, stdio: 'inherit' });
  // The terminal also sends SIGINT and SIGQUIT to the child, so they are not forwarded.
  for (const signal of ['SIGINT', 'SIGQUIT'] as const) process.on(signal, () => {});
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, 'exit');
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}
