/** Decides whether a request comes from an agent, by the process that sent it. */

import * as s from '../../base/schema.ts';
import { readForegroundGroup } from '../../host/process/foreground-job.ts';
import { computePaneMark } from '../../host/process/pane-mark.ts';
import type { Ancestor } from '../../host/process/peer.ts';
import { readProcessTreeSync } from '../../host/process/table.ts';
import type { Sender } from '../pane/input.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Session } from '../session/session.ts';

const getState = definePaneState<{
  /** An agent started the pane's program or typed in it, and the user has not entered a command since. */
  isAgentDriven?: true;
  /** The jobs that were still running when the user took the shell over from an agent. */
  agentJobPids?: readonly number[];
}>({});

const fields = createFieldFactory(getState);
export const ATTRIBUTION_FIELDS = [
  fields.defineProperty('crash', 'isAgentDriven', s.optional(s.literal(true)), 'isAgentDriven'),
  fields.defineProperty('crash', 'agentJobPids', s.optional(s.readonlyArray(s.number)), 'agentJobPids'),
];

/** One result per connection, because a viewer's every key needs it. */
const agentPeers = new WeakMap<Sender['peer'], boolean>();

const isAgentPane = (pane: Pane): boolean => pane.status.isAgent || getState(pane).isAgentDriven === true;

const listPanes = ({ panes, popups }: Session): Pane[] => [...panes.values(), ...popups.values()];

function isAgentProcessOfPane(pane: Pane, ancestry: Ancestor[]): boolean {
  const { agentJobPids } = getState(pane);
  if (!isAgentPane(pane) && !agentJobPids) return false;
  const leaderPid = pane.pty?.pid;
  if (ancestry.some(({ pid }) => pid === leaderPid))
    return isAgentPane(pane) || ancestry.some(({ pid }) => agentJobPids?.includes(pid));
  // The sender is detached, so it may have been started at any time in the pane's life.
  const mark = computePaneMark(pane.terminalId);
  return ancestry.some(
    ({ session, terminalId, paneMark }) =>
      terminalId === pane.terminalId || paneMark === mark || (session !== undefined && session === leaderPid),
  );
}

/** Without a pane mark, an orphan with a cleared environment may come from any pane. */
function isUntraceable(session: Session, ancestry: Ancestor[]): boolean {
  if (ancestry.at(-1)?.parent !== 1 || !ancestry.every(({ hasUnknownOrigin }) => hasUnknownOrigin)) return false;
  return !listPanes(session).some(({ pty }) => ancestry.some(({ pid }) => pid === pty?.pid));
}

function classifyProcess(session: Session, { peer, origin }: Sender): boolean {
  const ancestry = peer.readAncestry();
  // If the kernel cannot be asked, only an attached client counts as the user.
  if (!ancestry) return origin !== 'person' || !peer.viewer;
  return (
    ancestry.length === 0 ||
    isUntraceable(session, ancestry) ||
    listPanes(session).some((pane) => isAgentProcessOfPane(pane, ancestry)) ||
    session.settings.catalog.recogniseAgent(ancestry) !== undefined
  );
}

/** What a sender claims can only count against it. A process that cannot be identified counts as an agent. */
export function isAgentSender(session: Session, sender: Sender): boolean {
  const location = sender.caller === undefined ? undefined : session.topology.findPane(sender.caller);
  if (sender.origin === 'agent' || (location && isAgentPane(session.getPane(location.terminalId)))) return true;
  return agentPeers.getOrInsertComputed(sender.peer, () => classifyProcess(session, sender));
}

/** Records who started the pane's program or typed in it, because the commands that it runs act for that sender. */
export function recordDriver(session: Session, pane: Pane, sender: Sender, hasEnter: boolean): void {
  if (pane.status.isAgent) return;
  // The process lookup is skipped while the session has no agent.
  const isLookupNeeded =
    agentPeers.has(sender.peer) || sender.origin === 'agent' || listPanes(session).some(isAgentPane);
  if (!isLookupNeeded) return;
  const state = getState(pane);
  if (isAgentSender(session, sender)) {
    state.isAgentDriven ??= true;
    return;
  }
  const shellPid = pane.pty?.pid;
  if (!hasEnter || !state.isAgentDriven || !shellPid) return;
  const { foreground, launch } = pane;
  const isLeaderInForeground = (readForegroundGroup(shellPid) ?? foreground.job?.groupId) === shellPid;
  if (!isLeaderInForeground || (launch.command && !foreground.isShell)) return;
  state.agentJobPids = readProcessTreeSync(shellPid).flatMap(({ pid }) => (pid === shellPid ? [] : [pid]));
  state.isAgentDriven = undefined;
}
