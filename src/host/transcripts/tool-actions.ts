/** Interprets a tool call by the shape of its input, which is much the same in every agent. */
import { getArray, getString, getValue } from '../../base/json.ts';
import { quoteShellArg } from '../../base/text.ts';
import type { Action, Question, Replacement } from '../../detect/request/action.ts';

const SHELL_TOOL = /^(bash|powershell|shell|shell_command|exec_command|run_shell_command)$/i;
const EDIT_TOOL = /^(write|write_file|edit|multiedit|replace)$/i;
const QUESTION_TOOL = /^(AskUserQuestion|ask_user|question|request_user_input)$/;
/** These do not change what a command does. */
const INERT_ARGUMENTS = ['description', 'justification', 'timeout', 'timeout_ms', 'yield_time_ms', 'max_output_tokens'];

const findString = (input: unknown, ...keys: string[]): string | undefined =>
  keys.map((key) => getString(input, key)).find((value) => value !== undefined);

function parseCommand(input: unknown): Action | undefined {
  const argv = getArray(input, 'command').map(String);
  const script = argv.length === 3 && /^-l?c$/.test(argv[1] ?? '') ? argv[2] : argv.map(quoteShellArg).join(' ');
  const command = findString(input, 'command', 'cmd') ?? script;
  if (!command) return undefined;
  const details = Object.entries(input as object)
    .filter(([key]) => key !== 'command' && key !== 'cmd' && !INERT_ARGUMENTS.includes(key))
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return { kind: 'command', command, details, description: getString(input, 'description') };
}

function parseReplacement(edit: unknown): Replacement | undefined {
  const oldText = findString(edit, 'old_string', 'oldString', 'oldText');
  const newText = findString(edit, 'new_string', 'newString', 'newText');
  const replacesAll = ['replace_all', 'replaceAll', 'allow_multiple'].some((key) => getValue(edit, key) === true);
  return oldText === undefined || newText === undefined ? undefined : { oldText, newText, replacesAll };
}

function parseEdit(input: unknown): Action | undefined {
  const path = findString(input, 'file_path', 'filePath', 'path');
  const content = getString(input, 'content');
  const edits = getArray(input, 'edits');
  const replacements = (edits.length > 0 ? edits : [input]).map(parseReplacement);
  if (!path) return undefined;
  if (content !== undefined) return { kind: 'write', path, content };
  return replacements.every((replacement) => replacement !== undefined)
    ? { kind: 'replace', path, replacements }
    : undefined;
}

function parseQuestions(input: unknown): Action | undefined {
  const listedQuestions = getArray(input, 'questions');
  const questions = (listedQuestions.length > 0 ? listedQuestions : [input]).map(
    (question): Question => ({
      text: getString(question, 'question') ?? '',
      options: getArray(question, 'options').map((option) => ({
        label: getString(option, 'label') ?? String(option),
        description: ['description', 'preview'].flatMap((key) => getString(option, key) || []).join('\n'),
      })),
    }),
  );
  return questions.every(({ text }) => text) ? { kind: 'question', questions } : undefined;
}

function parseKnownTool(name: string, input: unknown): Action | undefined {
  if (SHELL_TOOL.test(name)) return parseCommand(input);
  if (EDIT_TOOL.test(name)) return parseEdit(input);
  if (QUESTION_TOOL.test(name)) return parseQuestions(input);
  if (name === 'ExitPlanMode')
    return { kind: 'plan', text: getString(input, 'plan'), path: getString(input, 'planFilePath') };
  const patch = name === 'apply_patch' ? (getString(input) ?? findString(input, 'input', 'patchText')) : undefined;
  return patch === undefined ? undefined : { kind: 'patch', patch };
}

export const parseAction = (name: string, input: unknown): Action =>
  parseKnownTool(name, input) ?? { kind: 'tool', name, input };
