import { randomUUID } from 'node:crypto';
import { Timer } from '../../base/clock.ts';
import { formatLimit } from '../../protocol/attention.ts';
import { joinLabelParts } from '../../protocol/naming.ts';
import type { Pane } from '../pane/pane.ts';
import { DIALOG_PAINT_TIMEOUT_MS, type StatusUpdate } from '../pane/status.ts';
import { describePane } from '../session/describe.ts';
import type { Session } from '../session/session.ts';
import { ACTIVITY_TIMEOUT_MS } from '../views/viewer.ts';
import type { Viewers } from '../views/viewers.ts';
import type { Alerts, Notice } from './alerts.ts';
import { getAlertState } from './formats.ts';

// An agent's terminal notification arrives just before or after the status change that it describes.
const MESSAGE_DEBOUNCE_MS = 1000;
// A user who was watching a pane needs this long to reconnect after a takeover.
const RECONNECT_DELAY_MS = 1000;
const REQUEST_RECHECK_MS = 50;
const FINISH_DEDUPE_WINDOW_MS = 10_000;

const BLOCKED_DESCRIPTIONS = {
  permission: 'needs permission',
  question: 'has a question',
  auth: 'needs you to sign in',
} as Record<string, string>;
const FAILURE_DESCRIPTIONS = {
  error: 'stopped with an error',
  limit: 'hit a usage limit',
  interrupted: 'was interrupted',
  denied: 'stopped after a denial',
} as Record<string, string>;

/** Decides when to notify the user about one pane: once for each blocked state, finished turn or message. */
export class PaneAlerts {
  private blockedState: { keystrokeCount: number } | undefined;
  private readonly persisted: ReturnType<typeof getAlertState>;
  private lastMessageNoticeMs = Number.NEGATIVE_INFINITY;
  private readonly recheckTimer: Timer;
  private readonly reminderTimer: Timer;
  private readonly messageTimer: Timer;

  constructor(
    private readonly pane: Pane,
    private readonly session: Session,
    private readonly viewers: Viewers,
    private readonly alerts: Alerts,
  ) {
    const { clock, scope, status } = pane;
    this.persisted = getAlertState(pane);
    this.recheckTimer = new Timer(clock, () => this.notifyIfBlocked());
    this.reminderTimer = new Timer(
      clock,
      () => session.isWatched(pane) || this.raiseNotice('reminder', 'is still waiting', this.question),
    );
    this.messageTimer = new Timer(clock, () => this.notifyPendingMessage());
    scope.add(() => {
      for (const timer of [this.recheckTimer, this.reminderTimer, this.messageTimer]) timer.cancel();
      // A 'finished' notice stays relevant after its pane has closed, so only a blocked pane's notices are withdrawn.
      if (this.blockedState) this.withdrawNotices();
    });
    // These states were restored after a crash or a restart.
    if (status.detectedStatus.state === 'blocked') {
      this.blockedState = { keystrokeCount: pane.input.writeCount };
      this.persisted.isBlockNotified ??= true;
      if (this.persisted.isBlockNotified) this.scheduleReminder();
      else this.recheckTimer.start(RECONNECT_DELAY_MS);
    } else if (this.persisted.isBlockNotified !== undefined) this.withdrawNotices();
    if (this.persisted.pendingMessage !== undefined) this.messageTimer.start(MESSAGE_DEBOUNCE_MS);
    scope.add(viewers.visibilityChanged.on(() => this.notifyIfBlocked()));
    status.updated.on((update) => this.onUpdate(update));
    status.waitStateChanged.on(() => {
      if (status.current === 'idle' && this.persisted.activeNoticeIds && status.detectedStatus.reason !== 'limit')
        this.withdrawNotices();
    });
    pane.terminalEvents.on((event) => {
      if (event.type === 'notification') this.onMessage([event.title, event.body].filter(Boolean).join(': '));
    });
  }

  private get question(): string | undefined {
    const { summary, message, dialog } = this.pane.status.detectedStatus;
    return summary ?? message ?? dialog?.question;
  }

  private onUpdate({ previousStatus, turn, hasAgentExited }: StatusUpdate): void {
    const { detectedStatus } = this.pane.status;
    const { writeCount } = this.pane.input;
    // A dialog that repaints differently, as after a resize, counts as the same dialog until there is a keystroke.
    const isNewDialog =
      detectedStatus.dialog?.id !== previousStatus.dialog?.id && writeCount !== this.blockedState?.keystrokeCount;
    if (turn === 'began' || (this.blockedState && (detectedStatus.state !== 'blocked' || isNewDialog)))
      this.withdrawNotices();
    if (detectedStatus.state === 'blocked') {
      this.blockedState ??= { keystrokeCount: writeCount };
      this.persisted.isBlockNotified ??= false;
      this.notifyIfBlocked();
    } else if (detectedStatus.state === 'working' && detectedStatus.reason === 'limit') {
      // The agent counts down to its own retry, which may be hours away.
      if (previousStatus.reason !== 'limit' && !this.session.isWatched(this.pane))
        this.raiseNotice('failed', FAILURE_DESCRIPTIONS.limit as string, this.withResetTime(detectedStatus.summary));
    } else if (turn === 'ended' && this.isUnseenEnd()) {
      const { summary, message } = detectedStatus;
      const failure = FAILURE_DESCRIPTIONS[detectedStatus.reason ?? ''];
      if (!failure && this.pane.clock.now() - this.lastMessageNoticeMs < FINISH_DEDUPE_WINDOW_MS) return;
      this.raiseNotice(
        failure ? 'failed' : 'finished',
        failure ?? (hasAgentExited ? 'exited' : 'finished'),
        this.withResetTime(failure ? (summary ?? message) : (message ?? this.persisted.pendingMessage ?? summary)),
      );
    }
    if (turn === 'began') this.lastMessageNoticeMs = Number.NEGATIVE_INFINITY;
  }

  /** A limited agent that is due to continue counts as seen at once, but its user is still told. */
  private isUnseenEnd(): boolean {
    const { current, detectedStatus } = this.pane.status;
    return current === 'done' || (detectedStatus.reason === 'limit' && !this.session.isWatched(this.pane));
  }

  private withResetTime(detail: string | undefined): string | undefined {
    return joinLabelParts(formatLimit(describePane(this.session, this.pane)), detail) || undefined;
  }

  private notifyIfBlocked(): void {
    if (!this.blockedState || this.persisted.isBlockNotified) return;
    const watchers = this.viewers.getWatchers(this.pane);
    if (watchers.length > 0) {
      const lastActiveMs = Math.max(...watchers.map((viewer) => viewer.lastActiveMs));
      this.recheckTimer.restart(lastActiveMs + ACTIVITY_TIMEOUT_MS - this.pane.clock.now());
      return;
    }
    if (this.pane.status.isRequestPending) {
      this.recheckTimer.restart(REQUEST_RECHECK_MS);
      return;
    }
    // Codex sets its title to blocked before it renders the dialog.
    if (!this.question && this.pane.status.isDialogPending) {
      this.recheckTimer.restart(this.pane.status.persisted.sinceMs + DIALOG_PAINT_TIMEOUT_MS - Date.now());
      return;
    }
    this.persisted.isBlockNotified = true;
    const { reason = '' } = this.pane.status.detectedStatus;
    this.raiseNotice(
      'blocked',
      BLOCKED_DESCRIPTIONS[reason] ?? FAILURE_DESCRIPTIONS[reason] ?? 'needs you',
      this.question,
    );
    this.scheduleReminder();
  }

  private scheduleReminder(): void {
    const { remind_after } = this.session.settings.config.notifications;
    if (remind_after > 0) this.reminderTimer.restart(remind_after * 1000);
  }

  private onMessage(text: string): void {
    if (this.blockedState || this.pane.status.current === 'done') return;
    this.persisted.pendingMessage = text;
    if (this.pane.status.isAgent) this.messageTimer.start(MESSAGE_DEBOUNCE_MS);
    else this.notifyPendingMessage();
  }

  private notifyPendingMessage(): void {
    const text = this.persisted.pendingMessage;
    this.persisted.pendingMessage = undefined;
    if (text === undefined || this.blockedState || this.session.isWatched(this.pane)) return;
    this.lastMessageNoticeMs = this.pane.clock.now();
    this.raiseNotice('message', 'says', text);
  }

  private raiseNotice(kind: Notice['kind'], description: string, detail: string | undefined): void {
    const { pane, session } = this;
    this.persisted.pendingMessage = undefined;
    if (pane.persisted.muted || (pane.persisted.mutedUnlessBlocked && !this.blockedState)) return;
    const { workspace, slot } = session.getLocation(pane);
    const { name, detectedStatus } = pane.status;
    const displayName =
      pane.metadata.getVisible(detectedStatus.agent)?.display_agent ??
      name ??
      detectedStatus.agent ??
      pane.persisted.label ??
      pane.foreground.command ??
      'A pane';
    const kindSuffix =
      name && detectedStatus.agent && name !== detectedStatus.agent ? ` (${detectedStatus.agent})` : '';
    const visibleDetail =
      kind === 'message' || session.settings.config.notifications.include_question ? detail : undefined;
    const notice = {
      id: randomUUID(),
      kind,
      pane,
      title: `${displayName}${kindSuffix} in ${workspace.label} ${description}`,
      body: visibleDetail || `Pane ${slot.id}`,
    };
    if (kind !== 'message') this.persisted.activeNoticeIds = [...(this.persisted.activeNoticeIds ?? []), notice.id];
    void this.alerts.raise(notice);
  }

  private withdrawNotices(): void {
    this.blockedState = undefined;
    this.recheckTimer.cancel();
    this.reminderTimer.cancel();
    for (const noticeId of this.persisted.activeNoticeIds ?? []) this.alerts.withdraw(noticeId);
    this.persisted.activeNoticeIds = undefined;
    this.persisted.isBlockNotified = undefined;
  }
}
