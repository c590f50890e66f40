import { Timer } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import { observe } from '../../base/observed.ts';
import {
  advanceTurns,
  createInitialTurns,
  getTurnStatus,
  recordSubmit,
  type TurnChange,
  type Turns,
} from '../../core/turns.ts';
import { type DetectedStatus, type SavedMonitor, StatusMonitor } from '../../detect/monitor.ts';
import type { Dialog } from '../../protocol/records.ts';
import type { Status } from '../../protocol/status.ts';
import type { Emulator } from '../../terminal/emulator.ts';
import type { Pane } from './pane.ts';

export interface StatusUpdate {
  previousStatus: DetectedStatus;
  turn: TurnChange;
  /** The agent has exited or been replaced. */
  hasAgentExited: boolean;
}

/** The range of the pane's lines that the last turn covers. */
export interface TurnSpan {
  start: ReturnType<Emulator['createMark']>;
  end?: ReturnType<Emulator['createMark']>;
  prompt?: string;
  /** A crash lost output that may have belonged to the turn. */
  hasLostOutput?: boolean;
}

type Position = { line: number; column: number };

interface StatusState {
  sinceMs: number;
  changeSeq: number;
  name?: string;
  /** The agent has been idle at least once. */
  ready: boolean;
}

export interface SavedStatus extends StatusState {
  turns: Turns;
  /** Absent if the stored monitor state was unreadable. */
  monitor?: SavedMonitor;
  span?: { start: Position; end?: Position; prompt?: string; hasLostOutput?: boolean };
}

// An Enter may start no turn, as with a slash command. After this timeout the previous state is valid again.
const SUBMIT_EFFECT_TIMEOUT_MS = 3000;
// An agent with an internally queued message is briefly idle before it processes that message.
const QUEUED_MESSAGE_TIMEOUT_MS = 1000;

// After a crash that lost output, a program's `working` report expires once the pane has been silent for this long.
const UNCONFIRMED_REPORT_TIMEOUT_MS = 2000;

export const DIALOG_PAINT_TIMEOUT_MS = 1000;
const MAX_DIALOG_VERSIONS = 8;
const SUSPENDED_STATUS: DetectedStatus = { state: 'unknown' };

/** Tracks a pane's detected status, its turns, its agent's name, and whether a user has seen the last turn's result. */
export class PaneStatus {
  readonly monitor: StatusMonitor;
  /** Emitted when `detectedStatus` has changed. */
  readonly updated = new Emitter<StatusUpdate>();
  /** Emitted when any state that a wait may depend on has changed. */
  readonly waitStateChanged = new Emitter();
  detectedStatus: DetectedStatus = { state: 'unknown' };
  readonly turns = observe(createInitialTurns(), () => this.pane.dirty.emit());
  readonly persisted = observe<StatusState>({ sinceMs: Date.now(), changeSeq: 0, ready: false }, () =>
    this.pane.dirty.emit(),
  );
  dialogSinceMs = 0;
  /** The versions of the open dialog, oldest first. Claude Code adds choices shortly after it first paints a dialog. */
  dialogVersions: Dialog[] = [];
  launchPending = false;
  /** Set while the open dialog's request may still be written to the agent's transcript. */
  isRequestPending = false;
  /** Adds what the agent's conversation shows. Returns undefined to leave `detectedStatus` as it is. */
  refine = (programStatus: DetectedStatus): DetectedStatus | undefined => programStatus;
  span: TurnSpan | undefined;
  /** The prompt whose turn is about to begin. */
  nextPrompt: string | undefined;
  private writeCountAtDialog = 0;
  private screenDialogId: string | undefined;
  private programStatus = this.detectedStatus;
  private statusOverride: DetectedStatus | undefined;
  private hasQueuedMessage = false;
  private hasNextTurnLostOutput = false;
  private readonly effectTimer: Timer;

  constructor(private readonly pane: Pane) {
    const { clock, emulator, settings, scope } = pane;
    this.monitor = new StatusMonitor({
      clock,
      screen: emulator.screen,
      getCatalog: () => settings.catalog,
      isPaused: () => pane.jobControl.isSuspended,
      onDirty: () => pane.dirty.emit(),
      onChange: (detectedStatus) => {
        this.programStatus = detectedStatus;
        this.setOverride(this.statusOverride);
      },
    });
    this.effectTimer = new Timer(clock, () => {
      this.turns.awaitingEffect = false;
      this.waitStateChanged.emit();
    });
    scope.add(() => {
      this.effectTimer.cancel();
      this.monitor.dispose();
    });
  }

  get current(): Status {
    return getTurnStatus(this.turns);
  }

  get name(): string | undefined {
    return this.persisted.name;
  }

  set name(name: string | undefined) {
    this.persisted.name = name;
  }

  /** Whether a question from covey replaces the program's status. */
  get isOverridden(): boolean {
    return this.statusOverride !== undefined;
  }

  get isAgent(): boolean {
    return this.detectedStatus.agent !== undefined || this.name !== undefined || this.pane.isAgentParked();
  }

  /** An agent may report the blocked state shortly before it paints the dialog's choices. */
  get isDialogPending(): boolean {
    const { state, dialog, reason } = this.detectedStatus;
    if (this.isRequestPending) return true;
    const isRecentChange = Date.now() - this.persisted.sinceMs < DIALOG_PAINT_TIMEOUT_MS;
    return (
      state === 'blocked' && !dialog && reason !== 'auth' && isRecentChange && !!this.monitor.manifest?.rules.length
    );
  }

  recogniseAgent(): void {
    const { foreground, settings, jobControl } = this.pane;
    if (jobControl.isSuspended) return;
    const match = foreground.job && settings.catalog.recogniseAgent(foreground.job.processes);
    this.monitor.setProcess(match?.manifest, foreground.isShell ? 'shell' : 'program');
    jobControl.recordAgentJob();
  }

  handleSuspensionChange(): void {
    // A resumed agent repaints, as after a resize.
    this.monitor.recordResize();
    this.recogniseAgent();
    this.setOverride(this.statusOverride);
  }

  handleProgramExit(): void {
    this.monitor.scan();
    this.monitor.setProcess(undefined, 'shell');
  }

  /** Reports `question` instead of the program's status, until called with undefined. */
  setOverride(question: DetectedStatus | undefined): void {
    this.statusOverride = question;
    const override = question ?? (this.pane.jobControl.isSuspended ? SUSPENDED_STATUS : undefined);
    const status = override ? { ...override, agent: this.programStatus.agent } : this.refine(this.programStatus);
    if (status) this.onDetectedStatus(status);
    else this.waitStateChanged.emit();
  }

  /** Applies `refine` again, after the conversation has changed. */
  refresh(): void {
    if (!this.statusOverride && !this.pane.jobControl.isSuspended && !this.pane.scope.disposed)
      this.setOverride(undefined);
  }

  /** Records an Enter, so that the state that precedes it satisfies no wait. */
  recordSubmit(): void {
    recordSubmit(this.turns);
    this.effectTimer.restart(SUBMIT_EFFECT_TIMEOUT_MS);
  }

  /** Records a turn that began and ended between two screen scans. */
  recordMissedTurn(): void {
    this.turns.ended = false;
    const turn = this.advanceTurn({ state: 'idle', finished: true });
    this.updated.emit({ previousStatus: this.detectedStatus, turn, hasAgentExited: false });
    this.waitStateChanged.emit();
  }

  recordQueuedMessage(): void {
    this.hasQueuedMessage = true;
  }

  markSeen(): void {
    if (!this.turns.unseen) return;
    this.turns.unseen = false;
    this.monitor.markSeen();
    this.waitStateChanged.emit();
  }

  markUnseen(): void {
    this.turns.unseen = this.turns.count > 0;
    this.waitStateChanged.emit();
  }

  save(): SavedStatus {
    const { turns, span } = this;
    const toPosition = (mark: TurnSpan['start']): Position => ({ line: mark.line, column: mark.column });
    const savedSpan = span && {
      start: toPosition(span.start),
      end: span.end && toPosition(span.end),
      prompt: span.prompt,
      hasLostOutput: span.hasLostOutput,
    };
    return { monitor: this.monitor.save(), turns, ...this.persisted, span: savedSpan };
  }

  restore({ monitor, turns, sinceMs, changeSeq, name, ready, span }: SavedStatus): void {
    if (monitor) this.monitor.restore(monitor);
    if (turns.awaitingEffect) this.recordSubmit();
    Object.assign(this.turns, turns);
    this.persisted.sinceMs = sinceMs;
    this.persisted.changeSeq = changeSeq;
    this.name = name;
    this.persisted.ready = ready;
    // A guard's question is not restored, because the call that was waiting for its answer has ended.
    if (this.turns.state !== this.detectedStatus.state) this.setOverride(undefined);
    this.span?.start.dispose();
    this.span?.end?.dispose();
    const { emulator } = this.pane;
    this.span = span && {
      start: emulator.createMark(span.start),
      end: span.end && emulator.createMark(span.end),
      prompt: span.prompt,
      hasLostOutput: span.hasLostOutput,
    };
  }

  /** Call after a takeover. Output that was lost may have contained part of a turn, or the report that ended it. */
  handleTakeover(hasLostOutput: boolean): void {
    const { pane, span, turns, monitor } = this;
    this.hasNextTurnLostOutput = hasLostOutput && turns.awaitingEffect;
    if (span && hasLostOutput) span.hasLostOutput = true;
    const report = monitor.programReport;
    if (report?.state !== 'working' || !span?.hasLostOutput) return;
    const scope = pane.scope.createChild();
    const silenceTimer = new Timer(pane.clock, () => {
      scope.dispose();
      report.stale = true;
      monitor.scan();
    });
    const restartTimer = (): void => {
      if (monitor.programReport === report) silenceTimer.restart(UNCONFIRMED_REPORT_TIMEOUT_MS);
      else scope.dispose();
    };
    scope.add(() => silenceTimer.cancel());
    scope.add(pane.damaged.on(restartTimer));
    restartTimer();
  }

  private onDetectedStatus(detectedStatus: DetectedStatus): void {
    const previousStatus = this.detectedStatus;
    const hasAgentExited = previousStatus.agent !== undefined && detectedStatus.agent !== previousStatus.agent;
    const isAgentReidentified = hasAgentExited && detectedStatus.agent !== undefined && this.launchPending;
    if (hasAgentExited && !isAgentReidentified) this.handleAgentExit(previousStatus);
    const hasStateChanged = detectedStatus.state !== this.turns.state;
    const hasDialogChanged = detectedStatus.dialog?.id !== previousStatus.dialog?.id;
    this.detectedStatus = detectedStatus;
    if (detectedStatus.agent && !previousStatus.agent) this.pane.jobControl.recordAgentJob();
    if (hasDialogChanged) this.recordDialog(previousStatus);
    if (hasStateChanged) this.persisted.sinceMs = Date.now();
    if (detectedStatus.state === 'idle') this.persisted.ready = true;
    const turn =
      hasStateChanged || hasDialogChanged || detectedStatus.finished ? this.advanceTurn(detectedStatus) : undefined;
    this.updated.emit({
      previousStatus: hasAgentExited && !isAgentReidentified ? { state: 'unknown' } : previousStatus,
      turn,
      hasAgentExited: false,
    });
    this.waitStateChanged.emit();
  }

  private recordDialog(previousStatus: DetectedStatus): void {
    const { dialog, message } = this.detectedStatus;
    const { input, clock } = this.pane;
    const [previousRequest, request] = [previousStatus.dialog?.request, dialog?.request];
    // A request that only the screen showed is completed when the agent writes its transcript.
    const isSameRequest =
      previousRequest?.origin === request?.origin
        ? message === previousStatus.message &&
          (request?.origin !== 'transcript' || request.text === previousRequest?.text)
        : request?.origin === 'transcript' && this.programStatus.dialog?.id === this.screenDialogId;
    const isSameDialog = previousStatus.dialog && isSameRequest && input.writeCount === this.writeCountAtDialog;
    this.screenDialogId = this.programStatus.dialog?.id;
    this.dialogVersions = dialog
      ? [...(isSameDialog ? this.dialogVersions.slice(-MAX_DIALOG_VERSIONS) : []), dialog]
      : [];
    this.dialogSinceMs = clock.now();
    this.writeCountAtDialog = input.writeCount;
  }

  /** An agent that exits during a turn transitions to idle first, so that waits resolve and alerts are sent. */
  private handleAgentExit(previousStatus: DetectedStatus): void {
    this.detectedStatus =
      previousStatus.state === 'idle' ? previousStatus : { agent: previousStatus.agent, state: 'idle' };
    this.hasQueuedMessage = false;
    // Without `finished`, which describes the previous turn and would count as another one after an Enter.
    const turn = this.advanceTurn({ state: 'idle' });
    this.updated.emit({ previousStatus, turn, hasAgentExited: true });
    if (!this.pane.isAgentParked()) this.name = undefined;
    this.persisted.ready = false;
    this.launchPending = false;
  }

  private advanceTurn({ state, finished }: DetectedStatus): TurnChange {
    const { count } = this.turns;
    const turn = advanceTurns(this.turns, state, finished);
    if (this.turns.count > count) {
      this.span?.start.dispose();
      this.span?.end?.dispose();
      this.span = { start: this.pane.emulator.createMark(), prompt: this.nextPrompt };
      if (this.hasNextTurnLostOutput) this.span.hasLostOutput = true;
      this.hasNextTurnLostOutput = false;
      this.nextPrompt = undefined;
    }
    if (turn !== 'ended') return turn;
    if (this.pane.persisted.mutedUnlessBlocked) this.turns.unseen = false;
    if (this.span) this.span.end = this.pane.emulator.createMark();
    if (this.hasQueuedMessage) {
      this.hasQueuedMessage = false;
      this.turns.awaitingEffect = true;
      this.effectTimer.restart(QUEUED_MESSAGE_TIMEOUT_MS);
    }
    return turn;
  }
}
