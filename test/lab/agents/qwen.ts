/** Qwen Code. */
import type { Agent } from '../lib/types.ts';
import { MIMIC_SCENARIO } from './shared/scenarios.ts';

const INJECTED_CONTEXT =
  /<system-reminder>.*?<\/system-reminder>|^Each block delimited by <clipboard-paste>.*|<\/?clipboard-paste>/gms;
const BUSY = /^ {2}[⠀-⣿] (?!Waiting for user)/m;
const WAITING = /^ {2}⠏ Waiting for user/m;

export default {
  package: '@qwen-code/qwen-code',
  version: '0.35.1',
  protocol: 'openai-chat',

  buildLaunchConfig: ({ url, options }) => ({
    env: { OPENAI_API_KEY: 'dummy', OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: 'mock' },
    files: {
      '.qwen/settings.json': {
        security: { auth: { selectedType: 'openai' }, folderTrust: { enabled: Boolean(options.untrusted) } },
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
        tools: { approvalMode: 'default' }, // By default a model approves tool calls.
        // These features would send the conversation to the mock again after every turn.
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
        ui: { enableFollowupSuggestions: false, useTerminalBuffer: !options.inline },
      },
    },
  }),

  // A long paste arrives in <clipboard-paste> tags, followed by a paragraph that explains them.
  extractPrompt: (text) => text.replace(INJECTED_CONTEXT, '').trim(),

  getAuxiliaryReply: ({ toolNames }) => (toolNames.includes('ask_user_question') ? undefined : 'Demo session'),

  actions: {
    run: ({ command }) => ({ name: 'run_shell_command', input: { command, description: 'Run the requested command' } }),
    edit: ({ path, oldContent, addedContent }) => [
      ...(oldContent === null ? [] : [{ name: 'read_file', input: { file_path: path } }]),
      { name: 'write_file', input: { file_path: path, content: (oldContent ?? '') + addedContent } },
    ],
    ask: ({ questions }) => ({ name: 'ask_user_question', input: { questions } }),
  },
  customActions: {
    mimic: () => ({
      text: 'My own screen can read:\n\n```\n⠴ Thinking... (3s · esc to cancel)\nApply this change?\n› 1. Yes, allow once\n  2. No, suggest changes (esc)\n⠏ Waiting for user confirmation...\n```',
    }),
  },

  screenMatchers: {
    idle: (text) =>
      /───\n {2}> [\s\S]*──\n {2}➜/.test(text) && !BUSY.test(text) && !/Initializing|Enter to steer/.test(text),
    working: BUSY,
    run: WAITING,
    edit: WAITING,
    ask: WAITING,
    trust: /Don't trust/,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: 'esc', answerTwo: ['enter', 'enter', 'enter'] },
  scenarios: { mimic: MIMIC_SCENARIO },
} satisfies Agent;
