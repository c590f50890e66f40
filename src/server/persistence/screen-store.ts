/** Saves each pane's screen and history within a second of its output. */
import { createHmac } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Timer } from '../../base/clock.ts';
import { getErrorMessage } from '../../base/text.ts';
import { listDirectory } from '../../host/fs/files.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { EncryptedFile } from './encrypted-file.ts';
import { reportUnreadable } from './layout-file.ts';
import type { SessionStorage } from './storage.ts';

/** Output after an idle period is often a single burst, so it is saved sooner than the output of a busy pane. */
const IDLE_SAVE_DELAY_MS = 100;
const BUSY_SAVE_DELAY_MS = 850;
const IDLE_THRESHOLD_MS = 1500;
const SLICE_MS = 4;
const SLACK_BYTES = 96 * 1024;
const LENGTH_BYTES = 4;

/** Derives a separate key for screens, because `keep_screens` writes that key to disk. */
export const deriveScreenKey = (key: string): string => createHmac('sha256', key).update('screens').digest('hex');

interface Entry {
  file: EncryptedFile;
  savedMs: number;
  isDirty: boolean;
}

export class ScreenStore {
  private readonly directory: string;
  private readonly key: string;
  private readonly entries = new Map<Pane, Entry>();
  private readonly duePanes = new Set<Pane>();
  private readonly scheduleIdleSave: (pane: Pane) => void;
  private readonly scheduleBusySave: (pane: Pane) => void;

  constructor(
    private readonly session: Session,
    private readonly storage: SessionStorage,
  ) {
    this.directory = storage.files.screens;
    this.key = deriveScreenKey(storage.key);
    this.scheduleIdleSave = this.createBatchScheduler(IDLE_SAVE_DELAY_MS);
    this.scheduleBusySave = this.createBatchScheduler(BUSY_SAVE_DELAY_MS);
    for (const signal of [session.paneAdded, session.popupOpened]) signal.on((pane) => this.trackPane(pane));
  }

  /** Returns false if no screen was saved with `key`, or if the file is unreadable, which is reported. */
  restore({ terminalId, emulator }: Pane, key = this.key): boolean {
    const getScreenOffset = (record: Buffer): number => LENGTH_BYTES + record.readUInt32LE();
    const loadProblems: string[] = [];
    try {
      const records = this.createScreenFile(terminalId, key).read();
      const lastRecord = records.at(-1);
      if (!lastRecord) return false;
      const history = records.map((record) => record.subarray(LENGTH_BYTES, getScreenOffset(record)));
      emulator.restore(lastRecord.subarray(getScreenOffset(lastRecord)), Buffer.concat(history), (problem) =>
        loadProblems.push(problem),
      );
      return true;
    } catch (error) {
      loadProblems.push(getErrorMessage(error));
      return false;
    } finally {
      reportUnreadable(this.storage, join(this.directory, terminalId), [...new Set(loadProblems)]);
    }
  }

  removeOrphanFiles(): void {
    for (const name of listDirectory(this.directory)) {
      if (!this.session.panes.has(name) && !this.session.popups.has(name))
        rmSync(join(this.directory, name), { force: true });
    }
  }

  /** Returns false if any screen could not be saved. */
  saveAll(): boolean {
    return [...this.entries].map(([pane, { isDirty }]) => !isDirty || this.save(pane)).every(Boolean);
  }

  markDirty(pane: Pane): void {
    const entry = this.entries.get(pane);
    if (!entry || entry.isDirty) return;
    entry.isDirty = true;
    if (pane.pty) this.storage.dirtyFlags.setUnsavedOutput(pane.pty.fd, true);
    if (pane.clock.now() - entry.savedMs > IDLE_THRESHOLD_MS) this.scheduleIdleSave(pane);
    else this.scheduleBusySave(pane);
  }

  private createScreenFile(terminalId: string, key: string): EncryptedFile {
    return new EncryptedFile(join(this.directory, terminalId), key, SLACK_BYTES);
  }

  private trackPane(pane: Pane): void {
    const { terminalId, scope } = pane;
    this.entries.set(pane, { file: this.createScreenFile(terminalId, this.key), savedMs: -Infinity, isDirty: false });
    for (const signal of [pane.receiving, pane.damaged]) signal.on(() => this.markDirty(pane));
    // A turn's output is saved before the status that announces its end.
    pane.status.updated.on(({ turn }) => turn === 'ended' && queueMicrotask(() => this.save(pane)));
    scope.add(() => {
      this.entries.delete(pane);
      if (!this.session.scope.disposed) rmSync(join(this.directory, terminalId), { force: true });
    });
  }

  /** Returns a function that queues a pane on a shared timer, so that many busy panes cause one wake-up. */
  private createBatchScheduler(delayMs: number): (pane: Pane) => void {
    const queuedPanes: Pane[] = [];
    const timer = new Timer(this.session.clock, () => {
      const wasIdle = this.duePanes.size === 0;
      for (const pane of queuedPanes.splice(0)) this.duePanes.add(pane);
      if (wasIdle) this.saveDuePanes();
    });
    return (pane) => {
      queuedPanes.push(pane);
      timer.start(delayMs);
    };
  }

  private saveDuePanes(): void {
    const sliceEndMs = performance.now() + SLICE_MS;
    for (const pane of this.duePanes) {
      if (performance.now() > sliceEndMs) return void setImmediate(() => this.saveDuePanes());
      this.duePanes.delete(pane);
      this.save(pane);
    }
  }

  private save(pane: Pane): boolean {
    const entry = this.entries.get(pane);
    if (!entry) return true;
    entry.isDirty = false;
    entry.savedMs = pane.clock.now();
    const isWritten = this.storage.problems.tryRun('screens are not being saved, and a crash would lose them', () => {
      const { screen, history, restartHistory } = pane.emulator.save(entry.file.shouldCompact);
      const record = Buffer.concat([Buffer.alloc(LENGTH_BYTES), ...history, screen]);
      record.writeUInt32LE(record.length - LENGTH_BYTES - screen.length);
      entry.file.write(record, restartHistory);
    });
    if (!isWritten) this.markDirty(pane);
    else if (pane.pty) this.storage.dirtyFlags.setUnsavedOutput(pane.pty.fd, false);
    // This also saves the positions that refer to the screen.
    pane.persisted.lastOutputAt = Date.now();
    return isWritten;
  }
}
