import type { Scenario } from '../lib/types.ts';

/** The selection moves inside a permission dialog and returns to the first option: blocked throughout. */
export default {
  options: { dialogs: true },
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then run rm -rf build then think 2');
    await driver.waitForDialog('run');
    await driver.sleepSeconds(2);
    await driver.pressKeys('down');
    await driver.sleepSeconds(3);
    await driver.pressKeys('up');
    await driver.sleepSeconds(2);
    await driver.approveDialog();
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
