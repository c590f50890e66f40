/** Runs a task's command or check. The result is written to files, so no runner has to be active when it exits. */
import { mkdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreMissingPath, readTextIfPresent, writeFileAtomically } from '../../host/fs/files.ts';
import { buildBashCommand, signalProcess } from '../../host/process/spawn.ts';
import type { StepResult } from '../core/decide.ts';
import { truncateStart } from '../core/prompts.ts';
import { fillCommand } from '../core/shell-template.ts';
import type { Step } from './step.ts';
import { watchWorker } from './watch.ts';

/** Linux rejects an environment variable longer than about this many bytes. */
const MAX_VALUE_BYTES = 128_000;

// The `claim` symlink is a lock: only one launch of a step can create it.
const WRAPPER_SCRIPT = `ln -s $$ "$1/claim" || exit
: >"$1/stdout" 2>"$1/stderr"
tail -qf "$1/stdout" "$1/stderr" &
/bin/sh -c "$2" </dev/null >>"$1/stdout" 2>>"$1/stderr"
echo $? >"$1/exit"
kill $!`;

export const getStepsDirectory = (queueDirectory: string): string => join(queueDirectory, 'steps');

export async function runShellStep(step: Step): Promise<StepResult> {
  const { queue, panes, job } = step;
  const { task } = job;
  const isCheck = job.stage === 'check';
  const directory = join(getStepsDirectory(queue.directory), String(job.step));
  const readStepFile = (name: string): string => readTextIfPresent(join(directory, name))?.trim() ?? '';
  const label = panes.buildLabel(task.id, job.step);
  const readClaimPid = (): number => Number(ignoreMissingPath(() => readlinkSync(join(directory, 'claim'))) ?? 0);

  const existingPane = await panes.find(label);
  // After a reboot, the restored pane runs a shell instead of the step's command.
  const isLive =
    existingPane &&
    !existingPane.on_offer &&
    (readClaimPid() ? signalProcess(readClaimPid(), 0) : existingPane.name === label);
  const wasLost = !isLive && Boolean(existingPane ?? readClaimPid());
  let pane = isLive ? existingPane : undefined;
  if (!pane && !wasLost) {
    const { script, env } = fillCommand((isCheck ? task.check : task.command) ?? '', step.resolvePlaceholder);
    if (Object.values(env).some((value) => Buffer.byteLength(value) > MAX_VALUE_BYTES || value.includes('\0'))) {
      return { type: 'broke', reason: 'a result is too long or not text; read it from $COVEY_RESULTS/ID.txt instead' };
    }
    mkdirSync(directory, { recursive: true });
    pane = await step.openPane(label, {
      argv: buildBashCommand(WRAPPER_SCRIPT, 'covey-queue', directory, script),
      env: { ...env, COVEY_TRANSIENT: '1' },
    });
  }
  const limits = { timeout: task.timeout, stall: isCheck ? undefined : task.stall };
  const watchResult =
    pane && !readStepFile('exit') ? await watchWorker(panes.call, pane, [], limits, step.recordBlocked) : undefined;
  const exitCode = readStepFile('exit');
  if (!exitCode && watchResult?.end !== 'overdue') {
    // Without a `claim`, the command never started: the server exited while opening the pane.
    const wasInterrupted = wasLost || (!pane && !readClaimPid());
    return { type: wasInterrupted ? 'interrupted' : 'broke', reason: 'its pane closed before it had finished' };
  }
  if (!isCheck && exitCode) writeFileAtomically(queue.getResultPath(task.id), readFileSync(join(directory, 'stdout')));
  if (exitCode === '0') return { type: 'ok' };
  const failureReason = !exitCode && watchResult?.end === 'overdue' ? watchResult.reason : `exit code ${exitCode}`;
  const output = [truncateStart(readStepFile('stdout')), truncateStart(readStepFile('stderr'))]
    .filter(Boolean)
    .join('\n');
  if (isCheck)
    return { type: 'refused', findings: `\`${task.check}\`: ${failureReason}\n${output}`.trim(), result: '' };
  return { type: 'broke', reason: [failureReason, truncateStart(output, 500)].filter(Boolean).join(': ') };
}
