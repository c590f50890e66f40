/** Authentication, origin checks and rate limiting. Tokens are re-read on each request, so revocation is immediate. */
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isLoopback } from '../base/address.ts';
import type { Clock } from '../base/clock.ts';
import { ACCESS_LEVELS, type AccessLevel, readToken, type WebOptions } from '../host/session/web-tokens.ts';

const computeDigest = (text: string): Buffer => createHash('sha256').update(text).digest();

function findAccess(
  session: string,
  credential: string,
  encodeToken: (token: string) => string,
): AccessLevel | undefined {
  return ACCESS_LEVELS.find((access) => {
    const token = readToken(session, access);
    return token !== undefined && timingSafeEqual(computeDigest(encodeToken(token)), computeDigest(credential));
  });
}

export const findAccessByToken = (session: string, token: string): AccessLevel | undefined =>
  findAccess(session, token, (storedToken) => storedToken);

/** Files are requested with the token's hash, because proxies log URLs. The hash cannot authenticate a WebSocket. */
export const findAccessByHash = (session: string, hash: string): AccessLevel | undefined =>
  findAccess(session, hash, (storedToken) => computeDigest(storedToken).toString('hex'));

/** Rejects an unexpected Host header (DNS rebinding) and cross-origin requests. */
export function isSameOriginRequest({ headers }: IncomingMessage, { hostname, tls, url }: WebOptions): boolean {
  const requestedUrl = URL.parse(`${tls ? 'https' : 'http'}://${headers.host ?? ''}`);
  if (!requestedUrl || requestedUrl.href !== `${requestedUrl.origin}/`) return false;
  // Any port is accepted, because `ssh -L` may forward from a different one.
  const isAllowedHost =
    [hostname, url && new URL(url).hostname].includes(requestedUrl.hostname) || isLoopback(requestedUrl.hostname);
  return (
    isAllowedHost && (headers.origin === undefined || headers.origin === requestedUrl.origin || headers.origin === url)
  );
}

/** A rate limiter that holds up to `burst` tokens and refills at `perSecond` tokens per second. */
export class TokenBucket {
  private availableTokens: number;
  private lastRefillMs: number;

  constructor(
    private readonly clock: Clock,
    private readonly burst: number,
    private readonly perSecond: number,
  ) {
    this.availableTokens = burst;
    this.lastRefillMs = clock.now();
  }

  take(amount = 1): boolean {
    const nowMs = this.clock.now();
    this.availableTokens = Math.min(
      this.burst,
      this.availableTokens + ((nowMs - this.lastRefillMs) * this.perSecond) / 1000,
    );
    this.lastRefillMs = nowMs;
    if (this.availableTokens < amount) return false;
    this.availableTokens -= amount;
    return true;
  }
}
