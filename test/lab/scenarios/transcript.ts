import type { Scenario } from '../lib/types.ts';

/** The transcript viewer, opened first while working and then while idle. */
export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 6');
    await driver.sleepSeconds(1);
    await driver.pressKeys(driver.getKeys('transcript'));
    await driver.sleepSeconds(2);
    await driver.pressKeys(driver.getKeys('transcript'));
    await driver.waitForTurnEnd();
    await driver.pressKeys(driver.getKeys('transcript'));
    await driver.sleepSeconds(2);
    await driver.pressKeys(driver.getKeys('transcript'));
    await driver.sleepSeconds(1);
  },
} satisfies Scenario;
