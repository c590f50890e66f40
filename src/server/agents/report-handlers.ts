import { isValidResumeArgv } from '../../core/program-resume.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';
import { findAgentProcess } from '../resume/conversation.ts';
import { storeResumeReport } from '../resume/reports.ts';
import { OK } from '../rpc/context.ts';
import { findPane } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { isNestedReport } from './nested-reports.ts';

/** A hook may report before the agent has printed anything, so the foreground process is refreshed first. */
async function handleReport(
  context: FeatureContext,
  params: { pane_id: string; agent?: string; agent_pid?: number; resume_argv?: string[] },
  applyReport: (pane: Pane) => void,
): Promise<typeof OK> {
  const pane = findPane(context, params.pane_id);
  if (params.agent?.trim() === '') throw new ApiError('invalid_agent', 'agent: is blank');
  const { resume_argv: argv = [] } = params;
  if (argv.length > 0 && !isValidResumeArgv(argv)) {
    const message =
      'resume_argv: must be a program and its arguments, at most 64 and 8 KiB, without control characters';
    throw new ApiError('invalid_resume_argv', message);
  }
  if (!pane.status.monitor.manifest) await pane.foreground.refresh();
  if (pane.scope.disposed || isNestedReport(pane, context.peer, params.agent_pid)) return OK;
  applyReport(pane);
  const pid = argv.length > 0 && (findAgentProcess(pane)?.jobProcess ?? pane.foreground.job?.processes[0])?.pid;
  if (pid) storeResumeReport(pane, { pid, time: Math.floor(Date.now() / 1000), argv });
  pane.changed.emit();
  return OK;
}

export const reportHandlers = {
  'pane.report_agent': (params, context) =>
    handleReport(context, params, ({ status, metadata }) => {
      const { source, custom_status } = params;
      status.monitor.reportState(params);
      if (custom_status !== undefined) metadata.applyReport({ source, custom_status });
    }),
  'pane.report_agent_session': (params, context) =>
    handleReport(context, params, ({ status }) => status.monitor.reportSession(params)),
  'pane.release_agent': (params, context) =>
    handleReport(context, params, ({ status }) => status.monitor.releaseAgent(params)),
  'pane.clear_agent_authority': (params, context) =>
    handleReport(context, params, ({ status }) => status.monitor.clearAuthority(params)),
  'pane.report_metadata': ({ pane_id, ...report }, context) => {
    findPane(context, pane_id).metadata.applyReport(report);
    return OK;
  },
} satisfies FeatureHandlers;
