import type { Scenario } from '../lib/types.ts';

/** An 80-row answer streams for 20 s, so its first row scrolls out of the pane: working throughout. */
export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('stream 20');
    await driver.waitForTurnEnd();
  },
} satisfies Scenario;
