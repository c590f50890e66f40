import { type Command, createSwitch, loadHandler } from '../../command.ts';

const loadHandlers = () => import('./handlers.ts');

export const configCommands: Command[] = [
  {
    name: 'config check',
    summary: 'Check the settings file.',
    positional: ['file'],
    options: { file: { help: 'Default: the active settings file.' } },
    load: loadHandler(loadHandlers, 'runConfigCheck'),
  },
  {
    name: 'config import',
    summary:
      'Add the prefix and keys of a tmux or Herdr configuration to the settings, and list what was not carried over.',
    positional: ['file'],
    options: {
      file: { help: "Default: tmux's or Herdr's usual file." },
      from: {
        choices: ['tmux', 'herdr'],
        help: "The file's format. Default: Herdr's for a .toml file, otherwise tmux's.",
      },
      dry_run: createSwitch('Print the result without changing the settings.'),
    },
    load: () => import('./import.ts'),
  },
  {
    name: 'config default',
    summary: 'Print every setting with its default. Also `--default-config`.',
    load: loadHandler(loadHandlers, 'runConfigDefault'),
  },
];
