import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parsePsOutput } from '../../../src/host/process/ps.ts';
import { readCgroupMemory } from '../../../src/host/system/resources.ts';
import { isRunning, LONG_POLL_OPTIONS } from '../../support/repositories.ts';
import { createScratchHome, getErrorCode, startSession } from '../../support/session.ts';

const testOnLinux = test.skipIf(process.platform !== 'linux');
const ALLOCATOR_SCRIPT = `globalThis.kept = Buffer.alloc(80e6, 1);
require('net').createServer().listen(0, '127.0.0.1', function () { console.log('port', this.address().port) })`;
const allocatorParams = { command: ['sh', '-c', 'node -e "$0"; :', ALLOCATOR_SCRIPT] };

test('usage covers the process tree; an exceeded budget rejects or delays scripts, but not users', async () => {
  const { call, connect, createPane, waitForText, readScreen, runCli } = await startSession();
  await createPane({ memory_budget_mb: 60 });
  const { pane_id } = (await call('tab.create', { workspace_id: 'w1', ...allocatorParams })).root_pane;
  await waitForText(pane_id, 'port');
  const [largestPane] = JSON.parse((await runCli(['top'])).stdout).result.panes;
  expect(largestPane).toMatchObject({ pane_id, ports: [Number(/\d+/.exec(await readScreen(pane_id))[0])] });
  expect([largestPane.processes.length, largestPane.memory_bytes > 80e6]).toEqual([2, true]);

  const splitParams = { target_pane_id: 'w1:p1', direction: 'right' };
  await expect(call('pane.split', splitParams)).rejects.toMatchObject({
    code: 'memory_pressure',
    message: expect.stringContaining(`largest: ${pane_id}`),
  });
  expect(await getErrorCode((await connect({ origin: 'person' })).call('pane.split', splitParams))).toBe('no error');
  expect(await getErrorCode(createPane())).toBe('no error');
  const pendingSplit = getErrorCode(call('pane.split', { ...splitParams, wait_for_memory_ms: 30_000 }));
  expect(await getErrorCode(call('pane.split', { ...splitParams, wait_for_memory_ms: 1 }))).toBe('memory_pressure');
  await call('pane.close', { pane_id });
  expect(await pendingSplit).toBe('no error');
});

test('scripted spawns are rejected when available memory is below min_available_mb', async () => {
  const { createPane } = await startSession({ config: '[memory]\nmin_available_mb = 100000000' });
  expect(await getErrorCode(createPane())).toBe('memory_pressure');
});

testOnLinux(
  'closing a pane kills its process tree, a daemon is listed with its origin, and prune kills it (Linux)',
  async () => {
    const { call, runCli, home, createPane, waitForText } = await startSession();
    const recordPidCommand = 'echo $! >>pids';
    const script = `trap '' HUP TERM; sleep 600 & ${recordPidCommand}; (sleep 600 & ${recordPidCommand}); trap - TERM; (setsid sleep 600 & ${recordPidCommand}); echo ready; wait`;
    const [pane_id, otherPane] = [await createPane({ command: ['sh', '-c', script] }), await createPane()];
    await waitForText(pane_id, 'ready');
    const pids = readFileSync(`${home}/pids`, 'utf8').trim().split('\n').map(Number);
    onTestFinished(() => pids.filter(isRunning).forEach((pid) => void process.kill(pid, 'SIGKILL')));
    await call('pane.close', { pane_id });
    await expect.poll(() => pids.map(isRunning), LONG_POLL_OPTIONS).toEqual([false, false, true]);
    const { leftovers, panes } = await call('session.usage');
    expect(leftovers).toMatchObject([{ pid: pids[2], origin_pane_id: pane_id, cwd: home }]);
    for (const invalidParams of [{ pid: pids[2], started: '1' }, panes[0].processes[0]]) {
      expect(await getErrorCode(call('session.end_leftover', invalidParams))).toBe('leftover_not_found');
    }

    const runPrune = async (...args) => JSON.parse((await runCli(['prune', ...args])).stdout).result;
    expect(await runPrune('--yes')).toMatchObject({ panes: [], leftovers: [] });
    expect(await runPrune('--idle', '0s')).toMatchObject({ closed: false, panes: [{ pane_id: otherPane }] });
    await runPrune('--idle', '0s', '--yes');
    expect([isRunning(pids[2]), (await call('pane.list')).panes]).toEqual([false, []]);
  },
);

test("an ancestor cgroup's limit counts, and its page cache does not", () => {
  const { home, writeFile } = createScratchHome();
  const files = {
    'a/b/memory.max': 'max',
    'a/memory.max': '1000',
    'a/memory.current': '900',
    'a/memory.stat': 'anon 600\ninactive_file 200\nactive_file 100',
  };
  for (const [path, text] of Object.entries({
    ...files,
    'memory/memory.limit_in_bytes': '50',
    'memory/memory.usage_in_bytes': '20',
  }))
    writeFile(path, `${text}\n`);
  expect(readCgroupMemory('0::/a/b\n', home)).toEqual([{ total_bytes: 1000, available_bytes: 400 }]);
  expect(readCgroupMemory('4:memory:/docker/x\n', home)).toEqual([{ total_bytes: 50, available_bytes: 30 }]);
});

test("rows in the format of macOS's ps are parsed, and zombies are omitted", () => {
  const text =
    '  12  1  12 Ss  2048  1:02.50 Mon Jan  4 10:00:00 2027  /Apps/My App\n  13 12 12 Z 0 0:00.00 Mon Jan  4 10:00:00 2027 (x)\n';
  expect(parsePsOutput(text)).toMatchObject([
    { pid: 12, parent: 1, name: 'My App', cpuMs: 62_500, memoryBytes: 2 ** 21 },
  ]);
});
