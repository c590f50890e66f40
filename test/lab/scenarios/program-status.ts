import type { Scenario } from '../lib/types.ts';

/** The terminal answers the OSC 7501 query, so agents that send it report their own state. */
export default {
  options: { programStatus: true },
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then run touch osc.txt then think 2');
    await driver.waitForDialog('run');
    await driver.approveDialog();
    await driver.waitForTurnEnd();
    await driver.submitPrompt('think 20');
    await driver.interruptTurn();
    await driver.sleepSeconds(2);
  },
} satisfies Scenario;
