import { hash } from 'node:crypto';
import { OK } from '../rpc/context.ts';
import { findPane, findTab } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { waitUntil } from '../session/waiting.ts';
import { getSizingState } from '../views/sizing.ts';
import { regroupPanes } from './regroup.ts';

function computeLayoutFingerprint({ session, viewers }: FeatureContext): string {
  const tabs = session.topology.listTabs().map(({ tab }) => [tab.id, tab.label, tab.root, tab.size, tab.zoomed]);
  const exitCodes = Array.from(session.panes.values(), ({ persisted }) => persisted.exitCode);
  const clients = viewers.byRecency.map(({ id, terminalId, size }) => [id, terminalId, size]);
  return hash('sha1', JSON.stringify([tabs, exitCodes, clients]));
}

export const lowLevelLayoutHandlers = {
  'layout.regroup': (params, context) => ({ type: 'layout_regroup', tab_ids: regroupPanes(context, params) }),
  'layout.wait': async ({ fingerprint }, context) => {
    const { session, viewers, scope } = context;
    const hasChanged = (): boolean => computeLayoutFingerprint(context) !== fingerprint;
    await waitUntil(session.clock, scope, [session.changed, viewers.visibilityChanged], hasChanged);
    return { type: 'layout_fingerprint', fingerprint: computeLayoutFingerprint(context) };
  },
  'tab.pin_size': ({ tab_id, pinned }, context) => {
    getSizingState(findTab(context, tab_id).tab).isSizePinned = pinned || undefined;
    context.viewers.reconcile();
    return OK;
  },
  'pane.reset': ({ pane_id }, context) => {
    const pane = findPane(context, pane_id);
    pane.input.checkControl();
    pane.pty?.flushOutput();
    pane.emulator.resetModes();
    pane.clearScreen();
    return OK;
  },
} satisfies FeatureHandlers;
