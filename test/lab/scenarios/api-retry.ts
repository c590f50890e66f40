import type { Scenario } from '../lib/types.ts';

export default {
  options: { retries: 5 },
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('fail 500 2 then say Third time lucky.');
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
