import { expect, test } from 'vitest';
import { RECORDER_FILES, startRecorder } from '../support/agents.ts';
import { startSession } from '../support/session.ts';
import { isChromiumMissing, openPage, startWeb } from './support.ts';

test.skipIf(isChromiumMissing)('in Chromium: requests, drafts, recipients, passwords and installation', async () => {
  const session = await startSession({ files: RECORDER_FILES });
  const agent = await startRecorder(session, { label: 'api' });
  const pane_id = await session.createPane({ label: 'shell' });
  const web = await startWeb(session);
  await agent.runTurn('script 80');
  const { page, pageErrors } = await openPage(session, await web.getLink());
  const tapWhenActive = (name) => page.getByRole('button', { name, exact: true }).tap();
  const field = page.locator('.terminal > .prompt textarea');
  const goBack = () => page.getByRole('link', { name: 'Back to the inbox' }).tap();

  await page.getByRole('button', { name: 'more below' }).waitFor();
  expect(await page.locator('.request-text').innerText()).toContain('rm -rf precious');
  expect(await page.locator('.warning:visible').count()).toBe(0);
  await tapWhenActive('Yes');
  await page.getByText('You have not scrolled to the end').waitFor();
  expect(agent.readReceived()).toEqual(['script 80']);
  await tapWhenActive('Answer anyway');
  await agent.waitForStatus('done');

  await page.getByRole('link', { name: 'api' }).tap();
  await page.locator('.terminal').getByText('chose Yes').waitFor();
  await field.pressSequentially('echo <b>one</b>\ntwo');
  await goBack();
  await page.getByRole('link', { name: 'api' }).tap();
  await tapWhenActive('Send');
  await expect.poll(() => agent.readReceived().at(-1)).toBe('echo <b>one</b>\ntwo');
  await page.locator('.terminal').getByText('<b>one</b>').nth(1).waitFor();

  await goBack();
  await page.getByRole('link', { name: 'shell' }).tap();
  await session.call('pane.run', { pane_id, command: 'cat' });
  await page.getByPlaceholder('Line for cat').fill('touch wrong-recipient');
  await session.call('pane.send_keys', { pane_id, keys: ['ctrl+d'] });
  await page.getByText('This text was written for something else').waitFor();
  await tapWhenActive('Send');
  await page.getByText('Not sent.').waitFor();
  await field.fill('');

  await session.call('pane.run', { pane_id, command: `bash -c 'read -rsp "Password: " p; echo "length \${#p}"'` });
  await page.locator('.prompt input[type=password]:visible').fill('hunter2');
  await page.keyboard.press('Enter');
  await session.waitForText(pane_id, 'length 7');
  await tapWhenActive('Keys');
  await page.keyboard.type('echo raw$((1+1))\n');
  await session.waitForText(pane_id, 'raw2');
  expect(await session.readScreen(pane_id)).not.toMatch(/wrong-recipient|hunter2/);

  const devTools = await page.context().newCDPSession(page);
  const { installabilityErrors } = await devTools.send('Page.getInstallabilityErrors');
  // Playwright's contexts are incognito, in which no page can be installed.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  expect(JSON.parse((await devTools.send('Page.getAppManifest')).data)).toMatchObject({ display: 'standalone' });

  const readOnlyPage = await page.context().newPage();
  await readOnlyPage.goto(await web.getLink('--read-only'));
  await readOnlyPage.locator('[data-link=live]').waitFor();
  const laterPage = await page.context().newPage();
  await laterPage.goto(web.origin);
  await laterPage.getByRole('link', { name: 'shell' }).tap();
  await laterPage.getByRole('button', { name: 'Send' }).waitFor();
  expect(pageErrors).toEqual([]);
});
