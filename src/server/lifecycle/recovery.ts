import { rmSync } from 'node:fs';
import type { JournalAccess } from '../persistence/journal-map.ts';
import { readLayout, reportUnreadable } from '../persistence/layout-file.ts';
import { LayoutSaver } from '../persistence/layout-saver.ts';
import {
  PANE_RECORDS,
  type StoredRecords,
  UNWRITTEN_INPUT_RECORD,
  WORKSPACE_RECORDS,
} from '../persistence/record-types.ts';
import { ScreenStore } from '../persistence/screen-store.ts';
import type { StateJournal } from '../persistence/state-journal.ts';
import { StateSaver } from '../persistence/state-saver.ts';
import { IdempotencyStore } from '../rpc/idempotency.ts';
import type { Session } from '../session/session.ts';
import { HolderSupervisor } from './holder-supervisor.ts';
import { restoreSession } from './restore.ts';
import type { ServerRuntime } from './runtime.ts';

/** Reads the state journal after a crash, and the layout file after a reboot or if the journal is damaged. */
export function readSavedSession(
  { files, problems, inheritedState }: ServerRuntime,
  journal: StateJournal,
): StoredRecords {
  const state = inheritedState && journal.read();
  if (state) return state;
  const layout = readLayout(files, problems);
  const salvaged = journal.salvage();
  if (!salvaged) return layout;
  problems.report('damaged state', `${files.state} was damaged, so names and locations were read from ${layout.path}`);
  // These records hold guards and secret variables, which the layout file lacks, and each is valid on its own.
  const prefixes = [PANE_RECORDS.crash.name, WORKSPACE_RECORDS.crash.name];
  for (const [name, value] of Object.entries(salvaged)) {
    if (prefixes.some((prefix) => name.startsWith(prefix))) layout.records[name] = value;
  }
  return layout;
}

/** Restores a session at startup, and saves it for a stop or a restart. */
export class Recovery {
  readonly stateSaver: StateSaver;
  readonly holderSupervisor: HolderSupervisor;
  readonly idempotencyStore: IdempotencyStore;
  readonly journalAccess: JournalAccess;
  private readonly screens: ScreenStore;
  private readonly layoutSaver: LayoutSaver;

  constructor(
    private readonly session: Session,
    readonly runtime: ServerRuntime,
    private readonly journal: StateJournal,
    records: StoredRecords,
  ) {
    this.journalAccess = { journal, records, scheduleCommit: () => this.stateSaver.scheduleCommit() };
    this.screens = new ScreenStore(session, runtime);
    this.holderSupervisor = new HolderSupervisor(session, runtime);
    this.layoutSaver = new LayoutSaver(session, runtime, journal);
    this.stateSaver = new StateSaver(session, runtime, journal);
    this.idempotencyStore = new IdempotencyStore(
      journal,
      () => this.stateSaver.flush(),
      () => this.stateSaver.commit(),
    );
    this.stateSaver.committing.on((panes) => {
      for (const pane of panes) this.holderSupervisor.syncPane(pane);
      this.holderSupervisor.replaceHolderIfStale();
    });
    session.popupOpened.on((popup) => {
      const syncPopup = (): void => {
        this.holderSupervisor.syncPane(popup);
        this.stateSaver.scheduleCommit();
      };
      syncPopup();
      // Deferred until the scope has closed the PTY.
      popup.scope.add(() => queueMicrotask(syncPopup));
    });
  }

  restore(records: StoredRecords): void {
    restoreSession(this.session, this.runtime, this.screens, records);
    this.layoutSaver.restore(records);
    this.idempotencyStore.restore(records, !this.runtime.dirtyFlags.previous.isStateStale);
    const unwrittenInput = records.read(UNWRITTEN_INPUT_RECORD) ?? {};
    reportUnreadable(this.runtime, records.path, records.problems);
    this.stateSaver.start();
    records.clear();
    // The first commit has deleted this record, so a crash cannot write the input twice.
    for (const [terminalId, input] of Object.entries(unwrittenInput)) {
      this.session.panes.get(terminalId)?.input.writeFromTerminal(Buffer.from(input, 'base64'));
    }
  }

  /** Runs `handler`, and counts it as use of the session if it changes persisted state. */
  trackActivity<Result>(handler: () => Result): Result {
    if (!this.layoutSaver.hasRetainedLayout) return handler();
    this.stateSaver.commit();
    const { revision } = this.journal;
    const result = handler();
    this.stateSaver.commit();
    if (this.journal.revision !== revision) this.layoutSaver.recordActivity();
    return result;
  }

  /** The panes are about to exit, so only the state that survives a reboot is persisted. */
  saveForStop(isRequested: boolean): void {
    const { keep_screens } = this.session.settings.config.recovery;
    this.stateSaver.commit();
    this.layoutSaver.writeFinalLayout(isRequested);
    if (keep_screens) this.screens.saveAll();
    else rmSync(this.runtime.files.screens, { recursive: true, force: true });
  }

  /** Starts a holder that will run `upgrade`. Returns false if exiting now would lose state. */
  prepareRestart(upgrade: string[]): boolean {
    return this.screens.saveAll() && this.stateSaver.commit() && this.holderSupervisor.replaceHolder(upgrade);
  }

  exitForRestart(): never {
    const unwrittenInput = Array.from(this.session.panes, ([id, { pty }]) => [
      id,
      pty?.pendingInput.toString('base64'),
    ]);
    this.journal.put(UNWRITTEN_INPUT_RECORD, Object.fromEntries(unwrittenInput.filter(([, input]) => input)));
    this.screens.saveAll();
    this.stateSaver.commit();
    this.runtime.log.writeLine('restarting');
    process.exit(0);
  }
}
