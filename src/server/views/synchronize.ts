/** Synchronized input: what a user types in one synchronized pane is also typed in the tab's other such panes. */
import * as s from '../../base/schema.ts';
import { ApiError, isApiError } from '../../protocol/errors.ts';
import { encodePaste } from '../../screen/input/encode.ts';
import { buildPaneReply } from '../pane/handlers.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import { OK } from '../rpc/context.ts';
import { findPane } from '../rpc/targets.ts';
import type { FeatureHandlers } from '../services.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';

const getSyncState = definePaneState<{ isSynchronized?: true }>({});

/** A key that was meant for another pane must not answer a dialog or reach a guarded pane, nor the reverse. */
const isPaused = (pane: Pane): boolean =>
  !pane.pty ||
  pane.isAgentParked() ||
  pane.input.getControlError() !== undefined ||
  pane.status.detectedStatus.state === 'blocked';

const listTabPanes = (session: Session, pane: Pane): Pane[] =>
  session.getLocation(pane).tab.recent.map((terminalId) => session.getPane(terminalId));

export const synchronizeFeature: Feature = {
  fields: {
    pane: [
      createFieldFactory(getSyncState).defineProperty(
        'crash',
        'isSynchronized',
        s.optional(s.literal(true)),
        'isSynchronized',
      ),
    ],
  },
  describePane: (pane) => ({
    synchronized: getSyncState(pane).isSynchronized && (isPaused(pane) ? 'paused' : 'active'),
  }),
};

export const synchronizeHandlers = {
  'pane.synchronize': ({ pane_id, enabled, whole_tab }, context) => {
    const pane = findPane(context, pane_id);
    for (const member of whole_tab ? listTabPanes(context.session, pane) : [pane]) {
      getSyncState(member).isSynchronized = enabled || undefined;
      member.changed.emit();
    }
    return buildPaneReply(context, pane);
  },

  'view.mirror_input': ({ pane_id, key, text = '', paste }, context) => {
    const viewer = context.viewers.find(context.peer);
    if (!viewer?.isUser) throw new ApiError('not_attached', "only a user's attached client can mirror input");
    const source = findPane(context, pane_id);
    const members = listTabPanes(context.session, source).filter((pane) => getSyncState(pane).isSynchronized);
    for (const pane of members) {
      // A dialog may have opened since the last scan.
      pane.pty?.flushOutput();
      if (pane.pty && pane.status.isAgent) pane.status.monitor.scan();
    }
    if (!members.includes(source) || isPaused(source)) return OK;
    let firstError: ApiError | undefined;
    for (const pane of members.filter((member) => member !== source && !isPaused(member))) {
      const data = key ? pane.input.encodeKeys([key]) : paste ? encodePaste(text, pane.emulator.modes) : text;
      try {
        viewer.frames.expectEcho(pane);
        pane.input.typeAsUser(Buffer.from(data).toString('latin1'));
      } catch (error) {
        if (!isApiError(error)) throw error;
        firstError ??= error;
      }
    }
    if (firstError) throw firstError;
    return OK;
  },
} satisfies FeatureHandlers;
