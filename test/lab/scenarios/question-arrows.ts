import type { Scenario } from '../lib/types.ts';

/** The selection moves to the second option of a question and stays there until the answer: blocked throughout. */
export default {
  options: { dialogs: true },
  async run(driver) {
    await driver.waitUntilReady();
    if (driver.agent.keys?.planMode) await driver.pressKeys(driver.agent.keys.planMode);
    await driver.submitPrompt('think 2 then ask 1 then think 2');
    await driver.waitForDialog('ask');
    await driver.sleepSeconds(2);
    await driver.pressKeys('down');
    await driver.sleepSeconds(3);
    await driver.approveDialog(driver.agent.keys?.answer ?? 'enter');
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
