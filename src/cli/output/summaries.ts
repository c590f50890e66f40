/** Formats the results of commands as human-readable summaries. */

import { toSingleLine } from '../../base/text.ts';
import type { Dialog } from '../../protocol/conversation.ts';
import { formatTurn, INCOMPLETE_REQUEST_NOTICE } from '../../protocol/conversation-text.ts';
import type { MethodName, Result } from '../../protocol/methods.ts';
import {
  formatGuardExpiry,
  formatWorktreeStatus,
  getPaneDirectory,
  getPaneName,
  joinLabelParts,
} from '../../protocol/naming.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import { needsUserAttention } from '../../protocol/status.ts';
import { revealControlCharacters, toVisibleLines } from '../../screen/wrap.ts';
import { formatReviewResult } from './review.ts';
import { formatAgentStatus } from './tables.ts';

const MAX_LINE_CHARACTERS = 500;

/** The request is printed whole, because a user may answer on the strength of it. */
function formatRequestLines({ question, request }: Dialog): string[] {
  const { text = '', details = [], complete = true } = request ?? {};
  const parts = [
    ...details,
    text,
    text.includes(question) ? '' : question,
    complete ? '' : `[${INCOMPLETE_REQUEST_NOTICE}]`,
  ];
  return toVisibleLines(parts.filter(Boolean).join('\n'));
}

function formatAgent(agent: PaneInfo): string {
  const { pane_id, summary, message, dialog, reason } = agent;
  const topic = needsUserAttention(agent.agent_status) || reason ? (message ?? summary) : undefined;
  const choices = dialog?.choices.map(
    ({ label, description }, index) => `${index + 1}. ${joinLabelParts(label, description)}`,
  );
  return [
    toSingleLine(`${getPaneName(agent)} in ${pane_id}: ${formatAgentStatus(agent)}`, MAX_LINE_CHARACTERS),
    ...(dialog ? formatRequestLines(dialog) : toVisibleLines(topic ?? '').filter(Boolean)),
    ...(choices ?? []).flatMap(toVisibleLines),
  ].join('\n');
}

function formatConversation({ conversation, turn_count, turns }: Result<'agent.conversation'>): string {
  const { name, agent, workspace, origin } = conversation;
  const heading = joinLabelParts(name, agent, workspace, origin === 'screen' && 'read from the screen');
  const turnTexts = turns.map((turn) => `Turn ${turn.number} of ${turn_count}\n\n${formatTurn(turn)}`);
  return revealControlCharacters([heading, ...turnTexts].join('\n\n'));
}

function formatPaneLines(pane: PaneInfo): string[] {
  const { pane_id, guard, muted } = pane;
  const guardExpiry = guard && formatGuardExpiry(guard);
  return [joinLabelParts(`pane ${pane_id}`, getPaneName(pane), getPaneDirectory(pane), muted && 'muted', guardExpiry)];
}

function formatResultLines(result: Result<MethodName>): string[] | undefined {
  switch (result.type) {
    case 'pane_info':
      return formatPaneLines(result.pane);
    case 'tab_info':
      return [joinLabelParts(`tab ${result.tab.tab_id}`, result.tab.label)];
    case 'tab_created':
      return [`tab ${result.tab.tab_id}, with pane ${result.root_pane.pane_id}`];
    case 'workspace_info':
    case 'workspace_created':
    case 'worktree_created':
    case 'worktree_opened': {
      const { workspace_id, label, cwd } = result.workspace;
      const pane = 'root_pane' in result ? `, with pane ${result.root_pane.pane_id}` : '';
      return [joinLabelParts(`workspace ${workspace_id}${pane}`, label, cwd)];
    }
    case 'worktree_removed':
      return [
        `removed ${result.path}${result.deleted_branch ? ` and the branch ${result.deleted_branch}` : '; its branch is preserved'}`,
      ];
    case 'worktree_status':
      return [
        `${result.status.branch}: ${formatWorktreeStatus(result.status)}`,
        joinLabelParts(`base ${result.status.base}`, result.status.task, result.path),
      ];
    case 'worktree_committed':
      return [result.committed ? `committed ${result.commit.slice(0, 10)} on ${result.branch}` : 'nothing to commit'];
    case 'worktree_updated':
      return [`${result.branch} is ${result.up_to_date ? 'up to date' : `now at ${result.commit.slice(0, 10)}`}`];
    case 'worktree_merged':
      if (result.up_to_date) return [`${result.into} already has every commit of ${result.branch}`];
      return [
        `merged ${result.branch} into ${result.into} as ${result.commit.slice(0, 10)}; ${result.checked ? 'the check passed' : 'no check was run'}`,
      ];
    case 'worktree_pruned':
      if (result.checkouts.length === 0) return ['no checkout is merged'];
      return result.checkouts.map(({ outcome, branch, reason, path }) => `${outcome} ${branch}: ${reason ?? path}`);
    case 'task_started':
      return result.attempts.map(
        ({ agent, branch }) => `${getPaneName(agent)} in ${agent.pane_id}: ${branch}, from ${result.base}`,
      );
    case 'task_comparison':
      return result.attempts.flatMap(({ branch, status, files }) => [
        `${branch}: ${formatWorktreeStatus(status)}`,
        ...files.map(
          ({ path, added, removed }) => `- ${path} (${added === undefined ? 'binary' : `+${added} -${removed}`})`,
        ),
      ]);
    case 'task_kept':
      return result.others.map(({ branch, reason }) =>
        reason
          ? `the checkout of ${branch} remains: ${reason}`
          : `removed the checkout of ${branch}; its work is on the branch`,
      );
    case 'pull_request': {
      const { number, state, title, url, checks } = result.pull_request;
      const checkLines = checks.map((check) => `${check.state}: ${joinLabelParts(check.name, check.url)}`);
      return [`#${number} (${state}) ${title}`, url, ...(checks.length > 0 ? checkLines : ['no checks are reported'])];
    }
    case 'plugin_action_invoked':
      return [`started ${result.action.plugin_id}.${result.action.action_id}`];
    case 'plugin_pane_opened':
      return formatPaneLines(result.plugin_pane.pane);
    case 'pane_zoom':
      return [`pane ${result.zoom.pane_id} is ${result.zoom.zoomed ? '' : 'not '}zoomed`];
    case 'config_reload':
      return [`settings ${result.status === 'applied' ? 'applied' : 'not applied'}`, ...result.diagnostics];
    case 'notification_show':
      return [result.shown ? 'shown' : `not shown: ${result.reason.replaceAll('_', ' ')}`];
    default:
      return undefined;
  }
}

/** Returns undefined if the type of `result` has no summary format. */
export function formatSummary(anyResult: object): string | undefined {
  const result = anyResult as Result<MethodName>;
  switch (result.type) {
    case 'agent_info':
    case 'agent_prompted':
      return formatAgent(result.agent);
    case 'agent_started':
      return (
        formatAgent(result.agent) +
        (result.delivery === 'queued' ? '\nthe prompt is queued, and is sent once the dialog has been answered' : '')
      );
    case 'agent_answered':
      return `answered "${toSingleLine(result.choice, MAX_LINE_CHARACTERS)}"\n${formatAgent(result.agent)}`;
    case 'agent_conversation':
      return formatConversation(result);
    default:
      return (
        formatReviewResult(result) ??
        formatResultLines(result)
          ?.map((line) => toSingleLine(line, MAX_LINE_CHARACTERS))
          .join('\n')
      );
  }
}
