/** Claude Code: `projects/DIRECTORY/ID.jsonl`, with one record for each content block. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { getArray, getNumber, getString, getValue, tryParseJson } from '../../../base/json.ts';
import { listDirectory, readHead } from '../../fs/files.ts';
import type { TranscriptEvent } from '../events.ts';
import type { AgentProcess, TranscriptFile, TranscriptFormat } from '../format.ts';
import { jsonlStore } from '../jsonl-store.ts';
import { createFailureEvent, getContentText, getTimestampMs, listJsonlFiles } from '../records.ts';
import { parseAction } from '../tool-actions.ts';

const CONTEXT_TOKEN_KEYS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];
const INJECTED_TEXT = /^<(local-command-|task-notification|system-reminder|bash-(input|stdout|stderr))/;
const DENIAL = /^The user doesn't want to proceed/;
const MAX_PROCESS_FILE_BYTES = 16_384;

function parsePromptText(text: string): string {
  const name = /<command-name>(.*?)<\/command-name>/.exec(text)?.[1];
  const args = /<command-args>(.*?)<\/command-args>/s.exec(text)?.[1];
  return name && text.startsWith('<command-') ? `${name} ${args ?? ''}`.trim() : text;
}

function parseUserRecord(record: unknown, id: string, timeMs: number): TranscriptEvent[] {
  const results = getArray(record, 'message', 'content').filter((block) => getString(block, 'type') === 'tool_result');
  if (results.length > 0) {
    return results.map((block) => {
      const text = getContentText(getValue(block, 'content'));
      const status = getValue(block, 'is_error') ? (DENIAL.test(text) ? 'denied' : 'failed') : 'ok';
      return { type: 'result', timeMs, id: getString(block, 'tool_use_id') ?? id, text, status };
    });
  }
  const text = getContentText(getValue(record, 'message', 'content'));
  if (text.startsWith('[Request interrupted by user')) return [{ type: 'end', timeMs, outcome: 'interrupted' }];
  const origin = getString(record, 'origin', 'kind');
  const isInjected = origin
    ? origin !== 'human'
    : INJECTED_TEXT.test(text) || ['isMeta', 'isCompactSummary', 'rowSource'].some((key) => getValue(record, key));
  return text && !isInjected ? [{ type: 'prompt', timeMs, id, text: parsePromptText(text) }] : [];
}

function parseAssistantRecord(record: unknown, id: string, timeMs: number): TranscriptEvent[] {
  const message = getValue(record, 'message');
  if (getValue(record, 'isApiErrorMessage')) {
    const text = getContentText(getValue(message, 'content'));
    return [createFailureEvent(timeMs, text, getString(record, 'error') === 'rate_limit')];
  }
  const events = getArray(message, 'content').flatMap((block, index): TranscriptEvent[] => {
    const text = getString(block, 'text');
    if (text) return [{ type: 'text', timeMs, id: `${id}/${index}`, text }];
    if (getString(block, 'type') !== 'tool_use') return [];
    const action = parseAction(getString(block, 'name') ?? '', getValue(block, 'input'));
    return [{ type: 'call', timeMs, id: getString(block, 'id') ?? id, actions: [action] }];
  });
  // Every block repeats the stop reason, and reasoning precedes the answer.
  const hasEnded = getString(message, 'stop_reason') === 'end_turn' && events.length > 0;
  if (hasEnded) events.push({ type: 'end', timeMs, outcome: 'success' });
  const tokenCount = CONTEXT_TOKEN_KEYS.reduce((sum, key) => sum + (getNumber(message, 'usage', key) ?? 0), 0);
  if (tokenCount > 0)
    events.push({ type: 'usage', timeMs, usage: { model: getString(message, 'model'), context_tokens: tokenCount } });
  return events;
}

function parseEvents(record: unknown): TranscriptEvent[] {
  const timeMs = getTimestampMs(record);
  const id = getString(record, 'uuid') ?? String(timeMs);
  const type = getString(record, 'type');
  if (type === 'user') return parseUserRecord(record, id, timeMs);
  if (type === 'assistant') return parseAssistantRecord(record, id, timeMs);
  if (getString(record, 'subtype') === 'compact_boundary') {
    const context_tokens = getNumber(record, 'compactMetadata', 'postTokens') ?? 0;
    return [{ type: 'usage', timeMs, usage: { context_tokens } }];
  }
  // A prompt that was sent during a turn.
  const isQueued = getString(record, 'attachment', 'type') === 'queued_command';
  const text = isQueued ? getContentText(getValue(record, 'attachment', 'prompt')) : '';
  return text && !INJECTED_TEXT.test(text) ? [{ type: 'prompt', timeMs, id, text }] : [];
}

const getProjectDirectory = ({ dataPath, cwd }: AgentProcess): string =>
  join(dataPath, 'projects', cwd.replace(/[^a-zA-Z\d]/g, '-'));

const toFile = (path: string): TranscriptFile => ({ id: basename(path, '.jsonl'), path });

export const claudeFormat: TranscriptFormat = {
  store: jsonlStore,
  promptFilter: /"role":\s?"user"(?!,"content":\[\{"(?:tool_use_id"|type":"tool_result"))|"queued_command"/g,
  parseRecord: (record) =>
    parseEvents(record).filter(({ type }) => !getValue(record, 'isSidechain') || type === 'call' || type === 'result'),
  findProcessConversation: ({ dataPath, pid }) =>
    getString(tryParseJson(readHead(join(dataPath, 'sessions', `${pid}.json`), MAX_PROCESS_FILE_BYTES)), 'sessionId'),
  findById(agent, id) {
    const expectedPath = join(getProjectDirectory(agent), `${id}.jsonl`);
    if (existsSync(expectedPath)) return toFile(expectedPath);
    // A long directory name is shortened, and the agent may have changed its directory.
    const projects = join(agent.dataPath, 'projects');
    const path = listDirectory(projects)
      .map((name) => join(projects, name, `${id}.jsonl`))
      .find(existsSync);
    return path === undefined ? undefined : toFile(path);
  },
  listRecent: (agent, sinceMs) => listJsonlFiles(getProjectDirectory(agent), sinceMs).map(toFile),
  listChildren: ({ path }, sinceMs) =>
    listJsonlFiles(join(path.replace(/\.jsonl$/, ''), 'subagents'), sinceMs).map(toFile),
};
