/** OSC 7501: the state that a program reports for itself, stored as a tree of records. */
import { toSingleLine } from '../../base/text.ts';
import type { Report } from './report.ts';

export const PROGRAM_SOURCE = 'osc7501';

export interface ProgramRecord extends Report {
  id: string;
  /** Whether the program has exited. The record is then retained only until the user has seen it. */
  orphaned?: boolean;
}

const MAX_BYTES = { report: 4096, id: 128, title: 192, msg: 2048 };
const MAX_RECORDS = 256;
const ID = /^[\w.+-]{1,32}(\/[\w.+-]{1,32}){0,7}$/;
const STATES = new Map<string | undefined, Pick<Report, 'state' | 'finished' | 'reason'>>([
  ['idle', { state: 'idle' }],
  ['working', { state: 'working' }],
  ['blocked', { state: 'blocked' }],
  ['done', { state: 'idle', finished: true }],
  ['error', { state: 'idle', finished: true, reason: 'error' }],
]);
const KINDS = ['permission', 'question', 'auth'] as const;

/** Returns null if the text is invalid, which invalidates the whole report. */
function decodeText(base64: string | undefined, maxBytes: number): string | undefined | null {
  if (!base64) return undefined;
  try {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return bytes.length > maxBytes || /\p{Cc}/u.test(text) ? null : toSingleLine(text, maxBytes);
  } catch {
    return null;
  }
}

function parseReport(payload: string): ProgramRecord | { id: string; state: 'clear' } | undefined {
  if (Buffer.byteLength(payload) > MAX_BYTES.report) return undefined;
  const pairs = payload.split(':').map((pair) => /^\s*([a-z]+)=(.*?)\s*$/.exec(pair));
  const fields = new Map(pairs.flatMap((pair) => (pair ? [[pair[1], pair[2]] as const] : [])));
  const [id, app] = [fields.get('id'), fields.get('app')];
  const title = decodeText(fields.get('title'), MAX_BYTES.title);
  const message = decodeText(fields.get('msg'), MAX_BYTES.msg);
  if (id !== undefined && (id.length > MAX_BYTES.id || !ID.test(id))) return undefined;
  if (title === null || message === null || Buffer.byteLength(app ?? '') > 32) return undefined;
  if (fields.get('state') === 'clear') return { id: id ?? '', state: 'clear' };
  const stateFields = STATES.get(fields.get('state'));
  if (!stateFields) return undefined;
  return {
    id: id ?? '',
    source: PROGRAM_SOURCE,
    agent: toSingleLine(app ?? '', 32) || undefined,
    reason: stateFields.state === 'blocked' ? KINDS.find((kind) => kind === fields.get('kind')) : undefined,
    message: message ?? title,
    isSubTask: id !== undefined,
    ...stateFields,
  };
}

const isWithin = (id: string, parent: string): boolean => parent === '' || id === parent || id.startsWith(`${parent}/`);

/** A blocked or working record outranks an idle root record, which outranks the result of a finished sub-task. */
function getPriority({ state, isSubTask, reason, finished }: ProgramRecord): number {
  if (state !== 'idle') return state === 'blocked' ? 5 : 4;
  return isSubTask ? Number(finished ?? false) + Number(reason === 'error') : 3;
}

export class ProgramStatus {
  /** Least recently changed first. */
  records: ProgramRecord[] = [];
  /** The highest-priority record, which determines the pane's state. */
  current: ProgramRecord | undefined;
  /**
   * The label of the outermost record. It is retained while records exist, as a change would be treated as a new
   * program.
   */
  app: string | undefined;

  /** Returns false if `payload` is malformed and was discarded. */
  applyReport(payload: string): boolean {
    const report = parseReport(payload);
    if (!report) return false;
    if (report.state === 'clear') this.retainRecords(({ id }) => !isWithin(id, report.id));
    else {
      if (this.current?.orphaned) this.app = undefined;
      const otherRecords = this.records.filter(({ id }) => id !== report.id).slice(1 - MAX_RECORDS);
      this.replaceRecords([...otherRecords, report]);
    }
    return true;
  }

  handleProgramExit(): void {
    this.retainRecords(({ finished }) => finished === true);
    for (const record of this.records) record.orphaned = true;
  }

  removeOrphans(): void {
    this.retainRecords(({ orphaned }) => !orphaned);
  }

  /** Removes orphaned records and clears `finished`. A program that is still running remains idle. */
  markSeen(): void {
    this.removeOrphans();
    for (const record of this.records) record.finished = undefined;
  }

  replaceRecords(records: ProgramRecord[]): void {
    this.records = records;
    const [outermost] = records.filter(({ agent }) => agent).sort((a, b) => a.id.length - b.id.length);
    const label = outermost?.isSubTask ? (this.app ?? outermost.agent) : (outermost?.agent ?? this.app);
    this.app = records.length > 0 ? label : undefined;
    this.current = records.reduce(
      (best, record) => (best && getPriority(best) > getPriority(record) ? best : record),
      records[0],
    );
  }

  private retainRecords(predicate: (record: ProgramRecord) => boolean): void {
    this.replaceRecords(this.records.filter(predicate));
  }
}
