import { type Command, createSwitch } from '../../command.ts';

export const skillCommands: Command[] = [
  {
    name: 'skill',
    summary: 'Print the skill that teaches an agent to use covey.',
    load: () => import('./run.ts'),
  },
  {
    name: 'skill install',
    summary: 'Install the skill for Claude Code, and for Codex and others that read ~/.agents/skills.',
    options: {
      dir: { help: 'Install into this skills directory instead.' },
      force: createSwitch('Replace a different copy.'),
    },
    load: () => import('./run.ts'),
  },
];
