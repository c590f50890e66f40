import type { Scenario } from '../lib/types.ts';

export default {
  agents: ['codex'],
  options: { inline: true },
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('stream 3 then run touch inline.txt then think 2');
    await driver.waitForDialog('run');
    await driver.approveDialog();
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
