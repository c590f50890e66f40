import type { Scope } from '../../base/scope.ts';
import { findMatchingStatus } from '../../core/turns.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Status } from '../../protocol/status.ts';
import type { Pane } from '../pane/pane.ts';
import { DIALOG_PAINT_TIMEOUT_MS } from '../pane/status.ts';
import { createWait } from '../session/waiting.ts';
import { hasQueuedFirstPrompt } from './first-prompt.ts';

export const DEFAULT_WAIT_STATUSES: readonly Status[] = ['idle', 'done', 'blocked'];

/** `buildResult` is called at the moment of the match, because even a transient status counts. */
export function waitForStatus<T>(
  pane: Pane,
  parentScope: Scope,
  expectedStatuses: readonly Status[],
  buildResult: (status: Status) => T,
  rejectsOnExit = true,
): Promise<T> {
  const { status } = pane;
  pane.jobControl.updateSuspension();
  return createWait<T>(parentScope, ({ scope, resolve, reject }) => {
    let wasBlocked = false;
    const checkStatus = (): void => {
      const matchedStatus = wasBlocked ? 'blocked' : findMatchingStatus(status.turns, expectedStatuses);
      // The idle state between a startup dialog and the first prompt precedes that prompt's turn.
      if (matchedStatus !== 'blocked' && status.turns.state === 'idle' && hasQueuedFirstPrompt(pane)) return;
      if (matchedStatus === 'blocked' && status.isDialogPending) {
        if (!wasBlocked)
          scope.add(
            pane.clock.after(DIALOG_PAINT_TIMEOUT_MS, () => pane.scope.disposed || resolve(buildResult(matchedStatus))),
          );
        wasBlocked = true;
      } else if (matchedStatus) {
        resolve(buildResult(matchedStatus));
      }
    };
    const handleAgentExit = (): void => {
      if (rejectsOnExit) reject(new ApiError('agent_not_running', 'the agent has exited'));
    };
    scope.add(status.waitStateChanged.on(checkStatus));
    scope.add(pane.ending.on(handleAgentExit));
    scope.add(
      status.updated.on(({ hasAgentExited }) => {
        if (!hasAgentExited) return;
        checkStatus();
        handleAgentExit();
      }),
    );
    checkStatus();
    if (!status.isAgent) handleAgentExit();
  });
}
