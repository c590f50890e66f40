import type { Scenario } from '../lib/types.ts';

export default {
  options: { statusLine: true },
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('stream 3 then run touch status.txt then think 2');
    await driver.waitForDialog('run');
    await driver.approveDialog();
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
