import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then edit src/greet.js 60 then think 2');
    await driver.waitForDialog('edit');
    await driver.approveDialog();
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
