/** Gemini CLI: `tmp/PROJECT/chats/session-TIME-ID.jsonl`. A message is appended again whenever it changes. */
import { basename, join, resolve } from 'node:path';
import { getArray, getNumber, getString, getValue, tryParseJson } from '../../../base/json.ts';
import type { Action } from '../../../detect/request/action.ts';
import { readTextIfPresent } from '../../fs/files.ts';
import type { TranscriptEvent } from '../events.ts';
import type { AgentProcess, TranscriptFile, TranscriptFormat } from '../format.ts';
import { jsonlStore } from '../jsonl-store.ts';
import { createFailureEvent, getContentText, getTimestampMs, listJsonlFiles, readFirstRecord } from '../records.ts';
import { parseAction } from '../tool-actions.ts';

const INJECTED_TEXT = /^(<session_context>|\[?System: )/;
const DENIAL = /^(\[Operation Cancelled\] Reason: User denied|Plan rejected)/;
const SHORT_ID_LENGTH = 8;

function parseToolCall(call: unknown, timeMs: number, file: TranscriptFile): TranscriptEvent[] {
  const id = getString(call, 'id') ?? String(timeMs);
  const planName = getString(call, 'args', 'plan_filename');
  const action: Action = planName
    ? { kind: 'plan', path: resolve(file.path, '../..', file.id, 'plans', basename(planName)) }
    : parseAction(getString(call, 'name') ?? '', getValue(call, 'args'));
  const callEvent: TranscriptEvent = { type: 'call', timeMs, id, actions: [action] };
  const callStatus = getString(call, 'status') ?? '';
  if (!['success', 'error', 'cancelled'].includes(callStatus)) return [callEvent];
  const response = getValue(getArray(call, 'result')[0], 'functionResponse', 'response');
  const text = getString(response, 'output') ?? getString(response, 'error') ?? '';
  const status = DENIAL.test(text) ? 'denied' : callStatus === 'success' ? 'ok' : 'failed';
  return [callEvent, { type: 'result', timeMs, id, text, status }];
}

function parseRecord(record: unknown, file: TranscriptFile): TranscriptEvent[] {
  const timeMs = getTimestampMs(record);
  const id = getString(record, 'id') ?? String(timeMs);
  const type = getString(record, 'type');
  const text = getContentText(getValue(record, 'displayContent') ?? getValue(record, 'content'));
  if (type === 'user') return text && !INJECTED_TEXT.test(text) ? [{ type: 'prompt', timeMs, id, text }] : [];
  if (type === 'error') return [createFailureEvent(timeMs, text)];
  if (type === 'info') return text === 'Request cancelled.' ? [{ type: 'end', timeMs, outcome: 'interrupted' }] : [];
  if (type !== 'gemini') return [];
  const usage = { model: getString(record, 'model'), context_tokens: getNumber(record, 'tokens', 'input') };
  const callEvents = getArray(record, 'toolCalls').flatMap((call) => parseToolCall(call, timeMs, file));
  const events: TranscriptEvent[] = [
    { type: 'usage', timeMs, usage },
    { type: 'text', timeMs, id, text },
    ...callEvents,
  ];
  // No record marks the end of a turn. If the message returns with calls, they reopen the turn.
  return text && callEvents.length === 0 ? [...events, { type: 'end', timeMs, outcome: 'success' }] : events;
}

function listChatPaths({ dataPath, cwd }: AgentProcess, sinceMs?: number): string[] {
  const projects = tryParseJson(readTextIfPresent(join(dataPath, 'projects.json')) ?? '');
  const project = getString(projects, 'projects', cwd) ?? getString(projects, 'projects', cwd.toLowerCase());
  return project ? listJsonlFiles(join(dataPath, 'tmp', project, 'chats'), sinceMs) : [];
}

function identifyFile(path: string): TranscriptFile[] {
  const header = readFirstRecord(path);
  const id = getString(header, 'sessionId');
  return id && getString(header, 'kind') !== 'subagent' ? [{ id, path }] : [];
}

export const geminiFormat: TranscriptFormat = {
  store: jsonlStore,
  promptFilter: /"type":\s?"user"(?!,"content":\[\{"functionResponse")/g,
  parseRecord,
  findById: (agent, id) =>
    listChatPaths(agent)
      .filter((path) => path.endsWith(`${id.slice(0, SHORT_ID_LENGTH)}.jsonl`))
      .flatMap(identifyFile)
      .find((file) => file.id === id),
  listRecent: (agent, sinceMs) => listChatPaths(agent, sinceMs).flatMap(identifyFile),
};
