/** The request format of each service. Text from panes must arrive as plain text, without mentions, links or markup. */
import { NTFY_TOPIC, type PushChannel } from '../../../config/web-and-push.ts';
import type { Alert } from '../../../protocol/view.ts';

export interface Message {
  /** The same on every attempt, so that a receiver can drop duplicates. */
  id: string;
  event: Alert['kind'] | 'test';
  time: string;
  session: string;
  title: string;
  body: string;
  pane_id?: string;
  link?: string;
}

interface Format {
  /** The minimum interval between two posts. If it is above 0, queued messages are merged into one post. */
  minIntervalMs: number;
  buildRequest(message: Message, url: string): { url: string; json: object };
}

const DISCORD_SUPPRESS_EMBEDS = 4;
const NTFY_PRIORITY = { normal: 3, high: 4 };

export const isUrgent = ({ event }: Message): boolean => event === 'blocked' || event === 'reminder';

const escapeDiscord = (text: string): string => text.replace(/[\\*_~`|<>[\]()#@:.-]/g, '\\$&');
const escapeSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const buildSlackSection = (text: string): object => ({
  type: 'section',
  text: { type: 'plain_text', text: escapeSlack(text), emoji: false },
});

/** Without `wait`, Discord reports success even for a message that it does not save. */
function withDeliveryConfirmation(webhookUrl: string): string {
  const url = new URL(webhookUrl);
  url.searchParams.set('wait', 'true');
  return url.href;
}

export const FORMATS: Record<PushChannel['kind'], Format> = {
  // "Publish as JSON" posts to the server's root and keeps text out of headers. ntfy's default rate limit is 1 request
  // per 5 s.
  ntfy: {
    minIntervalMs: 5000,
    buildRequest(message, topicUrl) {
      const url = new URL(topicUrl);
      const topic = NTFY_TOPIC.exec(url.pathname)?.[1];
      url.pathname = url.pathname.replace(NTFY_TOPIC, '/');
      const { title, body, link } = message;
      const priority = isUrgent(message) ? NTFY_PRIORITY.high : NTFY_PRIORITY.normal;
      return { url: url.href, json: { topic, title, message: body, priority, click: link } };
    },
  },
  discord: {
    minIntervalMs: 2000,
    buildRequest: ({ title, body, link }, url) => ({
      url: withDeliveryConfirmation(url),
      json: {
        content: [`**${escapeDiscord(title)}**`, escapeDiscord(body), ...(link ? [`<${link}>`] : [])].join('\n'),
        allowed_mentions: { parse: [] },
        flags: DISCORD_SUPPRESS_EMBEDS,
      },
    }),
  },
  slack: {
    minIntervalMs: 1000,
    buildRequest: ({ title, body, link }, url) => ({
      url,
      json: {
        text: escapeSlack(title),
        mrkdwn: false,
        unfurl_links: false,
        blocks: [
          buildSlackSection(title),
          buildSlackSection(body),
          ...(link ? [{ type: 'section', text: { type: 'mrkdwn', text: `<${link}|Open in covey>` } }] : []),
        ],
      },
    }),
  },
  webhook: { minIntervalMs: 0, buildRequest: (message, url) => ({ url, json: { version: 1, ...message } }) },
};
