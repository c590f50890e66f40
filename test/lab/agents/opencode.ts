/** OpenCode. */
import type { Agent, LaunchContext, Options } from '../lib/types.ts';
import { replaceStubWithBinary } from './shared/install.ts';
import { MIMIC_SCENARIO } from './shared/scenarios.ts';

const BUSY = /╹▀.*\n *[■⬝]{8}/;

const buildSettings = (url: string, options: Options) => ({
  model: 'lab/mock',
  autoupdate: false,
  snapshot: false,
  provider: {
    lab: {
      npm: '@ai-sdk/openai-compatible',
      name: 'Lab',
      options: { baseURL: `${url}/v1`, apiKey: 'dummy', headers: { connection: 'close' } }, // It can hang on an idle connection.
      models: { mock: { name: 'Mock', reasoning: true, limit: { context: 128000, output: 8000 } } },
    },
  },
  // By default neither tool needs approval.
  permission: options.allow ? { bash: 'allow', edit: 'allow' } : { bash: 'ask', edit: 'ask' },
});

/** Also used by Kilo, a fork. The lock file prevents an install of the plugin package `sdk` at startup. */
export const buildConfigFiles = (name: string, sdk: string, { url, options }: LaunchContext) => ({
  [`.config/${name}/${name}.json`]: buildSettings(url, options),
  [`.config/${name}/package-lock.json`]: { packages: { '': { dependencies: { [sdk]: '*' } } } },
  [`.config/${name}/node_modules/.keep`]: '',
});

export default {
  package: 'opencode-ai',
  version: '1.19.6',
  protocol: 'openai-chat',

  completeInstall: (directory) =>
    replaceStubWithBinary(directory, 'opencode-ai/bin/opencode.exe', `opencode-linux-${process.arch}/bin/opencode`),

  buildLaunchConfig: (context) => ({
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1' },
    files: buildConfigFiles('opencode', '@opencode-ai/plugin', context),
  }),

  actions: {
    run: ({ command }) => ({ name: 'bash', input: { command, description: 'Run the requested command' } }),
    edit: ({ path, oldContent, addedContent }) => ({
      name: 'write',
      input: { filePath: path, content: (oldContent ?? '') + addedContent },
    }),
    ask: ({ questions }) => ({
      name: 'question',
      input: { questions: questions.map(({ multiSelect, ...question }) => ({ ...question, multiple: multiSelect })) },
    }),
  },
  customActions: {
    mimic: () => ({
      text: 'My own screen can read:\n\n```\n△ Permission required\n$ make clean\nAllow once   Allow always   Reject   enter confirm\n■■■■⬝⬝⬝⬝  esc interrupt\n```',
    }),
  },

  screenMatchers: {
    idle: (text) => /╹▀▀▀.*\n[\s\S]*ctrl\+p/.test(text) && !BUSY.test(text),
    working: BUSY,
    run: /Allow once/,
    edit: /Allow once/,
    ask: /esc[\s\S]*dismiss/,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: ['esc', 'esc'], answerTwo: ['enter', 'enter', 'enter'] },
  scenarios: { mimic: MIMIC_SCENARIO },
} satisfies Agent;
