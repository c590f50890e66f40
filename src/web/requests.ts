/** The allowlist of methods and parameters that a page may send. The server validates the values. */
import * as z from 'zod';

const Id = z.string().max(128);
const RecipientId = z.string().max(512).optional();
const defineRequest = <Name extends string, Params extends z.ZodType>(
  method: Name,
  params: Params,
): z.ZodObject<{ id: z.ZodOptional<z.ZodString>; method: z.ZodLiteral<Name>; params: Params }> =>
  z.object({ id: Id.optional(), method: z.literal(method), params });

const AttachParams = z.strictObject({ pane_id: Id.optional(), resumed: z.boolean() }).transform((params) => {
  const single = params.pane_id !== undefined;
  // With `sizing` false, `cols` and `rows` are ignored.
  return { ...params, single, overview: !single, remote: true, sizing: false, cols: 80, rows: 24 };
});

export const PageRequest = z.discriminatedUnion('method', [
  defineRequest('ping', z.strictObject({})),
  defineRequest('view.attach', AttachParams),
  defineRequest(
    'view.update',
    z.strictObject({
      focused: z.boolean().optional(),
      active: z.literal(true).optional(),
      seen: Id.optional(),
      previews: z.array(Id).optional(),
    }),
  ),
  defineRequest('view.ack', z.strictObject({})),
  defineRequest('view.input', z.strictObject({ pane_id: Id, data: z.string(), recipient_id: RecipientId })),
  defineRequest('view.lines', z.strictObject({ pane_id: Id, from: z.int(), count: z.int().max(500) })),
  defineRequest(
    'agent.answer',
    z.strictObject({ target: Id, choice: Id.optional(), text: z.string().optional(), dialog_id: Id }),
  ),
  defineRequest('agent.prompt', z.strictObject({ target: Id, text: z.string(), recipient_id: RecipientId })),
  defineRequest('agent.continue', z.strictObject({ target: Id })),
  defineRequest('agent.conversation', z.strictObject({ target: Id, turn: z.int().optional(), count: z.int().max(20) })),
  defineRequest(
    'review.diff',
    z.strictObject({ pane_id: Id, scope: z.enum(['base', 'unreviewed']).optional(), checkpoint: z.int().optional() }),
  ),
  defineRequest('review.patch', z.strictObject({ pane_id: Id, from: Id, to: Id, file: z.string() })),
  defineRequest('review.comments', z.strictObject({ pane_id: Id, from: Id, to: Id })),
  defineRequest(
    'review.comment',
    z.strictObject({ pane_id: Id, revision: Id, file: z.string(), line: z.int(), text: z.string() }),
  ),
  defineRequest('review.edit', z.strictObject({ pane_id: Id, id: z.int(), text: z.string() })),
  defineRequest('review.delete', z.strictObject({ pane_id: Id, id: z.int() })),
  defineRequest('review.mark', z.strictObject({ pane_id: Id, revision: Id.optional() })),
  defineRequest('review.send', z.strictObject({ pane_id: Id, revision: Id.optional() })),
  defineRequest('pane.get', z.strictObject({ pane_id: Id })),
  defineRequest('web_push.get_key', z.strictObject({})),
  defineRequest('web_push.subscribe', z.strictObject({ endpoint: z.string(), p256dh: Id, auth: Id })),
]);

export type PageMethod = z.input<typeof PageRequest>['method'];
export type PageParams<Name> = Extract<z.input<typeof PageRequest>, { method: Name }>['params'];
