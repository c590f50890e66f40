import { randomUUID } from 'node:crypto';
import { Timer } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import { toSingleLine } from '../../base/text.ts';
import { notifyDesktop } from '../../host/system/notifier.ts';
import type { Alert } from '../../protocol/view.ts';
import type { Pane } from '../pane/pane.ts';
import { type JournalAccess, JournalMap } from '../persistence/journal-map.ts';
import type { Problems } from '../persistence/storage.ts';
import type { Session } from '../session/session.ts';
import type { Viewer } from '../views/viewer.ts';
import type { Viewers } from '../views/viewers.ts';
import { NOTICE_FORMAT, type RaisedNotice } from './formats.ts';
import { PaneAlerts } from './pane-alerts.ts';

export interface Notice extends Pick<Alert, 'kind' | 'title' | 'body'> {
  /** Needed to withdraw the notice. */
  id?: string;
  pane?: Pane;
  sound?: boolean;
}

const BURST_WINDOW_MS = 2000;
const MAX_UNGROUPED_NOTICES = 3;
const MAX_BUFFERED_NOTICES = 1000;
const MAX_DESKTOP_NOTIFICATIONS = 50;
const MAX_GROUP_TITLES = 8;
const MAX_STORED_TEXT_LENGTH = 4096;

const toRaisedNotice = ({ id = randomUUID(), kind, title, body, pane, sound }: Notice): RaisedNotice => ({
  id,
  kind,
  title: title.slice(0, MAX_STORED_TEXT_LENGTH),
  body: body.slice(0, MAX_STORED_TEXT_LENGTH),
  terminalId: pane?.terminalId,
  sound,
});

function groupNotices(notices: RaisedNotice[]): RaisedNotice {
  const mostUrgent = notices.find(({ kind }) => kind === 'blocked') ?? (notices[0] as RaisedNotice);
  const titles = notices.slice(0, MAX_GROUP_TITLES).map(({ title }) => title);
  return {
    ...mostUrgent,
    id: randomUUID(),
    alertId: undefined,
    title: `${notices.length} more need you`,
    body: titles.join('\n'),
  };
}

/** Delivers notices to the desktop and to attached clients, grouping bursts. */
export class Alerts {
  /** Emits each notice when it is raised, before any grouping. */
  readonly raised = new Emitter<RaisedNotice>();
  /** Emits the id of each withdrawn notice. */
  readonly withdrawn = new Emitter<string>();
  /** Ids are based on the wall clock, so that they keep increasing after a restart. */
  lastId = Date.now();
  /** Replayed to clients that reconnect. */
  private readonly deliveredNotices: JournalMap<RaisedNotice>;
  private burstNoticeCount = 0;
  private readonly bufferedNotices: JournalMap<RaisedNotice>;
  private readonly burstTimer: Timer;
  private readonly desktopNotifications = new Map<string, () => void>();
  private lastProblem = '';

  constructor(
    private readonly session: Session,
    private readonly viewers: Viewers,
    access: JournalAccess,
  ) {
    this.burstTimer = new Timer(session.clock, () => this.endBurst());
    this.deliveredNotices = new JournalMap(access, NOTICE_FORMAT, 'delivered/');
    this.bufferedNotices = new JournalMap(access, NOTICE_FORMAT, 'buffered/');
    for (const { alertId = 0 } of this.deliveredNotices.values()) this.lastId = Math.max(this.lastId, alertId);
    if (this.bufferedNotices.size > 0) this.burstTimer.start(BURST_WINDOW_MS);
    session.scope.add(() => {
      this.burstTimer.cancel();
      for (const closeNotification of this.desktopNotifications.values()) closeNotification();
    });
    session.paneAdded.on((pane) => new PaneAlerts(pane, session, viewers, this));
    session.settings.problemFound.on((problem) => this.showProblem(problem));
    viewers.attached.on((viewer) => {
      const { resumed, alerts_after } = viewer.options;
      if (alerts_after !== undefined) this.replayMissedAlerts(viewer, alerts_after);
      for (const body of resumed ? [] : session.settings.problems) {
        viewer.push('view.alert', {
          alert: this.buildAlert({ kind: 'message', title: 'Settings', body }),
          announce: false,
        });
      }
    });
  }

  /** Resolves to true if `newNotice` reached a desktop or a client. A buffered notice counts as shown. */
  async raise(newNotice: Notice): Promise<boolean> {
    const notice = toRaisedNotice(newNotice);
    this.raised.emit(notice);
    this.burstTimer.start(BURST_WINDOW_MS);
    if (this.burstNoticeCount++ < MAX_UNGROUPED_NOTICES) return this.deliver(notice);
    if (this.bufferedNotices.size < MAX_BUFFERED_NOTICES) this.bufferedNotices.set(notice.id, notice);
    return true;
  }

  /** Removes a notice that no longer applies. */
  withdraw(noticeId: string): void {
    this.bufferedNotices.delete(noticeId);
    this.deliveredNotices.delete(noticeId);
    this.closeDesktopNotification(noticeId);
    this.withdrawn.emit(noticeId);
  }

  showProblem(problem: string, title = 'Settings'): void {
    if (problem === this.lastProblem && this.burstTimer.pending) return;
    this.lastProblem = problem;
    this.burstTimer.start(BURST_WINDOW_MS);
    const notice: Notice = { kind: 'message', title, body: problem };
    if (this.viewers.owners.length === 0) void this.raise(notice);
    else this.notifyViewers(this.buildAlert(notice), () => false);
  }

  /** Shows each new problem, and replays all problems to each user who attaches. */
  showRecoveryProblems(problems: Problems): void {
    const raiseProblem = (body: string): void => void this.raise({ kind: 'message', title: 'Recovery', body });
    problems.reported.on(raiseProblem);
    this.viewers.attached.on((viewer) => {
      if (viewer.isOwner && !viewer.options.resumed) for (const problem of problems.messages) raiseProblem(problem);
    });
  }

  private closeDesktopNotification(noticeId: string): void {
    this.desktopNotifications.get(noticeId)?.();
    this.desktopNotifications.delete(noticeId);
  }

  private endBurst(): void {
    const [first, ...others] = this.bufferedNotices.values();
    this.bufferedNotices.clear();
    this.burstNoticeCount = first ? MAX_UNGROUPED_NOTICES : 0;
    if (!first) return;
    this.burstTimer.start(BURST_WINDOW_MS);
    if (others.length === 0) {
      void this.deliver(first);
      return;
    }
    void this.deliver(groupNotices([first, ...others]));
  }

  private replayMissedAlerts(viewer: Viewer, afterId: number): void {
    const missedNotices = [...this.deliveredNotices.values()].filter(({ alertId = 0 }) => alertId > afterId);
    const alerts =
      missedNotices.length > MAX_UNGROUPED_NOTICES
        ? [this.buildAlert(groupNotices(missedNotices))]
        : missedNotices.map((notice) => this.buildAlert(notice));
    const announce = this.session.settings.config.notifications.enabled && Boolean(viewer.options.remote);
    viewer.flushState();
    for (const alert of alerts) viewer.push('view.alert', { alert, announce });
  }

  buildAlert({ kind, title, body, terminalId, alertId }: Omit<RaisedNotice, 'id'>): Alert {
    const pane_id = terminalId && this.session.topology.findLocation(terminalId)?.slot.id;
    const lines = body.split('\n', MAX_GROUP_TITLES).map((line) => toSingleLine(line, 240));
    this.lastId = Math.max(this.lastId + 1, Date.now());
    return { id: alertId ?? this.lastId, kind, title: toSingleLine(title, 120), body: lines.join('\n'), pane_id };
  }

  private notifyViewers(alert: Alert, shouldAnnounce: (isRemote: boolean) => boolean | undefined): void {
    for (const viewer of this.viewers.users) {
      const announce = shouldAnnounce(viewer.options.remote ?? false);
      if (announce !== undefined) viewer.push('view.alert', { alert, announce });
    }
  }

  /** Delivers `notice` immediately, without grouping, to the desktop and clients but not to push channels. */
  async deliver(notice: RaisedNotice): Promise<boolean> {
    const alert = this.buildAlert(notice);
    this.deliveredNotices.set(notice.id, { ...notice, alertId: alert.id });
    if (this.deliveredNotices.size > MAX_BUFFERED_NOTICES)
      this.deliveredNotices.delete(this.deliveredNotices.keys().next().value as string);
    const { enabled, sound } = this.session.settings.config.notifications;
    this.notifyViewers(alert, (isRemote) => enabled && isRemote);
    if (!enabled) return false;
    const pane = this.session.panes.get(notice.terminalId ?? '');
    const { shown, close } = notifyDesktop({
      ...alert,
      urgent: notice.kind === 'blocked' || notice.kind === 'reminder',
      sound: notice.sound ?? sound,
      env: { ...process.env, ...this.session.persisted.desktopEnv },
      onClick: pane && (() => pane.scope.disposed || this.viewers.focus(this.session.getLocation(pane))),
    });
    this.desktopNotifications.set(notice.id, close);
    const [oldestId] = this.desktopNotifications.keys();
    if (oldestId && this.desktopNotifications.size > MAX_DESKTOP_NOTIFICATIONS) this.closeDesktopNotification(oldestId);
    if (await shown) return true;
    if (this.desktopNotifications.delete(notice.id))
      this.notifyViewers(alert, (isRemote) => (isRemote ? undefined : true));
    return this.viewers.owners.length > 0;
  }
}
