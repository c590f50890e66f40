/** The pane that holds a failed task in the inbox when its worker is gone. */
import { once } from 'node:events';
import { quoteShellArg, toSingleLine } from '../../base/text.ts';
import type { Job } from '../core/job.ts';
import type { Queue } from '../queue.ts';
import type { Call } from '../request.ts';
import { printLine, reportStatus } from '../terminal.ts';

export async function showFailure(queue: Queue, call: Call, { task, reason = '' }: Job): Promise<void> {
  const { pane } = await call('pane.current', {});
  const branchText = task.worktree ? `\nIts work is in the checkout of ${queue.getBranch(task)}.` : '';
  const fileFlag = `--file ${quoteShellArg(queue.path)}`;
  printLine(
    `${task.id} failed: ${reason}\n${branchText}\n\`covey queue retry ${task.id} ${fileFlag}\` queues it again. Enter closes this pane.`,
  );
  reportStatus('state=error', toSingleLine(`${task.id} failed: ${reason}`, 200));
  await call('agent.wait', { target: pane.terminal_id, until: ['idle'] });
  await call('pane.mark_unseen', { pane_id: pane.pane_id });
  await once(process.stdin, 'data');
  process.exit(0);
}
