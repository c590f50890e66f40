/** A task's checkout: it starts from the commits of the task's dependencies, and ends in a commit of its own. */
import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isBranchFailure } from '../../client/send-back.ts';
import type { StepResult } from '../core/decide.ts';
import type { Job } from '../core/job.ts';
import type { Queue } from '../queue.ts';
import type { Call } from '../request.ts';

export class TaskWorktree {
  private readonly params: { cwd: string; branch: string };

  constructor(
    private readonly queue: Queue,
    private readonly call: Call,
    private readonly job: Job,
  ) {
    this.params = { cwd: job.task.cwd, branch: queue.getBranch(job.task) };
  }

  /** Returns the task's cwd in its checkout. The checkout and its branch are never removed, since they hold the result. */
  async prepare(): Promise<string> {
    const { call, job, params } = this;
    const { source, worktrees } = await call('worktree.list', { cwd: params.cwd });
    let checkout = worktrees.find(({ branch }) => branch === params.branch);
    if (!checkout) {
      const { workspace, worktree } = await call('worktree.create', params);
      await call('workspace.close', { workspace_id: workspace.workspace_id });
      checkout = worktree;
    }
    if (job.stage === 'work')
      await this.mergeDependencies().catch((error) => {
        if (!job.conflict || !isBranchFailure(error)) throw error;
      });
    return join(checkout.path, relative(source.source_checkout_path, realpathSync(params.cwd)));
  }

  /** Commits the work if `result` ends the task or hands it to the user. A failure goes back to the worker. */
  async finish(result: StepResult): Promise<StepResult> {
    const { stage, task, rounds, conflict } = this.job;
    if (result.type === 'refused' && stage === 'review' && rounds + 1 >= task.review_rounds)
      await this.commit().catch((error) => {
        if (!isBranchFailure(error)) throw error;
      });
    if (result.type !== 'ok') return result;
    const isLastStage =
      stage === 'review' || (task.reviewer.length === 0 && (stage === 'check' || task.check === undefined));
    try {
      if (conflict && stage === 'work') await this.mergeDependencies();
      return isLastStage ? { ...result, commit: await this.commit() } : result;
    } catch (error) {
      if (!isBranchFailure(error)) throw error;
      return { type: 'refused', isCommit: true, findings: `${error.message}\nTo do: ${error.hint}.`, result: '' };
    }
  }

  private async commit(): Promise<string> {
    const message = `Complete task ${this.job.task.id} of ${this.queue.name}`;
    return (await this.call('worktree.commit', { ...this.params, message })).commit;
  }

  /** Follows dependencies without a worktree to those with one. */
  private listSourceJobs(): Job[] {
    const ids = new Set(this.job.task.after);
    const jobs: Job[] = [];
    for (const id of ids) {
      const job = this.queue.state.jobs.get(id);
      if (job?.task.worktree) jobs.push(job);
      else for (const dependencyId of job?.task.after ?? []) ids.add(dependencyId);
    }
    return jobs;
  }

  private async mergeDependencies(): Promise<void> {
    const { queue, call, params } = this;
    const listWorktrees = (cwd: string) => call('worktree.list', { cwd });
    const jobs = this.listSourceJobs();
    if (jobs.length === 0) return;
    const { source, worktrees } = await listWorktrees(params.cwd);
    const branches = new Set(worktrees.flatMap(({ branch, is_prunable }) => (is_prunable ? [] : [branch])));
    const from: string[] = [];
    for (const job of jobs) {
      const { cwd } = job.task;
      if (cwd !== params.cwd && (await listWorktrees(cwd)).source.repo_key !== source.repo_key) continue;
      const branch = queue.getBranch(job.task);
      // A result that the user accepted, or that an earlier covey left, may be uncommitted.
      if (!job.commit && branches.has(branch)) await new TaskWorktree(queue, call, job).commit();
      // The branch has the user's later corrections. Once its checkout is removed, it may have been deleted too.
      from.push(branches.has(branch) || !job.commit ? `refs/heads/${branch}` : job.commit);
    }
    await call('worktree.update', { ...params, from });
  }
}
