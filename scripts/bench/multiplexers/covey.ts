import { hostname } from 'node:os';
import { join } from 'node:path';
import { Client, openSocket } from '../../../src/client/client.ts';
import { DEFAULT_CONFIG } from '../../../src/config/options.ts';
import { VERSION } from '../../../src/protocol/version.ts';
import type { Multiplexer, Sandbox } from '../sandbox.ts';

/** The id of the focused pane in every `PaneSetup`. */
export const FIRST_PANE_ID = 'w1:p1';

export const getSocketPath = (sandbox: Sandbox): string =>
  join(sandbox.home, '.local/state/covey/run', hostname(), 'default.sock');

export async function connectClient(sandbox: Sandbox): Promise<Client> {
  const client = new Client(await openSocket(getSocketPath(sandbox)));
  sandbox.scope.add(() => client.close());
  await client.call('hello', {});
  return client;
}

export const createCoveyDriver = (launcher: string): Multiplexer => ({
  name: 'covey',
  version: VERSION,
  async start(
    sandbox,
    { visible: [firstScript = '', ...otherScripts], hidden, historyLines, hideSidebar, claimMargins },
  ) {
    if (historyLines !== DEFAULT_CONFIG.terminal.history_lines || hideSidebar) {
      sandbox.writeFile(
        '.config/covey/config.toml',
        `terminal.history_lines = ${historyLines}\nsidebar.shown = ${!hideSidebar}\n`,
      );
    }
    sandbox.writeFile('.local/state/covey/welcomed.json', '{"version":1}\n');
    const attachCommand = [process.execPath, launcher];
    sandbox.runCommand([...attachCommand, 'workspace', 'create', '--focus', '--', firstScript]);
    const client = await connectClient(sandbox);
    await sandbox.attachClient(attachCommand, claimMargins).waitForText('─');
    for (const script of otherScripts)
      await client.call('pane.split', { target_pane_id: FIRST_PANE_ID, command: [script] });
    if (otherScripts.length > 0) await client.call('layout.preset', { pane_id: FIRST_PANE_ID, preset: 'tiled' });
    for (const script of hidden) await client.call('workspace.create', { command: [script] });
    return { attachCommand, readScreen: () => client.call('pane.read', { pane_id: FIRST_PANE_ID, source: 'visible' }) };
  },
});
