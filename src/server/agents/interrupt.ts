/** Interrupts an agent's turn. */
import type { Scope } from '../../base/scope.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import { waitUntil } from '../session/waiting.ts';

/** Some agents take the first Escape as a warning, or as the answer to a dialog after which the turn goes on. */
const MAX_ESCAPE_PRESSES = 4;
/** Shorter than the time in which those agents expect the second press. */
const REACTION_TIMEOUT_MS = 1200;

export async function interruptAgent(pane: Pane, scope: Scope): Promise<void> {
  const { status, input, clock } = pane;
  const isBusy = (): boolean => !!pane.pty && (status.turns.state === 'working' || status.turns.state === 'blocked');
  status.monitor.scan();
  if (!isBusy()) return;
  input.checkControl();
  await input.writes.run(async () => {
    for (let pressCount = 0; isBusy(); pressCount++) {
      if (pressCount === MAX_ESCAPE_PRESSES)
        throw new ApiError(
          'agent_interrupt_stalled',
          `the agent is still ${status.turns.state} after ${pressCount} presses of Escape`,
        );
      input.pressKeys(['escape']);
      await waitUntil(clock, scope, [status.waitStateChanged, pane.ending], () => !isBusy(), REACTION_TIMEOUT_MS);
    }
  });
}
