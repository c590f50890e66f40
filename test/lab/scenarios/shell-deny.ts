import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then run rm README.md');
    await driver.waitForDialog('run');
    await driver.triggerTransition(driver.getKeys('deny'));
    await driver.waitForState('idle');
    await driver.sleepSeconds(2);
  },
} satisfies Scenario;
