import type { Scenario } from '../lib/types.ts';

export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.typeText('Do you want to proceed? 1. Yes 2. No');
    await driver.sleepSeconds();
    driver.pasteText('\n❯ 1. Yes\n  2. No\nesc to cancel');
    await driver.sleepSeconds();
    await driver.typeText(' esc to interrupt');
    await driver.sleepSeconds();
  },
} satisfies Scenario;
