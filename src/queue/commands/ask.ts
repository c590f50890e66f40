/** `queue ask`: shows a task's question as a permission dialog, which covey handles like an agent's dialog. */
import { emitKeypressEvents } from 'node:readline';
import { toSingleLine } from '../../base/text.ts';
import type { Question } from '../core/entries.ts';
import type { Job } from '../core/job.ts';
import { fillPrompt } from '../core/template.ts';
import { Queue } from '../queue.ts';
import type { Request } from '../request.ts';
import { QueuePanes } from '../runner/panes.ts';
import { reportStatus } from '../terminal.ts';
import { showFailure } from './failure-notice.ts';
import { findJob } from './task-actions.ts';

const SUMMARY_LENGTH = 150;
const CHOICES = {
  start: ['Approve', 'Reject'],
  result: ["Accept the worker's result", 'Reject it, as the reviewer does'],
  conflict: ['Start it; its agent resolves any conflict that remains', 'Reject the task'],
};
const COMMAND_CONFLICT_CHOICES = ['Try again; the conflict is resolved in its checkout', 'Reject the task'];

function buildSections({ task }: Job, { worker, reviewer }: Question): [string, string][] {
  const text = fillPrompt(task.prompt ?? task.command ?? '', (name) => (name === 'item' && task.item) || `{{${name}}}`);
  const sections = {
    [task.prompt ? 'Prompt' : 'Command']: text,
    Check: task.check,
    Worker: worker,
    Reviewer: reviewer,
  };
  return Object.entries(sections).filter((section): section is [string, string] => section[1] !== undefined);
}

/** Wraps `line` at spaces, so that the text is intact when covey joins the lines again. */
function wrapLine(line: string): string[] {
  const width = Math.max(process.stdout.columns - 1, 10);
  return line.match(new RegExp(`.{1,${width}}(?: |$)|.{1,${width}}`, 'gu')) ?? [''];
}

function readChoice(renderMenu: (selectedIndex: number) => void): Promise<number> {
  let selectedIndex = 0;
  emitKeypressEvents(process.stdin.setRawMode(true));
  process.stdout.on('resize', () => renderMenu(selectedIndex));
  renderMenu(selectedIndex);
  return new Promise((resolve) => {
    process.stdin.on('keypress', (_, { name }) => {
      if (name === '1' || name === '2') resolve(Number(name) - 1);
      else if (name === 'return') resolve(selectedIndex);
      else if (name === 'up' || name === 'down') {
        selectedIndex = 1 - selectedIndex;
        renderMenu(selectedIndex);
      }
    });
  });
}

export async function runAskCommand({ values, call }: Request<{ id: string }>): Promise<void> {
  const queue = new Queue(values.file);
  const job = findJob(queue, values.id);
  const { question, task, step } = job;
  if (job.phase === 'failed') return showFailure(queue, call, job);
  if (!question) return;
  // Require the runner's question pane; in any other pane, the caller could answer its own question.
  const { pane } = await call('pane.current', {});
  if (pane.name !== new QueuePanes(call, queue.path).buildLabel(task.id, step))
    throw new Error('only the queue runner may run `queue ask`');
  const sections = buildSections(job, question);
  const questionText = `${question.about === 'result' ? 'Accept' : 'Start'} ${task.id}${question.about === 'conflict' ? ' after a merge conflict' : ''}?`;
  const choices =
    question.about === 'conflict' && task.prompt === undefined ? COMMAND_CONFLICT_CHOICES : CHOICES[question.about];
  const details = sections.flatMap(([title, text]) => [
    `\x1b[1m${title}\x1b[m`,
    ...text.split('\n').map((line) => `  ${toSingleLine(line, line.length + 1)}`),
    '',
  ]);
  // The inbox quotes the text below the horizontal rule.
  const summaryLines = sections.slice(-2).map(([title, text]) => `${title}: ${toSingleLine(text, SUMMARY_LENGTH)}`);
  const isTruncated = sections.some(
    ([, text], index) => index < sections.length - 2 || toSingleLine(text, SUMMARY_LENGTH) !== text,
  );
  const body = [
    ...(isTruncated ? details : []),
    '─'.repeat(40),
    ...summaryLines.flatMap((line) => [line, '']),
    `It waits because ${toSingleLine(question.why, 1000)}.`,
    '',
    questionText,
  ];
  const chosenIndex = await readChoice((selectedIndex) => {
    const menu = choices.map((label, index) => `${index === selectedIndex ? '❯' : ' '} ${index + 1}. ${label}`);
    process.stdout.write(
      `\x1b[2J\x1b[3J\x1b[H${[...body.flatMap(wrapLine), '', ...menu, '', 'Enter to confirm'].join('\n')}`,
    );
    reportStatus('state=blocked:kind=permission', questionText);
  });
  // The client that answered waits for the dialog to disappear, so clear it before the pane closes.
  process.stdout.write('\x1b[2J\x1b[H');
  reportStatus('state=working', questionText);
  await call('agent.wait', { target: pane.terminal_id, until: ['working'] });
  queue.journal.replayNewLines();
  if (job.step === step) queue.journal.record({ type: chosenIndex === 0 ? 'approve' : 'reject', id: task.id });
  process.exit(0);
}
