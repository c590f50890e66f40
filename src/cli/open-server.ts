import type { Duplex } from 'node:stream';
import { openSocket } from '../client/client.ts';
import { ApiError } from '../protocol/errors.ts';

const BACKLOG_TIMEOUT_MS = 10_000;
const MAX_RETRY_INTERVAL_MS = 100;

/** Like `openSocket`, but retries while the server's accept queue is full. */
export async function openServerSocket(socket: string, timeoutMs = BACKLOG_TIMEOUT_MS): Promise<Duplex> {
  for (const deadlineMs = Date.now() + timeoutMs; ;) {
    try {
      return await openSocket(socket);
    } catch (error) {
      const { isBacklogFull } = await import('../host/session/sessions.ts');
      if (!(await isBacklogFull(socket, (error as NodeJS.ErrnoException).code))) throw error;
      if (Date.now() >= deadlineMs)
        throw new ApiError(
          'server_unreachable',
          `the server at ${socket} accepted no connection in ${timeoutMs} ms`,
          'run `covey doctor`',
        );
      // The jitter spreads out the clients of one burst.
      await new Promise((resolve) => setTimeout(resolve, Math.random() * MAX_RETRY_INTERVAL_MS));
    }
  }
}
