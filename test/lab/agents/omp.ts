/** Oh My Pi, a fork of Pi that runs on Bun. */

import { installPackage } from '../lib/install.ts';
import type { Agent } from '../lib/types.ts';
import { buildRuntimePath } from './shared/install.ts';
import { buildPermissionScenario } from './shared/scenarios.ts';

const BUN_PACKAGE = `@oven/bun-linux-${process.arch === 'arm64' ? 'aarch64' : process.arch}`;
const BUSY = /^ [⠀-⣿] \d+\w.* > /m;
const APPROVAL = /^╭─ Allow tool: [\s\S]*^╰─+╯/m;
const QUESTION = /^╭─ Ask [\s\S]*^╰─+╯/m;
const AUXILIARY_REQUEST = /^<(title-request|composer-prediction)>/;

export default {
  package: '@oh-my-pi/pi-coding-agent',
  version: '19.9.4',
  protocol: 'openai-chat',
  completeInstall: (directory) => installPackage(directory, `${BUN_PACKAGE}@1.5.0`),

  buildLaunchConfig: ({ url, installDirectory }) => ({
    env: { PATH: buildRuntimePath(installDirectory, BUN_PACKAGE) },
    // JSON is valid YAML.
    files: {
      '.omp/agent/models.yml': {
        providers: {
          lab: {
            baseUrl: `${url}/v1`,
            api: 'openai-completions',
            apiKey: 'dummy',
            models: [{ id: 'mock', reasoning: true }],
          },
        },
      },
      '.omp/agent/config.yml': {
        modelRoles: { default: 'lab/mock' },
        startup: { setupWizard: false, checkUpdate: false },
        tools: { approvalMode: 'always-ask' }, // By default no tool call needs approval.
      },
    },
  }),

  // Title and prompt-prediction requests carry the whole conversation and its tools.
  getAuxiliaryReply({ toolNames, history }) {
    const kind = AUXILIARY_REQUEST.exec(history.at(-1)?.userText ?? '')?.[1];
    if (kind === 'composer-prediction') return 'run the tests';
    return kind || toolNames.length === 0 ? 'Demo session' : undefined;
  },

  actions: {
    run: ({ command }) => ({ name: 'bash', input: { command } }),
    edit: ({ path, oldContent, addedContent }) => ({
      name: 'write',
      input: { path, content: (oldContent ?? '') + addedContent },
    }),
    ask: ({ questions }) => ({
      name: 'ask',
      input: { questions: questions.map(({ header, question, options }) => ({ id: header, question, options })) },
    }),
  },

  screenMatchers: {
    idle: (text, { title }) => !/^π [!⠀-⣿]/.test(title) && /^ π > .*\n╰─/m.test(text),
    // The status row and its spinner stay under an open dialog.
    working: (text) => BUSY.test(text) && !APPROVAL.test(text) && !QUESTION.test(text),
    run: APPROVAL,
    edit: APPROVAL,
    ask: QUESTION,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: 'esc', answerTwo: ['enter', 'enter', 'enter'] },
  scenarios: { 'shell-deny': buildPermissionScenario('deny') },
} satisfies Agent;
