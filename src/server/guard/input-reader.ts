/** Identifies the program that would read a line typed into a guarded pane. */
import type { Scope } from '../../base/scope.ts';
import { type Job, readForegroundJob } from '../../host/process/foreground-job.ts';
import { listChildPids } from '../../host/process/linux.ts';
import { readProcessStat } from '../../host/process/proc.ts';
import { getInteractiveShellName } from '../pane/foreground.ts';
import type { Pane } from '../pane/pane.ts';
import { sleep } from '../session/waiting.ts';

/** The shells whose syntax `findApprovalReason` parses. */
const SHELL_PATTERN = /^-?(sh|bash|dash|ash|zsh|m?ksh|fish)$/;
const USER_SWITCH_PATTERN = /^(sudo|su|doas|runuser)$/;
const PROMPT_TIMEOUT_MS = 1000;
const POLL_INTERVAL_MS = 50;
const MAX_DEPTH = 8;

/** sudo may run its command on a second terminal, whose foreground job then reads the input. */
async function resolveUserSwitch(job: Job | undefined): Promise<Job | undefined> {
  let pid = job?.processes[0]?.pid;
  for (let depth = 0; pid !== undefined && depth < MAX_DEPTH; depth++) {
    const name = readProcessStat(pid)?.name;
    if (name === undefined) break;
    if (USER_SWITCH_PATTERN.test(name)) [pid] = listChildPids(pid);
    else if (depth === 0) break;
    else {
      const innerJob = await readForegroundJob(pid);
      return innerJob?.groupId === job?.groupId ? job : resolveUserSwitch(innerJob);
    }
  }
  return job;
}

/** Returns a reason unless an interactive shell is in the foreground. The previous command may still be exiting. */
export async function findNonShellReason({ foreground, clock }: Pane, scope: Scope): Promise<string | undefined> {
  for (const deadlineMs = clock.now() + PROMPT_TIMEOUT_MS; ; await sleep(clock, scope, POLL_INTERVAL_MS)) {
    await foreground.refresh();
    const job = await resolveUserSwitch(foreground.job);
    if (job?.processes.length === 1 && SHELL_PATTERN.test(getInteractiveShellName(job) ?? '')) return undefined;
    if (clock.now() > deadlineMs)
      return `it would be read by ${job?.processes.at(-1)?.name ?? 'an unknown program'}, not at a known shell's prompt`;
  }
}
