import { ApiError } from '../../protocol/errors.ts';
import { waitForShell } from '../pane/run-command.ts';
import { OK } from '../rpc/context.ts';
import { findAgent, findPane } from '../rpc/targets.ts';
import type { FeatureHandlers } from '../services.ts';
import { describePane } from '../session/describe.ts';
import { parkAgent, unparkAgent } from './parking.ts';
import { typeResumeCommand } from './resume.ts';
import { getResumeState } from './state.ts';

export const resumeHandlers = {
  'agent.park': async ({ target }, context) => {
    const pane = findAgent(context, target);
    await parkAgent(context.session, pane);
    return { type: 'agent_info', agent: describePane(context.session, pane) };
  },

  'pane.resume': async ({ pane_id }, context) => {
    const pane = findPane(context, pane_id);
    if (pane.isAgentParked()) return unparkAgent(context.session, pane).then(() => OK);
    if (!getResumeState(pane).resumePlan?.offer)
      throw new ApiError('nothing_to_resume', 'this pane has no command to resume');
    // A caller inside the pane is the foreground process until it receives the reply.
    const isCaller = context.session.topology.findPane(context.caller ?? '')?.terminalId === pane.terminalId;
    if (isCaller) context.runAfterReply(() => void typeResumeCommand(pane).catch(() => {}));
    else await waitForShell(pane, context.scope, 'pane_busy').then(() => typeResumeCommand(pane));
    return OK;
  },
} satisfies FeatureHandlers;
