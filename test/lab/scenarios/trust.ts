import type { Scenario } from '../lib/types.ts';

export default {
  options: { untrusted: true },
  async run(driver) {
    await driver.waitForState('blocked', driver.getMatcher('trust'));
    await driver.triggerTransition(driver.agent.keys?.trust ?? 'enter');
    await driver.waitUntilReady();
    await driver.sleepSeconds(2);
  },
} satisfies Scenario;
