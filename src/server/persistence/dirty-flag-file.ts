/**
 * Stores the values that must be exact at the time of a crash. Each update is one in-place write, which succeeds on a
 * full disk.
 */
import { constants, openSync, readFileSync, writeSync } from 'node:fs';

const VERSION = 1;
const OFFSETS = { version: 0, isStateStale: 1, lastEvent: 8, unsavedOutput: 16 };

export class DirtyFlagFile {
  /** The values that the previous server wrote. */
  readonly previous: { lastEvent: number; isStateStale: boolean; hadUnsavedOutput(fd: number): boolean };
  private readonly fd: number;
  private readonly writeBuffer = Buffer.alloc(8);

  constructor(path: string) {
    this.fd = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
    const bytes = readFileSync(this.fd);
    const isReadable = bytes[OFFSETS.version] === VERSION && bytes.length >= OFFSETS.unsavedOutput;
    const lastEvent = isReadable ? bytes.readDoubleLE(OFFSETS.lastEvent) : 0;
    this.previous = {
      lastEvent: Number.isSafeInteger(lastEvent) && lastEvent > 0 ? lastEvent : 0,
      isStateStale: !isReadable || bytes[OFFSETS.isStateStale] === 1,
      hadUnsavedOutput: (fd) => !isReadable || bytes[OFFSETS.unsavedOutput + fd] === 1,
    };
    this.setLastEvent(this.previous.lastEvent);
    this.setByte(OFFSETS.version, VERSION);
  }

  setLastEvent(seq: number): void {
    this.write(OFFSETS.lastEvent, this.writeBuffer.writeDoubleLE(seq));
  }

  setStateStale(isStale: boolean): void {
    this.setByte(OFFSETS.isStateStale, Number(isStale));
  }

  /** `fd` is the file descriptor of the pane's PTY. */
  setUnsavedOutput(fd: number, isUnsaved: boolean): void {
    this.setByte(OFFSETS.unsavedOutput + fd, Number(isUnsaved));
  }

  private setByte(position: number, value: number): void {
    this.write(position, this.writeBuffer.writeUInt8(value));
  }

  private write(position: number, length: number): void {
    try {
      writeSync(this.fd, this.writeBuffer, 0, length, position);
    } catch {
      // If this write fails, saving the state fails too, and that error is reported.
    }
  }
}
