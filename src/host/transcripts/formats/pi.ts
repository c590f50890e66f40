/** Pi: `sessions/--DIRECTORY--/TIME_ID.jsonl`, as its documentation of the session format describes. */
import { basename, join, resolve } from 'node:path';
import { getArray, getNumber, getString, getValue } from '../../../base/json.ts';
import type { TranscriptEvent } from '../events.ts';
import type { AgentProcess, TranscriptFile, TranscriptFormat } from '../format.ts';
import { jsonlStore } from '../jsonl-store.ts';
import { createFailureEvent, getContentText, getTimestampMs, listJsonlFiles } from '../records.ts';
import { parseAction } from '../tool-actions.ts';

/** An extension that blocks a call words the reason itself. */
const DENIAL = /^[^\n]{0,40}\b(blocked|denied|rejected) by (the )?user\b/i;

function parseAssistantMessage(message: unknown, id: string, timeMs: number): TranscriptEvent[] {
  const events = getArray(message, 'content').flatMap((block, index): TranscriptEvent[] => {
    const type = getString(block, 'type');
    if (type === 'text') return [{ type: 'text', timeMs, id: `${id}/${index}`, text: getString(block, 'text') ?? '' }];
    if (type !== 'toolCall') return [];
    const action = parseAction(getString(block, 'name') ?? '', getValue(block, 'arguments'));
    return [{ type: 'call', timeMs, id: getString(block, 'id') ?? id, actions: [action] }];
  });
  const context_tokens = getNumber(message, 'usage', 'totalTokens') || undefined;
  events.push({ type: 'usage', timeMs, usage: { model: getString(message, 'model'), context_tokens } });
  const usd = getNumber(message, 'usage', 'cost', 'total');
  if (usd !== undefined) events.push({ type: 'cost', timeMs, id, usd });
  const stopReason = getString(message, 'stopReason');
  if (stopReason === 'error') events.push(createFailureEvent(timeMs, getString(message, 'errorMessage') ?? ''));
  else if (stopReason === 'aborted') events.push({ type: 'end', timeMs, outcome: 'interrupted' });
  else if (stopReason === 'length') events.push(createFailureEvent(timeMs, 'The answer reached the maximum length.'));
  else if (stopReason === 'stop') events.push({ type: 'end', timeMs, outcome: 'success' });
  return events;
}

function parseRecord(record: unknown): TranscriptEvent[] {
  const timeMs = getTimestampMs(record);
  const id = getString(record, 'id') ?? String(timeMs);
  const message = getValue(record, 'message');
  const role = getString(message, 'role');
  if (role === 'assistant') return parseAssistantMessage(message, id, timeMs);
  const text = getContentText(getValue(message, 'content'));
  if (role === 'user') return [{ type: 'prompt', timeMs, id, text }];
  if (role !== 'toolResult') return [];
  const status = getValue(message, 'isError') ? (DENIAL.test(text) ? 'denied' : 'failed') : 'ok';
  return [{ type: 'result', timeMs, id: getString(message, 'toolCallId') ?? id, text, status }];
}

function listFiles({ dataPath, cwd, args, env }: AgentProcess, sinceMs?: number): TranscriptFile[] {
  const customDirectory =
    args.find((_, index) => args[index - 1] === '--session-dir') ?? env.PI_CODING_AGENT_SESSION_DIR;
  const directory = customDirectory
    ? resolve(cwd, customDirectory)
    : join(dataPath, 'sessions', `--${cwd.slice(1).replace(/[/\\:]/g, '-')}--`);
  return listJsonlFiles(directory, sinceMs).map((path) => ({
    path,
    id: basename(path, '.jsonl').replace(/^[^_]*_/, ''),
  }));
}

export const piFormat: TranscriptFormat = {
  store: jsonlStore,
  promptFilter: /"role":\s?"user"/g,
  sumsCost: true,
  parseRecord,
  findById: (agent, id) => listFiles(agent).find((file) => file.id === id),
  listRecent: listFiles,
};
