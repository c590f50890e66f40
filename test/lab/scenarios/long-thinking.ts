import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('stall 3 then think 9 then say That was harder than it looked.');
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
