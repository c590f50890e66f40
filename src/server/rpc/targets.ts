/** Resolves the references in a request to panes, tabs and workspaces, or throws an error that names the reference. */

import type { Scope } from '../../base/scope.ts';
import {
  getActiveTab,
  getActiveTerminalId,
  type PaneLocation,
  type TabLocation,
  type Workspace,
} from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';
import { createWait, rejectOnTimeout } from '../session/waiting.ts';
import type { Context, Peer } from './context.ts';

const createNotFoundError = (kind: string, ref: string): ApiError =>
  new ApiError(`${kind}_not_found`, `${kind} ${ref} not found`, `run \`covey ${kind} list\``);

/** Throws if `name` has several `matches`, because acting on the wrong one may be irreversible. */
function selectOnlyMatch<T>(kind: string, name: string, matches: T[], getId: (match: T) => string): T | undefined {
  if (matches.length <= 1) return matches[0];
  throw new ApiError(
    'target_ambiguous',
    `several ${kind}s are named ${name}: ${matches.map(getId).join(', ')}`,
    'use the id',
  );
}

/** `ref` is an id, else an agent's name, else a label, else with `matchesKind` a kind of agent. */
export function lookUpPane(session: Session, ref: string, matchesKind = true): PaneLocation | undefined {
  const findNamed = (getName: (pane: Pane) => string | undefined): PaneLocation | undefined => {
    const panes = session.listPanesInOrder().filter((pane) => getName(pane) === ref);
    return selectOnlyMatch(
      'pane',
      ref,
      panes.map((pane) => session.getLocation(pane)),
      ({ slot }) => slot.id,
    );
  };
  return (
    session.topology.findPane(ref) ??
    findNamed(({ status }) => status.name) ??
    findNamed(({ persisted }) => persisted.label) ??
    (matchesKind ? findNamed(({ status }) => status.detectedStatus.agent) : undefined)
  );
}

/** `ref` is an id, else a label. */
export const lookUpWorkspace = ({ topology }: Session, ref: string): Workspace | undefined =>
  topology.findWorkspace(ref) ??
  selectOnlyMatch(
    'workspace',
    ref,
    topology.workspaces.filter(({ label }) => label === ref),
    ({ id }) => id,
  );

/**
 * Returns the location of the calling pane, or of the focused pane if there is no caller. Throws if the calling pane
 * has closed.
 */
export function findDefaultLocation({ session, caller, peer }: Context): PaneLocation | undefined {
  if (caller === undefined) return peer.viewer?.location ?? session.focusedLocation;
  const location = session.topology.findPane(caller);
  if (!location) throw new ApiError('pane_not_found', `the calling pane ${caller} not found`, 'name a target');
  return location;
}

export function findPaneLocation(context: Context, ref: string | undefined): PaneLocation {
  const location = ref === undefined ? findDefaultLocation(context) : lookUpPane(context.session, ref);
  if (location) return location;
  if (ref !== undefined) throw createNotFoundError('pane', ref);
  throw new ApiError('pane_not_found', 'the session has no panes', 'run `covey workspace create`');
}

export const CONCEALED_MESSAGE = 'this pane contains a web link, so it is hidden from read-only viewers';

export const canReadPane = (peer: Peer, pane: Pane): boolean => !peer.readOnly || !pane.isConcealed();

/** Returns `pane`, or throws if it is concealed from the caller. A read that takes time must check again at its end. */
export function requireReadable({ peer }: Context, pane: Pane): Pane {
  if (!canReadPane(peer, pane)) throw new ApiError('read_only', CONCEALED_MESSAGE);
  return pane;
}

export function findPane(context: Context, ref: string | undefined): Pane {
  const pane = context.session.getPane(findPaneLocation(context, ref).terminalId);
  pane.pty?.flushOutput();
  return requireReadable(context, pane);
}

export function findWorkspace(context: Context, ref: string | undefined): Workspace {
  const workspace = ref === undefined ? findDefaultLocation(context)?.workspace : lookUpWorkspace(context.session, ref);
  if (workspace) return workspace;
  if (ref !== undefined) throw createNotFoundError('workspace', ref);
  throw new ApiError('workspace_not_found', 'the session has no workspaces', 'run `covey workspace create`');
}

export function findTab(context: Context, ref: string): TabLocation {
  const { topology } = context.session;
  const location =
    topology.findTab(ref) ??
    selectOnlyMatch(
      'tab',
      ref,
      topology.listTabs().filter(({ tab }) => tab.label === ref),
      ({ tab }) => tab.id,
    );
  if (!location) throw createNotFoundError('tab', ref);
  return location;
}

/** Resolves `pane_id`, else the active pane of `tab_id` or `workspace_id`, else the request's default location. */
export function resolveTargetLocation(
  context: Context,
  refs: { pane_id?: string; tab_id?: string; workspace_id?: string },
): PaneLocation {
  if (refs.pane_id !== undefined || (refs.tab_id ?? refs.workspace_id) === undefined) {
    return findPaneLocation(context, refs.pane_id);
  }
  const tab =
    refs.tab_id === undefined
      ? getActiveTab(findWorkspace(context, refs.workspace_id))
      : findTab(context, refs.tab_id).tab;
  return findPaneLocation(context, getActiveTerminalId(tab));
}

/** `allowAnyPane` also accepts a pane without an agent, as Herdr's legacy forms did. */
export function findAgent(context: Context, target: string, allowAnyPane = false): Pane {
  return requireReadable(context, resolveAgent(context, target, allowAnyPane));
}

function resolveAgent({ session }: Context, target: string, allowAnyPane: boolean): Pane {
  const panes = session.listPanesInOrder();
  const namedPane = panes.find((pane) => pane.status.name === target);
  if (namedPane) return namedPane;
  const location = lookUpPane(session, target, false);
  const pane = location && session.getPane(location.terminalId);
  if (pane && (allowAnyPane || pane.status.isAgent)) return pane;
  const kind = session.settings.catalog.find(target)?.id ?? target;
  const [firstMatch, ...otherMatches] = panes.filter((candidate) => candidate.status.detectedStatus.agent === kind);
  if (firstMatch && otherMatches.length > 0) {
    const ids = [firstMatch, ...otherMatches].map((candidate) => session.getLocation(candidate).slot.id);
    throw new ApiError('agent_target_ambiguous', `several panes run ${kind}: ${ids.join(', ')}`, 'name one of them');
  }
  if (firstMatch) return firstMatch;
  if (pane)
    throw new ApiError(
      'agent_not_found',
      `pane ${target} holds no agent`,
      'run `covey agent list`, or `covey agent adopt` if its program is one',
    );
  throw createNotFoundError('agent', target);
}

/** Resolves a workspace filter. Returns undefined, meaning all workspaces, if `ref` is undefined. */
export function findOptionalWorkspace(context: Context, ref: string | undefined): Workspace | undefined {
  return ref === undefined ? undefined : findWorkspace(context, ref);
}

export interface PaneWaitOptions {
  /** Completes the message "timed out waiting for". */
  description: string | (() => string);
  timeoutMs?: number;
  /** The error code to use if the pane closes. */
  closedErrorCode?: string;
}

/** Runs `job`, and rejects early if `timeoutMs` elapses or `pane` closes. */
export function runWhilePaneOpen<T>(
  { scope: parentScope }: Pick<Context, 'scope'>,
  pane: Pane,
  { description, timeoutMs, closedErrorCode = 'pane_not_found' }: PaneWaitOptions,
  job: (scope: Scope) => Promise<T>,
): Promise<T> {
  return createWait<T>(parentScope, (waiter) => {
    const { scope, resolve, reject } = waiter;
    scope.add(pane.watch());
    rejectOnTimeout(pane.clock, waiter, timeoutMs, description);
    const onClose = (): void => {
      // Deferred, so that a result from the pane's final events takes precedence.
      if (!scope.disposed) setImmediate(reject, new ApiError(closedErrorCode, 'the pane has closed'));
    };
    scope.add(pane.scope.add(onClose));
    job(scope).then(resolve, reject);
  });
}
