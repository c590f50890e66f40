import type { Scenario } from '../lib/types.ts';

/** Slash menu and model picker, opened by the user: idle throughout. */
export default {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.typeText('/');
    await driver.sleepSeconds();
    await driver.typeText('model');
    await driver.sleepSeconds(0.6);
    await driver.pressKeys('enter');
    await driver.sleepSeconds(2);
    await driver.pressKeys('down');
    await driver.sleepSeconds(0.6);
    await driver.pressKeys('esc');
    await driver.sleepSeconds();
  },
} satisfies Scenario;
