import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import { formatLastLines } from '../pane/reading.ts';
import { DIALOG_PAINT_TIMEOUT_MS } from '../pane/status.ts';
import type { Session } from '../session/session.ts';
import { createWait } from '../session/waiting.ts';

// If the shell is in the foreground this long after the command was typed, the agent failed to start.
const TYPED_START_TIMEOUT_MS = 5000;

/**
 * Tracks the launch to completion even if the caller does not wait. A dialog rejects the promise but leaves the agent
 * running.
 */
export function waitUntilReady(
  session: Session,
  pane: Pane,
  kind: string | undefined,
  timeoutMs: number,
): Promise<void> {
  const { status, clock } = pane;
  const paneId = session.getLocation(pane).slot.id;
  const ready = createWait<void>(pane.scope, ({ scope, resolve, reject }) => {
    const rejectWithOutput = (code: string, description: string): void =>
      reject(new ApiError(code, `${description}; ${paneId} last showed: ${formatLastLines(pane)}`));
    const checkStatus = (): void => {
      const { agent, state, message, dialog } = status.detectedStatus;
      if (kind && agent && agent !== kind && status.monitor.manifest) {
        reject(new ApiError('agent_kind_mismatch', `${paneId} runs ${agent}, not ${kind}`));
      } else if (status.isDialogPending) {
        scope.add(clock.after(DIALOG_PAINT_TIMEOUT_MS, checkStatus));
      } else if (state === 'blocked') {
        const question = message ?? dialog?.question ?? 'a dialog';
        reject(
          new ApiError(
            'agent_not_ready',
            `the agent in ${paneId} is blocked on "${question}"`,
            'see `covey agent get`, then `covey agent answer`',
          ),
        );
      } else if (state === 'idle' || (state === 'working' && status.turns.count > 0)) {
        resolve();
      }
    };
    const failIfAtPrompt = (): void => {
      if (!pane.foreground.isShell) return;
      status.name = undefined;
      rejectWithOutput('agent_start_failed', 'the agent did not stay running');
    };
    scope.add(status.waitStateChanged.on(checkStatus));
    scope.add(pane.ending.on((code) => rejectWithOutput('agent_start_failed', `the agent exited with code ${code}`)));
    scope.add(clock.after(timeoutMs, () => rejectWithOutput('timeout', 'timed out waiting for the agent to be ready')));
    scope.add(
      clock.after(TYPED_START_TIMEOUT_MS, () => {
        scope.add(pane.changed.on(failIfAtPrompt));
        failIfAtPrompt();
      }),
    );
  });
  return ready.finally(async () => {
    // An agent can report before its process is detected. A later detection would be treated as a replacement agent.
    if (!pane.scope.disposed) await pane.foreground.refresh();
    status.launchPending = false;
    pane.changed.emit();
  });
}
