import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams, Result } from '../../protocol/methods.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { checkoutChanged } from '../worktrees/activity.ts';
import { createErrorHandler } from '../worktrees/checkouts.ts';
import { requestForecast, scheduleForecast } from './forecast-publisher.ts';
import { type Direction, revertTurn } from './revert.ts';
import { createPaneLister, runWithStore, selectRepository } from './selection.ts';
import { describeCheckpoint } from './state.ts';

const createRevertHandler =
  (direction: Direction) =>
  (params: ParsedParams<'checkpoint.undo'>, context: FeatureContext): Promise<Result<'checkpoint.undo'>> =>
    runWithStore(context, params, async (store) => {
      const { session } = context;
      const listPanes = await createPaneLister(context, store);
      const checkIdle = (): void => {
        const pane = listPanes().find(
          ({ status }) => status.isAgent && (status.turns.running || status.turns.awaitingEffect),
        );
        if (!pane) return;
        const message = `the agent in ${session.getLocation(pane).slot.id} is in a turn; nothing was changed`;
        throw new ApiError('agent_not_idle', message, 'wait for its turn to end, or interrupt it');
      };
      checkIdle();
      const result = await store.runExclusively(() => revertTurn(store, direction, params.checkpoint, checkIdle));
      checkoutChanged.emit(store.path);
      scheduleForecast(session, store.repository);
      return result;
    });

export const checkpointHandlers = {
  'checkpoint.list': (params, context) =>
    runWithStore(context, params, (store) => {
      const { checkpoints, error } = store.readState();
      return { type: 'checkpoint_list' as const, checkpoints: checkpoints.map(describeCheckpoint), error };
    }),
  'checkpoint.undo': createRevertHandler('undo'),
  'checkpoint.redo': createRevertHandler('redo'),
  'worktree.conflicts': async (params, context) => {
    const repository = await selectRepository(context, params);
    const forecast = await requestForecast(context.session, repository).catch(createErrorHandler('git_failed'));
    const isSelected = (path: string): boolean =>
      (params.branch ?? params.path) === undefined || path === repository.source;
    return { type: 'worktree_conflicts', worktrees: forecast.filter(({ path }) => isSelected(path)) };
  },
} satisfies FeatureHandlers;
