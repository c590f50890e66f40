import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then say The greeting lives in src/greet.js.');
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
