/** `queue runner`: the process that runs in the queue's progress pane. */
import { getErrorMessage } from '../../base/text.ts';
import { acquireLock } from '../../host/session/lock.ts';
import { Queue } from '../queue.ts';
import type { Request } from '../request.ts';
import { Runner } from '../runner/runner.ts';
import { createLiveView, reportStatus } from '../terminal.ts';
import { formatSummary } from '../view.ts';

const REDRAW_MS = 1000;

export async function runRunnerCommand(request: Request): Promise<number> {
  const queue = new Queue(request.values.file);
  const { state, journal } = queue;
  if (!acquireLock(queue.directory)) return 0;
  reportStatus('state=working', queue.name);
  const drawProgress = createLiveView(queue);
  // The times in the view change only while a task is running or in back-off.
  const redrawTimer = setInterval(
    () => state.jobsByPhase.running.size + state.awaitingRetry.size > 0 && drawProgress(),
    REDRAW_MS,
  );
  process.stdout.on('resize', () => process.stdout.write('\x1b[2J\x1b[H', drawProgress));
  const error = await new Runner(queue, request, drawProgress).run().then(() => undefined, getErrorMessage);
  clearInterval(redrawTimer);
  journal.record({ type: 'end', error });
  reportStatus(state.isComplete ? 'state=done' : 'state=error', error ?? formatSummary(state));
  // Exit explicitly, because steps may still be pending after an error. The next runner adopts them.
  process.exit(state.isComplete ? 0 : 1);
}
