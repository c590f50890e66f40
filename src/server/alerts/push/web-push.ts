/** Sends notices to subscribed browsers by Web Push (RFC 8030). Only the browser can decrypt them (RFC 8291). */

import { hash } from 'node:crypto';
import { isLoopback } from '../../../base/address.ts';
import { getErrorMessage } from '../../../base/text.ts';
import { readAddress } from '../../../host/session/web-tokens.ts';
import type { WebPushPayload } from '../../../protocol/methods/web-push.ts';
import type { Result } from '../../../protocol/methods.ts';
import { type JournalAccess, JournalMap } from '../../persistence/journal-map.ts';
import { WEB_PUSH_RECORD } from '../../persistence/record-types.ts';
import type { Session } from '../../session/session.ts';
import type { Alerts } from '../alerts.ts';
import { PUSH_FORMAT, type RaisedNotice } from '../formats.ts';
import { isUrgent, type Message } from './formats.ts';
import { Outbox } from './outbox.ts';
import { type PostResult, postRequest } from './post.ts';
import { loadWebPush, type Subscription, Subscriptions } from './subscriptions.ts';

const TIME_TO_LIVE_SECONDS = 12 * 60 * 60;
/** With the title, this fits a payload of 4 KiB even if each character takes four bytes. */
const MAX_BODY_CHARACTERS = 500;
const EXPIRED_STATUSES = [404, 410];
/** RFC 8292 requires a contact. Apple's service refuses one on localhost. */
const DEFAULT_CONTACT = 'mailto:covey@example.com';

export class WebPush {
  readonly subscriptions: Subscriptions;
  private readonly outboxes = new Map<string, Outbox>();

  constructor(
    private readonly session: Session,
    private readonly alerts: Alerts,
    private readonly journalAccess: JournalAccess,
  ) {
    this.subscriptions = new Subscriptions(session.address.session);
    // The messages that a crashed server had not delivered.
    if (journalAccess.records.listIds(WEB_PUSH_RECORD).length > 0) this.listOutboxes();
    alerts.raised.on((notice) => this.enqueueNotice(notice));
    alerts.withdrawn.on((noticeId) => {
      for (const outbox of this.outboxes.values()) outbox.withdraw(noticeId);
    });
    session.scope.add(() => {
      for (const outbox of this.outboxes.values()) outbox.close();
    });
  }

  testSubscriptions(content: Pick<Message, 'title' | 'body'>): Promise<Result<'notification.test'>['channels']> {
    return Promise.all(
      this.subscriptions.list().map(async (subscription) => {
        const { problem } = await this.postMessage(
          subscription,
          this.buildMessage({ id: String(Date.now()), event: 'test', ...content }),
        );
        return { channel: `web push at ${new URL(subscription.endpoint).host}`, sent: !problem, problem };
      }),
    );
  }

  private buildMessage(parts: Omit<Message, 'time' | 'session'>): Message {
    return { time: new Date().toISOString(), session: this.session.address.session, ...parts };
  }

  private enqueueNotice(notice: RaisedNotice): void {
    const outboxes = this.session.settings.config.notifications.enabled ? this.listOutboxes() : [];
    if (outboxes.length === 0) return;
    const { kind: event, title, body, pane_id } = this.alerts.buildAlert(notice);
    const message = this.buildMessage({
      id: notice.id,
      event,
      title,
      body: [...body].slice(0, MAX_BODY_CHARACTERS).join(''),
      pane_id,
    });
    for (const outbox of outboxes) outbox.add(notice.id, message);
  }

  private listOutboxes(): Outbox[] {
    try {
      return this.subscriptions
        .list()
        .map(({ endpoint }) => this.outboxes.getOrInsertComputed(endpoint, () => this.createOutbox(endpoint)));
    } catch (error) {
      this.alerts.showProblem(`web push: ${getErrorMessage(error)}`);
      return [];
    }
  }

  private createOutbox(endpoint: string): Outbox {
    const postIfSubscribed = async (message: Message): Promise<PostResult> => {
      // The link may have been revoked while the message waited.
      const subscription = this.subscriptions.list().find((candidate) => candidate.endpoint === endpoint);
      return subscription ? this.postMessage(subscription, message) : { retryAfterMs: 0 };
    };
    return new Outbox(
      'webhook',
      this.session.clock,
      (message) => postIfSubscribed(message).catch((error) => ({ problem: getErrorMessage(error), retryAfterMs: 0 })),
      (problem) => this.alerts.showProblem(`web push to ${new URL(endpoint).host}: ${problem}`),
      new JournalMap(
        this.journalAccess,
        { ...PUSH_FORMAT, name: WEB_PUSH_RECORD.name },
        `${hash('sha256', endpoint).slice(0, 16)}/`,
      ),
    );
  }

  private async postMessage({ endpoint, p256dh, auth }: Subscription, message: Message): Promise<PostResult> {
    const { id, title, body, pane_id } = message;
    const payload: WebPushPayload = { id, title, body, pane_id };
    const origin = readAddress(this.session.address.session);
    const subject = origin?.startsWith('https://') && !isLoopback(new URL(origin).hostname) ? origin : DEFAULT_CONTACT;
    const { publicKey, privateKey } = this.subscriptions.getKeys();
    const request = loadWebPush().generateRequestDetails(
      { endpoint, keys: { p256dh, auth } },
      JSON.stringify(payload),
      {
        vapidDetails: { subject, publicKey, privateKey },
        TTL: TIME_TO_LIVE_SECONDS,
        urgency: isUrgent(message) ? 'high' : 'normal',
      },
    );
    const result = await postRequest(endpoint, request.headers, new Uint8Array(request.body));
    if (!EXPIRED_STATUSES.includes(result.status ?? 0)) return result;
    this.subscriptions.delete(endpoint);
    return { ...result, problem: 'the subscription has expired; open the page to renew it' };
  }
}
