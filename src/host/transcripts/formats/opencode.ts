/** OpenCode: one database for all conversations. */
import { getArray, getNumber, getString, getValue } from '../../../base/json.ts';
import type { TranscriptEvent } from '../events.ts';
import type { TranscriptFormat } from '../format.ts';
import { createFailureEvent, getContentText } from '../records.ts';
import { listSessions, sqliteStore } from '../sqlite-store.ts';
import { parseAction } from '../tool-actions.ts';

const DENIAL = /^(Error: )?The user (rejected|dismissed)/;
const HAS_RECENT_MESSAGE = 'EXISTS (SELECT 1 FROM message WHERE session_id = session.id AND time_created >= ?)';

const isVisibleText = (part: unknown): boolean => getString(part, 'type') === 'text' && !getValue(part, 'synthetic');

function parsePart(part: unknown, partId: string, timeMs: number): TranscriptEvent[] {
  if (isVisibleText(part)) return [{ type: 'text', timeMs, id: partId, text: getString(part, 'text') ?? '' }];
  const state = getValue(part, 'state');
  const partStatus = getString(state, 'status');
  // The input of a pending call is still being streamed.
  if (getString(part, 'type') !== 'tool' || partStatus === 'pending') return [];
  const id = getString(part, 'callID') ?? partId;
  const actions = [parseAction(getString(part, 'tool') ?? '', getValue(state, 'input'))];
  const callEvent: TranscriptEvent = { type: 'call', timeMs, id, actions };
  if (partStatus === 'running') return [callEvent];
  const text = getString(state, 'output') ?? getString(state, 'error') ?? '';
  const status = partStatus === 'completed' ? 'ok' : DENIAL.test(text) ? 'denied' : 'failed';
  return [callEvent, { type: 'result', timeMs, id, text, status }];
}

function parseEnd(message: unknown, partEvents: TranscriptEvent[], timeMs: number): TranscriptEvent[] {
  const error = getValue(message, 'error');
  const errorName = getString(error, 'name');
  if (errorName === 'MessageAbortedError') return [{ type: 'end', timeMs, outcome: 'interrupted' }];
  if (error) {
    const text = getString(error, 'data', 'message') ?? errorName ?? '';
    return [createFailureEvent(timeMs, text, getNumber(error, 'data', 'statusCode') === 429)];
  }
  const isDenied = partEvents.some((event) => event.type === 'result' && event.status === 'denied');
  const finishReason = getString(message, 'finish');
  const isFinal = getNumber(message, 'time', 'completed') && (isDenied || finishReason !== 'tool-calls');
  // A message that was given up between two attempts has neither an error nor a finish reason.
  return isFinal ? [{ type: 'end', timeMs, outcome: finishReason ? 'success' : 'interrupted' }] : [];
}

function parseRecord(record: unknown): TranscriptEvent[] {
  const id = getString(record, 'id') ?? '';
  const message = getValue(record, 'message');
  const parts = getArray(record, 'parts');
  const timeMs = getNumber(message, 'time', 'created') ?? 0;
  const role = getString(message, 'role');
  if (role === 'user') {
    const text = getContentText(parts.filter(isVisibleText));
    return text ? [{ type: 'prompt', timeMs, id, text }] : [];
  }
  if (role !== 'assistant') return [];
  const usage = {
    model: getString(message, 'modelID'),
    context_tokens: getNumber(message, 'tokens', 'total') || undefined,
  };
  const isCompaction = getValue(message, 'summary') === true;
  const partEvents = isCompaction ? [] : parts.flatMap((part, index) => parsePart(part, `${id}/${index}`, timeMs));
  return [
    { type: 'usage', timeMs, usage },
    { type: 'cost', timeMs, id, usd: getNumber(message, 'cost') ?? 0 },
    ...partEvents,
    ...parseEnd(message, partEvents, timeMs),
  ];
}

export const opencodeFormat: TranscriptFormat = {
  store: sqliteStore,
  promptFilter: /"role":\s?"user"/g,
  sumsCost: true,
  parseRecord,
  findById: ({ dataPath }, id) => listSessions(dataPath, 'id = ?', id)[0],
  listRecent: ({ dataPath, cwd }, sinceMs) =>
    listSessions(dataPath, `parent_id IS NULL AND directory = ? AND ${HAS_RECENT_MESSAGE}`, cwd, sinceMs),
  listChildren: ({ path, id }, sinceMs) => listSessions(path, `parent_id = ? AND ${HAS_RECENT_MESSAGE}`, id, sinceMs),
};
