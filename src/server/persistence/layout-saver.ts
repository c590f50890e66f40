/**
 * Writes the layout file. An exit that no input requested may be part of a system shutdown, so the file retains that
 * pane until the session is used again or stopped explicitly.
 */

import { Timer } from '../../base/clock.ts';
import type { EventName } from '../../protocol/events.ts';
import type { Pane } from '../pane/pane.ts';
import { getOriginId } from '../pane/persisted-fields.ts';
import type { Session } from '../session/session.ts';
import { prepareLayoutWrite, readLayoutIfValid, writeLayoutSync } from './layout-file.ts';
import { GenerationWriter } from './layout-generations.ts';
import { FAILED_EXITS_RECORD, PANE_RECORDS, type Records, type StoredRecords } from './record-types.ts';
import { trackExitRequests } from './requested-exit.ts';
import type { StateJournal } from './state-journal.ts';
import type { SessionStorage } from './storage.ts';

const MIN_WRITE_DELAY_MS = 100;
const MIN_WRITE_INTERVAL_MS = 700;
const MIN_SIGNAL_EXIT_CODE = 128;
const RETRY_DELAY_MS = 5000;
/** The age assumed for a pane that is older than this server. */
const RESTORED_PANE_AGE_MS = 3600_000;
const SAVE_FAILURE_MESSAGE = 'the layout is not being saved, and a reboot would restore an older one';
/** These events result only from requests, so they show that the session is in use. */
const EXPLICIT_CHANGE_EVENTS: EventName[] = ['pane.created', 'pane.closed', 'pane.moved', 'tab.closed'];

export class LayoutSaver {
  /** The layout before the first unrequested exit since the session was last used. */
  private retainedLayout: Records | undefined;
  private lastWrittenLayout: string | undefined;
  private isRestored = false;
  private isWriting = false;
  private syncWriteCount = 0;
  private lastWriteMs = -Infinity;
  private readonly writeTimer: Timer;
  private readonly generations: GenerationWriter;

  constructor(
    private readonly session: Session,
    private readonly storage: SessionStorage,
    private readonly journal: StateJournal,
  ) {
    this.writeTimer = new Timer(session.clock, () => void this.write());
    this.generations = new GenerationWriter(storage.files.generations);
    journal.layoutChanged.on(() => this.scheduleWrite());
    session.paneAdded.on((pane) => this.trackPane(pane));
    session.events.added.on(({ name }: { name: EventName }) => {
      if (this.retainedLayout && EXPLICIT_CHANGE_EVENTS.includes(name)) this.recordActivity();
    });
  }

  get hasRetainedLayout(): boolean {
    return this.retainedLayout !== undefined;
  }

  /** Continues to retain the previous server's layout, because the same shutdown may have killed that server. */
  restore(records: StoredRecords): void {
    this.isRestored = true;
    if (records.read(FAILED_EXITS_RECORD) === undefined) return;
    this.setRetainedLayout(readLayoutIfValid(this.storage.files.layout)?.records);
  }

  /** The session is in use, so earlier exits were not part of a shutdown. */
  recordActivity(): void {
    if (!this.retainedLayout) return;
    this.setRetainedLayout(undefined);
    this.storage.problems.tryRun(SAVE_FAILURE_MESSAGE, () => this.journal.flush());
    this.scheduleWrite();
  }

  writeFinalLayout(isExplicitStop: boolean): void {
    if (isExplicitStop) this.retainedLayout = undefined;
    this.writeSync();
  }

  private trackPane(pane: Pane): void {
    const { clock } = this.session;
    const openedMs = clock.now() - (this.isRestored ? 0 : RESTORED_PANE_AGE_MS);
    const isExitRequested = trackExitRequests(pane);
    const saveGeneration = (): void => this.saveGeneration(pane, clock.now() - openedMs);
    pane.input.written.on(() => this.recordActivity());
    pane.status.updated.on(({ hasAgentExited }) => {
      if (hasAgentExited && pane.pty && !pane.isAgentParked() && !isExitRequested()) this.retainLayout();
    });
    pane.ending.on((code) => {
      if (pane.isAgentParked()) return;
      const { COVEY_TRANSIENT } = { ...this.session.getLocation(pane).workspace.env, ...pane.launch.env };
      const hasCompleted = Boolean(pane.launch.command && COVEY_TRANSIENT) && code < MIN_SIGNAL_EXIT_CODE;
      if (!hasCompleted && !isExitRequested(code)) this.retainLayout();
      // The exit is about to clear the foreground directory from the pane's record.
      saveGeneration();
    });
    // The journal still contains the pane, because its removal has not been committed.
    pane.scope.add(() => {
      if (this.session.scope.disposed) return;
      saveGeneration();
      // A pane that is closed while its program runs was closed by a request.
      if (pane.persisted.exitCode === undefined) this.recordActivity();
    });
  }

  private saveGeneration(pane: Pane, paneAgeMs: number): void {
    const openIds = new Set(Array.from(this.session.panes.values(), getOriginId));
    openIds.delete(getOriginId(pane));
    this.storage.problems.tryRun('closed panes are not being saved for `covey layout restore`', () =>
      this.generations.save(() => JSON.parse(this.buildLayout()), getOriginId(pane), paneAgeMs, openIds),
    );
  }

  private retainLayout(): void {
    if (this.retainedLayout) return;
    // The file is written before the journal record, because the next server reads the retained layout from it.
    if (this.journal.layout !== this.lastWrittenLayout) this.writeSync();
    this.setRetainedLayout(JSON.parse(this.journal.layout));
  }

  private setRetainedLayout(layout: Records | undefined): void {
    this.retainedLayout = layout;
    this.journal.put(FAILED_EXITS_RECORD, layout && 0);
  }

  /** In a retained layout, running panes stay current, but lose no key, such as an exited agent's resume plan. */
  private buildLayout(): string {
    if (!this.retainedLayout) return this.journal.layout;
    const currentLayout: Records = JSON.parse(this.journal.layout);
    for (const { terminalId, pty } of this.session.panes.values()) {
      const name = PANE_RECORDS.reboot.name + terminalId;
      const retainedRecord = this.retainedLayout[name];
      if (pty && retainedRecord) Object.assign(retainedRecord, currentLayout[name]);
    }
    return JSON.stringify(this.retainedLayout);
  }

  private writeSync(): void {
    const layout = this.buildLayout();
    this.syncWriteCount++;
    if (this.storage.problems.tryRun(SAVE_FAILURE_MESSAGE, () => writeLayoutSync(this.storage.files, layout)))
      this.lastWrittenLayout = layout;
  }

  private scheduleWrite(): void {
    this.writeTimer.start(
      Math.max(MIN_WRITE_DELAY_MS, this.lastWriteMs + MIN_WRITE_INTERVAL_MS - this.session.clock.now()),
    );
  }

  private async write(): Promise<void> {
    if (this.isWriting) return this.scheduleWrite();
    const layout = this.buildLayout();
    if (layout === this.lastWrittenLayout) return;
    const { syncWriteCount } = this;
    this.isWriting = true;
    this.lastWriteMs = this.session.clock.now();
    const commitWrite = await prepareLayoutWrite(this.storage.files, layout).catch((error) => () => {
      throw error;
    });
    this.isWriting = false;
    if (this.session.scope.disposed) return;
    if (syncWriteCount !== this.syncWriteCount) return this.scheduleWrite();
    if (this.storage.problems.tryRun(SAVE_FAILURE_MESSAGE, commitWrite)) this.lastWrittenLayout = layout;
    else this.writeTimer.start(RETRY_DELAY_MS);
  }
}
