import { randomBytes } from 'node:crypto';
import type { PaneLocation } from '../../core/topology.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { buildLaunch, createPaneSpec, type PaneSpec } from '../layout/open.ts';
import { openPopup } from '../layout/popup.ts';
import { OK } from '../rpc/context.ts';
import { findPaneLocation, findWorkspace, resolveTargetLocation } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { describePane, describeTab, describeWorkspace } from '../session/describe.ts';
import { findBase } from './base.ts';
import {
  createCheckout,
  createErrorHandler,
  describeCheckout,
  findCheckoutSource,
  findCheckoutWorkspace,
  markAsCheckout,
  openCheckout,
  runSerialized,
} from './checkouts.ts';
import { buildDiffCommand } from './diff.ts';
import { removeCheckout } from './removal.ts';
import type { Checkout } from './repository.ts';
import { requireCheckout } from './selection.ts';
import { readStatus } from './status.ts';

const createShellPaneSpec = ({ path }: Checkout): PaneSpec => createPaneSpec(buildLaunch({ cwd: path }));

function finishOpeningCheckout(
  { session, viewers, peer }: FeatureContext,
  location: PaneLocation,
  checkout: Checkout,
  focus = false,
): Omit<Result<'worktree.create'>, 'type'> {
  if (focus) viewers.focus(location, peer);
  return {
    workspace: describeWorkspace(session, location.workspace),
    tab: describeTab(session, location),
    root_pane: describePane(session, session.getPane(location.terminalId)),
    worktree: describeCheckout(session, checkout),
  };
}

export const worktreeHandlers = {
  'worktree.create': async ({ branch = `work-${randomBytes(3).toString('hex')}`, ...params }, context) => {
    const { session } = context;
    const source = await findCheckoutSource(context, params);
    const checkout = await runSerialized(`${source.repository.key}\0${branch}`, () =>
      createCheckout(session, source.repository, { ...params, branch }),
    ).catch(createErrorHandler('worktree_create_failed'));
    const location = openCheckout(session, source, checkout, createShellPaneSpec(checkout), {
      label: params.label,
      isNew: true,
    });
    return { type: 'worktree_created', ...finishOpeningCheckout(context, location, checkout, params.focus) };
  },
  'worktree.suggest_base': async ({ branch, ...params }, context) => {
    const { repository } = await findCheckoutSource(context, params);
    const refs = branch ? await repository.findBranchRefs(branch).catch(createErrorHandler('invalid_params')) : [];
    return {
      type: 'worktree_base',
      base: refs.length === 1 ? undefined : (refs[0] ?? (await repository.findDefaultBranch())),
    };
  },
  'worktree.open': async (params, context) => {
    const { session } = context;
    const source = await findCheckoutSource(context, params);
    const checkout = await requireCheckout(source.repository, params).catch(createErrorHandler('worktree_open_failed'));
    if (checkout.is_prunable) throw new ApiError('worktree_open_failed', `${checkout.path} no longer exists`);
    const openWorkspace = findCheckoutWorkspace(session, checkout);
    if (openWorkspace) markAsCheckout(openWorkspace, source.repository, checkout);
    const location = openWorkspace
      ? resolveTargetLocation(context, { workspace_id: openWorkspace.id })
      : openCheckout(session, source, checkout, createShellPaneSpec(checkout), { label: params.label, isNew: false });
    const result = {
      ...finishOpeningCheckout(context, location, checkout, params.focus),
      already_open: openWorkspace !== undefined,
    };
    const { workspace, worktree, already_open } = result;
    if (openWorkspace) session.events.add('workspace.updated', { workspace });
    if (openWorkspace) session.events.add('worktree.opened', { workspace, worktree, already_open });
    return { type: 'worktree_opened', ...result };
  },
  'worktree.list': async (params, context) => {
    const { repository, workspace } = await findCheckoutSource(context, params);
    const { key, name, root, source } = repository;
    const checkouts = await repository.listCheckouts().catch(createErrorHandler('worktree_list_failed'));
    const worktrees = checkouts.map((checkout) => describeCheckout(context.session, checkout));
    for (const worktree of params.status ? worktrees : [])
      worktree.status = (await readStatus(repository, worktree).catch(() => undefined))?.status;
    return {
      type: 'worktree_list',
      source: {
        repo_key: key,
        repo_name: name,
        repo_root: root,
        source_checkout_path: source,
        source_workspace_id: workspace?.id,
      },
      worktrees,
    };
  },
  'worktree.remove': async (params, context) => {
    const hasSelector = (params.branch ?? params.path) !== undefined;
    if (!hasSelector && params.workspace_id === undefined)
      throw new ApiError('invalid_params', 'give a workspace, a branch or a path');
    // Use the directory in which the workspace was opened, regardless of the current directories of its shells.
    const cwd = hasSelector ? params.cwd : findWorkspace(context, params.workspace_id).cwd;
    const { repository } = await findCheckoutSource(context, { ...params, cwd });
    const checkout = await requireCheckout(repository, hasSelector ? params : { path: cwd });
    const workspace = hasSelector ? undefined : findWorkspace(context, params.workspace_id);
    return removeCheckout(context, repository, checkout, params, workspace).catch(
      createErrorHandler('worktree_remove_failed'),
    );
  },
  'worktree.diff': async ({ pane_id }, context) => {
    const location = findPaneLocation(context, pane_id);
    const { cwd } = context.session.getPane(location.terminalId);
    const { repository } = await findCheckoutSource(context, { cwd });
    const base = await findBase(repository, await repository.readGitLine('branch', '--show-current'));
    const launch = buildLaunch({ cwd, command: buildDiffCommand(base?.commit ?? 'HEAD', ['--stat', '--patch']) });
    openPopup(context.session, location, launch, { title: 'Changes', width: '95%', height: '95%' });
    return OK;
  },
} satisfies FeatureHandlers;
