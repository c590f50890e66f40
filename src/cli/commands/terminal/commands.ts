import type { Command } from '../../command.ts';
import { createPaneAttachCommand, TAKEOVER_OPTIONS, TARGET_OPTION } from '../shared-options.ts';

const createTerminalSessionCommand = (mode: string, summary: string): Command => ({
  name: `terminal session ${mode}`,
  summary,
  positional: ['target'],
  options: { target: TARGET_OPTION, cols: { type: 'integer' }, rows: { type: 'integer' }, ...TAKEOVER_OPTIONS },
  load: () => import('./session.ts'),
});

export const terminalCommands: Command[] = [
  createPaneAttachCommand('terminal attach', 'Attach to one pane only.'),
  createTerminalSessionCommand(
    'observe',
    "Stream a pane's screen as JSON lines of ANSI frames. The pane keeps its size.",
  ),
  createTerminalSessionCommand(
    'control',
    'As `observe`, and take input, resizes and scrolls as JSON lines on standard input.',
  ),
];
