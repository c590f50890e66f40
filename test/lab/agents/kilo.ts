/** Kilo CLI, a fork of OpenCode with the same tools and dialogs. */
import type { Agent } from '../lib/types.ts';
import opencode, { buildConfigFiles } from './opencode.ts';

export default {
  package: '@kilocode/cli',
  version: '7.7.7',
  protocol: 'openai-chat',

  buildLaunchConfig: (context) => ({
    env: { KILO_DISABLE_MODELS_FETCH: '1' },
    files: buildConfigFiles('kilo', '@kilocode/plugin', context),
  }),

  actions: opencode.actions,
  screenMatchers: opencode.screenMatchers,
  keys: { ...opencode.keys, deny: ['esc', 'enter'] },
  scenarios: opencode.scenarios,
} satisfies Agent;
