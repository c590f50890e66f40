/** Connects to the selected server. */
import type { Duplex } from 'node:stream';
import { getErrorMessage } from '../base/text.ts';
import { Client } from '../client/client.ts';
import type { ServerChoice } from '../host/session/server-choice.ts';
import { ApiError, isApiError } from '../protocol/errors.ts';
import type { Params } from '../protocol/methods.ts';
import { BUILD } from '../protocol/version.ts';
import { openServerSocket } from './open-server.ts';
import { printError } from './output/print.ts';

const NO_LISTENER_CODES = ['ENOENT', 'ECONNREFUSED', 'ENOTDIR'];
const WRONG_SERVER_CODES = /^(server_not_running|(workspace|tab|pane|target_pane|agent|agent_pane)_not_found)$/;

export type ConnectOptions = Params<'hello'> & {
  /** Start a server if there is none. */
  start?: boolean;
};

export class Connector {
  constructor(
    readonly server: ServerChoice,
    private readonly launcher: string,
  ) {}

  /** Opens the raw socket, without sending `hello`. */
  async open({ start }: ConnectOptions = {}): Promise<Duplex> {
    const { socket, session } = this.server;
    try {
      return await openServerSocket(socket);
    } catch (error) {
      if (isApiError(error)) throw error;
      if (!NO_LISTENER_CODES.includes((error as NodeJS.ErrnoException).code ?? '')) {
        const hint =
          (error as NodeJS.ErrnoException).code === 'EPERM'
            ? 'a sandbox may deny Unix sockets: ask the user to allow this socket or to approve the command outside the sandbox'
            : undefined;
        throw new ApiError('server_unreachable', `cannot reach ${socket}: ${getErrorMessage(error)}`, hint);
      }
    }
    if (!start)
      throw new ApiError(
        'server_not_running',
        'no server is running',
        '`covey` or `covey workspace create` starts one',
      );
    const { startServer } = await import('../host/session/start-server.ts');
    for (const message of await startServer({ socket, session, launcher: this.launcher })) printError({ message });
    return this.open();
  }

  /** Does not await the `hello` reply, so `hello` is pipelined with the first request. */
  async connect({ start, ...hello }: ConnectOptions = {}): Promise<Client> {
    const client = new Client(await this.open({ start }), this.server.caller, true);
    // A server judges its own panes by their processes, but cannot tell what runs in a pane of another server.
    const origin = this.server.insidePane && !this.server.caller ? 'agent' : 'script';
    // If `hello` fails, the next call also fails and reports the error.
    client.call('hello', { origin, build: BUILD, ...hello }).catch(() => {});
    return client;
  }

  /**
   * If `error` may result from selecting the wrong server, adds the socket, the reason for its selection and the other
   * running sessions.
   */
  async annotateError(error: unknown): Promise<unknown> {
    if (!isApiError(error) || !WRONG_SERVER_CODES.test(error.code)) return error;
    const { socket, reason } = this.server;
    const { listSessions } = await import('../host/session/sessions.ts');
    const otherSessions = (await listSessions()).filter((other) => other.running && other.socket_path !== socket);
    const runningNames = otherSessions.map(({ name }) => name).join(', ') || 'none';
    const serverDetails = `socket ${socket}, chosen ${reason}; other running sessions: ${runningNames}`;
    if (error.code === 'server_not_running')
      return new ApiError(error.code, `${error.message}: ${serverDetails}`, error.hint);
    // Herdr's clients match the entire message "pane w1:p9 not found", so the details go in the hint.
    return new ApiError(error.code, error.message, [serverDetails, error.hint].filter(Boolean).join('\n'));
  }
}
