/** Factory Droid. It needs an account even for a custom model, so the lab stops at its sign-in screen. */
import type { Agent } from '../lib/types.ts';

export default {
  package: 'droid',
  version: '0.215.0',
  protocol: 'openai-chat',

  buildLaunchConfig: ({ url }) => ({
    files: {
      '.factory/settings.json': {
        customModels: [
          {
            model: 'mock',
            displayName: 'Mock',
            baseUrl: `${url}/v1`,
            apiKey: 'dummy',
            provider: 'generic-chat-completion-api',
          },
        ],
      },
    },
  }),

  screenMatchers: { login: /> Login\n {2}Exit/ },

  scenarios: {
    'sign-in': {
      async run(driver) {
        await driver.waitForState('blocked', driver.getMatcher('login'));
        await driver.sleepSeconds(3);
      },
    },
  },
} satisfies Agent;
