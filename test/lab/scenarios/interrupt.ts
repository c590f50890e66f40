import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 20');
    await driver.sleepSeconds(3);
    await driver.interruptTurn();
    await driver.sleepSeconds(2);
  },
} satisfies Scenario;
