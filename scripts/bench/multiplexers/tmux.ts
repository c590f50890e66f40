import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Multiplexer } from '../sandbox.ts';

export const createTmuxDriver = (program: string): Multiplexer => ({
  name: 'tmux',
  version: execFileSync(program, ['-V'], { encoding: 'utf8' }).replace('tmux', '').trim(),
  async start(sandbox, { visible: [firstScript = '', ...otherScripts], hidden, historyLines }) {
    const configPath = sandbox.writeFile(
      'tmux.conf',
      `set -g history-limit ${historyLines}\nset -as terminal-features '*:RGB'\n`,
    );
    const command = [program, '-u', '-S', join(sandbox.home, 'tmux.sock'), '-f', configPath];
    sandbox.runCommand([...command, 'new-session', '-d', '-x', '200', '-y', '49', `exec ${firstScript}`]);
    const attachCommand = [...command, 'attach'];
    await sandbox.attachClient(attachCommand).waitForText('[0]');
    for (const script of otherScripts)
      sandbox.runCommand([...command, 'split-window', '-d', `exec ${script}`, ';', 'select-layout', 'tiled']);
    for (const script of hidden) sandbox.runCommand([...command, 'new-window', '-d', `exec ${script}`]);
    return { attachCommand, readScreen: () => sandbox.runCommand([...command, 'capture-pane', '-p']) };
  },
});
