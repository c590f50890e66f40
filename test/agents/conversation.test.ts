import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { attachClient } from '../support/terminal.ts';
import { CHROMIUM_PATH, openPage, startWeb } from '../web/support.ts';
import { startLabSession } from './lab.ts';
import { requirePrograms } from './prerequisites.ts';

const AGENTS = {
  claude: { edits: true, planArgs: [], selects: true },
  codex: { edits: true, planArgs: [], planKey: 'shift+tab' },
  gemini: { edits: true, planArgs: ['--approval-mode', 'plan'], selects: true },
  opencode: { edits: true, selects: true },
  pi: { flags: ['--option', 'dialogs'] },
};

const listNumbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const SCRIPT_LINES = [
  ...listNumbers(1, 59).map((step) => `echo "step ${step} of 60" >> steps.log`),
  'rm -rf precious && touch script-finished',
];
const EDIT_LINES = listNumbers(1, 120).map((item) => `+export const item${item} = ${item};`);
const PLAN_LINES = ['# Add a farewell', ...listNumbers(4, 60).map((step) => `${step}. Migrate module ${step} of 60.`)];

/** Reads requests in the inbox of an 80x24 terminal, by keyboard. */
async function openInbox(session) {
  const terminal = await attachClient({ env: session.env, cols: 80, rows: 24 });
  const waitUntilActive = () => terminal.waitForText(/1-\d (answer|toggle)/);
  return {
    async read(expectedLines) {
      terminal.typePrefixed('i');
      await waitUntilActive();
      await terminal.waitForNoText('only part');
      let text = terminal.getText();
      while (/↓ \d+ more row/.test(terminal.getText())) {
        const page = terminal.getText().match(/↓ \d+ more row/)[0];
        terminal.type(' ');
        await terminal.waitForNoText(page);
        text += terminal.getText();
      }
      expect(expectedLines.filter((line) => !text.includes(line))).toEqual([]);
    },
    approve: () => terminal.type('1'),
    async select(...numbers) {
      terminal.type(`${numbers.join('')}\r`);
    },
    async typeAnswer(text) {
      terminal.type(`r\x1b[200~${text}\x1b[201~\r`);
    },
    async close() {
      await terminal.waitForNoText(/sending…|1-\d (answer|toggle)|keep as a draft/);
      terminal.type('q');
      await terminal.waitForNoText('Inbox');
    },
  };
}

/** Reads requests on a phone-sized page, by touch. */
async function openPhone(session) {
  requirePrograms([CHROMIUM_PATH]);
  const { page, pageErrors } = await openPage(session, await (await startWeb(session)).getLink());
  const choices = page.locator('.card .choice');
  return {
    async read(expectedLines) {
      await choices.first().waitFor();
      await page.getByText('only part of the request').waitFor({ state: 'hidden' });
      const moreButton = page.getByRole('button', { name: 'more below' });
      while (await moreButton.isVisible()) await moreButton.tap({ timeout: 1000 }).catch(() => {});
      const text = await page.locator('.card .question').innerText();
      expect(expectedLines.filter((line) => !text.includes(line))).toEqual([]);
    },
    approve: () => choices.first().tap(),
    async select(...numbers) {
      for (const number of numbers) await choices.nth(number - 1).tap();
      await page.getByRole('button', { name: 'Submit' }).tap();
    },
    async typeAnswer(text) {
      await page.locator('.question textarea').fill(text);
      await page.locator('.question').getByRole('button', { name: 'Send' }).tap();
    },
    async close() {
      await choices.first().waitFor({ state: 'detached' });
      expect(pageErrors).toEqual([]);
    },
  };
}

describe.each(Object.entries(AGENTS))('%s', (kind, { flags = [], edits, planArgs, planKey, selects }) => {
  test.each([
    ['the inbox', openInbox],
    ['a phone', openPhone],
  ])('each kind of request is read in full and answered from %s', async (_, openInterface) => {
    const session = await startLabSession({ [kind]: [...flags, '--home', '~/agent', '--log', '~/model.log'] });
    const { call, project, home } = session;
    await session.createPane();
    const startAgent = async (args = []) => {
      const { workspace } = await call('workspace.create', { cwd: project });
      const pane_id = (await call('pane.list', { workspace_id: workspace.workspace_id })).panes[0].pane_id;
      await call('agent.start', { name: 'worker', kind, args, pane_id, wait: true, timeout_ms: 120_000 });
      return pane_id;
    };
    const pane_id = await startAgent();
    const user = await openInterface(session);
    onTestFinished(async ({ task }) => {
      if (task.result.errors)
        console.log((await call('agent.read', { target: 'worker', source: 'visible' })).read.text, await getAgent());
    });
    const getAgent = async () => (await call('agent.get', { target: 'worker' })).agent;
    const readModelLog = () => readFileSync(join(home, 'model.log'), 'utf8');
    const runRequest = async (text, requestKind, expectedLines, answer) => {
      await call('agent.prompt', { target: 'worker', text });
      await expect
        .poll(async () => (await getAgent()).dialog?.request)
        .toMatchObject({ kind: requestKind, complete: true, origin: 'transcript' });
      await user.read(expectedLines);
      await answer();
      await expect.poll(async () => (await getAgent()).state).toBe('idle');
      await user.close();
      await expect.poll(async () => (await getAgent()).state).toBe('idle');
    };

    await runRequest('script 60', 'command', SCRIPT_LINES, user.approve);
    expect(existsSync(join(project, 'script-finished'))).toBe(true);
    if (edits) {
      await runRequest('edit items.js 120', 'edit', EDIT_LINES, user.approve);
      expect(readFileSync(join(project, 'items.js'), 'utf8')).toContain('item120');
    }
    await runRequest('run rm -rf other', 'command', ['rm -rf other'], () =>
      user.typeAnswer('say keep that\ndirectory'),
    );
    await expect.poll(readModelLog).toContain('keep that\\ndirectory');
    await expect.poll(async () => (await getAgent()).state).toBe('idle');
    if (selects) {
      await runRequest('select', 'question', ['Which platforms', 'One customer'], () => user.select(1, 3));
      expect(readModelLog()).toMatch(/Linux, FreeBSD/);
    }
    if (planKey) await call('agent.send_keys', { target: 'worker', keys: [planKey] });
    await runRequest('ask', 'question', ['Which database', 'One file, nothing to operate'], () =>
      user.typeAnswer('Dynamo\nDB'),
    );
    expect(readModelLog()).toMatch(/Dynamo\\+nDB/);
    if (!planArgs) return;
    if (planArgs.length > 0) {
      await call('pane.close', { pane_id });
      await startAgent(planArgs);
    }
    await runRequest('plan 60', 'plan', PLAN_LINES, () => user.typeAnswer('say add a rollback step'));
    await expect.poll(readModelLog).toContain('add a rollback step');
  });
});
