/** Builds the prompts for agents and parses their answers. */
import type { Job } from './job.ts';

const joinParagraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');
// Matches the bullet that agents print before an answer, and Markdown bold markers.
const MARKUP_PATTERN = '[^\\p{L}\\p{N}\\n]*';
const LESSON = new RegExp(`^${MARKUP_PATTERN}LESSON:[ *]*(.+(?:\\n +[^\\s:]+(?: .*)?$)*)`, 'gmu');
const VERDICT = new RegExp(`^${MARKUP_PATTERN}VERDICT:${MARKUP_PATTERN}(PASS|REJECT)`, 'gmu');

/** Every prompt starts with fixed text, because agents treat a leading `!` or `/` as a command. */
export function buildWorkPrompt(job: Job, prompt: string, notes: string): string {
  if (job.worker?.step !== job.step)
    return joinParagraphs('Fix this, or explain why it is right as it is.', job.feedback);
  return joinParagraphs(
    `This is task ${job.task.id} of an unattended queue. End with a short statement of the result. ` +
      'If you learn something that later tasks should know, add a line that starts with the word LESSON and a colon.',
    notes && `Notes from earlier tasks:\n${notes}`,
    job.handover,
    job.conflict &&
      `Earlier tasks could not be merged into this checkout: ${job.conflict}. First merge that branch with git, resolve the conflicts and commit.`,
    `The task:\n${prompt}`,
    job.feedback,
  );
}

export function buildReviewPrompt(task: string, criteria: string | undefined, result: string): string {
  return joinParagraphs(
    `Review another worker's result, in this folder, and change nothing. Give your reasons, and end with a line ` +
      'that starts with the word VERDICT and a colon, followed by PASS or REJECT.',
    criteria,
    `The task was:\n${task}`,
    `The worker reported:\n${result}`,
  );
}

export function buildPlannerPrompt(goal: string, path: string, agent: string): string {
  return joinParagraphs(
    `Break the goal below into tasks for coding agents, and write them to ${path}. Do none of them yourself.`,
    `The file is TOML. At the top: workers (how many at once) and agent = ${JSON.stringify(agent)}. ` +
      'Each [[task]] table has: id (letters, digits, - and _); either prompt (complete instructions for an agent ' +
      'that knows nothing else) or command (for a shell); and confidence, from 0 to 1, that the task is right and ' +
      'safe to do unattended. Optional: after (a list of ids that come first, whose results stand in for ' +
      '{{ result.<id> }}), check (a shell command that passes only if the task is done), timeout (such as "30m"), ' +
      'and approve = true for whatever is hard to undo. Tasks that change the same files must follow one another.',
    `The goal:\n${goal}`,
  );
}

export const parseLessons = (answer: string): string[] =>
  [...answer.matchAll(LESSON)].map(([, text]) => text as string);

export const parseVerdict = (answer: string): string | undefined => [...answer.matchAll(VERDICT)].at(-1)?.[1];

export const truncateStart = (text: string, maxLength = 4000, marker = '…'): string =>
  text.length > maxLength ? marker + text.slice(-maxLength) : text;
