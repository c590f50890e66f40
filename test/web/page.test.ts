import { once } from 'node:events';
import { expect, test } from 'vitest';
import { startMock } from '../support/agents.ts';
import { startReconnectingSession } from '../support/recovery.ts';
import { isChromiumMissing, openPage, startWeb } from './support.ts';

test.skipIf(isChromiumMissing)(
  'in Chromium: a tap on a choice that has just appeared is reported as ignored',
  async () => {
    const session = await startReconnectingSession();
    const mock = await startMock(session);
    const { page } = await openPage(session, await (await startWeb(session)).getLink());
    await page.locator('[data-link=live]').waitFor();
    // The page clicks the button as soon as it appears, because a round trip could outlast the inactive state.
    await page.evaluate(() => {
      new MutationObserver((_, observer) => {
        const choice = document.querySelector<HTMLElement>('.choice');
        if (!choice) return;
        observer.disconnect();
        document.body.dataset.choiceOpacity = getComputedStyle(choice).opacity;
        choice.click();
      }).observe(document.body, { childList: true, subtree: true });
    });
    await mock.sendPrompt('ask');
    await page.getByText('Ignored: the choices had just changed or moved.').waitFor();
    expect(await page.locator('body').getAttribute('data-choice-opacity')).toBe('0.6');
    await page.getByRole('button', { name: 'No', exact: true }).tap();
    await expect.poll(() => session.readScreen(mock.target)).toContain('chose No');
  },
);

test.skipIf(isChromiumMissing)(
  'in Chromium: answer, prompt, type, read history, reconnect, revoke the token',
  async () => {
    const session = await startReconnectingSession();
    const mock = await startMock(session);
    const pane_id = await session.createPane({ label: '<b>shell</b>' });
    const { cols, rows } = await session.getPane(pane_id);
    const web = await startWeb(session);
    await mock.sendPrompt('ask');
    const { page, pageErrors } = await openPage(session, await web.getLink());
    const waitForText = (text) => page.getByText(text, { exact: true }).first().waitFor({ state: 'attached' });
    const sendText = async (text) => {
      await page.locator('textarea:visible').fill(text);
      await page.keyboard.press('Control+Enter');
    };
    await page.getByRole('button', { name: 'Yes, always' }).tap();
    expect(page.url()).not.toContain('token');
    await waitForText('chose Yes, always');
    await sendText('héllo');
    await expect.poll(mock.readReceived).toContain('héllo');

    await page.getByRole('link', { name: '<b>shell</b>' }).tap();
    await waitForText('$');
    await sendText("seq 1000 1600; echo '<i>é</i>'; sleep 100");
    await waitForText('<i>é</i>');
    await page.getByRole('button', { name: 'ctrl+c' }).tap();
    await waitForText('^C');
    await expect
      .poll(() =>
        page.locator('.terminal .screen').evaluate((screen) => {
          screen.scrollTop = 0;
          return Array.from(screen.querySelectorAll('.rows > div'), (row) => row.textContent).filter((text) =>
            /^1\d{3}$/.test(text),
          );
        }),
      )
      .toEqual(Array.from({ length: 601 }, (_, index) => String(1000 + index)));
    expect(await session.getPane(pane_id)).toMatchObject({ cols, rows });

    await session.crashServer();
    await session.call('pane.send_text', { pane_id, text: 'echo after crash\r' });
    await waitForText('after crash');
    web.child.kill();
    await once(web.child, 'exit');
    await waitForText('Connecting…');
    await sendText('echo never');
    await waitForText('Not connected, so nothing was sent.');
    await startWeb(session, ['--port', new URL(web.origin).port]);
    await page.locator('[data-link=live]').waitFor();
    // Input is ordered, so anything resent on reconnection would have arrived before this.
    await page.getByRole('button', { name: 'ctrl+c' }).tap();
    await expect.poll(() => session.readText(pane_id)).toMatch(/after crash.*\^C/s);
    expect((await session.call('pane.read', { pane_id, source: 'visible' })).read.text).not.toContain('never');

    await page.context().grantPermissions(['notifications']);
    await page.evaluate(() => Object.assign(document, { hasFocus: () => false }) && undefined);
    await session.call('notification.show', { title: 'Look here' });
    const getNotificationTitles = async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title }) => title);
    await expect.poll(() => page.evaluate(getNotificationTitles)).toContain('Look here');

    await session.runCli(['web', 'revoke']);
    await page.getByText('has been revoked').waitFor();
    expect(pageErrors).toEqual([]);
  },
);
