/** One pane's conversation: its transcript, if it has one, and what that adds to the status read from the screen. */
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { Timer } from '../../base/clock.ts';
import { toSingleLine } from '../../base/text.ts';
import { type DetectedStatus, isSameStatus } from '../../detect/detected-status.ts';
import { MAX_SUMMARY_LENGTH } from '../../detect/request/request.ts';
import { LiveTranscript } from '../../host/transcripts/live-transcript.ts';
import type { Pane } from '../pane/pane.ts';
import type { StatusUpdate } from '../pane/status.ts';
import { getResumeState } from '../resume/state.ts';
import type { Session } from '../session/session.ts';
import type { Archive } from './archive.ts';
import { DialogRequests } from './dialog-requests.ts';
import { applyEnding, buildEnding, buildScreenEnding } from './endings.ts';
import { InputRecord } from './input-record.ts';
import { CLOCK_TOLERANCE_MS, compactPrompt, findTranscriptWriter, type Linkable, type Linker } from './links.ts';
import { readScreenTurn } from './screen-turn.ts';
import { getConversationState } from './state.ts';
import { TallDialog } from './tall-dialog.ts';
import { UsageMeter } from './usage-meter.ts';

/** The delays between the attempts to find a submitted prompt in a transcript. */
const LINK_DELAYS_MS = [100, 200, 400, 800, 1500, 3000];
/** An agent writes a record up to a tenth of a second after it paints the same text. */
const RECORD_DELAY_MS = 400;
/** How long a transcript's open turn overrules an idle screen. An unknown kind of ending costs this delay. */
const OPEN_TURN_DELAY_MS = 1500;
const MAX_SUBMISSION_AGE_MS = 30_000;
const REPEATED_ENTER_MS = 5000;
/** A turn without an Enter began at most this long before the screen showed it. */
const TURN_DETECTION_MS = 2000;

/** What the conversations of a session share. */
export interface Conversations {
  session: Session;
  linker: Linker;
  archive: Archive;
}

const conversationsByPane = new WeakMap<Pane, PaneConversation>();

/** Undefined only for a popup. */
export const findPaneConversation = (pane: Pane): PaneConversation | undefined => conversationsByPane.get(pane);

export class PaneConversation implements Linkable {
  transcript: LiveTranscript | undefined;
  readonly input: InputRecord;
  readonly meter: UsageMeter;
  private readonly state: ReturnType<typeof getConversationState>;
  private readonly requests: DialogRequests;
  private readonly tallDialog: TallDialog;
  private readonly refreshTimer: Timer;
  private readonly linkTimer: Timer;
  private linkAttemptCount = 0;
  private lastPrompt: string | undefined;
  private screenAnswer: ReturnType<typeof readScreenTurn> | undefined;
  /** The last status from the screen and the reports, and whether it has been published. */
  private source: { status?: DetectedStatus; sinceMs: number; isPublished: boolean } = {
    sinceMs: 0,
    isPublished: false,
  };

  constructor(
    readonly pane: Pane,
    readonly conversations: Conversations,
  ) {
    const { status, clock, scope } = pane;
    this.state = getConversationState(pane);
    this.input = new InputRecord(pane, (texts) => this.recordPrompt(texts));
    this.meter = new UsageMeter(pane);
    this.requests = new DialogRequests(pane, () => status.refresh());
    this.tallDialog = new TallDialog(conversations.session, pane, () => this.transcript);
    this.refreshTimer = new Timer(clock, () => status.refresh());
    this.linkTimer = new Timer(clock, () => this.attemptLink());
    conversationsByPane.set(pane, this);
    conversations.linker.members.add(this);
    scope.add(() => {
      conversations.linker.members.delete(this);
      this.refreshTimer.cancel();
      this.linkTimer.cancel();
      this.requests.reset();
      this.transcript?.dispose();
    });
    if (this.state.transcript) this.openTranscript(new LiveTranscript(this.state.transcript));
    status.updated.on((update) => this.onStatusUpdate(update));
    let linkedJob = pane.foreground.job;
    // A resumed agent may report its status before its process, which names the conversation, has been read.
    pane.changed.on(() => {
      if (pane.foreground.job !== linkedJob && status.monitor.manifest?.conversation) this.refreshTimer.start(0);
      linkedJob = pane.foreground.job;
    });
    // A status that was restored after a crash has been published already.
    this.source = { status: status.detectedStatus, sinceMs: Number.NEGATIVE_INFINITY, isPublished: true };
    status.refine = (sourceStatus) => this.refineStatus(sourceStatus);
    if (status.detectedStatus.agent || status.detectedStatus.dialog) status.refresh();
  }

  /** The transcript, unless its format is unknown or the agent has ended a turn that is not in it. */
  get trustedTranscript(): LiveTranscript | undefined {
    const { count, running } = this.pane.status.turns;
    const { unconfirmed } = this.state;
    const isSuperseded = unconfirmed !== undefined && count > unconfirmed.turnsBefore + Number(running);
    return this.transcript?.isRecognised && !isSuperseded ? this.transcript : undefined;
  }

  /** The transcript, if its last turn is the pane's last turn. */
  get currentTranscript(): LiveTranscript | undefined {
    const { transcript, state } = this;
    const isCurrent = transcript && !state.unconfirmed && !transcript.isBehind;
    return isCurrent && transcript.turn.lastEventMs >= (state.turnStartMs ?? 1) ? transcript : undefined;
  }

  /** The id of the conversation that reads return, if the agent has had a turn. */
  get id(): string | undefined {
    return this.trustedTranscript?.ref.id ?? this.state.screenId;
  }

  /** The transcript's path and, if its text is not used, the reason. */
  describeTranscript(): { path: string; problem?: string } | undefined {
    const { transcript, trustedTranscript } = this;
    if (!transcript) return undefined;
    const distrustReason = transcript.isRecognised ? 'the last turn is not in it' : 'its format is unknown';
    return {
      path: transcript.ref.path,
      problem: transcript.problem ?? (trustedTranscript ? undefined : distrustReason),
    };
  }

  /** Reads what the agent has written since the last call. */
  synchronise(): void {
    this.conversations.linker.updateLink(this);
    this.transcript?.update();
  }

  setTranscript(transcript: LiveTranscript): void {
    this.openTranscript(transcript);
    this.state.transcript = transcript.ref;
    this.state.reportedUsage &&= { ...this.state.reportedUsage, context_tokens: undefined };
    this.conversations.archive.recordTranscript(this.pane, transcript.ref);
    const writer = findTranscriptWriter(this.pane);
    const agent = this.pane.status.monitor.manifest?.id;
    if (writer && agent) {
      const session = { source: 'transcript', agent, kind: 'id', value: transcript.ref.id } as const;
      getResumeState(this.pane).conversation = { pid: writer.pid, session };
    }
    this.pane.changed.emit();
  }

  confirmSubmission(): void {
    const { state, transcript, conversations } = this;
    state.unconfirmed = undefined;
    this.linkTimer.cancel();
    this.refreshTimer.restart(0);
    if (!transcript) return;
    conversations.archive.recordTranscript(this.pane, transcript.ref);
    // The transcript has the turns that were recorded from the screen while it was not known.
    if (state.screenId) conversations.archive.deleteScreenTurns(state.screenId, transcript.recentPrompts[0]?.timeMs);
  }

  private openTranscript(transcript: LiveTranscript): void {
    this.transcript?.dispose();
    this.transcript = transcript;
    transcript.changed.on(() => this.pane.status.refresh());
  }

  private recordPrompt(texts: string[]): void {
    const { state, pane } = this;
    const { turns, monitor } = pane.status;
    if (!turns.running || !this.lastPrompt) this.lastPrompt = texts.at(-1) ?? this.lastPrompt;
    // A prompt that joins a turn is recorded much later, and in the same transcript.
    if (!monitor.manifest?.conversation || (turns.running && (this.transcript || state.unconfirmed))) return;
    // A slash command or a shell escape need not appear in the transcript, but may switch to another one.
    if (texts.length > 0 && !texts.some((text) => /^[/!]/.test(text))) {
      const turnsBefore = turns.count;
      const previous = state.unconfirmed;
      const isRepeated = previous?.turnsBefore === turnsBefore && Date.now() - previous.timeMs < REPEATED_ENTER_MS;
      const allTexts = new Set([...(isRepeated ? previous.texts.slice(-2) : []), ...texts.map(compactPrompt)]);
      state.unconfirmed = { timeMs: isRepeated ? previous.timeMs : Date.now(), texts: [...allTexts], turnsBefore };
    }
    this.startLinking();
  }

  private startLinking(): void {
    this.linkAttemptCount = 0;
    this.linkTimer.restart(LINK_DELAYS_MS[0] as number);
  }

  private attemptLink(): void {
    const delayMs = LINK_DELAYS_MS[++this.linkAttemptCount];
    if (delayMs !== undefined) this.linkTimer.start(delayMs);
    this.pane.status.refresh();
  }

  private onStatusUpdate({ previousStatus, turn, hasAgentExited }: StatusUpdate): void {
    const { state, pane, conversations } = this;
    const { detectedStatus, turns } = pane.status;
    if (turn === 'began') this.recordTurnStart();
    if (turn === 'ended' && detectedStatus.agent && !this.currentTranscript) {
      state.screenId ??= `screen-${randomBytes(8).toString('hex')}`;
      const ending = state.ending?.turn === turns.count ? state.ending : undefined;
      const prompt = pane.status.span?.prompt ?? this.lastPrompt;
      conversations.archive.recordScreenTurn(pane, state.screenId, {
        ...(this.screenAnswer ?? readScreenTurn(pane)),
        prompt,
        outcome: ending?.outcome ?? (hasAgentExited ? 'interrupted' : 'success'),
        timeMs: Date.now(),
      });
    }
    if (turn === 'ended') {
      this.lastPrompt = this.screenAnswer = undefined;
      this.input.clearStop();
      if (this.transcript) conversations.archive.recordTranscript(pane, this.transcript.ref);
    }
    if (hasAgentExited) this.forgetAgent();
    else if (detectedStatus.agent && !previousStatus.agent) this.recordLaunch();
    this.tallDialog.update();
  }

  /** A prompt on the command line is submitted without an Enter. */
  private recordLaunch(): void {
    const texts = findTranscriptWriter(this.pane)?.args.filter((arg) => /\s/.test(arg) && !/^[-{]/.test(arg)) ?? [];
    const turnsBefore = this.pane.status.turns.count - Number(this.pane.status.turns.running);
    if (texts.length === 0 || this.state.unconfirmed) return;
    this.state.unconfirmed = { timeMs: Date.now() - TURN_DETECTION_MS, texts: texts.map(compactPrompt), turnsBefore };
    this.startLinking();
  }

  private recordTurnStart(): void {
    const { state, input } = this;
    const hasRecentEnter =
      Date.now() - input.lastEnterMs < MAX_SUBMISSION_AGE_MS &&
      input.lastEnterMs - CLOCK_TOLERANCE_MS > (state.turnStartMs ?? 0);
    state.turnStartMs = hasRecentEnter ? input.lastEnterMs - CLOCK_TOLERANCE_MS : Date.now() - TURN_DETECTION_MS;
    // That Enter started no turn, as in one of the agent's menus.
    if (state.unconfirmed && this.transcript && Date.now() - state.unconfirmed.timeMs > MAX_SUBMISSION_AGE_MS)
      state.unconfirmed = undefined;
    input.clearStop();
  }

  private forgetAgent(): void {
    this.transcript?.dispose();
    this.transcript = undefined;
    // A parked agent is resumed with its conversation.
    const screenId = this.pane.isAgentParked() ? this.state.screenId : undefined;
    Object.assign(this.state, {
      transcript: undefined,
      unconfirmed: undefined,
      turnStartMs: undefined,
      ending: undefined,
      reportedUsage: undefined,
      screenId,
    });
    this.meter.clear();
  }

  /** Returns the status to publish, or undefined if there is nothing new or the transcript is awaited. */
  private refineStatus(status: DetectedStatus): DetectedStatus | undefined {
    const { pane } = this;
    if (status !== this.source.status) {
      const isSameState =
        status.state === this.source.status?.state && status.dialog?.id === this.source.status.dialog?.id;
      this.source = { status, sinceMs: isSameState ? this.source.sinceMs : pane.clock.now(), isPublished: false };
    }
    const isSameAgent =
      status.agent !== undefined && status.agent === (pane.status.detectedStatus.agent ?? status.agent);
    if (isSameAgent) this.synchronise();
    pane.status.isRequestPending = false;
    if (status.state !== 'blocked') this.requests.reset();
    // A completion counts as a turn, so it is published only once.
    const unrefined = this.source.isPublished ? { ...status, finished: undefined } : status;
    const refined =
      status.state === 'blocked' ? this.refineBlocked(unrefined) : isSameAgent ? this.refineTurn(unrefined) : unrefined;
    if (isSameAgent) this.meter.update(this.trustedTranscript?.usage, status.state === 'idle');
    this.tallDialog.update();
    if (!refined) return undefined;
    const current = pane.status.detectedStatus;
    const isUnchanged =
      isSameStatus({ ...refined, finished: current.finished }, current) && refined.summary === current.summary;
    const isRepeated = this.source.isPublished && isUnchanged;
    this.source.isPublished = true;
    return isRepeated ? undefined : refined;
  }

  /** Returns true, and schedules another attempt, until `delayMs` after the source status changed. */
  private shouldAwaitTranscript(delayMs: number): boolean {
    const remainingMs = this.source.sinceMs + delayMs - this.pane.clock.now();
    if (remainingMs > 0) this.refreshTimer.restart(Math.min(remainingMs, LINK_DELAYS_MS[0] as number));
    return remainingMs > 0;
  }

  /** Whether the agent keeps transcripts here, and the running turn may yet appear in one. */
  private get expectsTranscript(): boolean {
    return (
      this.transcript !== undefined ||
      (this.state.unconfirmed !== undefined && existsSync(findTranscriptWriter(this.pane)?.dataPath ?? ''))
    );
  }

  /** A dialog is published at once, because typing must stop. Waits and alerts hold until its request is known. */
  private refineBlocked(status: DetectedStatus): DetectedStatus {
    const { status: paneStatus } = this.pane;
    if (!status.dialog) return status;
    const refined = this.requests.describeDialog(status, this.transcript);
    const isInTurn = paneStatus.turns.running || paneStatus.turns.awaitingEffect;
    paneStatus.isRequestPending =
      isInTurn &&
      refined.dialog?.request?.origin !== 'transcript' &&
      this.expectsTranscript &&
      this.shouldAwaitTranscript(RECORD_DELAY_MS);
    // The dialog is closing or being repainted, and the next scan publishes the result.
    return !refined.dialog?.request && this.source.isPublished
      ? { ...paneStatus.detectedStatus, finished: undefined }
      : refined;
  }

  private refineTurn(status: DetectedStatus): DetectedStatus | undefined {
    const { state, pane } = this;
    const { turns, detectedStatus } = pane.status;
    const transcript = this.currentTranscript;
    const recordedEnding = transcript?.turn.ending;
    if (status.state === 'working') {
      return status.reason === 'limit'
        ? { ...status, summary: toSingleLine(status.message ?? '', MAX_SUMMARY_LENGTH) }
        : status;
    }
    // The transcript shows that the turn is over, even if the screen is not understood.
    const isEndedByTranscript =
      recordedEnding !== undefined && (turns.running || (this.source.isPublished && detectedStatus.state === 'idle'));
    if (status.state === 'unknown' && !isEndedByTranscript) return status;
    const isEnding = turns.running || (status.finished === true && !turns.ended);
    if (isEnding && !recordedEnding && this.expectsTranscript) {
      const isTurnOpen = transcript !== undefined && !status.finished && !this.input.stopOutcome;
      if (this.shouldAwaitTranscript(isTurnOpen ? OPEN_TURN_DELAY_MS : RECORD_DELAY_MS)) return undefined;
    }
    const turn = turns.count + Number(isEnding && !turns.running);
    if (transcript && recordedEnding && turn > 0) {
      const ending = buildEnding(turn, recordedEnding, transcript.turn.lastAnswer);
      if (JSON.stringify(ending) !== JSON.stringify(state.ending)) state.ending = ending;
    } else if (isEnding) {
      this.screenAnswer = readScreenTurn(pane);
      state.ending = buildScreenEnding(turn, status, this.input.stopOutcome, this.screenAnswer.answer);
    }
    const idleStatus: DetectedStatus = { ...status, state: 'idle' };
    return state.ending?.turn === turn
      ? applyEnding(idleStatus, state.ending, recordedEnding !== undefined)
      : idleStatus;
  }
}
