/** Codex: `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`. Text is stored twice, so only the completed items are read. */
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { formatDurationInLargestUnit, UNIT_MS } from '../../../base/duration.ts';
import { getNumber, getString, getValue, tryParseJson } from '../../../base/json.ts';
import type { UsageLimit } from '../../../protocol/conversation.ts';
import type { TranscriptEvent } from '../events.ts';
import type { TranscriptFile, TranscriptFormat } from '../format.ts';
import { jsonlStore, readBytes } from '../jsonl-store.ts';
import { createFailureEvent, getContentText, getTimestampMs, listJsonlFiles, readFirstRecord } from '../records.ts';
import { parseScriptActions } from '../script-actions.ts';
import { parseAction } from '../tool-actions.ts';

const HISTORY_TAIL_BYTES = 256 * 1024;
const UUID_LENGTH = 36;

function parseItem(item: unknown, timeMs: number): TranscriptEvent[] {
  const id = getString(item, 'id') ?? String(timeMs);
  const text = getString(item, 'text') ?? getContentText(getValue(item, 'content'));
  const type = getString(item, 'type');
  if (type === 'UserMessage') return [{ type: 'prompt', timeMs, id, text }];
  if (type === 'AgentMessage') return [{ type: 'text', timeMs, id, text }];
  if (type === 'Plan') return [{ type: 'plan', timeMs, id, text }];
  return getString(item, 'status') === 'declined' ? [{ type: 'result', timeMs, text: '', status: 'denied' }] : [];
}

function parseLimit(limit: unknown): UsageLimit[] {
  const resetSeconds = getNumber(limit, 'resets_at');
  const name = formatDurationInLargestUnit((getNumber(limit, 'window_minutes') ?? 0) * UNIT_MS.m);
  return limit
    ? [{ name, used_percent: getNumber(limit, 'used_percent'), resets_at_ms: resetSeconds && resetSeconds * 1000 }]
    : [];
}

function parseTokenCount(payload: unknown, timeMs: number): TranscriptEvent {
  const limits = ['primary', 'secondary'].flatMap((key) => parseLimit(getValue(payload, 'rate_limits', key)));
  const usage = {
    context_tokens: getNumber(payload, 'info', 'last_token_usage', 'total_tokens'),
    context_window: getNumber(payload, 'info', 'model_context_window'),
    limits: limits.length > 0 ? limits : undefined,
  };
  return { type: 'usage', timeMs, usage };
}

function parseRecord(record: unknown): TranscriptEvent[] {
  const timeMs = getTimestampMs(record);
  const payload = getValue(record, 'payload');
  const id = getString(payload, 'call_id') ?? String(timeMs);
  const name = getString(payload, 'name') ?? '';
  switch (getString(payload, 'type') ?? getString(record, 'type')) {
    case 'item_completed':
      return parseItem(getValue(payload, 'item'), timeMs);
    // A thread in the older history mode has these two instead of items.
    case 'user_message':
      return [{ type: 'prompt', timeMs, id, text: getString(payload, 'message') ?? '' }];
    case 'agent_message':
      return [{ type: 'text', timeMs, id, text: getString(payload, 'message') ?? '' }];
    case 'function_call':
      return [
        { type: 'call', timeMs, id, actions: [parseAction(name, tryParseJson(getString(payload, 'arguments') ?? ''))] },
      ];
    case 'custom_tool_call': {
      const input = getString(payload, 'input') ?? '';
      const actions = name === 'exec' ? parseScriptActions(name, input) : [parseAction(name, input)];
      return [{ type: 'call', timeMs, id, actions }];
    }
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const text = getContentText(getValue(payload, 'output'));
      const status = /^(\w+ )*rejected by user/.test(text)
        ? 'denied'
        : /^(aborted|Script failed)/.test(text)
          ? 'failed'
          : 'ok';
      // A script that has only yielded may still open a dialog.
      return text.startsWith('Script running') ? [] : [{ type: 'result', timeMs, id, text, status }];
    }
    case 'task_complete': {
      const message = getString(payload, 'error', 'message');
      const isLimit = getString(payload, 'error', 'codex_error_info') === 'usage_limit_exceeded';
      return [message ? createFailureEvent(timeMs, message, isLimit) : { type: 'end', timeMs, outcome: 'success' }];
    }
    case 'turn_aborted':
      return [{ type: 'end', timeMs, outcome: 'interrupted' }];
    case 'turn_context':
      return [
        { type: 'usage', timeMs, usage: { model: getString(payload, 'model') } },
        { type: 'directory', timeMs, cwd: getString(payload, 'cwd') ?? '' },
      ];
    case 'token_count':
      return [parseTokenCount(payload, timeMs)];
    case 'token_usage_record':
      return [{ type: 'usage', timeMs, usage: { context_tokens: getNumber(payload, 'usage', 'total_tokens') } }];
    default:
      return [];
  }
}

/** Directories are named after the agent's local date, which is within a day of the UTC date of `timeMs`. */
const listFilesNear = (dataPath: string, timeMs: number, sinceMs?: number): TranscriptFile[] =>
  [-1, 0, 1]
    .map((dayOffset) => new Date(timeMs + dayOffset * UNIT_MS.d).toISOString().slice(0, 10).split('-'))
    .flatMap((date) => listJsonlFiles(join(dataPath, 'sessions', ...date), sinceMs))
    .map((path) => ({ path, id: path.replace(/\.jsonl$/, '').slice(-UUID_LENGTH) }));

/** An id is a version 7 UUID, which starts with the time at which the thread was created. */
const findFile = (dataPath: string, id: string): TranscriptFile | undefined =>
  listFilesNear(dataPath, Number.parseInt(id.replace('-', '').slice(0, 12), 16) || 0).find((file) => file.id === id);

/** The prompt history also names resumed threads, whose files are in the directory of an earlier day. */
function listPromptedIds(dataPath: string, sinceMs: number): string[] {
  const path = join(dataPath, 'history.jsonl');
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  const tail = size ? readBytes(path, Math.max(0, size - HISTORY_TAIL_BYTES), HISTORY_TAIL_BYTES).toString() : '';
  return [...tail.matchAll(/^\{"session_id":"([\w-]+)","ts":(\d+)/gm)]
    .filter(([, , seconds]) => (Number(seconds) + 1) * 1000 >= sinceMs)
    .map(([, id]) => id as string);
}

export const codexFormat: TranscriptFormat = {
  store: jsonlStore,
  promptFilter: /"UserMessage"|"user_message"/g,
  parseRecord,
  findById: ({ dataPath }, id) => findFile(dataPath, id),
  listRecent({ dataPath }, sinceMs) {
    const files = listFilesNear(dataPath, sinceMs, sinceMs);
    const otherIds = new Set(listPromptedIds(dataPath, sinceMs)).difference(new Set(files.map(({ id }) => id)));
    return [...files, ...[...otherIds].flatMap((id) => findFile(dataPath, id) ?? [])];
  },
  findBase({ path }) {
    const base = getValue(readFirstRecord(path), 'payload', 'history_base');
    const file = findFile(resolve(path, '../../../../..'), getString(base, 'thread_id') ?? '');
    const end = getNumber(base, 'end_byte_offset');
    return file && end ? { file, end } : undefined;
  },
};
