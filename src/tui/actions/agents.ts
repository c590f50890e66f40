/** The actions that carry on an agent's work: after its limit, in a fork, or in another kind of agent. */
import { formatLimit } from '../../protocol/attention.ts';
import type { Result } from '../../protocol/methods.ts';
import { getPaneName } from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { App } from '../app.ts';
import { getPaneConnection } from '../connection.ts';
import { createMutedSpan } from '../draw/spans.ts';
import { Picker } from '../overlays/picker.ts';

export async function toggleContinuation({ toasts }: App, pane: PaneInfo): Promise<void> {
  const cancel = pane.limit?.continue_at_ms !== undefined;
  const { agent } = await getPaneConnection(pane).call('agent.continue', { target: pane.pane_id, cancel });
  toasts.showNotice(`${getPaneName(pane)} ${cancel ? 'will not continue' : formatLimit(agent)}`);
}

/** An agent takes seconds to start, so the keyboard does not wait for it. */
function reportStart({ toasts }: App, pane: PaneInfo, start: Promise<Result<'agent.start'>>): void {
  toasts.showNotice('Starting the agent…');
  start.then(
    ({ agent }) => toasts.showNotice(`${getPaneName(agent)} carries on from ${getPaneName(pane)}`),
    (error) => toasts.showError(error),
  );
}

export const forkAgent = (app: App, pane: PaneInfo): void =>
  reportStart(app, pane, getPaneConnection(pane).call('agent.fork', { target: pane.pane_id, focus: true }));

export async function pickHandoffKind(app: App, pane: PaneInfo): Promise<void> {
  const connection = getPaneConnection(pane);
  const { kinds } = await connection.call('agent.kinds', {});
  const choices = kinds
    .filter(({ installed }) => installed)
    .sort((a, b) => Number(a.kind === pane.agent) - Number(b.kind === pane.agent))
    .map(({ kind, title }) => ({
      label: title,
      alias: kind,
      annotation: createMutedSpan(kind),
      onSelect: () =>
        reportStart(app, pane, connection.call('agent.handoff', { target: pane.pane_id, kind, focus: true })),
    }));
  app.setOverlay(new Picker(app, `Hand off ${getPaneName(pane)} to`, choices, 'No supported agent was found on PATH.'));
}
