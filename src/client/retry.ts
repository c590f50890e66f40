/** Retries calls when the server crashes or restarts. The server uses an idempotency key so that no call runs twice. */

import { clientPolicies } from '../protocol/client-policies.precomputed.ts';
import { isApiError } from '../protocol/errors.ts';
import type { MethodName, Params, Result } from '../protocol/methods.ts';
import { appliesToCall } from '../protocol/wire.ts';
import type { Client } from './client.ts';
import type { TimeoutParams } from './deadline.ts';

/** Limits retries of a short call, because a call that repeatedly loses its connection may be crashing the server. */
const MAX_SHORT_CALL_RETRIES = 10;
const RETRY_DELAY_MS = 25;

export const sleepBeforeRetry = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));

function withRemainingTimeout(params: TimeoutParams, elapsedMs: number): TimeoutParams {
  const { timeout_ms, wait } = params;
  return {
    ...params,
    timeout_ms: timeout_ms && Math.max(0, timeout_ms - elapsedMs),
    wait: typeof wait === 'object' ? withRemainingTimeout(wait, elapsedMs) : wait,
  };
}

/**
 * `connect` must return an open client on each call. If it fails during a retry, the server has stopped, and the
 * `connection_lost` error is rethrown.
 */
export async function callWithRetry<Name extends MethodName>(
  connect: () => Promise<Client>,
  method: Name,
  params: Params<Name>,
): Promise<Result<Name>> {
  let client = await connect();
  const sent_ms = Date.now();
  const idempotencyKey = `${sent_ms.toString(36)}-${Math.random().toString(36).slice(2)}`;
  const { longRunning, restartsTimeout } = clientPolicies[method] ?? {};
  const isLongRunning = appliesToCall(longRunning, params);
  for (let retryCount = 0; ; retryCount++) {
    const attemptParams =
      retryCount && !restartsTimeout ? withRemainingTimeout(params as TimeoutParams, Date.now() - sent_ms) : params;
    try {
      return await client.call(method, attemptParams as Params<Name>, {
        key: idempotencyKey,
        sent_ms,
        repeated: retryCount > 0 || undefined,
      });
    } catch (error) {
      if (!isApiError(error, 'connection_lost') || (!isLongRunning && retryCount >= MAX_SHORT_CALL_RETRIES))
        throw error;
      await sleepBeforeRetry();
      client = await connect().catch(() => Promise.reject(error));
    }
  }
}
