import { formatCount } from '../../../base/text.ts';
import { loadNativePty } from '../../../host/pty/native.ts';
import { ApiError, isApiError } from '../../../protocol/errors.ts';
import type { Invocation } from '../../invocation.ts';
import { printLine } from '../../output/print.ts';
import { confirmStop } from './confirm-stop.ts';

export function runServer({ program, server: { socket, session } }: Invocation): Promise<void> {
  return program.runServer({ socket, session, launcher: program.launcher });
}

export async function runServerStart(invocation: Invocation): Promise<void> {
  const pong = await invocation.call('ping', {});
  if (invocation.json) await invocation.printResult(pong);
}

/** Returns after the server has closed the connection, so that the next command can start a new server. */
export async function stopServer(invocation: Invocation): Promise<object> {
  const client = await invocation.connect();
  const closed = new Promise<void>((resolve) => client.closed.on(resolve));
  // A request left in a hung server's socket would stop it later, after this command has reported a failure.
  await client.call('ping', {}).catch((error) => isApiError(error, 'server_unresponsive') && Promise.reject(error));
  const result = await client.call('server.stop', {});
  await closed;
  return result;
}

export async function runServerStop(invocation: Invocation<{ yes?: boolean }>): Promise<void> {
  await confirmStop(invocation);
  const result = await stopServer(invocation);
  if (invocation.json) await invocation.printResult(result);
}

export async function runServerRestart(invocation: Invocation): Promise<void> {
  const client = await invocation.connect();
  // The server's startup check of this build would also fail, but its error truncates the remedy.
  loadNativePty();
  const closed = new Promise<void>((resolve) => client.closed.on(resolve));
  await client.call('server.restart', { command: [process.execPath, invocation.program.launcher] });
  await closed;
  const { upgrade_failed, log, panes } = await invocation.call('server.health', {});
  if (upgrade_failed) {
    const message = 'the new build failed to start, so the previous build continues to serve all panes';
    throw new ApiError('restart_failed', message, `see ${log}`);
  }
  const pong = await invocation.call('ping', {});
  if (invocation.json) await invocation.printResult(pong);
  else printLine(`covey ${pong.server.version} has taken over ${formatCount(panes.length, 'pane')}`);
}
