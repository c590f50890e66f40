/** Gemini CLI. */
import type { Agent } from '../lib/types.ts';
import { MIMIC_SCENARIO } from './shared/scenarios.ts';

const BUSY = /^ [⠀-⣿] /m;
const COMPOSER = /▄▄▄\n [>*!] [\s\S]*▀▀▀\n workspace/;

export default {
  package: '@google/gemini-cli',
  version: '0.72.0',
  protocol: 'gemini',

  buildLaunchConfig: ({ url, cwd, options }) => ({
    // A fixed model: on "auto" every turn starts with a routing request.
    env: { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: 'gemini-2.5-pro' },
    files: {
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        model: { disableLoopDetection: true }, // The scripted text is repetitive.
        ui: { useAlternateBuffer: Boolean(options.fullscreen) },
      },
      '.gemini/trustedFolders.json': options.untrusted ? {} : { [cwd]: 'TRUST_FOLDER' },
    },
  }),

  extractPrompt: (text) =>
    text.startsWith('[System:') ? '' : text.replace(/<session_context>[\s\S]*<\/session_context>/, '').trim(),

  actions: {
    run: ({ command }) => ({ name: 'run_shell_command', input: { command, description: 'Run the requested command' } }),
    edit: ({ path, oldContent, addedContent }) => ({
      name: 'write_file',
      input: { file_path: path, content: (oldContent ?? '') + addedContent },
    }),
    ask: ({ questions }) => ({
      name: 'ask_user',
      input: { questions: questions.map((question) => ({ ...question, type: 'choice' })) },
    }),
    // The plan tools exist only in Plan mode (`--approval-mode plan`), where files go to the plans directory.
    plan: ({ plan }) => [
      { name: 'write_file', input: { file_path: 'plan.md', content: plan } },
      { name: 'exit_plan_mode', input: { plan_filename: 'plan.md' } },
    ],
  },
  customActions: {
    mimic: () => ({
      text: 'My own screen can read:\n\n```\n⠼ Thinking... (esc to cancel, 4s)\nAllow execution of [Shell]?\n● 1. Allow once\n  2. Allow for this session\n  3. No, suggest changes (esc)\n```',
    }),
  },

  screenMatchers: {
    idle: (text, { title }) => title.startsWith('◇') && COMPOSER.test(text) && !BUSY.test(text),
    working: BUSY,
    run: /No, suggest changes/,
    edit: /No, suggest changes/,
    ask: /Enter to select/,
    trust: /Don't trust/,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: 'esc', answerTwo: ['enter', 'enter', 'enter'] },
  scenarios: { mimic: MIMIC_SCENARIO },
} satisfies Agent;
