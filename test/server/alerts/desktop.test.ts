import { expect, test } from 'vitest';
import { startMock } from '../../support/agents.ts';
import { isDesktopMissing, startDesktop } from '../../support/desktop.ts';
import { startSession } from '../../support/session.ts';

test.skipIf(isDesktopMissing)(
  'a real daemon shows markup literally, a click focuses the pane, and closing the pane withdraws the notification (needs dunst)',
  async () => {
    const desktop = await startDesktop();
    const session = await startSession(desktop);
    await session.call('notification.show', { title: '--é', body: String.raw`<b>a</b> & \101` });
    await expect.poll(desktop.drainNotifications).toEqual([String.raw`--é: &lt;b&gt;a&lt;/b&gt; &amp; \101`]);

    await session.createPane({ command: ['cat'] });
    const firstAgent = await startMock(session, ['--trust']);
    await expect.poll(desktop.getDisplayedCount).toBe(1);
    desktop.clickNotification();
    await expect.poll(async () => (await session.getPane(firstAgent.target)).focused).toBe(true);
    desktop.drainNotifications();

    const secondAgent = await startMock(session, ['--trust']);
    await expect.poll(desktop.getDisplayedCount).toBe(1);
    await session.call('pane.close', { pane_id: secondAgent.target });
    await expect.poll(desktop.getDisplayedCount).toBe(0);
  },
);
