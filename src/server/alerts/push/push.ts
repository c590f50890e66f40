import { hash, randomUUID } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { PushChannel } from '../../../config/web-and-push.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { Result } from '../../../protocol/methods.ts';
import type { Recovery } from '../../lifecycle/recovery.ts';
import { JournalMap } from '../../persistence/journal-map.ts';
import type { Session } from '../../session/session.ts';
import type { Alerts } from '../alerts.ts';
import { PUSH_FORMAT, type RaisedNotice } from '../formats.ts';
import type { Message } from './formats.ts';
import { Outbox } from './outbox.ts';
import { postMessage } from './post.ts';
import { createPostBudget } from './quota.ts';

type ChannelTestResult = Result<'notification.test'>['channels'][number];

/** Fits Discord's 2,000 characters and Slack's 3,000 even if every one is escaped. */
const MAX_BODY_CHARACTERS = 500;

export const TEST_CONTENT = { title: 'A test from covey', body: 'Notifications reach you here.' };

const formatChannelName = ({ kind, url }: PushChannel): string => `${kind} at ${new URL(url).host}`;

const formatDroppedMessages = (channel: PushChannel, { queue }: Outbox, reason: string): string =>
  `push to ${formatChannelName(channel)}: ${queue.size} messages were not delivered, because ${reason}`;

/** Posts notices to the channels in the config. */
export class Push {
  /** Keyed by a hash of the channel's settings, so that a config reload recreates only the channels that changed. */
  private channels = new Map<string, { channel: PushChannel; outbox: Outbox }>();
  private isStopped = false;

  constructor(
    private readonly session: Session,
    private readonly alerts: Alerts,
    private readonly recovery: Recovery,
  ) {
    this.syncChannels();
    const { journalAccess, runtime } = recovery;
    const orphanIds = journalAccess.records
      .listIds(PUSH_FORMAT)
      .filter((id) => !this.channels.has(id.split('/')[0] as string));
    if (orphanIds.length > 0)
      runtime.problems.report(
        'push',
        `${orphanIds.length} push messages were dropped, because their channel's settings changed`,
      );
    if (!runtime.inheritedState && existsSync(runtime.files.pendingPushFlag))
      runtime.problems.report('push-lost', 'push messages were not delivered before the server last stopped');
    this.updatePendingFlag();
    session.settings.reloaded.on(() => this.syncChannels());
    alerts.raised.on((notice) => this.enqueueNotice(notice));
    alerts.withdrawn.on((noticeId) => {
      for (const { outbox } of this.channels.values()) outbox.withdraw(noticeId);
    });
    session.scope.add(() => {
      this.isStopped = true;
      for (const { channel, outbox } of this.channels.values()) {
        if (outbox.queue.size > 0) runtime.log.writeLine(formatDroppedMessages(channel, outbox, 'the server stopped'));
        outbox.close();
      }
    });
  }

  async testAllChannels(): Promise<ChannelTestResult[]> {
    const { settings } = this.session;
    settings.reloadConfig();
    if (settings.configProblem) throw new ApiError('invalid_config', settings.configProblem);
    const pendingResults = [...this.channels.values()].map(async ({ channel, outbox }): Promise<ChannelTestResult> => {
      const problem = await outbox.postImmediately(this.buildMessage({ event: 'test', ...TEST_CONTENT }));
      return { channel: formatChannelName(channel), sent: !problem, problem };
    });
    const sent = await this.alerts.deliver({ id: randomUUID(), kind: 'message', ...TEST_CONTENT });
    const failureReason = settings.config.notifications.enabled
      ? 'no desktop notifier or attached client is available'
      : 'notifications.enabled is off';
    return [
      { channel: 'desktop', sent, problem: sent ? undefined : failureReason },
      ...(await Promise.all(pendingResults)),
    ];
  }

  private syncChannels(): void {
    const previousChannels = this.channels;
    this.channels = new Map(
      this.session.settings.config.push.map((channel) => {
        const key = hash('sha256', JSON.stringify(channel)).slice(0, 16);
        return [key, previousChannels.get(key) ?? { channel, outbox: this.createOutbox(channel, key) }];
      }),
    );
    for (const [key, { channel, outbox }] of previousChannels) {
      if (this.channels.has(key)) continue;
      if (outbox.queue.size > 0)
        this.alerts.showProblem(formatDroppedMessages(channel, outbox, 'its settings changed'));
      outbox.close();
    }
  }

  /** The queues are encrypted with a key that a stop or a power loss discards, so only this flag outlasts those. */
  private updatePendingFlag(): void {
    if (this.isStopped) return;
    const { files, problems } = this.recovery.runtime;
    const isPending = this.channels.values().some(({ outbox }) => outbox.queue.size > 0);
    problems.tryRun(`${files.pendingPushFlag} could not be updated`, () =>
      isPending ? writeFileSync(files.pendingPushFlag, '') : rmSync(files.pendingPushFlag, { force: true }),
    );
  }

  private createOutbox(channel: PushChannel, key: string): Outbox {
    const queue = new JournalMap(this.recovery.journalAccess, PUSH_FORMAT, `${key}/`);
    queue.changed.on(() => this.updatePendingFlag());
    return new Outbox(
      channel.kind,
      this.session.clock,
      (message) => postMessage(channel, message),
      (problem) => this.alerts.showProblem(`push to ${formatChannelName(channel)}: ${problem}`),
      queue,
      createPostBudget(channel),
    );
  }

  private enqueueNotice(notice: RaisedNotice): void {
    const subscribedChannels = [...this.channels.values()].filter(({ channel }) =>
      channel.events.includes(notice.kind),
    );
    if (subscribedChannels.length === 0) return;
    const { kind: event, title, body, pane_id } = this.alerts.buildAlert(notice);
    const locationLabel = pane_id ? `Pane ${pane_id}` : `Session ${this.session.address.session}`;
    const text = [...body].slice(0, MAX_BODY_CHARACTERS).join('') || locationLabel;
    // The title of a 'message' notice also comes from a program, so it is redacted too.
    const redactedContent = { title: event === 'message' ? 'There is a message for you' : title, body: locationLabel };
    for (const { channel, outbox } of subscribedChannels) {
      outbox.add(
        notice.id,
        this.buildMessage({ event, pane_id, ...(channel.include_text ? { title, body: text } : redactedContent) }),
      );
    }
  }

  private buildMessage(parts: Pick<Message, 'event' | 'title' | 'body' | 'pane_id'>): Message {
    const { settings, address } = this.session;
    const { url } = settings.config.web;
    const link = url && `${url}/${parts.pane_id ? `#pane=${encodeURIComponent(parts.pane_id)}` : ''}`;
    return { id: randomUUID(), time: new Date().toISOString(), session: address.session, ...parts, link };
  }
}
