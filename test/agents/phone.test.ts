import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHROMIUM_PATH, openPage, startWeb } from '../web/support.ts';
import { startLabSession } from './lab.ts';
import { requirePrograms } from './prerequisites.ts';

test("Claude Code's dialog is approved from a phone-sized Chromium", async () => {
  requirePrograms([CHROMIUM_PATH]);
  const session = await startLabSession({ claude: [] });
  await session.call('agent.start', { name: 'api', kind: 'claude', cwd: session.project, timeout_ms: 120_000 });
  const { page, pageErrors } = await openPage(session, await (await startWeb(session)).getLink());
  await session.call('agent.prompt', { target: 'api', text: 'run touch approved.txt' });
  await page.locator('.card', { hasText: 'touch approved.txt' }).waitFor();
  await page.getByRole('button', { name: 'Yes', exact: true }).tap();
  await page.locator('.card .status.done').waitFor();
  expect(existsSync(join(session.project, 'approved.txt'))).toBe(true);
  expect(pageErrors).toEqual([]);
});
