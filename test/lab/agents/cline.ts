/** Cline CLI. */
import type { Agent } from '../lib/types.ts';
import { buildPermissionScenario } from './shared/scenarios.ts';

const BUSY = /^ [⠀-⣿] /m;
const COMPOSER = /───.*\n *❯ [\s\S]*───[\s\S]*Auto-approve/;

export default {
  package: 'cline',
  version: '3.0.76',
  protocol: 'openai-chat',

  buildLaunchConfig: ({ url, options }) => ({
    env: {
      CLINE_SESSION_BACKEND_MODE: 'local',
      CLINE_NO_AUTO_UPDATE: '1',
      ...(!options.advert && { CLINE_DISABLE_CLINE_PASS_NOTICE: '1' }),
    },
    args: ['--auto-approve', 'false'], // By default no tool call needs approval.
    files: {
      '.cline/data/settings/providers.json': {
        version: 1,
        lastUsedProvider: 'openai-compatible',
        providers: {
          'openai-compatible': {
            settings: { provider: 'openai-compatible', apiKey: 'dummy', model: 'mock', baseUrl: `${url}/v1` },
            updatedAt: '2026-01-01T00:00:00.000Z',
            tokenSource: 'manual',
          },
        },
      },
    },
  }),

  extractPrompt: (text) => text.replace(/<hook_context[\s\S]*<\/hook_context>|<\/?user_input[^>]*>/g, '').trim(),

  actions: {
    run: ({ command }) => ({ name: 'run_commands', input: { commands: [command] } }),
    edit: ({ path, oldContent, addedContent }) => ({
      name: 'editor',
      input: {
        path,
        ...(oldContent !== null && { old_text: oldContent }),
        new_text: (oldContent ?? '') + addedContent,
      },
    }),
    ask: ({ questions: [{ question, options }] }) => ({
      name: 'ask_question',
      input: { question, options: options.map(({ label }) => label) },
    }),
  },

  screenMatchers: {
    idle: (text) => COMPOSER.test(text) && !BUSY.test(text),
    working: (text) => COMPOSER.test(text) && BUSY.test(text),
    run: /\[n\] Deny/,
    edit: /\[n\] Deny/,
    ask: /Type a response/,
  },
  keys: { approve: 'y', deny: 'n', interrupt: 'esc' },
  scenarios: { 'shell-deny': buildPermissionScenario('deny') },
} satisfies Agent;
