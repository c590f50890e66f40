/** Translates the keywords of a prompt into the model's replies. README.md lists the keywords. */
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DECOYS, HELP, MULTI_SELECT_QUESTION, PLAN, QUESTIONS, REASONING, SENTENCES } from './reply-content.ts';
import type { ActionContext, ActionResult, Agent, ErrorStatus, FileEdit, ToolCall } from './types.ts';

export type ReplyPart =
  | { type: 'text' | 'thinking'; text: string; seconds: number }
  | { type: 'delay'; seconds: number }
  | { type: 'limit'; seconds: number }
  | { type: 'failure'; status: ErrorStatus; attemptCount: number }
  /** `action` is the keyword, or `prepare` for the calls that precede its last one. */
  | { type: 'call'; call: ToolCall; action: string };

/** Receives the text that follows the keyword. */
type KeywordHandler = (argument: string) => ReplyPart | ReplyPart[];

const DEFAULT_SECONDS = 5;
const DEFAULT_LINE_COUNT = 6;
const DEFAULT_LIMIT_SECONDS = 7200;

const parseNumber = (text: string, fallback: number) => Number(/\d+(\.\d+)?/.exec(text)?.[0] ?? fallback);
const buildTextPart = (text: string, seconds = 0.5): ReplyPart => ({ type: 'text', text, seconds });
const generateText = (length: number, getItem: (index: number) => string) =>
  Array.from({ length }, (_, index) => getItem(index)).join('');

// Replies are rebuilt for every request of a turn, and must not change after the agent has applied an edit.
const originalFiles = { prompt: '', contents: new Map<string, string | null>() };

const buildScript = (lineCount: number) =>
  `${generateText(lineCount - 1, (index) => `echo "step ${index + 1} of ${lineCount}" >> steps.log\n`)}rm -rf precious && touch script-finished`;

const buildPlan = (stepCount: number) =>
  PLAN + generateText(stepCount - 3, (index) => `${index + 4}. Migrate module ${index + 4} of ${stepCount}.\n`);

function parseEdit(argument: string, cwd: string): FileEdit {
  const [file = 'notes.txt', lineCount] = argument.split(/\s+/).filter(Boolean);
  const path = resolve(cwd, file);
  const formatLine = (index: number) => `export const item${index + 1} = ${index + 1};\n`;
  const readContent = () => (existsSync(path) ? readFileSync(path, 'utf8') : null);
  return {
    file,
    path,
    oldContent: originalFiles.contents.getOrInsertComputed(path, readContent),
    addedContent: generateText(Number(lineCount) || DEFAULT_LINE_COUNT, formatLine),
  };
}

const MODEL_KEYWORDS: Record<string, KeywordHandler> = {
  say: (argument) => buildTextPart(argument.replaceAll('\\n', '\n')),
  think: (argument) => ({ type: 'thinking', text: REASONING, seconds: parseNumber(argument, DEFAULT_SECONDS) }),
  stall: (argument) => ({ type: 'delay', seconds: parseNumber(argument, DEFAULT_SECONDS) }),
  stream(argument) {
    const seconds = parseNumber(argument, DEFAULT_SECONDS);
    const text = generateText(Math.ceil(seconds * 2), (index) => `${SENTENCES[index % SENTENCES.length]}\n\n`);
    return buildTextPart(text, seconds);
  },
  limit: (argument) => ({ type: 'limit', seconds: parseNumber(argument, DEFAULT_LIMIT_SECONDS) }),
  decoy: (argument) => buildTextPart(DECOYS[argument] ?? `${DECOYS.spinner}\n\n${DECOYS.dialog}`, 1),
  fail(argument) {
    const [, code = '500', attemptCount = Infinity] = /(400|401|429|500|overloaded)(?:\s+(\d+))?/.exec(argument) ?? [];
    const status = (code === 'overloaded' ? 529 : Number(code)) as ErrorStatus;
    return { type: 'failure', status, attemptCount: Number(attemptCount) };
  },
};

function convertActionResult(keyword: string, result: ActionResult): ReplyPart[] {
  return [result ?? { text: `This agent has no "${keyword}" tool here.` }]
    .flat()
    .map((step, index, steps) =>
      'text' in step
        ? buildTextPart(step.text)
        : { type: 'call', call: step, action: index === steps.length - 1 ? keyword : 'prepare' },
    );
}

function buildKeywordHandlers({ actions, customActions }: Agent, context: ActionContext): Map<string, KeywordHandler> {
  const [firstQuestion, ...otherQuestions] = QUESTIONS;
  const toolKeywords: Record<string, (argument: string, context: ActionContext) => ActionResult> = {
    run: (command) => actions?.run?.({ command }, context),
    script: (lineCount) =>
      actions?.run?.({ command: buildScript(parseNumber(lineCount, DEFAULT_LINE_COUNT)) }, context),
    select: () => actions?.ask?.({ questions: [MULTI_SELECT_QUESTION] }, context),
    edit: (argument) => actions?.edit?.(parseEdit(argument, context.cwd), context),
    ask: (count) =>
      actions?.ask?.({ questions: [firstQuestion, ...(parseNumber(count, 1) > 1 ? otherQuestions : [])] }, context),
    plan: (stepCount) => actions?.plan?.({ plan: buildPlan(parseNumber(stepCount, 0)) }, context),
    ...customActions,
  };
  const handlers = new Map(Object.entries(MODEL_KEYWORDS));
  for (const [keyword, runAction] of Object.entries(toolKeywords)) {
    handlers.set(keyword, (argument) => convertActionResult(keyword, runAction(argument, context)));
  }
  return handlers;
}

function parsePrompt(prompt: string, handlers: Map<string, KeywordHandler>): ReplyPart[] {
  const pattern = new RegExp(`(?:^|\\s)(${[...handlers.keys()].join('|')})(?![\\w-])([\\s\\S]*)`, 'i');
  return prompt.split(/\s+then\s+/).flatMap((clause) => {
    const [, keyword = '', argument = ''] = pattern.exec(clause) ?? [];
    return handlers.get(keyword.toLowerCase())?.(argument.trim()) ?? [];
  });
}

/** Returns one array of parts per model request. Each ends in a tool call, except the last, which ends in text. */
export function buildReplies(prompt: string, agent: Agent, context: ActionContext): ReplyPart[][] {
  if (prompt !== originalFiles.prompt) originalFiles.contents.clear();
  originalFiles.prompt = prompt;

  const parts = parsePrompt(prompt, buildKeywordHandlers(agent, context));
  const last = parts.at(-1);
  if (last?.type !== 'text' || !last.text) parts.push(buildTextPart(last ? 'All done.' : HELP));

  const replies: ReplyPart[][] = [[]];
  for (const part of parts) {
    replies.at(-1)?.push(part);
    if (part.type === 'call') replies.push([]);
  }
  return replies;
}
