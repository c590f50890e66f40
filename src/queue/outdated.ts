/** Finds done tasks whose result came from an earlier definition. */
import { dirname, relative } from 'node:path';
import type { Entry } from './core/entries.ts';
import type { Task } from './core/task.ts';
import { computeShortHash } from './input/read.ts';
import type { Queue } from './queue.ts';

/**
 * Hashes what the task does, then each requirement on its result; an unset requirement is empty. `cwd` is relative, so
 * that moving the directory changes nothing.
 */
export function computeFingerprint({ path }: Queue, task: Task): string {
  const { prompt, command, cwd, env, check, reviewer, review, worktree } = task;
  const work = [prompt, command, relative(dirname(path), cwd), Object.entries(env).sort()];
  return [work, check, reviewer.length > 0 && [review], worktree]
    .map((part) => (part ? computeShortHash(JSON.stringify(part), 12) : ''))
    .join('.');
}

/** Returns a `retry` entry for each done task that has changed, and for each done task that depends on one. */
export function buildOutdatedEntries(queue: Queue): Entry[] {
  const { state, definition } = queue;
  const reasonsById = new Map<string, string>();
  for (const task of definition.tasks) {
    const job = state.jobs.get(task.id);
    if (job?.phase !== 'done' || job.fingerprint === undefined) continue;
    const previousParts = job.fingerprint.split('.');
    // Removing a requirement does not invalidate a result that met it.
    const hasChanged = computeFingerprint(queue, task)
      .split('.')
      .some((part, index) => part && part !== previousParts[index]);
    if (hasChanged) reasonsById.set(task.id, 'its definition has changed');
  }
  return buildRetryEntries(queue, reasonsById);
}

/** Tasks that 0.1.0 finished have no fingerprint. An active runner may be 0.1.0's, which cannot read the entry. */
export function recordMissingFingerprints(queue: Queue): void {
  const jobs = [...queue.state.jobsByPhase.done].filter(({ fingerprint }) => fingerprint === undefined);
  if (jobs.length === 0 || queue.runnerPid) return;
  queue.journal.record(
    jobs.map(({ task }) => ({ type: 'fingerprint', id: task.id, fingerprint: computeFingerprint(queue, task) })),
  );
}

/** Returns a `retry` entry for each task in `reasonsById`, to which it adds the done tasks that depend on one. */
export function buildRetryEntries({ state }: Queue, reasonsById: Map<string, string | undefined>): Entry[] {
  for (const id of reasonsById.keys()) {
    for (const { task, phase } of state.listDependents(id))
      if (phase === 'done' && !reasonsById.has(task.id)) reasonsById.set(task.id, `${id} runs again`);
  }
  return [...reasonsById].map(([id, why]) => ({ type: 'retry', id, why }));
}
