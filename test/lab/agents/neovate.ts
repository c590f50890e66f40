/** Neovate Code. */
import type { Agent } from '../lib/types.ts';
import { buildFailureScenario } from './shared/scenarios.ts';

const BUSY = /\(Esc to cancel[,)]/;
const COMPOSER = /^─+\n>[\s\S]*^─+\n +\[openai/m;
const APPROVAL = /what to do differently\s+Esc to exit/;

export default {
  package: '@neovate/code',
  version: '0.28.5',
  protocol: 'openai-chat',
  manifest: 'generic',

  buildLaunchConfig: ({ url }) => ({
    env: { OPENAI_API_KEY: 'dummy', OPENAI_API_BASE: `${url}/v1` },
    files: { '.neovate/config.json': { model: 'openai/gpt-4o', autoUpdate: false } },
  }),

  actions: {
    run: ({ command }) => ({ name: 'bash', input: { command } }),
    edit: ({ path, oldContent, addedContent }) => ({
      name: 'write',
      input: { file_path: path, content: (oldContent ?? '') + addedContent },
    }),
    ask: ({ questions }) => ({ name: 'AskUserQuestion', input: { questions } }),
  },

  screenMatchers: {
    idle: (text) => COMPOSER.test(text) && !BUSY.test(text),
    working: (text) => COMPOSER.test(text) && BUSY.test(text),
    run: APPROVAL,
    edit: APPROVAL,
    ask: /Enter to select · .*Esc to cancel/,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: 'esc' },
  scenarios: { 'api-failure': buildFailureScenario(401, 1) },
} satisfies Agent;
