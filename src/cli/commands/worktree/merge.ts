import { getErrorMessage, quoteShellArg } from '../../../base/text.ts';
import { buildSendBackPrompt, findWorktreeAgent, isBranchFailure } from '../../../client/send-back.ts';
import { ApiError } from '../../../protocol/errors.ts';
import type { Params } from '../../../protocol/methods.ts';
import { getPaneName } from '../../../protocol/naming.ts';
import type { Invocation } from '../../invocation.ts';
import { confirm } from '../../output/confirm.ts';
import { isTerminal, printError, printLine } from '../../output/print.ts';

type MergeInvocation = Invocation<Params<'worktree.merge'> & { remove?: boolean; send_back?: boolean }>;

const canAsk = ({ isHumanReadable }: MergeInvocation): boolean => isHumanReadable && isTerminal(0);

/** Returns the exit code if it has printed `error`, and otherwise throws it. */
async function offerSendBack(invocation: MergeInvocation, error: ApiError): Promise<number> {
  const { send_back, workspace_id, cwd, branch, path } = invocation.values;
  if (!(send_back ?? canAsk(invocation))) throw error;
  const checkout = await invocation.call('worktree.status', { workspace_id, cwd, branch, path });
  const agent = findWorktreeAgent((await invocation.call('agent.list', {})).agents, checkout);
  const addNote = (note: string): ApiError => new ApiError(error.code, error.message, note);
  if (!agent) throw send_back ? addNote(`${error.hint}\nnot sent: no agent runs in ${checkout.path}`) : error;
  if (!send_back) printError(error);
  if (!send_back && !(await confirm(`Send this to the agent in ${agent.pane_id}?`))) return 1;
  await invocation
    .call('agent.prompt', { target: agent.terminal_id, text: buildSendBackPrompt(error) })
    .catch((cause) => {
      throw addNote(`${error.hint}\nnot sent: ${getErrorMessage(cause)}`);
    });
  if (send_back) throw addNote(`sent to ${getPaneName(agent)} in ${agent.pane_id}`);
  printLine(`sent to ${agent.pane_id}`);
  return 1;
}

export async function run(invocation: MergeInvocation): Promise<number | undefined> {
  const { remove, send_back: _sendBack, ...params } = invocation.values;
  const merged = await invocation.call('worktree.merge', params).catch((error) => {
    if (!isBranchFailure(error)) throw error;
    return offerSendBack(invocation, error);
  });
  if (typeof merged === 'number') return merged;
  const { path, branch, into } = merged;
  if (invocation.isHumanReadable) await invocation.printResult(merged);
  const shouldRemove =
    remove ??
    (merged.is_linked_worktree && canAsk(invocation) && (await confirm('Remove its checkout, branch and workspace?')));
  const removed = shouldRemove
    ? await invocation.call('worktree.remove', { cwd: path, path, delete_branch: true }).catch((error: ApiError) => {
        throw new ApiError(
          error.code,
          `${branch} is merged into ${into}, but was not removed: ${error.message}`,
          'see `covey worktree remove --help`',
        );
      })
    : undefined;
  if (!invocation.isHumanReadable) await invocation.printResult({ ...merged, removed: removed !== undefined });
  else if (removed) await invocation.printResult(removed);
  else if (merged.is_linked_worktree)
    printLine(`\`covey worktree remove --branch ${quoteShellArg(branch)} --delete-branch\` cleans up`);
  return undefined;
}
