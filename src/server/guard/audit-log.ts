import { appendFileSync, statSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { type Clock, Timer } from '../../base/clock.ts';
import { stringifyJson } from '../../base/schema.ts';
import { getErrorMessage } from '../../base/text.ts';
import { ignoreMissingPath } from '../../host/fs/files.ts';
import { ApiError } from '../../protocol/errors.ts';
import { type AuditEntry, AuditLineSchema } from './audit-format.ts';

const OUTPUT_BATCH_MS = 100;
const OUTPUT_BATCH_LENGTH = 64 * 1024;
const MAX_BYTES_WITH_OUTPUT = 256 * 1024 * 1024;

/**
 * A JSON Lines log of pane output and script input. The user's keystrokes are never logged, so typed passwords are not
 * either.
 */
export class AuditLog {
  private readonly decoder = new StringDecoder();
  private readonly flushTimer: Timer;
  private pendingOutput = '';
  private byteCount: number;

  constructor(
    readonly path: string,
    clock: Clock,
  ) {
    this.byteCount = ignoreMissingPath(() => statSync(path).size) ?? 0;
    this.flushTimer = new Timer(clock, () => this.flush());
  }

  /** Throws if the entry cannot be written, so that nothing runs unrecorded. */
  record(entry: AuditEntry): void {
    this.flush();
    this.append(entry);
  }

  /** Records `entry` and ignores write errors, for events that have already happened. */
  tryRecord(entry: AuditEntry): void {
    try {
      this.record(entry);
    } catch {
      // The next line that a script sends is rejected with the write error.
    }
  }

  addOutput(chunk: Buffer): void {
    if (this.byteCount > MAX_BYTES_WITH_OUTPUT) return;
    this.pendingOutput += this.decoder.write(chunk);
    if (this.pendingOutput.length > OUTPUT_BATCH_LENGTH) this.flush();
    else this.flushTimer.start(OUTPUT_BATCH_MS);
  }

  private flush(): void {
    const text = stripVTControlCharacters(this.pendingOutput).replaceAll('\r', '');
    this.pendingOutput = '';
    this.flushTimer.cancel();
    if (!text) return;
    this.tryRecord({ event: 'output', text });
    if (this.byteCount > MAX_BYTES_WITH_OUTPUT) this.tryRecord({ event: 'output_limit_reached' });
  }

  private append(entry: AuditEntry): void {
    const line = `${stringifyJson(AuditLineSchema, { time: new Date(), ...entry })}\n`;
    try {
      appendFileSync(this.path, line, { mode: 0o600 });
    } catch (error) {
      throw new ApiError(
        'audit_failed',
        `the audit log cannot be written, so nothing was typed: ${getErrorMessage(error)}`,
      );
    }
    this.byteCount += line.length;
  }
}
