import { ApiError } from '../../protocol/errors.ts';
import type { ReviewFile } from '../../protocol/methods/review.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import { agentHandlers } from '../agents/handlers.ts';
import { createPaneLister, runWithStore } from '../checkpoints/selection.ts';
import { readSnapshot, takeSnapshot } from '../checkpoints/snapshot.ts';
import { describeCheckpoint, requireCheckpoint } from '../checkpoints/state.ts';
import type { Store } from '../checkpoints/store.ts';
import { decodePath } from '../checkpoints/trees.ts';
import { OK } from '../rpc/context.ts';
import { findPane } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { findBase } from '../worktrees/base.ts';
import { runSerialized } from '../worktrees/checkouts.ts';
import { addComment, buildReviewPrompt, locateComments, normalisePath, requireComment } from './comments.ts';
import { completeFile, readDiff } from './diff.ts';

/** `start` is the merge base, or the empty tree if there is no commit. */
async function readBranch(store: Store): Promise<{ branch?: string; base?: string; start: string }> {
  const { repository } = store;
  const branch = (await repository.readGitLine('branch', '--show-current')) || undefined;
  const base = await findBase(repository, branch);
  const mergeBase =
    base && (await repository.runGit(['merge-base', 'HEAD', base.commit], undefined, [0, 1, 128])).trim();
  return { branch, base: base?.name, start: mergeBase || (await store.readGitLine(['mktree'], { input: '' })) };
}

function requireFile(files: ReviewFile[], path: string): ReviewFile {
  const file = files.find((candidate) => candidate.path === path);
  if (file) return file;
  throw new ApiError('file_not_found', `file: ${path} has no changes`, "give its path from the checkout's root");
}

async function readReview(store: Store, params: ParsedParams<'review.diff'>): Promise<Result<'review.diff'>> {
  const scope = params.scope ?? (params.checkpoint === undefined ? 'base' : 'turn');
  if (scope !== 'turn' && params.checkpoint !== undefined)
    throw new ApiError('invalid_params', `checkpoint: does not apply to the scope ${scope}`);
  const state = store.readState();
  const turn = scope === 'turn' ? requireCheckpoint(state, params.checkpoint) : undefined;
  const [{ branch, base, start }, { id: to, omitted }] = await Promise.all([
    readBranch(store),
    turn ? readSnapshot(store, turn.after) : takeSnapshot(store),
  ]);
  const from = turn?.before ?? ((scope === 'unreviewed' && state.reviewed) || start);
  const [allFiles, comments] = await Promise.all([readDiff(store, from, to), locateComments(store, to, from)]);
  const file = params.file === undefined ? undefined : requireFile(allFiles, normalisePath(store, params.file));
  return {
    type: 'review_diff',
    ...{ path: store.path, branch, base, scope, checkpoint: turn?.number, from, to },
    files: file ? [await completeFile(store, from, to, file)] : allFiles,
    omitted: omitted.map(decodePath),
    comments,
    checkpoints: state.checkpoints.map(describeCheckpoint),
  };
}

async function resolveRevision(store: Store, revision: string | undefined): Promise<string> {
  if (revision === undefined) return (await takeSnapshot(store)).id;
  if (await store.readGitLine(['rev-parse', '-q', '--verify', `${revision}^{tree}`], { allowedCodes: [0, 1] }))
    return revision;
  throw new ApiError('revision_not_found', `revision: ${revision} is not in this checkout`, 'refresh the review');
}

/** Prefers the pane that was named, then the agent that last changed the checkout, then its only agent. */
async function findRecipient(context: FeatureContext, store: Store, paneId: string | undefined): Promise<string> {
  const agents = (await createPaneLister(context, store))().filter(
    (pane) => pane.status.isAgent || pane.isAgentParked(),
  );
  const preferredIds = [
    paneId && findPane(context, paneId).terminalId,
    store.readState().checkpoints.at(-1)?.terminalId,
  ];
  const terminalId =
    preferredIds.find((id) => agents.some((agent) => agent.terminalId === id)) ??
    (agents.length === 1 ? agents[0]?.terminalId : undefined);
  if (terminalId) return terminalId;
  if (agents.length === 0)
    throw new ApiError('agent_not_found', `no agent runs in ${store.path}`, 'start one; the comments are kept');
  throw new ApiError(
    'agent_ambiguous',
    `${agents.length} agents run in ${store.path}`,
    'name one, or review from its pane',
  );
}

async function sendComments(
  context: FeatureContext,
  store: Store,
  params: ParsedParams<'review.send'>,
): Promise<Result<'review.send'>> {
  const { id: current } = await takeSnapshot(store);
  const comments = await locateComments(store, current);
  if (comments.length === 0) throw new ApiError('no_comments', `${store.path} has no unsent comments`);
  const reviewed = await resolveRevision(store, params.revision ?? current);
  const target = params.target ?? (await findRecipient(context, store, params.pane_id));
  const prompt = buildReviewPrompt(comments);
  const { agent } = await agentHandlers['agent.prompt']({ target, text: prompt }, context);
  await store.updateState((state) => {
    // A comment that was added or edited during the delivery has not been sent.
    state.comments = state.comments.filter(
      ({ id, text }) => !comments.some((sent) => sent.id === id && sent.text === text),
    );
    state.reviewed = reviewed;
  });
  await store.updateRefs();
  return { type: 'review_sent', pane_id: agent.pane_id, comment_count: comments.length, prompt };
}

export const reviewHandlers = {
  'review.diff': (params, context) => runWithStore(context, params, (store) => readReview(store, params)),
  'review.comments': (params, context) =>
    runWithStore(context, params, async (store) => ({
      type: 'review_comments' as const,
      comments: await locateComments(store, await resolveRevision(store, params.to), params.from),
    })),
  'review.patch': ({ from, to, file, ...params }, context) =>
    runWithStore(context, params, async (store) => {
      const { patch } = await completeFile(store, from, to, requireFile(await readDiff(store, from, to), file));
      if (patch === undefined)
        throw new ApiError('diff_too_large', `the diff of ${file} is too large to show`, 'use git diff');
      return { type: 'review_patch' as const, patch };
    }),
  'review.comment': ({ file, line, text, revision, ...params }, context) =>
    runWithStore(context, params, (store) =>
      store.runExclusively(async () => {
        const { id, quote } = await addComment(store, {
          file,
          line,
          text,
          revision: await resolveRevision(store, revision),
        });
        return { type: 'review_comment' as const, id, quote };
      }),
    ),
  'review.edit': ({ id, text, ...params }, context) =>
    runWithStore(context, params, async (store) => {
      await store.updateState(({ comments }) => Object.assign(requireComment(comments, id), { text }));
      return OK;
    }),
  'review.delete': ({ id, ...params }, context) =>
    runWithStore(context, params, async (store) => {
      await store.updateState(({ comments }) => comments.splice(comments.indexOf(requireComment(comments, id)), 1));
      return OK;
    }),
  'review.mark': (params, context) =>
    runWithStore(context, params, async (store) => {
      const reviewed = await resolveRevision(store, params.revision);
      await store.updateState((state) => Object.assign(state, { reviewed }));
      await store.updateRefs();
      return OK;
    }),
  'review.send': (params, context) =>
    runWithStore(context, params, (store) =>
      runSerialized(`send\0${store.directory}`, () => sendComments(context, store, params)),
    ),
} satisfies FeatureHandlers;
