import { type Clock, Timer } from '../../../base/clock.ts';
import { computeBackoffMs } from '../../../base/numbers.ts';
import { FORMATS, isUrgent, type Message } from './formats.ts';
import type { PostResult } from './post.ts';
import type { PostBudget } from './quota.ts';

const MAX_QUEUED_MESSAGES = 100;
const MAX_ATTEMPTS = 10;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 120_000;
const MAX_GROUP_TITLES = 4;

function mergeMessages(messages: Message[]): Message {
  const ordered = [...messages.filter(isUrgent), ...messages.filter((message) => !isUrgent(message))];
  const first = ordered[0] as Message;
  if (ordered.length === 1) return first;
  const lines = ordered.slice(0, MAX_GROUP_TITLES).map(({ title }) => title);
  if (ordered.length > lines.length) lines.push(`and ${ordered.length - lines.length} more`);
  const link = first.link && new URL('/', first.link).href;
  return { ...first, title: `${ordered.length} need you`, body: lines.join('\n'), link };
}

/** The message queue of one channel, posted in order and within the channel's rate limit. */
export class Outbox {
  private readonly postTimer: Timer;
  private nextPostMs = Number.NEGATIVE_INFINITY;
  private failureCount = 0;
  private isPosting = false;
  private hasReportedProblem = false;

  constructor(
    private readonly kind: keyof typeof FORMATS,
    private readonly clock: Clock,
    private readonly postMessage: (message: Message) => Promise<PostResult>,
    private readonly onProblem: (problem: string) => void,
    /** Keyed by notice id. */
    readonly queue = new Map<string, Message>(),
    private readonly budget?: PostBudget,
  ) {
    this.postTimer = new Timer(clock, () => void this.postQueuedMessages());
    this.schedulePost();
  }

  add(noticeId: string, message: Message): void {
    this.queue.set(noticeId, message);
    if (this.queue.size > MAX_QUEUED_MESSAGES) {
      this.queue.delete(this.queue.keys().next().value as string);
      this.reportProblem(`over ${MAX_QUEUED_MESSAGES} messages are waiting, so the oldest are dropped`);
    }
    this.schedulePost();
  }

  withdraw(noticeId: string): void {
    this.queue.delete(noticeId);
    this.schedulePost();
  }

  /** Posts `message` once, bypassing the queue. Resolves to the error message, or undefined on success. */
  async postImmediately(message: Message): Promise<string | undefined> {
    const delayMs = this.nextPostMs - this.clock.now();
    if (delayMs > FORMATS[this.kind].minIntervalMs) return `rate limited; retry in ${Math.ceil(delayMs / 1000)} s`;
    if (delayMs > 0) await new Promise<void>((resolve) => this.clock.after(delayMs, resolve));
    return (await this.attemptPost(message)).problem;
  }

  close(): void {
    this.queue.clear();
    this.postTimer.cancel();
  }

  private schedulePost(): void {
    if (this.isPosting || this.queue.size === 0) return;
    const isRationed = this.budget && !this.queue.values().some(isUrgent);
    const postMs = isRationed ? Math.max(this.nextPostMs, this.budget.nextPostMs) : this.nextPostMs;
    this.postTimer.restart(Math.max(0, postMs - this.clock.now()));
  }

  private delayPosts(delayMs: number): void {
    this.nextPostMs = Math.max(this.nextPostMs, this.clock.now() + delayMs);
    this.schedulePost();
  }

  private async attemptPost(message: Message): Promise<PostResult> {
    const result = await this.postMessage(message);
    if (!result.problem && !isUrgent(message)) this.budget?.recordPost(this.clock.now());
    this.delayPosts(Math.max(result.retryAfterMs, FORMATS[this.kind].minIntervalMs));
    if (!result.problem) this.hasReportedProblem = false;
    return result;
  }

  private async postQueuedMessages(): Promise<void> {
    const batch = [...this.queue].slice(0, FORMATS[this.kind].minIntervalMs > 0 ? undefined : 1);
    if (batch.length === 0) return;
    this.isPosting = true;
    const { problem, isRetryable } = await this.attemptPost(mergeMessages(batch.map(([, message]) => message)));
    this.isPosting = false;
    if (isRetryable && ++this.failureCount < MAX_ATTEMPTS) {
      this.delayPosts(computeBackoffMs(this.failureCount - 1, FIRST_RETRY_MS, MAX_RETRY_MS));
      return;
    }
    this.failureCount = 0;
    for (const [noticeId] of batch) this.queue.delete(noticeId);
    if (problem) this.reportProblem(`a message was not delivered: ${problem}`);
    this.schedulePost();
  }

  /**
   * Reports only once until a post succeeds, because the report is itself a notice that may be posted to this channel.
   */
  private reportProblem(problem: string): void {
    if (this.hasReportedProblem) return;
    this.hasReportedProblem = true;
    this.onProblem(problem);
  }
}
