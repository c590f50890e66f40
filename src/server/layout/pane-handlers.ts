import { ApiError } from '../../protocol/errors.ts';
import { buildPaneReply } from '../pane/handlers.ts';
import { OK } from '../rpc/context.ts';
import { findPane, findPaneLocation, resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureHandlers } from '../services.ts';
import { closePane, shouldStayOpen } from './close.ts';
import { movePane } from './move.ts';
import { buildExactSplitShape, buildLaunch, buildSplitShape, createPaneSpec, openSplit, startProgram } from './open.ts';
import { hideScratch, isScratch, openPopup, showScratch } from './popup.ts';

const KEEP_OPEN_VALUES = { always: true, failed: 'failed', never: false } as const;

export const paneLayoutHandlers = {
  'pane.split': (params, context) => {
    const { session, viewers, peer } = context;
    const targetLocation = resolveTargetLocation(context, {
      pane_id: params.target_pane_id,
      workspace_id: params.workspace_id,
    });
    const paneSpec = createPaneSpec(buildLaunch(params, session.getPane(targetLocation.terminalId).cwd), params.label);
    const { direction, cells, before } = params;
    const ratio = before && params.ratio !== undefined ? 1 - params.ratio : params.ratio;
    const shape = cells
      ? buildExactSplitShape(targetLocation, direction, cells, before)
      : buildSplitShape(direction, ratio);
    const location = openSplit(session, targetLocation, paneSpec, { ...shape, before });
    if (params.focus) viewers.focus(location, peer);
    return buildPaneReply(context, session.getPane(location.terminalId));
  },
  'pane.respawn': (params, context) => {
    const pane = findPane(context, params.pane_id);
    pane.input.checkControl();
    if (pane.pty && !params.kill)
      throw new ApiError('pane_busy', `pane ${params.pane_id} is still running`, 'add --kill to end it');
    const previousLaunch = pane.launch;
    const launchParams = {
      command: params.command ?? previousLaunch.command,
      cwd: params.cwd,
      env: { ...previousLaunch.env, ...(params.command ? { COVEY_AGENT: null } : {}), ...params.env },
    };
    const launch = {
      ...buildLaunch(launchParams, previousLaunch.cwd),
      keepOpen: params.keep_open ?? previousLaunch.keepOpen,
    };
    startProgram(context.session, pane, launch, 'pane_respawn_failed');
    pane.incrementRevision();
    return buildPaneReply(context, pane);
  },
  'pane.focus': ({ pane_id }, context) => {
    context.viewers.focus(findPaneLocation(context, pane_id), context.peer);
    return buildPaneReply(context, findPane(context, pane_id));
  },
  'pane.move': (params, context) => ({ type: 'pane_move', move_result: movePane(context, params) }),
  'pane.close': ({ pane_id }, context) => {
    closePane(context.session, findPaneLocation(context, pane_id));
    return OK;
  },

  'pane.keep_open': ({ pane_id, when }, context) => {
    const pane = findPane(context, pane_id);
    pane.updateLaunch({ keepOpen: KEEP_OPEN_VALUES[when] });
    if (pane.persisted.exitCode !== undefined && !shouldStayOpen(pane))
      closePane(context.session, context.session.getLocation(pane));
    return OK;
  },

  'pane.raise_history_limit': ({ pane_id, lines }, context) => {
    findPane(context, pane_id).raiseHistoryLimit(lines);
    return OK;
  },

  'popup.open': (params, context) => {
    const location = findPaneLocation(context, undefined);
    openPopup(context.session, location, buildLaunch(params, context.session.getPane(location.terminalId).cwd), params);
    return OK;
  },

  'popup.scratch': ({ hide }, context) => {
    const { session } = context;
    if (hide || (session.popup && isScratch(session.popup))) hideScratch(session);
    else showScratch(session, findPaneLocation(context, undefined));
    return OK;
  },

  'popup.close': (_, { session }) => {
    if (!session.popup) throw new ApiError('popup_not_open', 'no popup is open');
    session.popup.scope.dispose();
    return OK;
  },
} satisfies FeatureHandlers;
