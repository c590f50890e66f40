/** Amp. It needs an account, so the lab stops at its sign-in prompt. */
import { join } from 'node:path';
import type { Agent } from '../lib/types.ts';
import droid from './droid.ts';

export default {
  package: '@ampcode/cli',
  version: '0.0.1790142911-g7618fb',
  protocol: 'openai-chat',
  buildLaunchConfig: ({ installDirectory }) => ({
    command: [join(installDirectory, 'node_modules', '@ampcode', `cli-linux-${process.arch}`, 'amp')],
  }),
  screenMatchers: { login: /log in to Amp\? .*:/ },
  scenarios: droid.scenarios,
} satisfies Agent;
