/** Nanocoder. */
import type { Agent } from '../lib/types.ts';
import { buildFailureScenario } from './shared/scenarios.ts';

const BUSY = /^┃ . Press Esc to cancel/m;
const COMPOSER = /^┃ [\s\S]*^▶ normal mode on/m;
const APPROVAL = /No, cancel execution\s+Press Escape to cancel/;

export default {
  package: '@nanocollective/nanocoder',
  version: '1.30.0',
  protocol: 'openai-chat',
  manifest: 'generic',

  buildLaunchConfig: ({ url, cwd, options }) => ({
    files: {
      '.config/nanocoder/agents.config.json': {
        nanocoder: { providers: [{ name: 'lab', baseUrl: `${url}/v1`, apiKey: 'dummy', models: ['mock'] }] },
      },
      '.config/nanocoder/nanocoder-preferences.json': {
        lastProvider: 'lab',
        lastModel: 'mock',
        trustedDirectories: options.untrusted ? [] : [cwd],
      },
    },
  }),

  actions: {
    run: ({ command }) => ({ name: 'execute_bash', input: { command } }),
    edit: ({ path, oldContent, addedContent }) => [
      ...(oldContent === null ? [] : [{ name: 'read_file', input: { path } }]),
      { name: 'write_file', input: { path, content: (oldContent ?? '') + addedContent } },
    ],
    ask: ({ questions: [{ question, options }] }) => ({
      name: 'ask_user',
      input: { question, options: options.map(({ label }) => label) },
    }),
  },

  screenMatchers: {
    idle: (text) => COMPOSER.test(text) && !BUSY.test(text),
    working: (text) => COMPOSER.test(text) && BUSY.test(text),
    run: APPROVAL,
    edit: APPROVAL,
    ask: /Enter to select · Esc to cancel/,
    trust: /No, exit/,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: 'esc', trust: 'enter' },
  scenarios: { 'api-failure': buildFailureScenario(500, 3) },
} satisfies Agent;
