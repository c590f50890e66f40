import { z } from 'zod';
import { method, NoParams, Ok, reply } from '../method.ts';

/** What the page's service worker receives. */
export interface WebPushPayload {
  id: string;
  title: string;
  body: string;
  pane_id?: string;
}

const defineBase64Url = (length: number): z.ZodString =>
  z.string().regex(new RegExp(`^[\\w-]{${length}}$`), `must be ${length} characters of base64url`);

export const webPushMethods = {
  'web_push.get_key': method({
    summary: "Get the session's public key, with which a browser subscribes to Web Push.",
    effect: 'write',
    params: NoParams,
    result: reply('web_push_key', { public_key: z.string() }),
    cli: false,
  }),
  'web_push.subscribe': method({
    summary: "Send notifications to a browser by Web Push, until the page's full link is revoked.",
    effect: 'write',
    params: z.object({ endpoint: z.string().max(4096), p256dh: defineBase64Url(87), auth: defineBase64Url(22) }),
    result: Ok,
    cli: false,
  }),
};
