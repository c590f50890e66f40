/** The message envelopes on the socket: one JSON value per line. */
import type { ErrorBody } from './errors.ts';
import type { WaitCondition } from './method.ts';

export const MAX_REQUEST_BYTES = 8 * 1024 * 1024;

export interface Request {
  id?: string;
  method: string;
  params: object;
  /** The id of the pane that sends the request. */
  caller?: string;
  /** The idempotency key of a call that may be retried after a crash and must take effect only once. */
  once?: { key: string; sent_ms: number; repeated?: boolean };
}

export type Reply = { id: string; result: object } | { id: string; error: ErrorBody };

/** Splits a byte stream into lines, in time linear in the byte count regardless of chunk sizes. */
export class LineSplitter {
  private pendingChunks: Buffer[] = [];
  private bufferedBytes = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly onLine: (line: string) => void,
  ) {}

  /** Returns false if a line exceeds `maxBytes`. */
  push(chunk: Buffer): boolean {
    let start = 0;
    for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a, start)) {
      if (this.bufferedBytes + end - start > this.maxBytes) return false;
      const line = this.bufferedBytes
        ? Buffer.concat([...this.pendingChunks, chunk.subarray(start, end)]).toString()
        : chunk.toString('utf8', start, end);
      this.pendingChunks = [];
      this.bufferedBytes = 0;
      start = end + 1;
      this.onLine(line);
    }
    if (start < chunk.length) this.pendingChunks.push(chunk.subarray(start));
    this.bufferedBytes += chunk.length - start;
    return this.bufferedBytes <= this.maxBytes;
  }
}

export const appliesToCall = (policy: WaitCondition | undefined, params: object): boolean =>
  policy === 'if-waiting' ? 'wait' in params && Boolean(params.wait) : policy === true;
