/** Append-only files with one JSON record on each line. A position is a byte offset. */
import { closeSync, constants, openSync, readSync, statSync } from 'node:fs';
import { tryParseJson } from '../../base/json.ts';
import type { RecordStore, ScanOptions } from './format.ts';

const FIRST_CHUNK_BYTES = 16 * 1024;
const CHUNK_BYTES = 256 * 1024;
/** A longer record, which only embedded images produce, would stall the server while it is parsed. */
const MAX_RECORD_BYTES = 16 * 1024 * 1024;
const RECENT_BYTES = 2 * 1024 * 1024;
const LINE_FEED = 0x0a;

export function readBytes(path: string, position: number, length: number): Buffer {
  // A FIFO at `path` must not block the server.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(fd, buffer, 0, length, position));
  } finally {
    closeSync(fd);
  }
}

/** Visits the complete `lines` that start at `offset`. Returns false if the visitor has ended the scan. */
function visitLines(lines: Buffer, offset: number, { filter, visit }: ScanOptions): boolean {
  const text = filter ? lines.toString('latin1') : '';
  for (let start = 0; start < lines.length;) {
    if (filter) {
      filter.lastIndex = start;
      const match = filter.exec(text);
      if (!match) break;
      start = text.lastIndexOf('\n', match.index) + 1;
    }
    const [lineStart, lineEnd] = [start, lines.indexOf(LINE_FEED, start)];
    if (!visit(offset + start, () => tryParseJson(lines.toString('utf8', lineStart, lineEnd)))) return false;
    start = lineEnd + 1;
  }
  return true;
}

export const jsonlStore: RecordStore = {
  *scan({ path }, options) {
    const { size } = statSync(path);
    if (size < options.from) return 0;
    let position = options.from;
    for (let length = FIRST_CHUNK_BYTES; position < size;) {
      const chunk = readBytes(path, position, Math.min(length, size - position));
      const end = chunk.lastIndexOf(LINE_FEED) + 1;
      // The agent is still writing the last line.
      if (end === 0 && chunk.length < length) break;
      if (end > 0 && !visitLines(chunk.subarray(0, end), position, options)) break;
      // The rest of a skipped record is not valid JSON, so it is skipped too.
      position += end || (length >= MAX_RECORD_BYTES ? length : 0);
      length = end > 0 ? CHUNK_BYTES : Math.min(length * 4, MAX_RECORD_BYTES);
      yield;
    }
    return position;
  },
  findRecentStart: ({ path }) => Math.max(0, statSync(path).size - RECENT_BYTES),
  getWatchPath: ({ path }) => path,
};
