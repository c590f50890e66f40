/** Delivers a prompt at most once, and reports only the observed result. */

import * as s from '../../base/schema.ts';
import type { Scope } from '../../base/scope.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import { isPaneInCanonicalMode } from '../pane/typing.ts';
import { createOutcomeUnknownError, type Progress } from '../rpc/idempotency.ts';
import { sleep, waitUntil } from '../session/waiting.ts';
import { findFocusError, getFocusTimeoutMs, mayNeedRepaint } from './keyboard-focus.ts';
import { checkAgentRunning, createBlockedError, type Delivery, refreshPaneStatus, submitPrompt } from './submit.ts';

export interface PromptOptions {
  /** Waits until a dialog or a draft is gone instead of throwing. */
  queue?: boolean;
  /** The prompt must start a new turn instead of joining a running one. */
  requiresNewTurn?: boolean;
  progress?: Progress<PromptCheckpoint>;
}

/** Persisted just before the first byte is written, and again after the agent has accepted the prompt. */
export type PromptCheckpoint = { turnBefore: number } | Delivery;

export const PromptCheckpointSchema: s.Schema<PromptCheckpoint> = s.either(
  (checkpoint): checkpoint is Delivery => 'delivery' in checkpoint,
  s.object<Delivery>({
    delivery: ['delivery', s.enumeration({ began: 'began', joined: 'joined', command: 'command' })],
    turn: ['turn', s.number],
  }),
  s.object<Exclude<PromptCheckpoint, Delivery>>({ turnBefore: ['turnBefore', s.number] }),
);

const FIRST_STATUS_TIMEOUT_MS = 5000;
const RECHECK_INTERVAL_MS = 250;
const REPAINT_DELAY_MS = 30;
const REPAINT_TIMEOUT_MS = 1500;
export const NOTHING_WRITTEN = 'nothing was written';

export const createDraftError = (): ApiError =>
  new ApiError(
    'agent_has_draft',
    `the input box holds unsent text; ${NOTHING_WRITTEN}`,
    'send or clear it, or use --queue',
  );

/** Removes control characters, which the agent would interpret as keys. Throws if the result is empty. */
export function sanitisePrompt(text: string): string {
  const sanitised = text
    .replace(/\r\n?/g, '\n')
    .replace(/^\ufeff|[^\P{Cc}\n\t]/gu, '')
    .trimEnd();
  if (!sanitised) throw new ApiError('empty_agent_prompt', 'text: the prompt is empty');
  return sanitised;
}

/** An error with `timeoutMs` may be transient, and is thrown only once it has lasted for that long. */
interface Obstacle {
  error?: ApiError;
  timeoutMs?: number;
}

function findObstacle(pane: Pane, { queue, requiresNewTurn }: PromptOptions): Obstacle | undefined {
  const { turns, monitor, launchPending } = pane.status;
  // Until the agent has processed an Enter, the submitted text is still detected as a draft.
  if (turns.awaitingEffect && pane.pty) return {};
  checkAgentRunning(pane, NOTHING_WRITTEN);
  if (turns.state === 'unknown' && launchPending) return {};
  if (turns.state === 'blocked') return { error: createBlockedError(pane, NOTHING_WRITTEN) };
  const isJoining = turns.state === 'working' && !queue && !requiresNewTurn && monitor.readDraft() !== undefined;
  const needsFocus = turns.state !== 'working' || isJoining || pane.jobControl.mayBeSuspended;
  const focusError = needsFocus ? findFocusError(pane, NOTHING_WRITTEN) : undefined;
  if (focusError) return { error: focusError, timeoutMs: getFocusTimeoutMs(pane) };
  // While an agent repaints its history, an earlier prompt can look like the input box.
  const draftTimeoutMs = pane.persisted.unsentLength > 0 ? 0 : REPAINT_TIMEOUT_MS;
  if (pane.input.hasDraft) return { error: createDraftError(), timeoutMs: draftTimeoutMs };
  if (turns.state === 'idle' || isJoining) return undefined;
  if (turns.state === 'working') return {};
  const message = `the agent's status is unknown; ${NOTHING_WRITTEN}`;
  return {
    error: new ApiError('agent_not_ready', message, 'see `covey agent explain`'),
    timeoutMs: FIRST_STATUS_TIMEOUT_MS,
  };
}

async function waitUntilPromptable(pane: Pane, scope: Scope, options: PromptOptions): Promise<void> {
  const { clock, status, input } = pane;
  let errorSinceMs: number | undefined;
  let hasForcedRepaint = false;
  for (let obstacle = findObstacle(pane, options); obstacle; obstacle = findObstacle(pane, options)) {
    const { error, timeoutMs = 0 } = obstacle;
    errorSinceMs = error && (errorSinceMs ?? clock.now());
    if (error && !options.queue && clock.now() - (errorSinceMs ?? 0) >= timeoutMs) throw error;
    const needsRepaint = timeoutMs > 0 && mayNeedRepaint(pane);
    if (needsRepaint && !hasForcedRepaint) pane.forceRepaint();
    hasForcedRepaint = needsRepaint;
    // A draft, a menu or an editor can come and go without a status change.
    const isScreenRelevant = timeoutMs > 0 || input.hasDraft;
    const signals = [status.waitStateChanged, pane.ending, ...(isScreenRelevant ? [pane.output, pane.changed] : [])];
    let signalCount = 0;
    const mayExpire = input.hasDraft || (timeoutMs > 0 && (!options.queue || !status.turns.count));
    await waitUntil(clock, scope, signals, () => signalCount++ > 0, mayExpire ? RECHECK_INTERVAL_MS : undefined);
    // The rest of a repaint, and the exit of an editor, follow the first output.
    if (timeoutMs > 0) await sleep(clock, scope, REPAINT_DELAY_MS).then(() => refreshPaneStatus(pane));
  }
}

/**
 * Once typing has started it completes, even if `scope` is disposed. Returns undefined if the agent is no longer
 * promptable.
 */
async function deliverPrompt(
  pane: Pane,
  scope: Scope,
  text: string,
  options: PromptOptions,
): Promise<Delivery | undefined> {
  if (text.includes('\n') && (await isPaneInCanonicalMode(pane))) {
    throw new ApiError(
      'multiline_unsupported',
      'the program reads a line at a time, so each would be a prompt; nothing was written',
    );
  }
  await refreshPaneStatus(pane);
  if (scope.disposed) throw new ApiError('cancelled', 'the request was cancelled');
  if (findObstacle(pane, options)) return undefined;
  const turnBefore = pane.status.turns.count;
  pane.status.nextPrompt = text;
  options.progress?.saveCheckpoint({ turnBefore });
  return pane.input.runWithUserInputDeferred(async () => {
    const delivery = await submitPrompt(pane, text, turnBefore);
    options.progress?.saveCheckpoint(delivery);
    return delivery;
  });
}

export async function sendPrompt(pane: Pane, scope: Scope, rawText: string, options: PromptOptions): Promise<Delivery> {
  pane.input.checkControl();
  if (options.progress?.checkpoint) return findDelivery(pane, scope, options.progress, options.progress.checkpoint);
  const text = sanitisePrompt(rawText);
  const { input, status } = pane;
  if (!options.queue && status.turns.state === 'blocked' && !status.turns.awaitingEffect)
    throw createBlockedError(pane, NOTHING_WRITTEN);
  const pendingDelivery = input.prompts.run(async () => {
    for (;;) {
      await waitUntilPromptable(pane, scope, options);
      const delivery = await input.writes.run(() => deliverPrompt(pane, scope, text, options));
      if (delivery) return delivery;
    }
  });
  pane.changed.emit();
  return pendingDelivery.finally(() => pane.changed.emit());
}

const TURN_START_TIMEOUT_MS = 4000;

/** Determines the result of a prompt whose typing was interrupted by a server crash. Writes nothing to the pane. */
export async function findDelivery(
  { clock, status }: Pane,
  scope: Scope,
  progress: Progress<PromptCheckpoint>,
  checkpoint: PromptCheckpoint,
): Promise<Delivery> {
  if ('delivery' in checkpoint) return checkpoint;
  if (
    await waitUntil(
      clock,
      scope,
      [status.waitStateChanged],
      () => status.turns.count > checkpoint.turnBefore,
      TURN_START_TIMEOUT_MS,
    )
  ) {
    const delivery: Delivery = { delivery: 'began', turn: checkpoint.turnBefore + 1 };
    progress.saveCheckpoint(delivery);
    return delivery;
  }
  const description = status.monitor.readDraft()
    ? 'the prompt, or part of it, is in the input box and has not been sent'
    : 'typing the prompt had begun, but no turn was seen to start';
  throw createOutcomeUnknownError(description, 'read the pane before sending it again');
}
