/** Rations the posts that are not urgent, so that they cannot exhaust a service's daily quota. */
import type { PushChannel } from '../../../config/web-and-push.ts';

// ntfy.sh accepts 250 messages a day without a paid plan. These values allow 146 posts in any 24 hours.
const BURST_POST_COUNT = 50;
const REFILL_INTERVAL_MS = 15 * 60 * 1000;

/** A token bucket. */
export class PostBudget {
  private fullAtMs = Number.NEGATIVE_INFINITY;

  get nextPostMs(): number {
    return this.fullAtMs - (BURST_POST_COUNT - 1) * REFILL_INTERVAL_MS;
  }

  recordPost(nowMs: number): void {
    this.fullAtMs = Math.max(this.fullAtMs, nowMs) + REFILL_INTERVAL_MS;
  }
}

/** A self-hosted ntfy has no daily quota by default. */
export const createPostBudget = ({ kind, url }: Pick<PushChannel, 'kind' | 'url'>): PostBudget | undefined =>
  kind === 'ntfy' && new URL(url).hostname === 'ntfy.sh' ? new PostBudget() : undefined;
