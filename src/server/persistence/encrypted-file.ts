/** An append-only file of encrypted records. A partial record is never returned. */
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { closeSync, constants, openSync, readFileSync, writeFileSync } from 'node:fs';
import { ignoreMissingPath, writeFileAtomically } from '../../host/fs/files.ts';

const VERSION = 1;
const HEADER = Buffer.from(`covey sealed ${VERSION}\n`);
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const LENGTH_BYTES = 4;

export const generateKey = (): string => randomBytes(32).toString('hex');

const getRecordEnd = (file: Buffer, offset: number): number =>
  offset + LENGTH_BYTES > file.length ? Infinity : offset + LENGTH_BYTES + file.readUInt32LE(offset);

export class EncryptedFile {
  /** Whether the last `read` found invalid data other than an interrupted final append. */
  isDamaged = false;
  private readonly key: Buffer;
  private sizeBytes = 0;
  /** The file size after the last rewrite. Undefined while the file may be missing or torn and must be rewritten. */
  private compactedSizeBytes: number | undefined;

  constructor(
    private readonly path: string,
    key: string,
    private readonly slackBytes: number,
  ) {
    this.key = Buffer.from(key, 'hex');
  }

  /** Whether the next write should replace the file, which keeps its size proportional to the current data. */
  get shouldCompact(): boolean {
    return this.compactedSizeBytes === undefined || this.sizeBytes > 2 * this.compactedSizeBytes + this.slackBytes;
  }

  /**
   * Returns the records before the first one that is truncated, corrupt or encrypted with another key, and sets
   * `isDamaged`. Throws if the file has a newer version.
   */
  read(): Buffer[] {
    const file = ignoreMissingPath(() => readFileSync(this.path));
    const version = /^covey sealed (\d+)\n/.exec(file?.toString('latin1', 0, 2 * HEADER.length) ?? '')?.[1];
    if (Number(version) > VERSION) {
      throw new Error(`${this.path} is of version ${version}; this covey reads version ${VERSION}`);
    }
    this.isDamaged = file !== undefined;
    if (!file || Number(version) !== VERSION) return [];
    const records: Buffer[] = [];
    let offset = HEADER.length;
    for (let record = this.decryptRecord(file, offset); record; record = this.decryptRecord(file, offset)) {
      records.push(record);
      offset = getRecordEnd(file, offset);
    }
    // The first record is written atomically, so it cannot be torn.
    this.isDamaged = records.length === 0 || !this.isTornTail(file, offset);
    return records;
  }

  /** Returns every record that is still valid, including those after a damaged one. */
  salvage(): Buffer[] {
    return [...this.scanRecords(readFileSync(this.path), 0)];
  }

  private *scanRecords(file: Buffer, startOffset: number): Generator<Buffer> {
    for (let offset = startOffset; offset < file.length;) {
      const record = this.decryptRecord(file, offset);
      if (record) yield record;
      offset = record ? getRecordEnd(file, offset) : offset + 1;
    }
  }

  /** A corrupt length can also point past the end of `file`, but then a complete record follows `offset`. */
  private isTornTail(file: Buffer, offset: number): boolean {
    if (getRecordEnd(file, offset) <= file.length || this.decryptRecord(file, offset, file.length)) return false;
    return this.scanRecords(file, offset).next().done === true;
  }

  private decryptRecord(file: Buffer, offset: number, end = getRecordEnd(file, offset)): Buffer | undefined {
    if (end > file.length || end - offset < LENGTH_BYTES + NONCE_BYTES + TAG_BYTES) return undefined;
    const encrypted = file.subarray(offset + LENGTH_BYTES, end);
    const decipher = createDecipheriv(CIPHER, this.key, encrypted.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(encrypted.subarray(-TAG_BYTES));
    const record = decipher.update(encrypted.subarray(NONCE_BYTES, -TAG_BYTES));
    try {
      decipher.final();
      return record;
    } catch {
      return undefined;
    }
  }

  write(record: Buffer, shouldReplace: boolean): void {
    const { compactedSizeBytes } = this;
    const encrypted = this.encryptRecord(record, shouldReplace ? [HEADER] : []);
    this.compactedSizeBytes = undefined;
    if (shouldReplace) writeFileAtomically(this.path, encrypted, { flush: false });
    else this.append(encrypted);
    this.sizeBytes = (shouldReplace ? 0 : this.sizeBytes) + encrypted.length;
    this.compactedSizeBytes = shouldReplace ? encrypted.length : compactedSizeBytes;
  }

  private append(encrypted: Buffer): void {
    const fd = openSync(this.path, constants.O_WRONLY | constants.O_APPEND);
    try {
      writeFileSync(fd, encrypted);
    } finally {
      closeSync(fd);
    }
  }

  private encryptRecord(record: Buffer, prefixChunks: Buffer[]): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, nonce);
    const length = Buffer.allocUnsafe(LENGTH_BYTES);
    length.writeUInt32LE(NONCE_BYTES + record.length + TAG_BYTES);
    return Buffer.concat([...prefixChunks, length, nonce, cipher.update(record), cipher.final(), cipher.getAuthTag()]);
  }
}
