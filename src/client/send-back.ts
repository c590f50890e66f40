/** Turns a failed merge into a prompt for the agent that works on the branch. */

import { type ApiError, isApiError } from '../protocol/errors.ts';
import { isAgent } from '../protocol/naming.ts';
import type { PaneInfo } from '../protocol/records.ts';

/** The failures that a change to the branch can fix. */
const BRANCH_FAILURE_CODES = ['merge_conflict', 'check_failed', 'commit_failed'];

export const isBranchFailure = (error: unknown): error is ApiError =>
  isApiError(error) && BRANCH_FAILURE_CODES.includes(error.code);

export const buildSendBackPrompt = ({ message, hint }: ApiError): string =>
  `Your work could not be merged: ${message}\n\nPlease ${hint ?? 'fix that'}. Do not change any other branch.`;

/** Prefers an agent that was started in the checkout to one that only shares its workspace. */
export function findWorktreeAgent(
  panes: readonly PaneInfo[],
  { path, workspace_id }: { path: string; workspace_id?: string },
): PaneInfo | undefined {
  const agents = panes.filter(isAgent);
  return (
    agents.find(({ cwd }) => `${cwd}/`.startsWith(`${path}/`)) ??
    agents.find((agent) => agent.workspace_id === workspace_id)
  );
}
