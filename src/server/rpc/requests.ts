/** Parses a request line into a method name and validated parameters. */
import * as z from 'zod';
import { findClosestMatch } from '../../base/closest-match.ts';
import { getErrorMessage, toSingleLine } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import { type MethodName, methods } from '../../protocol/methods.ts';
import type { Request } from '../../protocol/wire.ts';

const MAX_DEPTH = 128;
const MAX_VALUES = 200_000;
// In these parameters, null is a meaningful value.
const NULLABLE_KEYS = new Set(['env', 'tokens']);
const HERDR_ONLY_METHOD =
  /^(pane\.graphics|pane\.input|agent\.view|integration|client_shell|release_notes|product_announcement)\.|^(server\.live_handoff|command\.invoke)$/;

const EnvelopeSchema = z.object({
  id: z.string().optional(),
  method: z.string(),
  params: z.looseObject({}).default({}),
  caller: z.string().optional(),
  once: z.object({ key: z.string().max(64), sent_ms: z.number(), repeated: z.boolean().optional() }).optional(),
});

const createInvalidRequestError = (message: string, hint?: string): ApiError =>
  new ApiError('invalid_request', message, hint);

// Herdr's clients match "unknown variant" to detect an unsupported method or value.
const formatUnknownVariant = (value: unknown): string => `unknown variant \`${toSingleLine(String(value), 80)}\``;

function formatIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is missing';
  if (issue.code === 'invalid_value')
    return `${formatUnknownVariant(issue.input)}, expected ${issue.values.join(', ')}`;
  if (issue.code === 'invalid_union' && typeof issue.discriminator === 'string') {
    return formatUnknownVariant((issue.input as Record<string, unknown>)[issue.discriminator]);
  }
  return undefined;
}

function validateValue<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value, { error: formatIssue });
  const issue = error?.issues[0];
  if (issue) throw createInvalidRequestError(`${issue.path.join('.') || 'request'}: ${issue.message}`);
  return data as z.output<Schema>;
}

/** Removes null members, which Herdr's clients send for omitted parameters. */
function dropNulls(value: unknown, budget: { values: number }, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > MAX_DEPTH) throw createInvalidRequestError(`a request may be nested ${MAX_DEPTH} deep at most`);
  budget.values -= Array.isArray(value) ? value.length : 1;
  if (budget.values < 0) throw createInvalidRequestError(`a request may hold ${MAX_VALUES} values at most`);
  for (const [key, member] of Object.entries(value)) {
    if (member === null) delete (value as Record<string, unknown>)[key];
    else if (!NULLABLE_KEYS.has(key)) dropNulls(member, budget, depth + 1);
  }
}

export function readRequest(line: string): Request {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch (error) {
    throw createInvalidRequestError(`the request is not JSON: ${toSingleLine(getErrorMessage(error), 200)}`);
  }
  dropNulls(value, { values: MAX_VALUES });
  const request = validateValue(EnvelopeSchema, value);
  const { params } = request;
  if (typeof params.seq === 'number' && !Number.isSafeInteger(params.seq)) {
    params.seq = /"seq"\s*:\s*(\d{16,20})\s*[,}]/.exec(line)?.[1] ?? params.seq;
  }
  return request;
}

export function validateCall({ method, params }: Request): { name: MethodName; params: object } {
  if (Object.hasOwn(methods, method)) {
    const name = method as MethodName;
    return { name, params: validateValue(methods[name].params, params) };
  }
  if (HERDR_ONLY_METHOD.test(method))
    throw new ApiError('feature_disabled', `covey does not offer Herdr's ${toSingleLine(method, 80)}`);
  const suggestion = findClosestMatch(method, Object.keys(methods));
  throw createInvalidRequestError(
    `method: ${formatUnknownVariant(method)}`,
    suggestion && `did you mean ${suggestion}?`,
  );
}
