import { Emitter } from '../../base/emitter.ts';
import type { RecordType, StoredRecords } from './record-types.ts';
import type { StateJournal } from './state-journal.ts';

export interface JournalAccess {
  journal: StateJournal;
  /** The records of the previous server. */
  records: StoredRecords;
  /** Commits the journal once the current synchronous work has finished. */
  scheduleCommit(): void;
}

/** A map that survives a crash: each entry is one encrypted record, whose id is `keyPrefix` and the entry's key. */
export class JournalMap<Value> extends Map<string, Value> {
  readonly changed = new Emitter();

  constructor(
    private readonly access: JournalAccess,
    private readonly type: RecordType<Value>,
    private readonly keyPrefix = '',
  ) {
    super();
    for (const key of access.records.listIds({ name: type.name + keyPrefix })) {
      const value = access.records.read(type, keyPrefix + key);
      if (value !== undefined) this.set(key, value);
    }
  }

  override set(key: string, value: Value): this {
    this.writeRecord(key, value);
    super.set(key, value);
    this.changed.emit();
    return this;
  }

  override delete(key: string): boolean {
    if (!super.delete(key)) return false;
    this.writeRecord(key, undefined);
    this.changed.emit();
    return true;
  }

  override clear(): void {
    for (const key of this.keys()) this.delete(key);
  }

  private writeRecord(key: string, value: Value | undefined): void {
    this.access.journal.put(this.type, value, this.keyPrefix + key);
    this.access.scheduleCommit();
  }
}
