import { type Command, createSwitch } from '../../command.ts';

const createIntegrationCommand = (subcommand: string, summary: string): Command => ({
  name: `integration ${subcommand}`,
  summary,
  positional: ['kind'],
  options: { kind: { required: subcommand !== 'status', help: 'Which agent, such as claude or pi.' } },
  load: () => import('./run.ts'),
});

export const integrationCommands: Command[] = [
  createIntegrationCommand('install', "Add covey's hooks to an agent's settings."),
  createIntegrationCommand('uninstall', "Remove covey's hooks from an agent's settings."),
  createIntegrationCommand('status', 'Show which agents have the hooks installed.'),
  {
    name: 'integration status-line',
    summary: "Report the meters in a status line's input. Use it in your own status line, or let covey add it.",
    positional: ['kind'],
    options: {
      kind: { required: true, help: 'The kind of agent.' },
      chain: createSwitch('Then run the status line from your settings. Without it, the input is printed again.'),
    },
    load: () => import('./status-line.ts'),
  },
  {
    name: 'integration report',
    summary: "Report a hook's event, read from standard input.",
    hidden: true,
    positional: ['kind', 'event'],
    options: {
      kind: { required: true },
      event: { required: true },
      at: { help: 'The time of the event, in nanoseconds.' },
    },
    load: () => import('./report.ts'),
  },
];
