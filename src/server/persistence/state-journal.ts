import { Emitter } from '../../base/emitter.ts';
import { EncryptedFile } from './encrypted-file.ts';
import { isRebootRecord, type Records, type RecordType, StoredRecords } from './record-types.ts';

const VERSION = 1;
const VERSION_KEY = 'version';
const SLACK_BYTES = 512 * 1024;

const buildJsonObject = (entries: Iterable<[string, string]>): string =>
  `{${Array.from(entries, ([name, json]) => `${JSON.stringify(name)}:${json}`).join(',')}}`;

/** Stores every record for crash recovery. Each `flush` atomically appends the changed records. */
export class StateJournal {
  /** Emitted when a `reboot/` record has changed. */
  readonly layoutChanged = new Emitter();
  /** Incremented whenever a record changes. */
  revision = 0;
  private readonly file: EncryptedFile;
  private readonly currentRecords = new Map<string, string>();
  private readonly pendingRecords = new Map<string, string>();

  constructor(
    private readonly path: string,
    key: string,
  ) {
    this.file = new EncryptedFile(path, key, SLACK_BYTES);
  }

  /** The `reboot/` records, as JSON. */
  get layout(): string {
    return buildJsonObject([...this.currentRecords].filter(([name]) => isRebootRecord(name)));
  }

  /** Returns undefined if the file has no readable record, or is damaged. */
  read(): StoredRecords | undefined {
    const changes = this.file.read().map((record) => JSON.parse(record.toString()));
    if (changes.length === 0 || this.file.isDamaged) return undefined;
    const { [VERSION_KEY]: version, ...records } = Object.assign({}, ...changes);
    if (version !== VERSION) throw new Error(`the state is of version ${version}; this covey reads version ${VERSION}`);
    const presentEntries = Object.entries(records).filter(([, value]) => value !== null);
    return new StoredRecords(this.path, Object.fromEntries(presentEntries));
  }

  /** After `read`, returns the last valid version of each record if the file is damaged. */
  salvage(): Records | undefined {
    if (!this.file.isDamaged) return undefined;
    const records: Records = Object.assign({}, ...this.file.salvage().map((record) => JSON.parse(record.toString())));
    return Object.fromEntries(Object.entries(records).filter(([, value]) => value !== null));
  }

  /** A `value` of undefined deletes the record. */
  put<Value>({ name, schema }: RecordType<Value>, value: NoInfer<Value> | undefined, id = ''): void {
    this.putEncoded(name + id, value === undefined ? undefined : schema.encode(value));
  }

  putEncoded(name: string, value: unknown): void {
    const json = JSON.stringify(value);
    if (json === this.currentRecords.get(name)) return;
    if (value === undefined) this.currentRecords.delete(name);
    else this.currentRecords.set(name, json);
    this.revision++;
    this.pendingRecords.set(name, json ?? 'null');
    if (isRebootRecord(name)) this.layoutChanged.emit();
  }

  flush(): void {
    if (this.pendingRecords.size === 0) return;
    try {
      this.write(this.file.shouldCompact);
    } catch {
      // The append may have failed because the file was deleted, so retry with a full rewrite.
      this.write(true);
    }
    this.pendingRecords.clear();
  }

  rewrite(): void {
    this.write(true);
  }

  private write(isFullRewrite: boolean): void {
    const entries: Iterable<[string, string]> = isFullRewrite
      ? [[VERSION_KEY, `${VERSION}`], ...this.currentRecords]
      : this.pendingRecords;
    this.file.write(Buffer.from(buildJsonObject(entries)), isFullRewrite);
  }
}
