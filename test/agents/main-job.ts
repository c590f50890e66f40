import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { DESKTOP_PROGRAMS, startDesktop } from '../support/desktop.ts';
import { COVEY } from '../support/session.ts';
import { attachClient } from '../support/terminal.ts';
import { startLabSession } from './lab.ts';
import { requirePrograms } from './prerequisites.ts';

/** Starts Claude Code and Codex, detaches, is notified, reattaches and approves. `covey` is the executable to use. */
export async function runMainJob({ covey = COVEY, searchPath = undefined } = {}) {
  requirePrograms(DESKTOP_PROGRAMS);
  const desktop = await startDesktop();
  const { env, project, call } = await startLabSession({ claude: [], codex: [] }, { ...desktop, covey, searchPath });
  const getAgent = async (target) => (await call('agent.get', { target })).agent;
  const waitForState = (target, state) => expect.poll(async () => (await getAgent(target)).state).toBe(state);

  let terminal = await attachClient({ covey, env, cwd: project, cols: 140, rows: 40 });
  terminal.type('claude\r');
  await waitForState('claude', 'idle');
  terminal.typePrefixed('c');
  await expect.poll(async () => (await call('pane.current')).pane.pane_id).toBe('w1:p2');
  terminal.type('codex\r');
  await waitForState('codex', 'idle');
  for (const [tab, kind] of [
    ['1', 'claude'],
    ['2', 'codex'],
  ]) {
    terminal.typePrefixed(tab);
    await expect.poll(async () => (await getAgent(kind)).focused).toBe(true);
    terminal.type(`\x1b[200~think 6 then run touch by-${kind} then think 6\x1b[201~`);
    await terminal.waitForText(`by-${kind}`);
    terminal.type('\r');
    await waitForState(kind, 'working');
  }
  terminal.pty.close();

  await expect
    .poll(() => desktop.drainNotifications().sort())
    .toEqual([
      expect.stringMatching(/^claude in project needs permission: .*touch by-claude/),
      expect.stringMatching(/^codex in project needs permission: .*touch by-codex/),
    ]);

  terminal = await attachClient({ covey, env, cwd: project, cols: 140, rows: 40 });
  await terminal.waitForText('2 need you');
  for (const _ of ['first', 'second']) {
    const previousPaneId = (await call('pane.current')).pane.pane_id;
    terminal.typePrefixed('a');
    await expect.poll(async () => (await call('pane.current')).pane.pane_id).not.toBe(previousPaneId);
    const { pane } = await call('pane.current');
    await terminal.waitForText(new RegExp(`touch by-${pane.agent}[^]*1\\. Yes`));
    terminal.type('\r');
    await waitForState(pane.agent, 'working');
  }
  terminal.typePrefixed('d');
  expect(await terminal.exited).toBe(0);

  await expect
    .poll(() => desktop.drainNotifications().slice(2).sort())
    .toEqual([
      expect.stringMatching(/^claude in project finished/),
      expect.stringMatching(/^codex in project finished/),
    ]);
  expect(['claude', 'codex'].map((kind) => existsSync(`${project}/by-${kind}`))).toEqual([true, true]);
}
