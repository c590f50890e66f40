/** GitHub Copilot CLI in its bring-your-own-provider offline mode. */
import type { Agent, Question } from '../lib/types.ts';
import { MIMIC_SCENARIO } from './shared/scenarios.ts';

const BUSY = /╹▀+\n [○◎◉●] /;

const buildFormField = ({ header, question, options }: Question) => [
  header,
  { type: 'string', title: question, enum: options.map(({ label }) => label) },
];

export default {
  package: '@github/copilot',
  version: '1.0.102',
  protocol: 'openai-chat',

  buildLaunchConfig: ({ url, cwd, options }) => ({
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_MODEL: 'mock',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '128000',
      COPILOT_PROVIDER_MAX_OUTPUT_TOKENS: '8000',
    },
    files: { '.copilot/config.json': { trustedFolders: options.untrusted ? [] : [cwd] } },
  }),

  actions: {
    run: ({ command }) => ({ name: 'bash', input: { command, description: 'Run the requested command' } }),
    edit: ({ path, oldContent, addedContent }) =>
      oldContent === null
        ? { name: 'create', input: { path, file_text: addedContent } }
        : { name: 'edit', input: { path, old_str: oldContent, new_str: oldContent + addedContent } },
    ask: ({ questions }) => ({
      name: 'ask_user',
      input: {
        message: 'A few choices before I go on.',
        requestedSchema: { properties: Object.fromEntries(questions.map(buildFormField)) },
      },
    }),
  },
  customActions: {
    mimic: () => ({
      text: 'My own screen can read:\n\n```\n◎ Working · 198 B esc esc interrupt\nDo you want to run this command?\n❯ 1. Yes\n  2. No\n↑/↓ to navigate · enter to select · esc to cancel\n```',
    }),
  },

  screenMatchers: {
    idle: (text) => /╹▀+\n[\s\S]*(Interactive|\/ commands|@ files)/.test(text) && !BUSY.test(text),
    working: BUSY,
    run: /to navigate/,
    edit: /to navigate/,
    ask: /ctrl\+d\s+decline/,
    trust: /Do you trust[\s\S]*to navigate/,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: ['esc', 'esc'], answerTwo: ['enter', 'enter'] },
  scenarios: { mimic: MIMIC_SCENARIO },
} satisfies Agent;
