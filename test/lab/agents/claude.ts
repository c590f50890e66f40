/**
 * Claude Code.
 * Options: untrusted, nudge, noTitle, statusLine, tui=default|fullscreen, mode=PERMISSION_MODE, retries=N, teams, hookLog=FILE.
 */
import type { Agent, ScreenMatcher } from '../lib/types.ts';
import type { MessagesBody } from '../protocols/anthropic-messages.ts';
import { buildLoggingHooks } from './shared/hooks.ts';
import { replaceStubWithBinary } from './shared/install.ts';
import { parseToolCall } from './shared/tool-call.ts';

const API_KEY = 'sk-ant-dummy-key-for-the-agent-lab';
const INJECTED_NOTE = /^(Tool loaded\.$|\[Plan written by)/;
const INJECTED_TAGS = /<(system-reminder|local-command-\w+|command-\w+)>[\s\S]*?<\/\1>|<\/?teammate-message[^>]*>/g;
const PLAN_FILE = /(?<= )\/[^ "]*\/\.claude\/plans\/[\w-]+\.md/;
const STATUS_LINE = String.raw`printf '\033[36mdemo\033[0m on main · Opus\n❯ context 12%% · $0.04\nbuild: waiting… · 3 tasks\n'`;
const HOOK_EVENTS = [
  'SessionStart',
  'SessionEnd',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PermissionDenied',
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'Notification',
  'Stop',
  'StopFailure',
  'SubagentStart',
  'SubagentStop',
  'TeammateIdle',
];

const INPUT_BOX = /^─{8,}.*\n[❯!].*(\n.*)*?\n─{8,}/m;
const DIALOG_FOOTER = /esc\s+to\s+cancel\s*$/i;
const isBusy = (text: string) =>
  /esc to interrupt/i.test(text.split('\n').at(-1) ?? '') || /^[·✢*✳✶✻✽] \S+…/m.test(text);
const hasSpinner = (title: string) => /^[◐◑]/.test(title);
const buildDialogMatcher =
  (pattern: RegExp): ScreenMatcher =>
  (text, { title }) =>
    pattern.test(text) && !hasSpinner(title);

export default {
  package: '@anthropic-ai/claude-code',
  version: '2.1.359',
  protocol: 'anthropic-messages',

  completeInstall: (directory) =>
    replaceStubWithBinary(
      directory,
      '@anthropic-ai/claude-code/bin/claude.exe',
      `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    ),

  buildLaunchConfig({ url, cwd, options }) {
    return {
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: API_KEY,
        DISABLE_AUTOUPDATER: '1',
        ...(options.retries && { CLAUDE_CODE_MAX_RETRIES: options.retries }),
        ...(options.noTitle && { CLAUDE_CODE_DISABLE_TERMINAL_TITLE: '1' }),
        ...(options.teams && { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' }),
      },
      args: options.teams ? ['--teammate-mode', 'tmux'] : [],
      files: {
        '.claude.json': {
          hasCompletedOnboarding: true,
          hasResetAutoModeOptInForDefaultOffer: true,
          hasSeenAutoDefaultNudge: !options.nudge,
          customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
          projects: options.untrusted ? {} : { [cwd]: { hasTrustDialogAccepted: true } },
        },
        '.claude/settings.json': {
          theme: 'dark',
          tui: options.tui,
          permissions: { defaultMode: options.mode ?? 'default' },
          statusLine: options.statusLine && { type: 'command', command: STATUS_LINE },
          hooks: options.hookLog && buildLoggingHooks(HOOK_EVENTS, String(options.hookLog)),
        },
      },
    };
  },

  extractPrompt: (text) => (INJECTED_NOTE.test(text) ? '' : text.replace(INJECTED_TAGS, '').trim()),

  getAuxiliaryReply({ toolNames, history }, { body }) {
    if (toolNames.length === 0) return body.output_config?.format ? '{"title":"Demo task"}' : 'Demo task';
    return history.at(-1)?.userText?.startsWith('[SUGGESTION MODE') ? 'run the tests' : undefined;
  },

  actions: {
    run: ({ command }) => ({ name: 'Bash', input: { command, description: 'Run the requested command' } }),
    edit({ path, oldContent, addedContent }) {
      if (!oldContent) return { name: 'Write', input: { file_path: path, content: addedContent } };
      return [
        { name: 'Read', input: { file_path: path } },
        { name: 'Edit', input: { file_path: path, old_string: oldContent, new_string: oldContent + addedContent } },
      ];
    },
    ask: ({ questions }) => ({
      name: 'AskUserQuestion',
      input: { questions: questions.map((question) => ({ multiSelect: false, ...question })) },
    }),
    plan: ({ plan }, { request }) => [
      { name: 'ToolSearch', input: { query: 'select:EnterPlanMode,ExitPlanMode', max_results: 2 } },
      { name: 'EnterPlanMode', input: {} },
      { name: 'Write', input: { file_path: PLAN_FILE.exec(JSON.stringify(request.body))?.[0], content: plan } },
      { name: 'ExitPlanMode', input: {} },
    ],
  },
  customActions: {
    'call-tool': parseToolCall,
    background: (argument) => ({
      name: 'Bash',
      input: { command: argument, description: 'Run in the background', run_in_background: true },
    }),
    delegate: (argument) => ({
      name: 'Agent',
      input: { description: 'Look into it', subagent_type: 'general-purpose', prompt: argument || 'think 5' },
    }),
    team: (argument) => ({
      name: 'Agent',
      input: { description: 'Review the code', name: 'reviewer', team_name: 'demo', prompt: argument || 'think 3' },
    }),
  },

  screenMatchers: {
    idle: (text, { title }) => INPUT_BOX.test(text) && !isBusy(text) && !hasSpinner(title),
    working: (text) => INPUT_BOX.test(text) && isBusy(text),
    trust: /I trust this folder[\s\S]*esc\s+to\s+cancel/i,
    run: buildDialogMatcher(DIALOG_FOOTER),
    edit: buildDialogMatcher(DIALOG_FOOTER),
    ask: buildDialogMatcher(DIALOG_FOOTER),
    plan: buildDialogMatcher(/❯ 1\. Yes/),
  },
  keys: {
    approve: 'enter',
    deny: 'esc',
    interrupt: 'esc',
    trust: ['down', 'enter'],
    transcript: 'ctrl-o',
    answerTwo: ['enter', 'enter', 'enter'],
  },
} satisfies Agent<MessagesBody>;
