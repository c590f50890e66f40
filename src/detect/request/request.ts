/** A request in the form that users read, with a one-line summary. */

import { summariseLines, toSingleLine } from '../../base/text.ts';
import type { DialogRequest } from '../../protocol/conversation.ts';
import type { Question } from './action.ts';
import { type DialogView, isDiffRow } from './dialog-view.ts';

export interface Request extends Pick<DialogRequest, 'kind' | 'text' | 'complete'> {
  summary: string;
  details: string[];
  /** The file names of an edit, or the name and the values of another tool's call. The dialog must show one. */
  names?: string[];
  /** For an edit, the old and the new contents, from which an agent may show any line. */
  contents?: string;
  /** The agent's own description of a command. */
  description?: string;
  options?: Question['options'];
}

export const MAX_SUMMARY_LENGTH = 200;
const PLAN_QUESTION = /\bplan\b|\bstart implementation\b/i;
const EDIT_QUESTION = /\b(edits?|apply this change|create|overwrite|writing to)\b/i;
const COMMAND_HEADING = /\b(command|shell|bash)\b/i;

export const summarisePlan = (text: string): string =>
  toSingleLine(`Plan: ${text.trim().split('\n', 1)[0]?.replace(/^#+ */, '')}`, MAX_SUMMARY_LENGTH);

/** Builds the request of a dialog of which only the screen is known. */
export function buildScreenRequest(view: DialogView, question: string, labels: string[], isQuestion: boolean): Request {
  const text = view.sentences.join('\n') || question;
  const subject = view.sentences.filter((sentence) => !question.includes(sentence.replace(/\?:$/, '?')));
  const request = { text, complete: !view.isCut, details: [] };
  if (isQuestion) return { ...request, kind: 'question', summary: toSingleLine(question, MAX_SUMMARY_LENGTH) };
  const commandIndex = subject.findIndex((sentence) => sentence.startsWith('$ '));
  const heading = [question, subject[0]].join('\n');
  const isCommand = commandIndex >= 0 || COMMAND_HEADING.test(heading);
  const summary = toSingleLine(
    commandIndex >= 0
      ? summariseLines(subject.slice(commandIndex).join('\n'), MAX_SUMMARY_LENGTH)
      : [question, ...subject.filter((row) => !isDiffRow(row))].join(' · '),
    MAX_SUMMARY_LENGTH,
  );
  if (isCommand) return { ...request, kind: 'command', summary };
  // Some agents show a plan or a diff above the dialog, where its start cannot be found.
  if (PLAN_QUESTION.test([heading, ...labels].join('\n')) || labels.some((label) => /approve edits/.test(label)))
    return { ...request, kind: 'plan', summary, complete: request.complete && subject.length > 1 };
  if (EDIT_QUESTION.test(heading) || subject.some(isDiffRow))
    return { ...request, kind: 'edit', summary, complete: request.complete && subject.some(isDiffRow) };
  return { ...request, kind: subject.length === 0 || /\btrust\b/i.test(text) ? 'question' : 'command', summary };
}
