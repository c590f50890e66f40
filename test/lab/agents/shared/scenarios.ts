import type { ErrorStatus, Options, Scenario } from '../../lib/types.ts';

/** For an agent whose turn continues after a permission dialog, whether `answer` approves or denies the command. */
export const buildPermissionScenario = (answer: 'approve' | 'deny', options?: Options): Scenario => ({
  options: { dialogs: true, ...options },
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then run rm -rf build then think 2');
    await driver.waitForDialog('run');
    await driver.triggerTransition(driver.getKeys(answer));
    await driver.waitForState('working');
    await driver.waitForTurnEnd();
  },
});

/** For an agent with a `mimic` action: the reply quotes its own dialog and spinner, and then a draft resembles a dialog. */
export const MIMIC_SCENARIO: Scenario = {
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt('think 2 then mimic');
    await driver.waitForTurnEnd();
    await driver.typeText('Do you want to proceed? 1. Yes 2. No, esc to cancel');
    await driver.sleepSeconds();
  },
};

/** For an agent that gives up after a fixed `attemptCount` of model requests that fail with `status`. */
export const buildFailureScenario = (status: ErrorStatus, attemptCount: number): Scenario => ({
  async run(driver) {
    await driver.waitUntilReady();
    await driver.submitPrompt(`fail ${status}`);
    driver.addMarker('any', (await driver.waitForMockEvent('failed', { attempt: attemptCount })).time);
    await driver.waitForState('idle');
    await driver.sleepSeconds(2);
  },
});
