import { getErrorMessage } from '../../base/text.ts';
import { type EnvPatch, type Workspace, withItemMoved } from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { checkProfile, getProfileState } from '../profiles/profiles.ts';
import { getBudgetState } from '../resources/feature.ts';
import { OK } from '../rpc/context.ts';
import { findWorkspace, resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { describePane, describeTab, describeWorkspace, listWorkspaces } from '../session/describe.ts';
import { addWorkspaceEnv, readRegularEnvFile } from '../session/workspace-env.ts';
import { closeWorkspace } from './close.ts';
import { buildLaunch, checkEnv, createPaneSpec, deriveWorkspace, openTab } from './open.ts';

const buildWorkspaceReply = ({ session }: FeatureContext, workspace: Workspace): Result<'workspace.get'> => ({
  type: 'workspace_info',
  workspace: describeWorkspace(session, workspace),
});

function readEnvFilesParam(paths: string[] = []): EnvPatch {
  try {
    return Object.assign({}, ...paths.map(readRegularEnvFile));
  } catch (error) {
    throw new ApiError('invalid_params', `env_files: ${getErrorMessage(error)}`);
  }
}

export const workspaceHandlers = {
  'workspace.create': (params, { session, viewers, peer, caller }) => {
    const callerLocation = caller ? session.topology.findPane(caller) : undefined;
    const source = callerLocation ?? peer.viewer?.location ?? session.focusedLocation;
    const launch = buildLaunch(params, source && session.getPane(source.terminalId).cwd);
    checkProfile(session, params.profile);
    const capturedEnv = checkEnv(params.captured_env ?? readEnvFilesParam(params.env_files));
    const firstPaneSpec = createPaneSpec({ ...launch, env: checkEnv(params.pane_env) });
    const callerProfile = callerLocation && getProfileState(callerLocation.workspace).profile;
    const profile = params.profile ?? callerProfile;
    // Variables may be credentials, so they never pass to another profile.
    const inherits = profile === callerProfile && (profile !== undefined || params.inherit_env);
    const workspace = deriveWorkspace(
      session,
      inherits ? callerLocation?.workspace : undefined,
      launch.cwd,
      params.label,
    );
    addWorkspaceEnv(session.settings, workspace, launch.env, capturedEnv, params.env_files);
    getProfileState(workspace).profile = profile;
    getBudgetState(workspace).memoryBudgetMb = params.memory_budget_mb;
    const location = openTab(session, workspace, [firstPaneSpec], undefined, undefined, params.size);
    if (params.focus) viewers.focus(location, peer);
    return {
      type: 'workspace_created',
      workspace: describeWorkspace(session, workspace),
      tab: describeTab(session, location),
      root_pane: describePane(session, session.getPane(location.terminalId)),
    };
  },
  'workspace.list': (_, { session }) => ({ type: 'workspace_list', workspaces: listWorkspaces(session) }),
  'workspace.get': ({ workspace_id }, context) => buildWorkspaceReply(context, findWorkspace(context, workspace_id)),
  'workspace.focus': (params, context) => {
    const location = resolveTargetLocation(context, params);
    context.viewers.focus(location, context.peer);
    return buildWorkspaceReply(context, location.workspace);
  },
  'workspace.rename': ({ workspace_id, label }, context) => {
    const workspace = findWorkspace(context, workspace_id);
    if (!label.trim()) throw new ApiError('invalid_params', 'label: is blank');
    workspace.label = label;
    context.session.events.add('workspace.renamed', { workspace_id: workspace.id, label });
    context.session.events.add('workspace.updated', { workspace: describeWorkspace(context.session, workspace) });
    return buildWorkspaceReply(context, workspace);
  },
  'workspace.move': ({ workspace_id, insert_index }, context) => {
    const { session } = context;
    const workspace = findWorkspace(context, workspace_id);
    const allWorkspaces = session.topology.workspaces;
    if (insert_index > allWorkspaces.length)
      throw new ApiError('workspace_move_failed', `insert_index: must be from 0 to ${allWorkspaces.length}`);
    session.topology.data.workspaces = withItemMoved(allWorkspaces, workspace, insert_index);
    const workspaces = listWorkspaces(session);
    session.events.add('workspace.moved', { workspace_id: workspace.id, insert_index, workspaces });
    return { type: 'workspace_list', workspaces };
  },
  'workspace.move_block': ({ workspace_ids, before_workspace_id }, context) => {
    const { session } = context;
    const block = new Set(workspace_ids.map((id) => findWorkspace(context, id)));
    const anchor = before_workspace_id === undefined ? undefined : findWorkspace(context, before_workspace_id);
    if (anchor && block.has(anchor))
      throw new ApiError('workspace_move_failed', `${anchor.id} cannot move before itself`);
    const otherWorkspaces = session.topology.workspaces.filter((workspace) => !block.has(workspace));
    session.topology.data.workspaces = otherWorkspaces.toSpliced(
      anchor ? otherWorkspaces.indexOf(anchor) : otherWorkspaces.length,
      0,
      ...block,
    );
    const workspaces = listWorkspaces(session);
    const movedIds = [...block].map(({ id }) => id);
    session.events.add('workspace.reordered', { workspace_ids: movedIds, before_workspace_id: anchor?.id, workspaces });
    return { type: 'workspace_list', workspaces };
  },
  'workspace.report_metadata': ({ workspace_id, ...report }, context) => {
    context.session.getWorkspaceMetadata(findWorkspace(context, workspace_id)).applyReport(report);
    return OK;
  },
  'workspace.close': ({ workspace_id }, context) => {
    closeWorkspace(context.session, findWorkspace(context, workspace_id));
    return OK;
  },
} satisfies FeatureHandlers;
