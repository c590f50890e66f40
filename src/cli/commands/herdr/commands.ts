import type { Command } from '../../command.ts';

const createDisabledCommand = (name: string): Command => ({
  name,
  summary: "Belongs to Herdr's own interface or installer.",
  hidden: true,
  raw: true,
  load: () => import('./disabled.ts'),
});

export const herdrCommands: Command[] = [
  'update',
  'channel',
  'config reset-keys',
  'pane input',
  'server update-agent-manifests',
  'server live-handoff',
  '--no-session',
].map(createDisabledCommand);
