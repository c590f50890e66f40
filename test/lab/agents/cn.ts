/** Continue CLI. */
import type { Agent } from '../lib/types.ts';

const BUSY = /^ [⠀-⣿]{3} +\(.*esc to interrupt/m;
const COMPOSER = /^│ ● [\s\S]*^╰─+╯\n[\s\S]*Continue CLI/m;
const APPROVAL = /No, and tell Continue[\s\S]*^╰─+╯/m;

export default {
  package: '@continuedev/cli',
  version: '1.5.47',
  protocol: 'openai-chat',
  manifest: 'generic',

  buildLaunchConfig: ({ url, home }) => ({
    env: { CONTINUE_CLI_ENABLE_TELEMETRY: '0', CONTINUE_METRICS_ENABLED: '0' },
    args: ['--config', `${home}/.continue/config.yaml`],
    files: {
      '.continue/.onboarding_complete': '',
      // JSON is valid YAML.
      '.continue/config.yaml': {
        name: 'lab',
        version: '1.0.0',
        schema: 'v1',
        models: [
          {
            name: 'mock',
            provider: 'openai',
            model: 'mock',
            apiBase: `${url}/v1`,
            apiKey: 'dummy',
            roles: ['chat'],
            capabilities: ['tool_use'],
          },
        ],
      },
    },
  }),

  actions: {
    run: ({ command }) => ({ name: 'Bash', input: { command } }),
    edit: ({ path, oldContent, addedContent }) => ({
      name: 'Write',
      input: { filepath: path, content: (oldContent ?? '') + addedContent },
    }),
    ask: ({ questions: [{ question, options }] }) => ({
      name: 'AskQuestion',
      input: { question, options: options.map(({ label }) => label) },
    }),
  },

  // The spinner row stays above an open dialog, which replaces the input box.
  screenMatchers: {
    idle: (text) => COMPOSER.test(text) && !BUSY.test(text),
    working: (text) => COMPOSER.test(text) && BUSY.test(text),
    run: APPROVAL,
    edit: APPROVAL,
    ask: /Enter select[\s\S]*^╰─+╯/m,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: 'esc' },
} satisfies Agent;
