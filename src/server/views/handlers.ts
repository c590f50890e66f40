import { getErrorMessage, toSingleLine } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import { POPUP_ID } from '../../protocol/view.ts';
import { findLimitTracker } from '../conversation/limits.ts';
import type { Pane } from '../pane/pane.ts';
import { dismissInterruptedTurn } from '../resume/interrupted-turn.ts';
import { unparkAgent } from '../resume/parking.ts';
import { OK } from '../rpc/context.ts';
import { findPane, findPaneLocation, lookUpPane, requireReadable } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { checkRecipient } from './recipient.ts';
import type { Viewer } from './viewer.ts';

const IMAGE_CHUNK_BYTES = 256 * 1024;

function getViewer({ peer, viewers }: FeatureContext): Viewer {
  const viewer = viewers.find(peer);
  if (!viewer) throw new ApiError('not_attached', 'call view.attach first');
  return viewer;
}

function findClient({ viewers }: FeatureContext, id: number): Viewer {
  const viewer = viewers.byRecency.find((other) => other.id === id);
  if (!viewer) throw new ApiError('client_not_found', `client ${id} not found`, 'run `covey client list`');
  return viewer;
}

function setWindowTitle({ viewers }: FeatureContext, title: string | undefined): Result<'client.window_title.set'> {
  for (const viewer of viewers.users) {
    viewer.windowTitle = title;
    viewer.invalidate();
  }
  const changed = viewers.users.length > 0;
  return {
    type: 'client_window_title',
    changed,
    reason: !changed ? 'no_foreground_client' : title === undefined ? 'cleared' : 'set',
  };
}

function findPaneOrPopup(context: FeatureContext, paneId: string): Pane {
  if (paneId !== POPUP_ID) return findPane(context, paneId);
  if (!context.session.popup) throw new ApiError('popup_not_open', 'no popup is open');
  return requireReadable(context, context.session.popup);
}

function typeViewerInput(context: FeatureContext, { pane_id, data, passive }: ParsedParams<'view.input'>): typeof OK {
  const viewer = getViewer(context);
  const pane = findPaneOrPopup(context, pane_id);
  viewer.frames.expectEcho(pane);
  // This precedes the write, so that the program handles the key at the terminal size of the viewer that sent it.
  context.viewers.recordActivity(viewer, !passive);
  if (pane.isAgentParked()) {
    const reportResumeError = (error: unknown): Promise<boolean> =>
      context.alerts.raise({ kind: 'message', title: 'The agent was not resumed', body: getErrorMessage(error) });
    if (!passive) unparkAgent(context.session, pane).catch(reportResumeError);
  } else if (viewer.isUser) pane.input.typeAsUser(data);
  else pane.input.typeText(Buffer.from(data, 'latin1').toString());
  return OK;
}

export const viewHandlers = {
  'view.attach': (params, context) => {
    const { session, viewers, peer } = context;
    if (!peer.isPersistent)
      throw new ApiError('invalid_params', 'view.attach needs a connection that began with hello');
    const requestedLocation = params.pane_id === undefined ? undefined : lookUpPane(session, params.pane_id);
    // A client's previous pane may have closed while the client was disconnected.
    const canUseFocusedPane = !params.single && (params.resumed || params.pane_id === undefined);
    viewers.attach(
      peer,
      params,
      requestedLocation ?? (canUseFocusedPane ? session.focusedLocation : findPaneLocation(context, params.pane_id)),
    );
    return { type: 'view_attached', last_alert: context.alerts.lastId };
  },
  'view.update': ({ cols, rows, focused, active, colours, graphics, previews, pane_id, seen, overview }, context) => {
    const { session, viewers, peer } = context;
    const viewer = getViewer(context);
    viewer.overview = overview ?? viewer.overview;
    viewer.graphics = graphics ?? viewer.graphics;
    if (active || focused) viewers.recordActivity(viewer);
    if (colours && !peer.readOnly) viewers.setColours(colours);
    if (cols ?? rows) viewer.size = { cols: cols ?? viewer.size.cols, rows: rows ?? viewer.size.rows };
    if (focused === false) viewer.windowFocused = false;
    if (previews) viewer.previews = previews.flatMap((id) => session.topology.findPane(id)?.terminalId ?? []);
    if (seen !== undefined && viewer.isOwner) {
      const pane = findPane(context, seen);
      pane.status.markSeen();
      dismissInterruptedTurn(pane);
      findLimitTracker(pane)?.dismiss();
    }
    if (pane_id !== undefined) viewers.focus(findPaneLocation(context, pane_id), peer);
    else if (cols || rows || previews || graphics || focused === false || overview !== undefined) viewers.reconcile();
    return OK;
  },
  'view.input': (params, context) =>
    params.recipient_id === undefined
      ? typeViewerInput(context, params)
      : checkRecipient(context.session, findPane(context, params.pane_id), params.recipient_id).then(() =>
          typeViewerInput(context, params),
        ),
  'view.commands': ({ pane_id }, context) => ({
    type: 'view_commands',
    commands: findPaneOrPopup(context, pane_id)
      .emulator.listCommands()
      .map(({ prompt, outputStart, outputEnd }) => ({ prompt, output_start: outputStart, output_end: outputEnd })),
  }),
  'view.image': ({ pane_id, key, offset }, context) => {
    const image = findPaneOrPopup(context, pane_id).emulator.images.store.findImage(({ info }) => info.key === key);
    return { type: 'view_image', data: image?.data.toString('base64', offset, offset + IMAGE_CHUNK_BYTES) ?? '' };
  },
  'view.beat': () => OK,
  'view.ack': (_, context) => {
    getViewer(context).frames.acknowledge();
    return OK;
  },
  'view.lines': ({ pane_id, from, count }, context) => {
    const { emulator } = findPaneOrPopup(context, pane_id);
    const start = Math.max(from, emulator.firstLine);
    const end = Math.min(from + count, emulator.screenTop + emulator.rows);
    return { type: 'view_lines', from: start, lines: start < end ? emulator.readLines(start, end) : [] };
  },

  'client.list': (_, { viewers }) => ({
    type: 'client_list',
    clients: viewers.byRecency.map(({ id, location, size, peer }) => ({
      client_id: id,
      pane_id: location?.slot.id,
      ...size,
      read_only: peer.readOnly,
    })),
  }),

  'client.show': ({ client_id, pane_id }, context) => {
    context.viewers.focus(findPaneLocation(context, pane_id), findClient(context, client_id).peer);
    return OK;
  },

  'client.detach': ({ client_id }, context) => {
    findClient(context, client_id).close('detached');
    return OK;
  },

  'client.window_title.set': ({ title }, context) => setWindowTitle(context, toSingleLine(title, 200)),

  'client.window_title.clear': (_, context) => setWindowTitle(context, undefined),
} satisfies FeatureHandlers;
