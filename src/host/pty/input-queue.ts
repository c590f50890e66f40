import { writeSync } from 'node:fs';
import { systemClock, Timer } from '../../base/clock.ts';
import { getErrnoCode } from '../fs/files.ts';

export const MAX_QUEUED_INPUT_BYTES = 64 * 1024 * 1024;
const MAX_RETRY_DELAY_MS = 128;
const MAX_BYTES_PER_FLUSH = 256 * 1024;

/**
 * Writes to a PTY without blocking. Node cannot wait for a PTY to become writable, so writes are retried with backoff.
 */
export class InputQueue {
  private chunks: Uint8Array[] = [];
  private queuedBytes = 0;
  private retryDelayMs = 1;
  private waiters: (() => void)[] = [];
  private readonly retryTimer = new Timer(systemClock, () => this.flush());

  constructor(private readonly fd: number) {}

  write(bytes: Uint8Array): boolean {
    if (this.queuedBytes + bytes.length > MAX_QUEUED_INPUT_BYTES) return false;
    this.chunks.push(bytes);
    this.queuedBytes += bytes.length;
    this.flush();
    return true;
  }

  get pendingInput(): Buffer {
    return Buffer.concat(this.chunks);
  }

  waitForDrain(): Promise<void> {
    return this.queuedBytes === 0 ? Promise.resolve() : new Promise((resolve) => this.waiters.push(resolve));
  }

  flush(): void {
    if (this.chunks.length === 0) return;
    let totalWrittenBytes = 0;
    try {
      for (let chunk = this.chunks[0]; chunk && totalWrittenBytes < MAX_BYTES_PER_FLUSH; chunk = this.chunks[0]) {
        const writtenBytes = writeSync(this.fd, chunk, 0, Math.min(chunk.length, MAX_BYTES_PER_FLUSH));
        totalWrittenBytes += writtenBytes;
        if (writtenBytes < chunk.length) this.chunks[0] = chunk.subarray(writtenBytes);
        else this.chunks.shift();
      }
    } catch (error) {
      if (getErrnoCode(error) !== 'EAGAIN') this.chunks = [];
    }
    this.queuedBytes -= totalWrittenBytes;
    this.retryDelayMs = totalWrittenBytes > 0 ? 1 : Math.min(this.retryDelayMs * 2, MAX_RETRY_DELAY_MS);
    if (this.chunks.length === 0) this.clear();
    else if (totalWrittenBytes > 0) this.retryTimer.restart(this.retryDelayMs);
    else this.retryTimer.start(this.retryDelayMs);
  }

  clear(): void {
    this.chunks = [];
    this.queuedBytes = 0;
    this.retryTimer.cancel();
    for (const resolve of this.waiters.splice(0)) resolve();
  }
}
