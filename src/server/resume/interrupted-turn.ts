/** Records which agents were in a turn when the server stopped, so that the inbox can offer to continue them. */

import * as s from '../../base/schema.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';
import { getResumeState } from './state.ts';

const getState = definePaneState<{ turnState?: 'running' | 'interrupted' }>({});

export const interruptedTurnFeature: Feature = {
  fields: {
    pane: [
      createFieldFactory(getState).defineProperty(
        'reboot',
        'turn',
        s.optional(s.enumeration({ running: 'running', interrupted: 'interrupted' })),
        'turnState',
      ),
    ],
  },
  initPane(pane) {
    const state = getState(pane);
    const { status } = pane;
    status.updated.on(({ turn, hasAgentExited }) => {
      const { agent, state: agentState } = status.detectedStatus;
      // At system shutdown an agent may exit before the server, which does not complete its turn.
      if (hasAgentExited || agent === undefined || status.isOverridden) return;
      // Activity and dialogs before an agent is first ready belong to its start-up, unless it was given a prompt.
      const { ready } = status.persisted;
      if (state.turnState === 'interrupted') {
        if (ready && turn === 'began') state.turnState = 'running';
      } else if (agentState === 'idle') state.turnState = undefined;
      else if (agentState === 'working' || (ready && agentState === 'blocked')) state.turnState = 'running';
    });
  },
  describePane: (pane) => ({
    interrupted: (getState(pane).turnState === 'interrupted' && pane.status.current === 'idle') || undefined,
  }),
};

/** Called after the panes have been restored without their processes. */
export function markInterruptedTurns(session: Session): void {
  for (const pane of session.panes.values()) {
    const state = getState(pane);
    if (state.turnState) state.turnState = getResumeState(pane).resumePlan?.agent ? 'interrupted' : undefined;
  }
}

export function dismissInterruptedTurn(pane: Pane): void {
  const state = getState(pane);
  if (state.turnState !== 'interrupted') return;
  state.turnState = undefined;
  pane.changed.emit();
}

/** Returns the name of the agent that ran in `pane` before the server stopped, if it is not running again. */
export function findUnresumedAgent(pane: Pane): string | undefined {
  const { agent, offer } = getResumeState(pane).resumePlan ?? {};
  const isPresent = pane.isAgentParked() || pane.status.detectedStatus.agent !== undefined;
  return offer && !isPresent ? (agent?.name ?? agent?.title) : undefined;
}
