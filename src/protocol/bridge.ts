/** The handshake between a client and `covey bridge` on another machine. */
import type { ErrorBody } from './errors.ts';
import type { Build } from './version.ts';

/** Rejects options and shell syntax, because ssh substitutes the host name into a ProxyCommand. */
export const SSH_DESTINATION = /^[\w[][\w.@:%+/[\]-]*$/;

/** The prefix of the bridge's first line. Any earlier output comes from shell start-up files. */
export const GREETING_PREFIX = '\x1ecovey-bridge ';

/** While a command runs, the bridge writes this byte to stderr immediately and then every `HEARTBEAT_INTERVAL_MS`. */
export const HEARTBEAT_BYTE = '\0';
export const HEARTBEAT_INTERVAL_MS = 1000;

/** If `words` is set, the bridge runs that argv. Otherwise it connects stdin and stdout to the server socket. */
export interface BridgeRequest {
  words?: string[];
  /** The client's file descriptors that are TTYs. */
  terminals?: number[];
  session?: string;
  socket?: string;
  /** Whether to start the server and create the first workspace if they do not exist. */
  start?: boolean;
  /** A pane or agent reference to resolve to `Greeting.pane_id`. */
  target?: string;
}

export interface Greeting {
  build: Build;
  home: string;
  now_ms: number;
  /** The socket of a forwarded ssh agent. */
  ssh_agent?: string;
  pane_id?: string;
  error?: ErrorBody;
}
