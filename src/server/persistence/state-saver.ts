import { BurstThrottle } from '../../base/burst-throttle.ts';
import { Timer } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import { recordCommandMark } from '../pane/command-marks.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { type Records, SCREEN_KEY_RECORD } from './record-types.ts';
import { buildPaneRecords, buildSessionRecords, getPaneRecordNames } from './records.ts';
import { deriveScreenKey } from './screen-store.ts';
import type { StateJournal } from './state-journal.ts';
import type { SessionStorage } from './storage.ts';

const BURST_COMMIT_INTERVAL_MS = 50;
const STEADY_COMMIT_INTERVAL_MS = 400;
const RETRY_DELAY_MS = 2000;

/** Writes dirty pane and session records to the state journal. */
export class StateSaver {
  /** Emitted with the dirty panes, before they are written. */
  readonly committing = new Emitter<ReadonlySet<Pane>>();
  private readonly dirtyPanes = new Set<Pane>();
  private isSessionDirty = true;
  private sessionRecordNames: string[] = [];
  private isStale = true;
  private isStarted = false;
  private isCommitScheduled = false;
  private readonly throttle = new BurstThrottle(BURST_COMMIT_INTERVAL_MS, STEADY_COMMIT_INTERVAL_MS);
  private readonly commitTimer: Timer;

  constructor(
    private readonly session: Session,
    private readonly storage: SessionStorage,
    private readonly journal: StateJournal,
  ) {
    this.commitTimer = new Timer(session.clock, () => {
      this.throttle.recordWork(session.clock.now());
      this.commit();
    });
    session.events.added.on(({ seq }) => storage.dirtyFlags.setLastEvent(seq));
    session.paneAdded.on((pane) => this.trackPane(pane));
    for (const signal of [session.dirty, session.settings.reloaded]) {
      signal.on(() => {
        this.isSessionDirty = true;
        this.commitTimer.start(this.throttle.intervalMs);
      });
    }
  }

  /** Call once the session is restored. Until then nothing is saved. */
  start(): void {
    this.isStarted = true;
    this.commit();
  }

  /** Saves every change so far. Returns false if the journal could not be written. */
  commit(): boolean {
    if (!this.isStarted || this.session.scope.disposed) return false;
    this.commitTimer.cancel();
    this.committing.emit(this.dirtyPanes);
    for (const pane of this.dirtyPanes) {
      this.dirtyPanes.delete(pane);
      if (pane.scope.disposed)
        for (const name of getPaneRecordNames(pane.terminalId)) this.journal.putEncoded(name, undefined);
      else this.putRecords(() => buildPaneRecords(this.session, pane));
    }
    if (this.isSessionDirty) this.putSession();
    return this.flush();
  }

  /** Commits once the current synchronous work has finished. */
  scheduleCommit(): void {
    if (this.isCommitScheduled) return;
    this.isCommitScheduled = true;
    queueMicrotask(() => {
      this.isCommitScheduled = false;
      this.commit();
    });
  }

  /** Writes only the records that are already in the journal. */
  flush(): boolean {
    const { problems, dirtyFlags } = this.storage;
    const isSaved = problems.tryRun(
      'the state is not being saved, and a crash would lose names and pane locations',
      () => this.journal.flush(),
    );
    if (this.isStale === isSaved) dirtyFlags.setStateStale(!isSaved);
    this.isStale = !isSaved;
    if (!isSaved) this.commitTimer.start(RETRY_DELAY_MS);
    return isSaved;
  }

  private trackPane(pane: Pane): void {
    const markDirty = (): void => {
      this.dirtyPanes.add(pane);
      this.commitTimer.start(this.throttle.intervalMs);
    };
    pane.dirty.on(markDirty);
    pane.input.draftStarting.on(() => this.commitPane(pane));
    pane.scope.add(markDirty);
    pane.terminalEvents.on((event) => {
      if (event.type === 'command-mark' && recordCommandMark(pane, event.payload)) this.commitPane(pane);
    });
    // Commits before the exit event is emitted, because the exit code file has already been deleted.
    pane.ending.on(() => this.commitPane(pane));
    // A program reports its status only once, so it is saved without delay.
    pane.status.updated.on(() => queueMicrotask(() => pane.scope.disposed || this.commitPane(pane)));
    markDirty();
    this.commitTimer.restart(0);
  }

  private commitPane(pane: Pane): void {
    if (this.session.scope.disposed) return;
    this.putRecords(() => buildPaneRecords(this.session, pane));
    this.flush();
  }

  private putRecords(buildRecords: () => Records): void {
    try {
      for (const [name, value] of Object.entries(buildRecords())) this.journal.putEncoded(name, value);
    } catch (error) {
      this.storage.log.writeInternalError(error);
    }
  }

  private putSession(): void {
    this.isSessionDirty = false;
    const { keep_screens } = this.session.settings.config.recovery;
    this.putRecords(() => {
      const records = buildSessionRecords(this.session);
      for (const name of this.sessionRecordNames) if (!(name in records)) this.journal.putEncoded(name, undefined);
      this.sessionRecordNames = Object.keys(records);
      return records;
    });
    this.journal.put(SCREEN_KEY_RECORD, keep_screens ? deriveScreenKey(this.storage.key) : undefined);
  }
}
