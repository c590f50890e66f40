/** Parts that the formats have in common. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { getString, tryParseJson } from '../../base/json.ts';
import { isLimitMessage } from '../../detect/usage/limit-message.ts';
import { listDirectory, readHead } from '../fs/files.ts';
import type { TranscriptEvent } from './events.ts';

const MAX_HEADER_BYTES = 256 * 1024;
/** File times come from a coarser clock than `Date.now()`. */
const MTIME_TOLERANCE_MS = 2000;

/** An id becomes part of a path and of a command line. */
export const isConversationId = (id: string | undefined): id is string => /^\w[\w.-]{0,127}$/.test(id ?? '');

export const getTimestampMs = (record: unknown): number => Date.parse(getString(record, 'timestamp') ?? '') || 0;

/** Returns `content` if it is a string, and otherwise the text of its blocks. */
export const getContentText = (content: unknown): string =>
  Array.isArray(content)
    ? content.flatMap((block) => getString(block, 'text') ?? []).join('\n')
    : (getString(content) ?? '');

export const createFailureEvent = (timeMs: number, message: string, isLimit = false): TranscriptEvent => ({
  type: 'end',
  timeMs,
  outcome: isLimit || isLimitMessage(message) ? 'limit' : 'error',
  message,
});

export const readFirstRecord = (path: string): unknown =>
  tryParseJson(readHead(path, MAX_HEADER_BYTES).split('\n', 1)[0] ?? '');

/** Returns the paths of the JSON Lines files in `directory` that were modified since `sinceMs`. */
export const listJsonlFiles = (directory: string, sinceMs = 0): string[] =>
  listDirectory(directory)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(directory, name))
    .filter(
      (path) => !sinceMs || (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= sinceMs - MTIME_TOLERANCE_MS,
    );
