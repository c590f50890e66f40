/** The entry point of `covey queue`. */
import { runAskCommand } from './commands/ask.ts';
import { runPlanCommand } from './commands/plan.ts';
import { run } from './commands/run.ts';
import { runRunnerCommand } from './commands/runner.ts';
import { runCheckCommand, runReportCommand, runStatusCommand } from './commands/show.ts';
import { runAddCommand, runTaskAction } from './commands/task-actions.ts';
import type { Request } from './request.ts';

const SUBCOMMANDS: Record<string, (request: Request<never>) => unknown> = {
  run,
  runner: runRunnerCommand,
  plan: runPlanCommand,
  add: runAddCommand,
  ask: runAskCommand,
  status: runStatusCommand,
  report: runReportCommand,
  check: runCheckCommand,
  approve: (request) => runTaskAction('approve', request),
  reject: (request) => runTaskAction('reject', request),
  retry: (request) => runTaskAction('retry', request),
  cancel: (request) => runTaskAction('cancel', request),
};

/** The CLI has already validated `request.values` against the options of `subcommand`. */
export const runQueueCommand = async (subcommand: string, request: Request): Promise<unknown> =>
  SUBCOMMANDS[subcommand]?.(request as Request<never>);
