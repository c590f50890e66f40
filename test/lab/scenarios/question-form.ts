import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    if (driver.agent.keys?.planMode) await driver.pressKeys(driver.agent.keys.planMode);
    await driver.submitPrompt('think 2 then ask 2 then think 2');
    await driver.waitForDialog('ask');
    await driver.approveDialog(driver.agent.keys?.answerTwo);
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
