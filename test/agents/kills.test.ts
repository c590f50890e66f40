import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startReconnectingSession } from '../support/recovery.ts';
import { runRepeatedKills } from '../support/repeated-kills.ts';
import { getErrorCode } from '../support/session.ts';

test('100 kills at random moments lose no process and never leave two servers', async () => {
  const recoveryTimesMs = (await runRepeatedKills(100, 700)).sort((a, b) => a - b).map(Math.round);
  console.log(
    `from a kill to a reply: median ${recoveryTimesMs[recoveryTimesMs.length >> 1]} ms, longest ${recoveryTimesMs.at(-1)} ms`,
  );
});

test('600 panes, some failing to start, leak no descriptor or file', async () => {
  const session = await startReconnectingSession();
  const serverPid = await session.getServerPid();
  const countEntries = () =>
    [`/proc/${serverPid}/fd`, `/proc/${session.getHolderPid()}/fd`, `${session.directory}/live/exits`].map(
      (directory) => readdirSync(directory).length,
    );
  const runPaneCycle = async () => {
    await session.call('pane.close', { pane_id: await session.createPane({ command: ['cat'] }) });
    await getErrorCode(session.createPane({ command: ['no-such-program'] }));
  };
  await runPaneCycle();
  const initialCounts = countEntries();
  for (let index = 0; index < 600; index++) await runPaneCycle();
  await expect
    .poll(() => countEntries().map((entryCount, index) => Math.max(entryCount - initialCounts[index], 0)))
    .toEqual([0, 0, 0]);
});
