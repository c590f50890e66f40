import { expect, test } from 'vitest';
import { startMock } from '../support/agents.ts';
import { startSessionWithRepository } from '../support/repositories.ts';
import { isChromiumMissing, openPage, startWeb } from './support.ts';

test.skipIf(isChromiumMissing)('in Chromium: read a diff, comment on a line, reload, and send', async () => {
  const session = await startSessionWithRepository({
    files: { 'shop/cart.js': 'const tax = 0;\nconst total = sum(items);\n' },
  });
  session.writeFile(
    'shop/cart.js',
    'const tax = 0;\nconst total = round(items);\n<img src=x onerror=alert(1)>\x1b[2J\n',
  );
  const mock = await startMock(session, [], { cwd: session.cwd });
  const { page, pageErrors } = await openPage(session, await (await startWeb(session)).getLink());
  await page.locator('.panes .heading').first().tap();
  await page.getByRole('button', { name: 'Diff' }).tap();
  await page.getByText('<img src=x onerror=alert(1)><U+001B>[2J').waitFor();
  expect(await page.locator('mark').allTextContents()).toEqual(['sum', 'round']);
  await page.locator('mark').last().tap();
  await page.getByLabel('Comment').fill('Round to <b>cents</b>');
  await page.getByRole('button', { name: 'Save' }).tap();
  await page.locator('.review-comment').waitFor();
  await page.reload();
  await page.getByRole('button', { name: 'Diff' }).tap();
  await page.getByText('Round to <b>cents</b>').waitFor();
  await page.getByRole('button', { name: 'Send 1 comment' }).tap();
  await page.getByText('Sent 1 comment').waitFor();
  expect(mock.readReceived()).toEqual([
    expect.stringMatching(/cart.js:2\s> const total = round\(items\);\sRound to <b>/),
  ]);
  expect(pageErrors).toEqual([]);
});
