/**
 * JSON schemas of the bridge request and greeting, which are exchanged between covey versions on different machines.
 */
import * as s from '../base/schema.ts';
import type { BridgeRequest, Greeting } from './bridge.ts';
import type { ErrorBody } from './errors.ts';
import type { Build } from './version.ts';

export const ErrorBodySchema = s.object<ErrorBody>({
  code: ['code', s.string],
  message: ['message', s.string],
  hint: ['hint', s.optionalString],
});

export const BridgeRequestSchema = s.object<BridgeRequest>({
  words: ['words', s.optional(s.strings)],
  terminals: ['terminals', s.optional(s.numbers)],
  session: ['session', s.optionalString],
  socket: ['socket', s.optionalString],
  start: ['start', s.optionalBoolean],
  target: ['target', s.optionalString],
});

export const GreetingSchema = s.object<Greeting>({
  build: ['build', s.object<Build>({ version: ['version', s.string], wire: ['wire', s.number] })],
  // Another wire version may omit these fields, and its `build` must still be parsed to report the mismatch.
  home: ['home', s.withFallback(s.string, '')],
  now_ms: ['now_ms', s.withFallback(s.number, 0)],
  ssh_agent: ['ssh_agent', s.optionalString],
  pane_id: ['pane_id', s.optionalString],
  error: ['error', s.optional(ErrorBodySchema)],
});
