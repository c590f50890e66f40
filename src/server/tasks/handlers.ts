import type { FeatureHandlers } from '../services.ts';
import { createErrorHandler } from '../worktrees/checkouts.ts';
import { compareAttempts, keepAttempt } from './attempts.ts';
import { startTask } from './start.ts';

export const taskHandlers = {
  'task.start': (params, context) => startTask(context, params),
  'task.compare': (params, context) =>
    compareAttempts(context, params).catch(createErrorHandler('task_compare_failed')),
  'task.keep': (params, context) => keepAttempt(context, params).catch(createErrorHandler('task_keep_failed')),
} satisfies FeatureHandlers;
