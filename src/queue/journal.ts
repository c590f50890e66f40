/** The append-only journal. The runner and the commands all append to it, and each replays the others' new lines. */

import { fdatasyncSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { parseJson, stringifyJson } from '../base/schema.ts';
import { getErrorMessage } from '../base/text.ts';
import { ignoreMissingPath } from '../host/fs/files.ts';
import { type Entry, JOURNAL_VERSION, type Line } from './core/entries.ts';
import type { QueueState } from './core/state.ts';
import { LineSchema } from './formats.ts';

const NEWLINE = 10;
/** Terminates a line truncated by a power failure or a full disk. No action depended on that line, so it is skipped. */
const TORN_LINE_MARKER = '\t(torn)';

export class Journal {
  private readFd: number | undefined;
  private writeFd: number | undefined;
  private offset = 0;
  private endsMidLine = false;

  constructor(
    readonly path: string,
    private readonly state: QueueState,
  ) {
    this.replayNewLines();
  }

  /** Applies new lines to the state. Returns false if there were none. */
  replayNewLines(): boolean {
    this.readFd ??= ignoreMissingPath(() => openSync(this.path, 'r'));
    if (this.readFd === undefined) return false;
    const buffer = Buffer.allocUnsafe(Math.max(0, fstatSync(this.readFd).size - this.offset));
    const bytes = buffer.subarray(0, readSync(this.readFd, buffer, 0, buffer.length, this.offset));
    const completeByteCount = bytes.lastIndexOf(NEWLINE) + 1;
    this.endsMidLine = completeByteCount < bytes.length;
    this.offset += completeByteCount;
    for (const text of bytes.toString('utf8', 0, completeByteCount).split('\n')) this.replayLine(text);
    return completeByteCount > 0;
  }

  /** Appends the entries. They are synced to disk and applied to the state before this returns. */
  record(entryOrEntries: Entry | Entry[]): void {
    const entries = [entryOrEntries].flat();
    if (entries.length === 0) return;
    this.writeFd ??= openSync(this.path, 'a', 0o600);
    this.replayNewLines();
    const header: Entry[] = this.state.lineCount === 0 ? [{ type: 'journal', version: JOURNAL_VERSION }] : [];
    const lines = [...header, ...entries].map(
      (entry) => `${stringifyJson(LineSchema, { at: Date.now(), ...entry })}\n`,
    );
    writeFileSync(this.writeFd, (this.endsMidLine ? `${TORN_LINE_MARKER}\n` : '') + lines.join(''));
    fdatasyncSync(this.writeFd);
    this.replayNewLines();
  }

  private replayLine(text: string): void {
    if (!text || text.endsWith(TORN_LINE_MARKER)) return;
    let line: Line;
    try {
      line = parseJson(LineSchema, text, `${this.path}:${this.state.lineCount + 1}`);
    } catch (error) {
      throw new Error(
        `${getErrorMessage(error)}; the journal is damaged or from a newer covey, so the task states are unknown`,
      );
    }
    if (this.state.lineCount === 0 && line.type !== 'journal') {
      throw new Error(`${this.path} has no version, and this covey reads version ${JOURNAL_VERSION}`);
    }
    if ('step' in line && line.step > this.state.lineCount)
      throw new Error(`${this.path} is damaged: lines are missing`);
    this.state.apply(line);
  }
}
