import { expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../support/recovery.ts';
import { COVEY, startSession } from '../support/session.ts';
import { AGENT_LAB_CACHE, LAB, LOOPBACK_ONLY, prepareAgents } from './lab.ts';

// Teammates are spawned by their real path, not the shim, so the server itself runs in the lab.
const LAB_SCRIPT = `PATH=$PATH:/usr/sbin:/sbin exec "$0" run claude --home "$HOME" --option teams --host -- "$@"`;

test.each([
  { placement: 'beside it', prefix: [], width: 167 },
  { placement: 'in a workspace of their own', prefix: ['env', '-u', 'TMUX'], width: expect.any(Number) },
])("Claude Code's teammates open as panes $placement, each with its own status", async ({ prefix, width }) => {
  await prepareAgents('claude');
  const { call, createPane, readScreen } = await startSession({
    env: { AGENT_LAB_CACHE },
    wrapper: [...LOOPBACK_ONLY, 'sh', '-c', LAB_SCRIPT, LAB],
  });
  const leadPaneId = await createPane({
    command: [COVEY, 'tmux-shim', '--', ...prefix, 'claude', '--teammate-mode', 'tmux'],
    size: { cols: 240, rows: 70 },
  });
  const listPanes = async () => (await call('pane.list')).panes;
  // Claude Code writes to its home directory on exit, so it must exit before that directory is removed.
  onTestFinished(async () => {
    const jobs = await Promise.all((await listPanes()).map(({ pane_id }) => call('pane.process_info', { pane_id })));
    const pids = jobs.flatMap(({ process_info }) => process_info.foreground_processes.map(({ pid }) => pid));
    await call('server.stop');
    await expect.poll(() => pids.filter(isAlive)).toEqual([]);
  });
  const listTeammateStates = async () => (await listPanes()).slice(1).map(({ agent, state }) => `${agent} ${state}`);
  const waitForTeammateStates = (...expectedStates) =>
    expect
      .poll(listTeammateStates, { timeout: 60_000 })
      .toEqual(expectedStates)
      .catch(async (error) => {
        const screens = await Promise.all((await listPanes()).map(({ pane_id }) => readScreen(pane_id)));
        throw new Error(`${error.message}\n${screens.join('\n----\n')}`);
      });
  await call('pane.wait_for_output', { pane_id: leadPaneId, match: { type: 'substring', value: 'for shortcuts' } });
  await call('pane.run', { pane_id: leadPaneId, command: 'team think 200' });
  await waitForTeammateStates('claude working');
  await call('pane.run', { pane_id: leadPaneId, command: 'team say hello' });
  await waitForTeammateStates('claude working', 'claude idle');
  expect((await listPanes()).slice(1).map(({ label, cols }) => [label, cols])).toEqual([
    ['reviewer', width],
    [expect.stringMatching(/^reviewer/), width],
  ]);
});
