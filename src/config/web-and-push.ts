/** The settings of the web page and the push notification channels. */
import * as z from 'zod';
import { isLoopback } from '../base/address.ts';
import { ALERT_KINDS } from '../protocol/view.ts';

function isWebOrigin(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.href !== `${url.origin}/`) return false;
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname));
}

function isEndpoint(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
}

export const WebOrigin = z
  .string()
  .refine(isWebOrigin, 'must be https://HOST or http://localhost, with an optional port and nothing after it')
  .transform((text) => new URL(text).origin);

export const WebSection = z.strictObject({
  url: WebOrigin.optional().meta({
    description: 'Where browsers reach `covey web`. Push messages link to it.',
    example: 'https://covey.example.com',
  }),
});

/** Matches the topic, the last path segment of an ntfy URL. */
export const NTFY_TOPIC = /\/([\w-]{1,64})\/?$/;

const PushChannel = z
  .strictObject({
    kind: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['ntfy', 'discord', 'slack', 'webhook']))
      .describe('The format to post in: ntfy, discord, slack or webhook.'),
    url: z
      .string()
      .refine(isEndpoint, 'must be an http or https address with no user or password in it')
      .describe("The webhook's address, or the ntfy topic's."),
    token: z
      .string()
      .trim()
      .regex(/^[!-~]+$/, 'must be ASCII with no spaces')
      .optional()
      .describe('Sent as a bearer token, if set.'),
    events: z
      .array(z.enum(ALERT_KINDS))
      .default(['blocked', 'finished', 'failed', 'reminder'])
      .describe('What to post. Unset, all but `message`.'),
    include_text: z.boolean().default(false).describe('Post text from the pane too, such as the question.'),
  })
  .refine(({ kind, url }) => kind !== 'ntfy' || NTFY_TOPIC.test(URL.parse(url)?.pathname ?? '/unchecked'), {
    path: ['url'],
    error: 'must end in a topic, as in https://ntfy.sh/my-topic',
  });
export type PushChannel = z.output<typeof PushChannel>;

export const PushChannels = z
  .array(PushChannel)
  .max(16, 'may name 16 channels at most')
  .default([])
  .meta({
    description: 'A service that the server posts notifications to.',
    example: {
      kind: 'ntfy',
      url: 'https://ntfy.example.com/my-topic',
      token: 'tk_example',
      events: ['blocked', 'finished'],
      include_text: false,
    },
  });
