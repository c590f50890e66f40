/** Tracks an agent's usage limit until its next turn, and prompts it to continue when the limit resets. */
import { Timer } from '../../base/clock.ts';
import { UNIT_MS } from '../../base/duration.ts';
import type { Scope } from '../../base/scope.ts';
import { getErrorMessage } from '../../base/text.ts';
import { parseResetTimeMs } from '../../detect/usage/limit-message.ts';
import { ApiError } from '../../protocol/errors.ts';
import { CONTINUE_PROMPT } from '../../protocol/status.ts';
import { chooseAnswer } from '../agents/answer.ts';
import { sendPrompt } from '../agents/prompt.ts';
import { currentSender } from '../pane/input.ts';
import type { Pane } from '../pane/pane.ts';
import type { StatusUpdate } from '../pane/status.ts';
import { hasBeenParked, unparkAgent } from '../resume/parking.ts';
import type { Session } from '../session/session.ts';
import { waitUntil } from '../session/waiting.ts';
import { findPaneConversation } from './pane-conversation.ts';
import { getConversationState, type Limit } from './state.ts';

/** The provider's clock may differ from this machine's. */
const RESET_MARGIN_MS = 3000;
/** Without a reset time, the first attempt follows after this delay, and each later one after twice the last. */
const FIRST_RETRY_MS = 5 * UNIT_MS.m;
const MAX_RETRY_MS = UNIT_MS.h;
/** A timer does not advance while the machine sleeps, so the wall clock is read again at this interval. */
const MAX_TIMER_MS = UNIT_MS.m;
const RESUME_TIMEOUT_MS = 5 * UNIT_MS.m;
const RETRY_CHOICE = /^(keep trying|retry|try again)\b/i;

const trackersByPane = new WeakMap<Pane, LimitTracker>();
export const findLimitTracker = (pane: Pane): LimitTracker | undefined => trackersByPane.get(pane);

export class LimitTracker {
  private readonly state: ReturnType<typeof getConversationState>;
  private readonly timer: Timer;
  private attemptScope: Scope | undefined;

  constructor(
    private readonly session: Session,
    private readonly pane: Pane,
    private readonly onFailure: (problem: string) => void,
  ) {
    this.state = getConversationState(pane);
    this.timer = new Timer(pane.clock, () => this.continueIfDue());
    trackersByPane.set(pane, this);
    pane.scope.add(() => this.timer.cancel());
    pane.status.updated.on((update) => this.onStatusUpdate(update));
    if (this.state.limit?.continueAtMs !== undefined) this.timer.start(RESET_MARGIN_MS);
  }

  scheduleContinuation(): void {
    const { state, pane } = this;
    if (!state.limit) throw new ApiError('agent_not_limited', 'the agent has not hit a usage limit');
    const { resetsAtMs = 0 } = state.limit;
    const attemptCount = state.continueAttempts ?? 0;
    const retryAtMs = Date.now() + Math.min(FIRST_RETRY_MS * 2 ** attemptCount, MAX_RETRY_MS);
    const hasResetTime = resetsAtMs > (attemptCount > 0 ? Date.now() : 0);
    state.continueAttempts = attemptCount;
    this.setLimit({ ...state.limit, continueAtMs: hasResetTime ? resetsAtMs + RESET_MARGIN_MS : retryAtMs });
    if (pane.status.turns.state === 'idle') pane.status.markSeen();
    this.timer.restart(0);
  }

  cancelContinuation(): void {
    this.timer.cancel();
    this.attemptScope?.dispose();
    this.state.continueAttempts = undefined;
    this.setLimit(this.state.limit && { ...this.state.limit, continueAtMs: undefined });
  }

  dismiss(): void {
    if (this.state.limit) this.setLimit({ ...this.state.limit, isDismissed: true });
  }

  private setLimit(limit: Limit | undefined): void {
    this.state.limit = limit;
    this.pane.changed.emit();
  }

  private findResetTimeMs(): number | undefined {
    const exhaustedLimits = findPaneConversation(this.pane)?.meter.usage?.limits?.filter(
      ({ used_percent = 0 }) => used_percent >= 100,
    );
    const resetTimes =
      exhaustedLimits?.flatMap(({ resets_at_ms = 0 }) => (resets_at_ms > Date.now() ? resets_at_ms : [])) ?? [];
    if (resetTimes.length > 0) return Math.max(...resetTimes);
    return parseResetTimeMs(this.pane.status.detectedStatus.message ?? '', Date.now(), Temporal.Now.timeZoneId());
  }

  private onStatusUpdate({ previousStatus, turn, hasAgentExited }: StatusUpdate): void {
    const { state, pane, session } = this;
    const { detectedStatus, persisted } = pane.status;
    // At system shutdown an agent may exit before the server, and a resumed agent is busy before it is first ready.
    if (hasAgentExited || !detectedStatus.agent) return;
    if (detectedStatus.reason !== 'limit') {
      const hasGoneOn =
        (turn === 'began' && persisted.ready) ||
        (previousStatus.reason === 'limit' && detectedStatus.state === 'working');
      if (hasGoneOn && state.limit) {
        this.timer.cancel();
        this.setLimit(undefined);
      }
      if (turn === 'ended' && !state.limit) state.continueAttempts = undefined;
      return;
    }
    const isNew = !state.limit || turn === 'began';
    const resetsAtMs = isNew || state.limit?.resetsAtMs === undefined ? this.findResetTimeMs() : undefined;
    if (!isNew && resetsAtMs === undefined) return;
    this.setLimit({ ...state.limit, resetsAtMs });
    if (state.continueAttempts !== undefined || session.settings.config.agents.continue_after_limit)
      this.scheduleContinuation();
  }

  private continueIfDue(): void {
    const { continueAtMs } = this.state.limit ?? {};
    if (continueAtMs === undefined) return;
    if (continueAtMs > Date.now()) {
      this.timer.start(Math.min(continueAtMs - Date.now(), MAX_TIMER_MS));
      return;
    }
    this.attemptScope?.dispose();
    const scope = this.pane.scope.createChild();
    this.attemptScope = scope;
    // The timer may have been started during a request, whose sender is not this input's.
    currentSender.exit(() =>
      this.continueAgent(scope)
        .catch((error) => {
          if (scope.disposed) return;
          this.cancelContinuation();
          this.onFailure(getErrorMessage(error));
        })
        .finally(() => scope.dispose()),
    );
  }

  private async continueAgent(scope: Scope): Promise<void> {
    const { pane, state, session } = this;
    const { status, clock, input } = pane;
    if (hasBeenParked(pane)) await unparkAgent(session, pane);
    const signals = [status.waitStateChanged, pane.changed];
    const canContinue = (): boolean =>
      !state.limit || (status.detectedStatus.agent !== undefined && status.turns.state !== 'unknown');
    if (!(await waitUntil(clock, scope, signals, canContinue, RESUME_TIMEOUT_MS)))
      throw new Error('the agent is not running');
    const retryChoice = status.detectedStatus.dialog?.choices.find(({ label }) => RETRY_CHOICE.test(label));
    const isLimitDialog = status.detectedStatus.reason === 'limit' && retryChoice !== undefined;
    // An agent that counts down to its own retry needs no prompt, and a user's draft may be the continuation.
    const isReady = (): boolean => !state.limit || isLimitDialog || (status.turns.state === 'idle' && !input.hasDraft);
    await waitUntil(clock, scope, [...signals, pane.output], isReady);
    if (!state.limit) return;
    state.continueAttempts = (state.continueAttempts ?? 0) + 1;
    if (isLimitDialog) await chooseAnswer(pane, scope, retryChoice.label);
    else await sendPrompt(pane, scope, CONTINUE_PROMPT, { requiresNewTurn: true });
  }
}
