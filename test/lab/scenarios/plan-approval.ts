import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    if (driver.agent.keys?.planMode) await driver.pressKeys(driver.agent.keys.planMode);
    await driver.submitPrompt('think 2 then plan then think 2');
    await driver.waitForDialog('plan');
    await driver.approveDialog();
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
