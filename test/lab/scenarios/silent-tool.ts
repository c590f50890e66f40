import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then run touch started && sleep 8');
    await driver.waitForDialog('run');
    await driver.approveDialog();
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
