import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Multiplexer } from '../sandbox.ts';

const formatPane = (script: string, attributes = ''): string => `pane command="${script}" ${attributes}`;
const formatBar = (plugin: string): string => `pane size=1 borderless=true {\nplugin location="zellij:${plugin}"\n}`;

/** Formats a KDL layout with Zellij's default bars and the same pane grid as the `tiled` layout of covey and tmux. */
function formatLayout([firstScript = '', ...otherScripts]: string[], hidden: string[]): string {
  const panes = [formatPane(firstScript, 'focus=true'), ...otherScripts.map((script) => formatPane(script))];
  const rows = [];
  while (panes.length > 0) rows.push(`pane split_direction="vertical" {\n${panes.splice(0, 2).join('\n')}\n}`);
  const tabs = [
    `tab focus=true {\n${rows.join('\n')}\n}`,
    ...hidden.map((script) => `tab {\n${formatPane(script)}\n}`),
  ];
  return `layout {\ndefault_tab_template {\n${formatBar('tab-bar')}\nchildren\n${formatBar('status-bar')}\n}\n${tabs.join('\n')}\n}\n`;
}

export const createZellijDriver = (program: string): Multiplexer => ({
  name: 'zellij',
  version: execFileSync(program, ['-V'], { encoding: 'utf8' }).replace('zellij', '').trim(),
  async start(sandbox, { visible, hidden, historyLines }) {
    const configPath = sandbox.writeFile(
      'zellij.kdl',
      `scroll_buffer_size ${historyLines}\nshow_startup_tips false\nshow_release_notes false\n`,
    );
    const command = [program, '--config', configPath];
    const layoutFile = sandbox.writeFile('layout.kdl', formatLayout(visible, hidden));
    await sandbox
      .attachClient([...command, '--session', 'bench', '--new-session-with-layout', layoutFile])
      .waitForText('Zellij (bench)');
    const dumpCommand = [...command, '--session', 'bench', 'action', 'dump-screen', join(sandbox.home, 'screen')];
    return { attachCommand: [...command, 'attach', 'bench'], readScreen: () => sandbox.runCommand(dumpCommand) };
  },
});
