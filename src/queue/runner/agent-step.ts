/** Runs one turn of a worker or a reviewer. The user answers any dialogs. */
import { describeTruncation } from '../../client/truncation.ts';
import { writeFileAtomically } from '../../host/fs/files.ts';
import { isApiError } from '../../protocol/errors.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { StepResult } from '../core/decide.ts';
import { buildReviewPrompt, buildWorkPrompt, parseLessons, parseVerdict, truncateStart } from '../core/prompts.ts';
import { fillPrompt } from '../core/template.ts';
import { ignoreGoneError, type LaunchParams } from './panes.ts';
import type { Step } from './step.ts';
import { watchWorker } from './watch.ts';

const START_TIMEOUT_MS = 180_000;
/** The maximum time for a prompt sent by a killed runner to appear as a turn. */
const PROMPT_IN_FLIGHT_MS = 5000;

function buildLaunchParams({ queue, job }: Step): LaunchParams {
  const name = job.agent as string;
  const { kind = name, args, command } = queue.state.settings.agents[name] ?? {};
  return command ? { argv: command } : { kind, args };
}

function buildPrompt({ queue, job, resolvePlaceholder }: Step): string {
  const { id, prompt, command = '', review } = job.task;
  const task = fillPrompt(prompt ?? command, resolvePlaceholder);
  if (job.stage === 'work') return buildWorkPrompt(job, task, queue.readRecentNotes());
  return buildReviewPrompt(
    task,
    review && fillPrompt(review, resolvePlaceholder),
    truncateStart(queue.readResult(id), 20_000, `[truncated: all of it is in ${queue.getResultPath(id)}]\n`),
  );
}

async function wasPrompted({ job, panes }: Step, pane: PaneInfo): Promise<boolean> {
  if (job.turnBeforePrompt === undefined) return false;
  if (pane.turn > job.turnBeforePrompt) return true;
  await watchWorker(panes.call, pane, ['working'], { timeout: PROMPT_IN_FLIGHT_MS });
  return (await panes.call('agent.get', { target: pane.terminal_id })).agent.turn > job.turnBeforePrompt;
}

function buildProviderFailure({ job }: Step, { reason, limit, message }: PaneInfo, progress?: string): StepResult {
  return {
    type: reason === 'limit' ? 'limit' : 'provider',
    reason: `${job.agent}: ${message ?? 'an error'}`,
    progress,
    resetsAtMs: limit?.resets_at_ms,
  };
}

/** Sends the prompt. Returns a result only if the turn could not be started. */
async function startTurn(step: Step, pane: PaneInfo): Promise<StepResult | undefined> {
  const { queue, panes, job } = step;
  await panes.call('pane.mute', { pane_id: pane.pane_id, unless_blocked: true });
  const readiness = await watchWorker(panes.call, pane, ['idle'], { timeout: START_TIMEOUT_MS }, step.recordBlocked);
  if (readiness.end !== 'reached') return { type: 'no-start', reason: `${job.agent} did not become ready` };
  if (readiness.pane.reason === 'limit' && readiness.pane.state !== 'idle')
    return buildProviderFailure(step, readiness.pane);
  queue.journal.record({ type: 'prompt', id: job.task.id, step: job.step, turn: readiness.pane.turn });
  try {
    await panes.call('agent.prompt', { target: pane.terminal_id, text: buildPrompt(step), queue: true });
  } catch (error) {
    if (!isApiError(error, 'outcome_unknown')) throw error;
    const { agent } = await panes.call('agent.get', { target: pane.terminal_id });
    if (agent.turn <= readiness.pane.turn)
      return { type: 'interrupted', reason: 'the server stopped during its prompt' };
  }
  return undefined;
}

function evaluateAnswer({ queue, job }: Step, answer: string, truncationNotice?: string): StepResult {
  const { id } = job.task;
  if (job.stage === 'work') {
    writeFileAtomically(queue.getResultPath(id), `${truncationNotice ? `[${truncationNotice}]\n` : ''}${answer}\n`);
    queue.addLessons(id, parseLessons(answer));
    return { type: 'ok', isTruncated: truncationNotice !== undefined };
  }
  const verdict = parseVerdict(answer);
  if (!verdict) return { type: 'broke', reason: `the reviewer gave no verdict: ${truncateStart(answer, 200)}` };
  if (verdict === 'PASS') return { type: 'ok' };
  return { type: 'refused', findings: truncateStart(answer), result: truncateStart(queue.readResult(id)) };
}

export async function runAgentStep(step: Step): Promise<StepResult> {
  const { panes, job, isAdopted } = step;
  const paneStep = (job.stage === 'work' && job.worker?.step) || job.step;
  const label = panes.buildLabel(job.task.id, paneStep);
  const interruptedResult: StepResult = { type: 'interrupted', reason: 'its worker was gone' };
  let pane = await panes.find(label);
  // After a reboot the pane may be restored, but its turn is lost.
  if (pane && isAdopted && (pane.on_offer || pane.name !== label)) return interruptedResult;
  if (!pane && (paneStep !== job.step || job.turnBeforePrompt !== undefined)) return interruptedResult;
  pane ??= await step.openPane(label, buildLaunchParams(step));
  if (!pane) return { type: 'no-start', reason: `${job.agent} exited as it started` };
  if (!(await wasPrompted(step, pane))) {
    // Text that a killed runner typed may still be in the input box, so the prompt is not sent again.
    const startFailure = job.turnBeforePrompt === undefined ? await startTurn(step, pane) : interruptedResult;
    if (startFailure) return startFailure;
  }
  const watchResult = await watchWorker(panes.call, pane, ['idle'], job.task, step.recordBlocked);
  const readResult = await panes
    .call('agent.read', { target: pane.terminal_id, source: 'turn' })
    .catch(ignoreGoneError);
  const answer = readResult?.read.text.trim() ?? '';
  const progress = truncateStart(answer, 2000);
  if (watchResult.end === 'overdue') return { type: 'broke', reason: watchResult.reason, progress };
  if (watchResult.end === 'gone' || !readResult) return { type: 'broke', reason: `${job.agent} exited in its turn` };
  const { reason } = watchResult.pane;
  if (reason === 'interrupted' || reason === 'denied')
    return {
      type: 'broke',
      reason: `${job.agent} stopped: ${reason === 'denied' ? 'its request was denied' : 'it was interrupted'}`,
      progress,
    };
  if (reason !== 'error' && reason !== 'limit')
    return evaluateAnswer(step, answer, describeTruncation(readResult.read));
  return buildProviderFailure(step, watchResult.pane, progress);
}
