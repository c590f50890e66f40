import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 4 then stream 4');
    await driver.sleepSeconds();
    await driver.resizeTerminal(60, 20);
    await driver.sleepSeconds(3);
    await driver.resizeTerminal(130, 40);
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
