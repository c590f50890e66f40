/** The protocol between the page and the gateway. All other messages are the server's requests, replies and events. */
import type { ViewEvents } from '../protocol/view.ts';

/** The first WebSocket subprotocol. The token is the second, because a browser can set no other handshake header. */
export const SUBPROTOCOL = 'covey.1';
export const TOKEN_KEY = 'covey-token';
export const MAX_MESSAGE_BYTES = 256 * 1024;
export const CLOSE_CODES = { rateLimited: 1008, noServer: 4503, revoked: 4401 };

export interface PageEvents extends Pick<ViewEvents, 'view.state' | 'view.frames' | 'view.alert' | 'view.closed'> {
  /** The gateway has connected to the server, and the page must attach. */
  'link.up': { read_only: boolean };
  'link.down': Record<string, never>;
}

/** The response header that gives the access level of a request's key. */
export const ACCESS_HEADER = 'x-covey-access';
