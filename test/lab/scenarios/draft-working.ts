import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 3 then stream 4');
    await driver.sleepSeconds(1);
    await driver.typeText('Do you want to proceed? 1. Yes');
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
