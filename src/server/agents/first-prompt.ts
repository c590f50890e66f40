/** Keeps the prompt of `agent.start` while a startup dialog is open, and delivers it afterwards. */

import * as s from '../../base/schema.ts';
import { getErrorMessage } from '../../base/text.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Services } from '../services.ts';
import { type PromptCheckpoint, PromptCheckpointSchema, sendPrompt } from './prompt.ts';

interface FirstPrompt {
  text: string;
  checkpoint?: PromptCheckpoint;
}

const FirstPromptSchema = s.object<FirstPrompt>({
  text: ['text', s.string],
  checkpoint: ['checkpoint', s.optional(PromptCheckpointSchema)],
});

const getState = definePaneState<{ firstPrompt?: FirstPrompt }>({});

export const FIRST_PROMPT_FIELD = createFieldFactory(getState).defineProperty(
  'crash',
  'firstPrompt',
  s.optional(FirstPromptSchema),
  'firstPrompt',
);

export const hasQueuedFirstPrompt = (pane: Pane): boolean => getState(pane).firstPrompt !== undefined;

/** No caller is waiting for the result, so a failure is shown to the user. */
async function deliverFirstPrompt(
  { alerts, recovery, session }: Services,
  pane: Pane,
  { text, checkpoint }: FirstPrompt,
): Promise<void> {
  const state = getState(pane);
  const agentName = pane.status.name ?? session.getLocation(pane).slot.id;
  const saveCheckpoint = (newCheckpoint: PromptCheckpoint): void => {
    state.firstPrompt = { text, checkpoint: newCheckpoint };
    recovery.stateSaver.commit();
  };
  try {
    await sendPrompt(pane, pane.scope, text, { queue: true, progress: { checkpoint, saveCheckpoint } });
  } catch (error) {
    const title = `The first prompt of ${agentName} was not delivered`;
    void alerts.raise({ kind: 'message', title, body: pane.pty ? getErrorMessage(error) : 'the agent has exited' });
  }
  if (pane.scope.disposed) return;
  state.firstPrompt = undefined;
  pane.status.waitStateChanged.emit();
}

export function queueFirstPrompt(services: Services, pane: Pane, text: string): void {
  getState(pane).firstPrompt = { text };
  void deliverFirstPrompt(services, pane, { text });
}

/** Call after the panes have been restored. */
export function resumeFirstPrompts(services: Services): void {
  for (const pane of services.session.panes.values()) {
    const { firstPrompt } = getState(pane);
    if (firstPrompt) void deliverFirstPrompt(services, pane, firstPrompt);
  }
}
