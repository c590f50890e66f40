/** `queue plan`: runs a one-task queue whose check validates the task file that the agent wrote. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'smol-toml';
import { quoteShellArg } from '../../base/text.ts';
import { writeFileAtomically } from '../../host/fs/files.ts';
import { buildPlannerPrompt } from '../core/prompts.ts';
import { computeShortHash } from '../input/read.ts';
import { createQueuesDirectory, Queue } from '../queue.ts';
import type { Request } from '../request.ts';
import { printLine } from '../terminal.ts';
import { runQueue } from './run.ts';

export async function runPlanCommand(request: Request<{ goal: string; agent?: string[] }>): Promise<number> {
  const { goal, agent = ['claude'], file = 'tasks.toml' } = request.values;
  const path = resolve(file);
  if (existsSync(path)) throw new Error(`${file} exists; name another with --file`);
  const task = {
    id: 'planner',
    prompt: buildPlannerPrompt(goal, path, agent[0] as string),
    check: [request.launcher, 'queue', 'check', path, '--planned'].map(quoteShellArg).join(' '),
  };
  const plannerFilePath = join(
    createQueuesDirectory(dirname(path)),
    `plan-${computeShortHash(`${path}${Date.now()}`, 6)}.toml`,
  );
  writeFileAtomically(plannerFilePath, stringify({ agent, cwd: process.cwd(), task: [task] }));
  const exitCode = await runQueue(request, new Queue(plannerFilePath), false);
  if (exitCode !== 0 || request.json) return exitCode;
  const { state } = new Queue(path);
  const jobsNeedingApproval = [...state.jobs.values()].filter((job) => state.needsApproval(job));
  printLine(
    `\n${file} has ${state.jobs.size} tasks, of which ${jobsNeedingApproval.length} will wait for your approval.`,
  );
  printLine(`Read it, then: covey queue run ${quoteShellArg(file)}`);
  return 0;
}
