import type { Scope } from '../../base/scope.ts';
import { findExecutable } from '../../host/process/spawn.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { Status } from '../../protocol/status.ts';
import { waitForTurnEndSnapshot } from '../checkpoints/pending.ts';
import { findPaneConversation } from '../conversation/pane-conversation.ts';
import { handleRead, handleSendInput } from '../pane/io-handlers.ts';
import type { Pane } from '../pane/pane.ts';
import { hasBeenParked, unparkAgent } from '../resume/parking.ts';
import { getSender, OK } from '../rpc/context.ts';
import { bindProgress } from '../rpc/idempotency.ts';
import { findAgent, runWhilePaneOpen } from '../rpc/targets.ts';
import type { FeatureContext, FeatureHandlers } from '../services.ts';
import { describePane, hasAgent, listPanes } from '../session/describe.ts';
import { waitUntil } from '../session/waiting.ts';
import { checkRecipient } from '../views/recipient.ts';
import { answerDialog } from './answer.ts';
import { recordDialogRead } from './dialogs-read.ts';
import { findDrift } from './drift.ts';
import { checkMayApprove } from './permission-policy.ts';
import { PromptCheckpointSchema, sendPrompt } from './prompt.ts';
import { readSearchPath } from './shell-lookup.ts';
import { checkName, startAgent } from './start.ts';
import { DEFAULT_WAIT_STATUSES, waitForStatus } from './wait.ts';

const NOT_RUNNING_CODE = 'agent_not_running';
/** A command has started no turn so far, and may have opened a menu that hides the state. */
const COMMAND_END_STATUSES: Status[] = [...DEFAULT_WAIT_STATUSES, 'unknown'];

function buildAgentResult(context: FeatureContext, pane: Pane): Result<'agent.get'> {
  pane.jobControl.updateSuspension();
  recordDialogRead(pane, getSender(context));
  return { type: 'agent_info', agent: describePane(context.session, pane) };
}

function waitForAgent(
  context: FeatureContext,
  pane: Pane,
  scope: FeatureContext['scope'],
  expectedStatuses: Status[] | undefined,
): Promise<PaneInfo> {
  return waitForStatus(
    pane,
    scope,
    expectedStatuses?.length ? expectedStatuses : DEFAULT_WAIT_STATUSES,
    (agent_status) => ({
      ...buildAgentResult(context, pane).agent,
      agent_status,
    }),
  );
}

export const agentHandlers = {
  'agent.list': (_, context) => {
    for (const pane of context.session.panes.values()) {
      pane.jobControl.updateSuspension();
      recordDialogRead(pane, getSender(context), true);
    }
    return { type: 'agent_list', agents: listPanes(context.session).filter(hasAgent) };
  },
  'agent.get': ({ target }, context) => buildAgentResult(context, findAgent(context, target)),
  'agent.kinds': async (_, { session }) => {
    const searchPath = await readSearchPath(session);
    return {
      type: 'agent_kinds',
      kinds: session.settings.catalog.manifests.map(({ id, title, command }) => ({
        kind: id,
        title,
        installed: findExecutable(command[0] ?? id, searchPath) !== undefined,
      })),
    };
  },
  'agent.start': (params, context) => startAgent(context, params),
  'agent.prompt': async ({ target, text, queue, wait, recipient_id }, context) => {
    const pane = findAgent(context, target);
    if (recipient_id !== undefined && !context.progress.checkpoint)
      await checkRecipient(context.session, pane, recipient_id);
    if (hasBeenParked(pane)) await unparkAgent(context.session, pane);
    const previousInfo = describePane(context.session, pane);
    let isSent = false;
    const describeWait = (): string =>
      isSent ? 'the turn, which has started and is still running' : 'the agent to accept the prompt';
    const result = await runWhilePaneOpen(
      context,
      pane,
      { description: describeWait, timeoutMs: wait?.timeout_ms, closedErrorCode: NOT_RUNNING_CODE },
      async (scope) => {
        const progress = bindProgress(context.progress, PromptCheckpointSchema);
        const delivery = await sendPrompt(pane, scope, text, { queue, requiresNewTurn: wait !== undefined, progress });
        isSent = true;
        const isCommand = delivery.delivery === 'command';
        if (isCommand && (!pane.pty || !pane.status.isAgent)) {
          const agent = { ...previousInfo, agent_status: 'unknown' as const, state: 'unknown' as const };
          return { type: 'agent_prompted' as const, agent, ...delivery };
        }
        const until = isCommand ? COMMAND_END_STATUSES : wait?.until;
        const agent = wait ? await waitForAgent(context, pane, scope, until) : describePane(context.session, pane);
        return { type: 'agent_prompted' as const, agent, ...delivery };
      },
    );
    if (wait) await waitForTurnEndSnapshot(pane);
    return result;
  },
  'agent.wait': async ({ target, until, timeout_ms, or_limited }, context) => {
    const pane = findAgent(context, target);
    const describeWait = (): string => `the agent, which is ${pane.isAgentParked() ? 'parked' : pane.status.current}`;
    const waitOptions = { description: describeWait, timeoutMs: timeout_ms, closedErrorCode: NOT_RUNNING_CODE };
    const waitForLimit = async (scope: Scope): Promise<PaneInfo> => {
      const isLimited = (): boolean => pane.status.detectedStatus.reason === 'limit';
      await waitUntil(pane.clock, scope, [pane.changed, pane.status.waitStateChanged], isLimited);
      return describePane(context.session, pane);
    };
    const agent = await runWhilePaneOpen(context, pane, waitOptions, (scope) =>
      Promise.race([waitForAgent(context, pane, scope, until), ...(or_limited ? [waitForLimit(scope)] : [])]),
    );
    await waitForTurnEndSnapshot(pane);
    return { type: 'agent_info', agent };
  },
  'agent.answer': async (params, context) => {
    const pane = findAgent(context, params.target, true);
    const previousInfo = describePane(context.session, pane);
    const label = await answerDialog(context, pane, params);
    return {
      type: 'agent_answered',
      agent: pane.scope.disposed ? previousInfo : describePane(context.session, pane),
      choice: label,
    };
  },
  'agent.check_approver': (_, context) => {
    checkMayApprove(context.session, getSender(context));
    return OK;
  },
  'agent.read': (params, context) => handleRead(context, findAgent(context, params.target, true), params),
  'agent.send': ({ target, text }, context) => handleSendInput(context, findAgent(context, target, true), { text }),
  'agent.send_keys': ({ target, keys }, context) => handleSendInput(context, findAgent(context, target), { keys }),
  'agent.adopt': async ({ target }, context) => {
    const pane = findAgent(context, target, true);
    await pane.foreground.refresh();
    if (!pane.status.monitor.assumeGenericAgent() && !pane.status.isAgent)
      throw new ApiError(
        'agent_not_running',
        `no program other than a shell is running in "${target}"`,
        'start the agent first',
      );
    return buildAgentResult(context, pane);
  },
  'agent.rename': ({ target, name }, context) => {
    const pane = findAgent(context, target);
    if (name !== undefined) checkName(context.session, name, pane);
    pane.status.name = name;
    pane.incrementRevision();
    return buildAgentResult(context, pane);
  },
  'agent.focus': ({ target }, context) => {
    const pane = findAgent(context, target, true);
    context.viewers.focus(context.session.getLocation(pane), context.peer);
    return buildAgentResult(context, pane);
  },
  'agent.explain': ({ target }, context) => {
    const pane = findAgent(context, target, true);
    pane.jobControl.updateSuspension();
    const explanation = pane.status.monitor.explain();
    const suspension = pane.jobControl.isSuspended && { state: 'unknown', pending_state: null, suspended: true };
    const transcript = findPaneConversation(pane)?.describeTranscript() ?? null;
    const explain = { ...explanation, ...suspension, drift: findDrift(pane) ?? null, transcript };
    return { type: 'agent_explain', explain };
  },
} satisfies FeatureHandlers;
