import { type Command, createSwitch, type Option, type Options } from '../../command.ts';

const FILE_OPTION: Option = { help: 'The task file. Default: the only queue in this directory, or tasks.toml.' };
const AGENT_OPTION: Option = { list: true, help: 'A kind of agent; repeat it to add fallback kinds. Default: claude.' };
const TASK_OPTIONS: Options = {
  agent: AGENT_OPTION,
  check: { help: 'A command that must pass.' },
  retries: { type: 'integer', help: 'The number of retries after a failure. Default: 2.' },
  timeout: { help: 'The timeout of each attempt, such as 30m.' },
  worktree: createSwitch('Run each task in a separate git worktree and branch.'),
};
const SOURCE_OPTIONS: Options = {
  file: { help: 'Tasks in TOML, or with a template one item a line. Default: tasks.toml.' },
  prompt: { help: "A template for each item's prompt, with {{item}}." },
  command: { help: "A template for each item's shell command, with {{item}}." },
  workers: { type: 'integer', help: 'How many tasks run at once. Default: 2.' },
  ...TASK_OPTIONS,
};

const createQueueCommand = (
  name: string,
  summary: string,
  positional: string[],
  options: Options,
  extraFields = {},
): Command => ({
  name: `queue ${name}`,
  summary,
  positional,
  options: { file: FILE_OPTION, ...options },
  load: () => import('./run.ts'),
  ...extraFields,
});

const createTaskActionCommand = (name: string, summary: string, allFlagHelp: string): Command =>
  createQueueCommand(name, summary, ['ids...'], {
    ids: { list: true, flag: 'id', help: 'The task ids.' },
    all: createSwitch(allFlagHelp),
    why: { help: 'A reason, for the report.' },
  });

export const queueCommands: Command[] = [
  createQueueCommand(
    'run',
    'Run or resume a task file with a pool of agents. Exits 0 only if every task is done.',
    ['file'],
    { ...SOURCE_OPTIONS, detach: createSwitch('Return once the runner has started.') },
    { startsServer: true },
  ),
  createQueueCommand(
    'plan',
    'Have an agent write a task file for a goal.',
    ['goal...'],
    { goal: { required: true }, agent: AGENT_OPTION, file: { help: 'The file to write. Default: tasks.toml.' } },
    { startsServer: true },
  ),
  createQueueCommand('check', 'Check a task file without running it.', ['file'], {
    ...SOURCE_OPTIONS,
    planned: createSwitch('Require a confidence for each task.'),
  }),
  createQueueCommand('status', "Show a queue's progress.", ['file'], {}),
  createQueueCommand('report', 'Print the time that each task took, and the throughput, as Markdown.', ['file'], {}),
  createQueueCommand('add', 'Add a task to a queue.', ['id'], {
    id: { required: true, help: 'A name for the task.' },
    prompt: { help: 'For an agent.' },
    command: { help: 'For a shell.' },
    after: { list: true, help: 'A task that must be done first.' },
    approve: createSwitch('Wait for user approval before starting.'),
    ...TASK_OPTIONS,
  }),
  createTaskActionCommand(
    'approve',
    'Let a task start, or accept a result that its reviewer rejects.',
    'Every task that awaits approval.',
  ),
  createTaskActionCommand('reject', 'Reject a task or a disputed result.', 'Every task that awaits approval.'),
  createTaskActionCommand('retry', 'Queue a task again.', 'Every failed task.'),
  createTaskActionCommand('cancel', 'Stop a task, or prevent it from starting.', 'Every unfinished task.'),
  createQueueCommand('runner', 'Run the queue runner in this pane.', ['file'], {}, { hidden: true }),
  createQueueCommand(
    'ask',
    "Show a task's question, in this pane.",
    ['id'],
    { id: { required: true } },
    { hidden: true },
  ),
];
