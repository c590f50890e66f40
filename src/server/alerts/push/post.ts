import { setGlobalProxyFromEnv } from 'node:http';
import type { PushChannel } from '../../../config/web-and-push.ts';
import { getErrnoCode } from '../../../host/fs/files.ts';
import { FORMATS, type Message } from './formats.ts';

export interface PostResult {
  /** Never contains the URL, which is a secret. */
  problem?: string;
  /** The HTTP status of a failure. */
  status?: number;
  isRetryable?: boolean;
  /** The delay that the service requests before the next post. */
  retryAfterMs: number;
}

const TIMEOUT_MS = 10_000;
const MAX_RETRY_AFTER_MS = 24 * 60 * 60 * 1000;
const NTFY_QUOTA_ERROR = /"code": ?42908\b/;

let isProxyEnabled = false;

/** `fetch` ignores HTTPS_PROXY by default. A proxy cannot reach this machine's loopback interface. */
function enableProxy(): void {
  if (isProxyEnabled) return;
  const { no_proxy, NO_PROXY } = process.env;
  const bypassList = no_proxy || NO_PROXY || '';
  const hosts = bypassList === '*' ? '*' : `localhost,127.0.0.1,[::1],${bypassList}`;
  setGlobalProxyFromEnv({ ...process.env, no_proxy: hosts, NO_PROXY: hosts });
  isProxyEnabled = true;
}

/**
 * `Retry-After` is seconds or a date (RFC 9110). Discord also sends `X-RateLimit-*` headers when its limit is reached.
 */
function parseRetryAfterMs(headers: Headers): number {
  const isLimitReached = headers.get('x-ratelimit-remaining') === '0';
  const headerValue =
    headers.get('retry-after') ?? (isLimitReached ? headers.get('x-ratelimit-reset-after') : null) ?? '0';
  const retryAfterMs = Number.isNaN(Number(headerValue))
    ? Date.parse(headerValue) - Date.now()
    : Number(headerValue) * 1000;
  return Math.min(retryAfterMs || 0, MAX_RETRY_AFTER_MS);
}

async function readFirstChunk(body: Response['body']): Promise<string> {
  for await (const chunk of body ?? []) return Buffer.from(chunk).toString();
  return '';
}

/**
 * Makes one attempt. Redirects are not followed, because they would send the message to a URL that the user did not
 * configure.
 */
export async function postRequest(
  url: string,
  requestHeaders: Record<string, string>,
  requestBody: string | Uint8Array<ArrayBuffer>,
): Promise<PostResult> {
  try {
    enableProxy();
    const { ok, status, headers, body } = await fetch(url, {
      method: 'POST',
      headers: requestHeaders,
      body: requestBody,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const errorText = status === 429 ? await readFirstChunk(body) : '';
    body?.cancel().catch(() => {});
    const retryAfterMs = parseRetryAfterMs(headers);
    if (NTFY_QUOTA_ERROR.test(errorText))
      return { problem: 'the daily message quota is exhausted', status, retryAfterMs };
    if (ok) return { retryAfterMs };
    return {
      problem: `the service returned HTTP ${status}`,
      status,
      isRetryable: status >= 500 || status === 429 || status === 408,
      retryAfterMs,
    };
  } catch (error) {
    const { name, cause } = error as Error;
    const problem =
      name === 'TimeoutError'
        ? `no response within ${TIMEOUT_MS / 1000} s`
        : `the service is unreachable (${getErrnoCode(cause) ?? 'the request failed'})`;
    return { problem, isRetryable: true, retryAfterMs: 0 };
  }
}

export function postMessage(channel: PushChannel, message: Message): Promise<PostResult> {
  const { url, json } = FORMATS[channel.kind].buildRequest(message, channel.url);
  const headers = {
    'content-type': 'application/json',
    ...(channel.token && { authorization: `Bearer ${channel.token}` }),
  };
  return postRequest(url, headers, JSON.stringify(json));
}
