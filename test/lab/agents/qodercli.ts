/** Qoder CLI. It needs an account, so the lab stops at its sign-in menu. */
import type { Agent } from '../lib/types.ts';

export default {
  package: '@qoder-ai/qodercli',
  version: '1.1.52',
  protocol: 'openai-chat',
  buildLaunchConfig: () => ({}),
  screenMatchers: { trust: /Trust folder[\s\S]*Esc back/, login: /Sign in to continue[\s\S]*Esc back/ },

  scenarios: {
    'sign-in': {
      async run(driver) {
        await driver.waitForState('blocked', driver.getMatcher('trust'));
        await driver.triggerTransition('enter');
        await driver.waitForState('blocked', driver.getMatcher('login'));
        await driver.sleepSeconds(3);
      },
    },
  },
} satisfies Agent;
