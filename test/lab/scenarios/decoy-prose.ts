import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then decoy spinner');
    await driver.waitForTurnEnd();
    await driver.submitPrompt('think 2 then decoy dialog');
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
