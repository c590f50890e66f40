/** Runs a tmux command line. A failure prints one line on standard error and returns exit code 1. */

import type { TmuxHost } from '../client/tmux-host.ts';
import { splitTmuxCommands } from '../config/tmux-script.ts';
import { resolveTmuxSocket } from '../host/session/shims.ts';
import { Arguments } from './arguments.ts';
import { ensureHookWatcher, runHookWatcher, WATCH_FLAG } from './hook-watcher.ts';
import { formatError, Interpreter } from './interpreter.ts';
import { getCurrentPane } from './model.ts';
import { PIPE_FLAG, runPipeHelper } from './pipe.ts';
import { Server } from './server.ts';
import { runWithShim } from './shim.ts';
import { TMUX_VERSION } from './variables.ts';

/** A command that fails to parse may still be an alias that a running server defines. */
function startsServer(interpreter: Interpreter, commands: string[][]): boolean {
  try {
    return interpreter.parseCommands(commands).some(({ command }) => command.startsServer);
  } catch {
    return false;
  }
}

async function runCommands(host: TmuxHost, argv: string[]): Promise<number> {
  const globalArgs = new Arguments('tmux', '2f:L:NqS:T:uV', argv, 'cCDlv');
  if (globalArgs.has('V')) {
    host.print(`tmux ${TMUX_VERSION}\n`);
    return 0;
  }
  const server = new Server(host, resolveTmuxSocket(globalArgs.get('S'), globalArgs.get('L')));
  const interpreter = new Interpreter(server);
  const commands = splitTmuxCommands(globalArgs.positionals.length > 0 ? globalArgs.positionals : ['new-session']);
  const canStart = startsServer(interpreter, commands) && !globalArgs.has('N');
  // A kill command may close the pane in which this process runs.
  if (host.server.insidePane && globalArgs.positionals.some((arg) => /^(kill|unlink|-\w*k)/.test(arg)))
    process.on('SIGHUP', () => {});
  try {
    await interpreter.connect(canStart, globalArgs.getAll('f')).catch((error) => {
      // An invalid command is a more useful error than the missing server.
      interpreter.parseCommands(commands);
      throw error;
    });
    for (const command of interpreter.parseCommands(commands)) await interpreter.runCommand(command);
  } finally {
    await ensureHookWatcher(server);
    await server.close();
    for (const warning of server.warnings) process.stderr.write(`${formatError(warning)}\n`);
  }
  const { attachment, sessions } = server;
  const session = sessions.find(({ state }) => state.id === attachment?.sessionId);
  return attachment && session
    ? host.attach(getCurrentPane(session).info.pane_id, attachment.readOnly)
    : server.exitCode;
}

export async function runTmux(mode: 'command' | 'shim', argv: string[], host: TmuxHost): Promise<number> {
  const createInterpreter = (): Interpreter =>
    new Interpreter(new Server(host, resolveTmuxSocket(undefined, undefined)));
  try {
    if (mode === 'shim') return await runWithShim(createInterpreter(), argv);
    if (argv[0] === WATCH_FLAG) await runHookWatcher(createInterpreter());
    else if (argv[0] === PIPE_FLAG) await runPipeHelper(createInterpreter().server, argv.slice(1));
    else return await runCommands(host, argv);
    return 0;
  } catch (error) {
    process.stderr.write(`${formatError(error)}\n`);
    return 1;
  }
}
