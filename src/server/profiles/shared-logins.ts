/** Agents whose login a profile cannot separate from the user's own. */
import { basename } from 'node:path';
import type { Workspace } from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Notice } from '../alerts/alerts.ts';
import type { Session } from '../session/session.ts';
import { getLoginVariable } from './profile-directory.ts';
import { findProfile } from './profiles.ts';

/** Returns undefined if the agent's login is separate in `workspace`, or if the profile lists it in `shared_logins`. */
function describeSharedLogin(
  session: Session,
  workspace: Workspace,
  kind: string,
): { message: string; hint: string } | undefined {
  const { catalog } = session.settings;
  const profile = findProfile(session, workspace);
  const manifest = catalog.find(kind);
  if (!profile || !manifest || getLoginVariable(manifest) || manifest.config_directory?.data_subdirectory) return;
  if (profile.shared_logins?.some((name) => catalog.find(name)?.id === manifest.id)) return;
  return {
    message: `${manifest.id} uses your own login in profile "${profile.name}": its manifest names no variable that moves the login`,
    hint: `to allow that, add "${manifest.id}" to shared_logins in that [[profile]] block`,
  };
}

/** Without `kind`, the agent is identified by the program in `argv`. */
export function checkSeparateLogin(
  session: Session,
  workspace: Workspace | undefined,
  kind: string | undefined,
  [program = '']: string[],
): void {
  const problem = workspace && describeSharedLogin(session, workspace, kind ?? basename(program));
  if (problem) throw new ApiError('login_not_separated', problem.message, problem.hint);
}

/** Raises one notice per profile and kind for agents that were started without `agent.start`. */
export function reportSharedLogins(session: Session, raiseNotice: (notice: Notice) => void): void {
  const reportedMessages = new Set<string>();
  session.paneAdded.on((pane) => {
    pane.status.updated.on(({ previousStatus }) => {
      const { agent } = pane.status.detectedStatus;
      if (agent === undefined || agent === previousStatus.agent) return;
      const problem = describeSharedLogin(session, session.getLocation(pane).workspace, agent);
      if (!problem || reportedMessages.has(problem.message)) return;
      reportedMessages.add(problem.message);
      raiseNotice({
        kind: 'message',
        title: `${agent} uses your own login`,
        body: `${problem.message}; ${problem.hint}`,
      });
    });
  });
}
