import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('stream 8');
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
