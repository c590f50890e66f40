/** A database with the tables `session`, `message` and `part`. A record is a message with its parts, at its creation time. */
import { existsSync } from 'node:fs';
import type { DatabaseSync } from 'node:sqlite';
import { tryParseJson } from '../../base/json.ts';
import type { RecordStore, TranscriptFile } from './format.ts';

const MESSAGE_IDS_QUERY = `
  SELECT id, time_created FROM message WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id`;
const RECORD_QUERY = `
  SELECT data ->> 'role' AS role, CAST(
    '{"id":' || json_quote(id) || ',"message":' || data || ',"parts":[' ||
    coalesce((SELECT group_concat(data, ',' ORDER BY id) FROM part WHERE message_id = message.id), '') || ']}'
  AS BLOB) AS bytes FROM message WHERE id = ?`;

// Loaded on demand, because most sessions have no agent that uses a database.
const openDatabase = (path: string): DatabaseSync =>
  new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path, { readOnly: true });

/** `condition` is SQL over the table `session`. */
export function listSessions(path: string, condition: string, ...values: (string | number)[]): TranscriptFile[] {
  if (!existsSync(path)) return [];
  using database = openDatabase(path);
  const rows = database.prepare(`SELECT id FROM session WHERE ${condition}`).all(...values);
  return rows.map(({ id }) => ({ id: String(id), path }));
}

export const sqliteStore: RecordStore = {
  *scan({ path, id }, { from, filter, visit }) {
    using database = openDatabase(path);
    const recordQuery = database.prepare(RECORD_QUERY);
    // The last answer changes in place, so the next scan starts with it.
    let lastAnswerPosition = from;
    for (const row of database.prepare(MESSAGE_IDS_QUERY).all(id, from)) {
      const { role, bytes = new Uint8Array() } = recordQuery.get(String(row.id)) ?? {};
      const record = Buffer.from(bytes as Uint8Array);
      const position = Number(row.time_created);
      if (role === 'assistant') lastAnswerPosition = position;
      const isMatch = !filter || record.toString('latin1').search(filter) >= 0;
      if (isMatch && !visit(position, () => tryParseJson(record.toString()))) break;
      yield;
    }
    return lastAnswerPosition;
  },
  findRecentStart: () => 0,
  getWatchPath: ({ path }) => `${path}-wal`,
};
