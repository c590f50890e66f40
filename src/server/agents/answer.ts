/** Answers a dialog with a choice, several choices or text. */

import type { Scope } from '../../base/scope.ts';
import { getErrorMessage } from '../../base/text.ts';
import { findTextEntry } from '../../detect/request/choices.ts';
import type { Dialog } from '../../protocol/conversation.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { ParsedParams } from '../../protocol/methods.ts';
import { getGuard } from '../guard/guard.ts';
import { requireUser } from '../guard/input-policy.ts';
import type { Pane } from '../pane/pane.ts';
import { DIALOG_PAINT_TIMEOUT_MS } from '../pane/status.ts';
import { type Context, getSender } from '../rpc/context.ts';
import { sleep, waitUntil } from '../session/waiting.ts';
import { createDialogChangedError, DialogDriver, SEND_KEYS_HINT } from './dialog-driver.ts';
import { takeDialogRead } from './dialogs-read.ts';
import { checkMayApprove, hasPermissionDialog } from './permission-policy.ts';
import { sanitisePrompt, sendPrompt } from './prompt.ts';

interface Answer {
  /** Indexes into the dialog's choices. Empty if the text goes to a field that is not among them. */
  indexes: number[];
  text?: string;
}

// Claude Code drops keys that arrive just after a dialog opens, treating them as input for the input box.
const MIN_DIALOG_AGE_MS = 600;
/** After a rejection, most agents end their turn within this time. The others take the reason during the turn. */
const TURN_END_TIMEOUT_MS = 2000;

const formatChoices = ({ choices }: Dialog): string =>
  choices.map(({ label }, index) => `${index + 1}. ${label}`).join('; ');

function findChoiceIndex(dialog: Dialog, choice: string): number {
  const requested = choice.trim().toLowerCase();
  const labels = dialog.choices.map(({ label }) => label.toLowerCase());
  const prefixMatches = labels.flatMap((label, index) => (requested && label.startsWith(requested) ? [index] : []));
  if (/^\d+$/.test(requested) && labels[Number(requested) - 1] !== undefined) return Number(requested) - 1;
  if (labels.includes(requested)) return labels.indexOf(requested);
  if (prefixMatches.length === 1) return prefixMatches[0] as number;
  throw new ApiError(
    'invalid_choice',
    `choice: "${choice}" matches ${prefixMatches.length ? 'several' : 'none'} of: ${formatChoices(dialog)}`,
  );
}

function parseAnswer(dialog: Dialog, choice: string | undefined, rawText: string | undefined): Answer {
  const { choices, multi_select, takes_text, request } = dialog;
  if (choice === undefined && rawText === undefined) throw new ApiError('invalid_params', 'choice or text is required');
  const text = rawText === undefined ? undefined : sanitisePrompt(rawText);
  const isList = multi_select && !choices.some(({ label }) => label === choice);
  const indexes =
    (isList ? choice?.split(',') : choice === undefined ? [] : [choice])?.map((part) =>
      findChoiceIndex(dialog, part),
    ) ?? [];
  const textIndex = choices.findIndex((candidate) => candidate.takes_text);
  const hasTextChoice = indexes.some((index) => choices[index]?.takes_text);
  if (text === undefined) {
    if (indexes.some((index) => choices[index]?.takes_text && !choices[index].rejects && request?.kind === 'question'))
      throw new ApiError('invalid_params', `text: is required for the choice "${choices[textIndex]?.label}"`);
    return { indexes };
  }
  if (!takes_text)
    throw new ApiError('invalid_params', `text: no choice of this dialog takes text: ${formatChoices(dialog)}`);
  if (!multi_select && indexes.length > 0 && !hasTextChoice)
    throw new ApiError('invalid_params', `text: the choice "${choices[indexes[0] as number]?.label}" takes no text`);
  return { indexes: hasTextChoice || textIndex < 0 ? indexes : [...indexes, textIndex], text };
}

/** Returns the open dialog as it was rendered under `id`, or its current form if `id` is undefined. */
function getOpenDialog(pane: Pane, id: string | undefined): Dialog {
  const { status } = pane;
  status.monitor.scan();
  // The transcript may have been written since the last notification of a change.
  status.refresh();
  const dialog = id === undefined ? status.detectedStatus.dialog : status.dialogVersions.find((form) => form.id === id);
  if (id !== undefined && !dialog) throw createDialogChangedError(pane);
  if (status.detectedStatus.state !== 'blocked')
    throw new ApiError('agent_not_blocked', 'the agent has no dialog open');
  if (!dialog?.choices.length) throw new ApiError('no_choices', 'the dialog shows no choices', SEND_KEYS_HINT);
  return dialog;
}

/** Resolves to true if the text is still to be sent, as the next prompt. */
async function pressAnswerKeys(
  pane: Pane,
  originalDialog: Dialog,
  { indexes: originalIndexes, text }: Answer,
): Promise<boolean> {
  const { status, clock, scope } = pane;
  if (status.monitor.manifest) await sleep(clock, scope, status.dialogSinceMs + MIN_DIALOG_AGE_MS - clock.now());
  getOpenDialog(pane, originalDialog.id);
  const dialog = getOpenDialog(pane, undefined);
  const { choices, multi_select, request } = dialog;
  const indexes = originalIndexes.map((index) =>
    dialog.id === originalDialog.id
      ? index
      : choices.findIndex(({ label }) => label === originalDialog.choices[index]?.label),
  );
  if (indexes.includes(-1)) throw createDialogChangedError(pane);

  const driver = new DialogDriver(pane, dialog);
  for (const [index, { checked, takes_text }] of multi_select ? choices.entries() : []) {
    if (!takes_text && checked !== undefined) await driver.setChecked(index, indexes.includes(index));
  }
  if (multi_select && text === undefined) return driver.submitSelection(false).then(() => false);
  const index = multi_select ? indexes.find((candidate) => choices[candidate]?.takes_text) : indexes[0];
  const confirmKey = await (index === undefined
    ? driver.selectChoice(({ takes_text }) => takes_text === true)
    : driver.selectIndex(index));
  const { scan, menu } = status.monitor.inspectDialog();
  const label = choices[index ?? -1]?.label ?? menu?.labels[menu.selected] ?? '';
  const entry =
    text === undefined
      ? undefined
      : findTextEntry(scan, label, !choices[index ?? -1]?.rejects && request?.kind === 'question');
  if (text === undefined || entry?.type !== 'field') {
    await driver.confirm(confirmKey);
    return text !== undefined;
  }
  await driver.enterText(text, entry.keys);
  await (multi_select ? driver.submitSelection(true) : driver.confirm('enter'));
  return false;
}

async function applyAnswer(pane: Pane, scope: Scope, dialog: Dialog, answer: Answer): Promise<void> {
  const { input, status, clock } = pane;
  const needsPrompt = await input.writes.run(() =>
    input.runWithUserInputDeferred(() => pressAnswerKeys(pane, dialog, answer)),
  );
  if (!needsPrompt || answer.text === undefined) return;
  await waitUntil(clock, scope, [status.waitStateChanged], () => status.turns.state === 'idle', TURN_END_TIMEOUT_MS);
  await sendPrompt(pane, scope, answer.text, {}).catch((error) => {
    throw new ApiError(
      'reason_not_sent',
      `the request was rejected, but the reason was not sent: ${getErrorMessage(error)}`,
      'send it as a prompt',
    );
  });
}

/** Answers the open dialog on covey's own behalf. */
export function chooseAnswer(pane: Pane, scope: Scope, choice: string): Promise<void> {
  const dialog = getOpenDialog(pane, undefined);
  return applyAnswer(pane, scope, dialog, parseAnswer(dialog, choice, undefined));
}

/** Resolves to the selected labels after the dialog has closed. */
export async function answerDialog(
  context: Context,
  pane: Pane,
  { choice, text, dialog_id }: ParsedParams<'agent.answer'>,
): Promise<string> {
  const { status, clock, scope } = pane;
  if (getGuard(pane)) requireUser(context, 'answer');
  await waitUntil(clock, scope, [status.waitStateChanged], () => !status.isDialogPending, DIALOG_PAINT_TIMEOUT_MS);
  const lastReadDialogId = takeDialogRead(pane, getSender(context));
  const dialog = getOpenDialog(pane, dialog_id ?? lastReadDialogId);
  // The gate would refuse the keys too, but only after the choice has been validated and the dialog has aged.
  if (hasPermissionDialog(pane)) checkMayApprove(context.session, getSender(context));
  const answer = parseAnswer(dialog, choice, text);
  const resolveApproval = getGuard(pane)?.resolveApproval;
  if (resolveApproval) resolveApproval(answer.indexes[0] === 0);
  else await applyAnswer(pane, scope, dialog, answer);
  return answer.indexes.map((index) => dialog.choices[index]?.label).join(', ') || 'text';
}
