import type { Scenario } from '../lib/types.ts';

export default {
  options: { retries: 3 },
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('fail 500');
    driver.addMarker('any', (await driver.waitForMockEvent('failed', { attempt: 4 })).time);
    await driver.waitForState('idle');
    await driver.sleepSeconds(2);
  },
} satisfies Scenario;
