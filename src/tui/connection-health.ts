/** Reconnection delays, and the heartbeat that detects a dead remote connection. */

import type { Duplex } from 'node:stream';
import { type Clock, Timer } from '../base/clock.ts';
import { computeBackoffMs } from '../base/numbers.ts';
import type { Client } from '../client/client.ts';
import { isApiError } from '../protocol/errors.ts';

const FIRST_RETRY_MS = 50;
const MAX_RETRY_MS = 2000;
const MAX_REMOTE_RETRY_MS = 5000;

interface ConnectionErrorPolicy {
  /** The status shown in the sidebar. */
  label: string;
  retryMs: number;
}

/** These errors are rarely transient, and a host may ban an address after repeated authentication failures. */
const ERROR_POLICIES: Record<string, ConnectionErrorPolicy> = {
  remote_sign_in: { label: 'sign in', retryMs: 300_000 },
  remote_missing: { label: 'not installed', retryMs: 60_000 },
  version_mismatch: { label: 'other version', retryMs: 60_000 },
  server_not_running: { label: 'stopped', retryMs: 15_000 },
};

export const findErrorPolicy = (error: unknown): ConnectionErrorPolicy | undefined =>
  isApiError(error) ? ERROR_POLICIES[error.code] : undefined;

export const computeRetryDelayMs = (failureCount: number, remoteError?: unknown): number =>
  findErrorPolicy(remoteError)?.retryMs ??
  computeBackoffMs(failureCount, FIRST_RETRY_MS, remoteError ? MAX_REMOTE_RETRY_MS : MAX_RETRY_MS);

const HEARTBEAT_INTERVAL_MS = 500;
const HEARTBEAT_TIMEOUT_MS = 4000;
/**
 * The server closes the connection after this long without data, which is less than `HEARTBEAT_TIMEOUT_MS`. Keys
 * buffered in transit are therefore not delivered when a connection that was shown as stale recovers.
 */
export const SERVER_IDLE_TIMEOUT_MS = 3000;

/** For remote connections only, so that an idle local client never wakes. */
export function startHeartbeat(client: Client, stream: Duplex, clock: Clock): void {
  let lastReceivedMs = clock.now();
  const heartbeatTimer = new Timer(clock, () => {
    if (clock.now() - lastReceivedMs > HEARTBEAT_TIMEOUT_MS) return client.close();
    client.call('view.beat', {}).catch(() => {});
    heartbeatTimer.start(HEARTBEAT_INTERVAL_MS);
  });
  // Any received byte counts, because on a slow connection the reply may be queued behind a large frame.
  stream.on('data', () => (lastReceivedMs = clock.now()));
  client.closed.on(() => heartbeatTimer.cancel());
  heartbeatTimer.start(HEARTBEAT_INTERVAL_MS);
}
