import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Measurement } from '../measurement.ts';
import { connectClient } from '../multiplexers/covey.ts';
import { type Sandbox, waitUntil } from '../sandbox.ts';
import { collectSamples, computeMedian, measureDuration } from '../statistics.ts';
import { runWithPings } from './scale.ts';

const FILES_PER_DIRECTORY = 100;
const WORKTREE_COUNT = 20;
/** Reports a turn for each line of input, in which it replaces one file. */
const AGENT_SCRIPT = `report() { printf '\\033]7501;app=bench:state=%s\\033\\\\' "$1"; }
report idle
while read -r line; do report working; sleep 1; pwd >0/0.txt; report done; done`;

function writeFiles(root: string, fileCount: number, getText: (index: number) => string): void {
  for (let index = 0; index < fileCount; index++) {
    const directory = join(root, String(Math.floor(index / FILES_PER_DIRECTORY)));
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, `${index}.txt`), getText(index));
  }
}

function createRepository(sandbox: Sandbox, fileCount: number, getText: (index: number) => string): string {
  const root = join(sandbox.home, 'repository');
  sandbox.writeFile('.gitconfig', '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
  writeFiles(root, fileCount, getText);
  for (const args of ['init -q -b main', 'add .', 'commit -qm first', 'repack -adq'])
    sandbox.runCommand(['git', '-C', root, ...args.split(' ')]);
  return root;
}

const generateCode = (fileIndex: number, name: string): string =>
  Array.from({ length: 100 }, (_, line) => `export const value${line} = ${name}(${fileIndex}, ${line});\n`).join('');

export const reviewMeasurements: Measurement[] = [
  {
    name: 'review-open',
    table: 'own',
    rows: [{ label: 'Open the review of a 10,000-line diff, from the key to the screen', unit: 'ms', target: 300 }],
    async run(sandbox, multiplexer) {
      const root = createRepository(sandbox, 50, (index) => generateCode(index, 'before'));
      writeFiles(root, 50, (index) => generateCode(index, 'after'));
      await sandbox.startMultiplexer(multiplexer, { visible: [`cd ${root}; echo ready; exec cat`] });
      const { terminal } = sandbox;
      await terminal.waitForText('ready');
      const samples = await collectSamples(5, async () => {
        const durationMs = await terminal.measureLatency('\x02E', '+5000 -5000');
        await terminal.measureLatency('q', 'ready');
        return durationMs;
      });
      return [computeMedian(samples)];
    },
  },
  {
    name: 'review-worktrees',
    table: 'own',
    rows: [
      { label: '20 worktrees of 50,000 files each finish a turn, until all conflicts are forecast', unit: 's' },
      { label: 'Longest wait for a `ping` during that', unit: 'ms', target: 100 },
    ],
    async run(sandbox, multiplexer) {
      // Empty files take no data blocks, and git's cost here depends on the number of files.
      const cwd = createRepository(sandbox, 50_000, () => '');
      await sandbox.startMultiplexer(multiplexer, { visible: ['exec cat'] });
      const client = await connectClient(sandbox);
      const paneIds: string[] = [];
      for (let index = 0; index < WORKTREE_COUNT; index++) {
        const { root_pane, worktree } = await client.call('worktree.create', { cwd, branch: `task-${index}` });
        const command = ['/bin/sh', '-c', AGENT_SCRIPT];
        const { pane } = await client.call('pane.split', {
          target_pane_id: root_pane.pane_id,
          cwd: worktree.path,
          command,
        });
        await client.call('checkpoint.list', { cwd: worktree.path });
        paneIds.push(pane.pane_id);
      }
      const isForecast = async (): Promise<boolean> =>
        (await client.call('workspace.list', {})).workspaces.filter(
          ({ conflicts }) => conflicts?.length === WORKTREE_COUNT - 1,
        ).length === WORKTREE_COUNT;
      const [durationMs, stallMs] = await runWithPings(sandbox, () =>
        measureDuration(async () => {
          for (const pane_id of paneIds) await client.call('pane.send_keys', { pane_id, keys: ['enter'] });
          await waitUntil('the forecast', isForecast);
        }),
      );
      return [durationMs / 1000, stallMs];
    },
  },
];
