/**
 * Runs a command line that has `--remote` or `--via`. The TUI runs locally; every other command runs on the remote
 * host.
 */
import { once } from 'node:events';
import { dialBridge } from '../../client/remote/dial.ts';
import type { Route } from '../../client/remote/route.ts';
import { HEARTBEAT_BYTE, HEARTBEAT_INTERVAL_MS } from '../../protocol/bridge.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Command, Values } from '../command.ts';
import { requireTerminal } from '../commands/attach/run.ts';
import type { Program } from '../invocation.ts';
import { isTerminal, print } from '../output/print.ts';
import { resolveRoute } from './routes.ts';

const MAX_MISSED_HEARTBEATS = 10;
const SSH_ERROR_EXIT_CODE = 255;

interface RemoteOptions {
  remote?: string;
  via?: string;
  session?: string;
  socket?: string;
  target?: string;
  pane_id?: string;
  read_only?: boolean;
  attach?: boolean;
}

async function attachRemotely(program: Program, route: Route, options: RemoteOptions): Promise<number> {
  const { target, pane_id, read_only, socket, session = socket === undefined ? route.session : undefined } = options;
  requireTerminal();
  const requestedTarget = target ?? pane_id;
  const request = { session, socket, target: requestedTarget, start: requestedTarget === undefined && !read_only };
  const initialConnection = await dialBridge(route, request, { mayPrompt: true });
  try {
    return await program.attach({
      server: { route, request: { session, socket }, first: initialConnection },
      paneId: initialConnection.greeting.pane_id,
      single: target !== undefined,
      readOnly: read_only,
    });
  } finally {
    initialConnection.disconnect();
  }
}

async function runRemoteCommand(route: Route, args: readonly string[]): Promise<number> {
  const request = { words: [...args], session: route.session, terminals: [1, 2].filter(isTerminal) };
  const { child, stderrText, disconnect } = await dialBridge(route, request, { mayPrompt: true });
  let missedHeartbeats = 0;
  let hasHeartbeat = false;
  const heartbeatTimer = setInterval(() => {
    if (hasHeartbeat && !child.stdout.isPaused() && ++missedHeartbeats > MAX_MISSED_HEARTBEATS) {
      child.kill('SIGKILL');
      disconnect();
    }
  }, HEARTBEAT_INTERVAL_MS);
  const forwardStderr = (text: string): void => {
    // Discards text before the first heartbeat, which is output of the shell's start-up files.
    const startIndex = hasHeartbeat ? 0 : text.indexOf(HEARTBEAT_BYTE);
    if (startIndex < 0) return;
    hasHeartbeat = true;
    missedHeartbeats = 0;
    process.stderr.write(text.slice(startIndex).replaceAll(HEARTBEAT_BYTE, ''));
  };
  forwardStderr(stderrText);
  child.stderr.on('data', forwardStderr);
  child.stdout.on('data', () => (missedHeartbeats = 0));
  // Installs the EPIPE handler on standard output.
  print('');
  child.stdout.pipe(process.stdout, { end: false });
  // A background process that reads the terminal would be stopped by SIGTTIN.
  if (isTerminal(0)) child.stdin.end();
  else process.stdin.pipe(child.stdin);
  const [exitCode] = await once(child, 'close');
  clearInterval(heartbeatTimer);
  if (!isTerminal(0)) process.stdin.destroy();
  if (exitCode !== null && exitCode !== SSH_ERROR_EXIT_CODE) return exitCode;
  throw new ApiError(
    'connection_lost',
    `the connection to ${route.name} was lost`,
    'the command may have taken effect',
  );
}

export async function runRemotely(
  program: Program,
  command: Command,
  values: Values,
  args: readonly string[],
): Promise<number> {
  const options: RemoteOptions = values;
  const route = await resolveRoute(options.remote, options.via);
  if (/(^| )attach$/.test(command.name)) return attachRemotely(program, route, options);
  if (!options.attach) return runRemoteCommand(route, args);
  const exitCode = await runRemoteCommand(route, [...args.filter((arg) => arg !== '--attach'), '--focus']);
  return exitCode || attachRemotely(program, route, options);
}
