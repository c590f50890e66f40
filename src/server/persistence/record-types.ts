/** The names and schemas of the records in the state journal and the layout. */
import * as s from '../../base/schema.ts';
import { optional, type ReportProblem, withFallback } from '../../base/schema.ts';
import { ErrorBodySchema } from '../../protocol/bridge-format.ts';
import type { ErrorBody } from '../../protocol/errors.ts';
import type { Lifetime } from './fields.ts';

/** A name that ends in a slash is a prefix, which an id follows. */
export interface RecordType<Value> {
  name: string;
  schema: s.Schema<Value>;
}

export type FieldRecordTypes = Record<Lifetime, RecordType<Record<string, unknown>>>;

export interface WorkspaceIndex {
  workspacesOpened: number;
  workspaceIds: string[];
}

export interface IdempotencyEntry {
  sentMs: number;
  note?: unknown;
  result?: object;
  error?: ErrorBody;
  /** If neither `result` nor `error` is set, the reply was too large to persist. */
  finished?: true;
}

export const IdempotencyEntrySchema = s.object<IdempotencyEntry>({
  sentMs: ['sentMs', s.number],
  // Decoded by the handler of the repeated call; the entry does not name its method.
  note: ['note', s.opaque],
  result: ['result', s.optional(s.opaqueObject as s.Schema<object>)],
  error: ['error', s.optional(ErrorBodySchema)],
  finished: ['finished', s.optional(s.literal(true))],
});

const defineRecord = <Value>(name: string, schema: s.Schema<Value>): RecordType<Value> => ({ name, schema });

/** For records whose keys are persisted fields. */
const defineFieldRecords = (name: string): FieldRecordTypes => ({
  reboot: defineRecord(`reboot/${name}`, s.opaqueObject),
  crash: defineRecord(`crash/${name}`, s.opaqueObject),
});

export const SESSION_RECORDS = defineFieldRecords('session');
export const WORKSPACE_RECORDS = defineFieldRecords('workspace/');
export const PANE_RECORDS = defineFieldRecords('pane/');
/** The key of a pane record that identifies a reopened pane across layout generations. */
export const ORIGIN_KEY = 'restoredFrom';

export const TOPOLOGY_RECORD = defineRecord(
  'reboot/topology',
  s.object<WorkspaceIndex>({
    workspacesOpened: ['workspacesOpened', s.number],
    workspaceIds: ['workspaces', s.strings],
  }),
);
/** The names of a pane's secret environment variables, which are not restored after a reboot. */
export const OMITTED_SECRETS_RECORD = defineRecord('reboot/withheld/', s.strings);
export const SCREEN_KEY_RECORD = defineRecord('reboot/screen-key', s.string);
/** Present while the layout file retains panes that have exited. Its value is unused. */
export const FAILED_EXITS_RECORD = defineRecord('crash/failed-exits', s.number);
export const CALL_RECORD = defineRecord('crash/call/', IdempotencyEntrySchema);
export const CALLS_SINCE_RECORD = defineRecord('crash/calls-since', s.number);
/** Base64-encoded input, keyed by terminal id. */
export const UNWRITTEN_INPUT_RECORD = defineRecord('crash/unwritten-input', s.dictionary(s.string));
// The features that own these records decode them.
export const NOTICE_RECORD = defineRecord('crash/notice/', s.opaqueObject);
export const PUSH_RECORD = defineRecord('crash/push/', s.opaqueObject);
export const WEB_PUSH_RECORD = defineRecord('crash/web-push/', s.opaqueObject);
export const SCREEN_TURN_RECORD = defineRecord('crash/screen-turn/', s.opaqueObject);
export const EVENT_WAIT_RECORD = defineRecord('crash/event-wait/', s.opaqueObject);

export const RECORD_TYPES: { name: string; schema: s.AnySchema }[] = [
  ...[SESSION_RECORDS, WORKSPACE_RECORDS, PANE_RECORDS].flatMap((types) => Object.values(types)),
  TOPOLOGY_RECORD,
  OMITTED_SECRETS_RECORD,
  SCREEN_KEY_RECORD,
  FAILED_EXITS_RECORD,
  CALL_RECORD,
  CALLS_SINCE_RECORD,
  UNWRITTEN_INPUT_RECORD,
  NOTICE_RECORD,
  PUSH_RECORD,
  EVENT_WAIT_RECORD,
  WEB_PUSH_RECORD,
  SCREEN_TURN_RECORD,
];

export const findRecordType = (recordName: string): (typeof RECORD_TYPES)[number] | undefined =>
  RECORD_TYPES.find(({ name }) => (name.endsWith('/') ? recordName.startsWith(name) : recordName === name));

export const isRebootRecord = (recordName: string): boolean => recordName.startsWith('reboot/');

/** Encoded values, keyed by names such as `reboot/pane/term_1f`. */
export type Records = Record<string, unknown>;

/** The records of the file at `path`, and the problems found in them so far. */
export class StoredRecords {
  readonly report: ReportProblem = (problem) => void this.problems.push(problem);

  constructor(
    readonly path: string,
    public records: Records,
    readonly problems: string[] = [],
  ) {
    for (const name of Object.keys(records)) if (!findRecordType(name)) this.report(`${name}: unknown record`);
  }

  /** Returns undefined if the record is absent or invalid. An invalid record is reported. */
  read<Value>({ name, schema }: RecordType<Value>, id = ''): Value | undefined {
    return withFallback(optional(schema), undefined).decode(this.records[name + id], name + id, this.report);
  }

  /** Call once the session is restored, so that nothing is restored twice. */
  clear(): void {
    this.records = {};
  }

  listIds({ name }: { name: string }): string[] {
    return Object.keys(this.records).flatMap((recordName) =>
      recordName.startsWith(name) ? recordName.slice(name.length) : [],
    );
  }
}
