/**
 * OpenAI Codex CLI.
 * Options: untrusted, noTitle, statusLine, inline, noDaemon, noAnimations, retries=N, hookLog=FILE.
 */
import type { Agent, LaunchContext, ModelRequest, ScreenMatcher } from '../lib/types.ts';
import type { ResponsesBody } from '../protocols/openai-responses.ts';
import { buildLoggingHooks } from './shared/hooks.ts';
import { parseToolCall } from './shared/tool-call.ts';

const HOOK_EVENTS = [
  'SessionStart',
  'SessionEnd',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'Stop',
  'Interrupt',
];

const buildConfigToml = ({ url, cwd, options }: LaunchContext) => `
model_provider = "lab"
check_for_update_on_startup = false
approval_policy = "on-request"
sandbox_mode = "read-only"

[model_providers.lab]
name = "Lab"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
${options.retries ? `request_max_retries = 0\nstream_max_retries = ${options.retries}` : ''}

[tui]
${options.noTitle ? 'terminal_title = []' : ''}
${options.noAnimations ? 'animations = false' : ''}
${options.statusLine ? 'status_line = ["git-branch", "context-remaining", "used-tokens", "codex-version", "model-name"]' : ''}

${options.untrusted ? '' : `[projects.${JSON.stringify(cwd)}]\ntrust_level = "trusted"`}
`;

// The default model calls its tools through `exec`, which takes JavaScript.
const buildExecCall = (tool: string, input: unknown, pragma = '') => ({
  name: 'exec',
  input: `${pragma}text(await tools.${tool}(${JSON.stringify(input)}));`,
});
const isInPlanMode = ({ body }: ModelRequest<ResponsesBody>) =>
  JSON.stringify(body.input).split('<collaboration_mode>').at(-1)?.startsWith('# Plan Mode');
const prefixLines = (prefix: string, text: string) => text.trimEnd().replace(/^/gm, prefix);

const COMPOSER = /^›.*\n(.*\n){0,8}.*(GPT-|Context \d|to queue)/m;
const isBusy = (text: string) =>
  /^([•◦] )?\S.*(\(\d+s • esc|…$)/m.test(text) || /esc to interrupt/.test(text.split('\n').at(-1) ?? '');
const hasSpinner = (title: string) => /^[\u2800-\u28ff]/.test(title);
const requiresAction = (title: string) => title.includes('Action Required');
const buildDialogMatcher =
  (pattern: RegExp): ScreenMatcher =>
  (text, { title }) =>
    pattern.test(text) && (!title || requiresAction(title));
const APPROVAL = buildDialogMatcher(/Press enter to confirm or esc to\s+cancel$/);

export default {
  package: '@openai/codex',
  version: '0.177.4',
  protocol: 'openai-responses',

  buildLaunchConfig(context) {
    const { inline, noDaemon, hookLog } = context.options;
    return {
      env: { OPENAI_API_KEY: 'sk-dummy-key-for-the-agent-lab' },
      args: [...(inline ? ['--no-alt-screen'] : []), ...(noDaemon ? ['--no-daemon'] : [])],
      files: {
        '.codex/config.toml': buildConfigToml(context),
        ...(hookLog && { '.codex/hooks.json': { hooks: buildLoggingHooks(HOOK_EVENTS, String(hookLog)) } }),
      },
    };
  },

  extractPrompt: (text) =>
    text === 'Implement the plan.'
      ? 'think 2'
      : text.replace(/^<([\w-]+)[^>]*>[\s\S]*<\/\1>\s*$|^# AGENTS\.md[\s\S]*/, ''),

  getAuxiliaryReply: (_conversation, { body }) =>
    body.text?.format?.schema?.properties?.title ? '{"title":"Demo task"}' : undefined,

  actions: {
    run: ({ command }) =>
      buildExecCall('exec_command', {
        cmd: command,
        yield_time_ms: 25000,
        sandbox_permissions: 'require_escalated',
        justification: 'May I run this command?',
      }),
    edit({ file, oldContent, addedContent }) {
      const hunk = oldContent
        ? `*** Update File: ${file}\n@@\n${prefixLines(' ', oldContent)}`
        : `*** Add File: ${file}`;
      return buildExecCall('apply_patch', `*** Begin Patch\n${hunk}\n${prefixLines('+', addedContent)}\n*** End Patch`);
    },
    // Plan mode (shift+tab) has a blocking question tool; the default mode has only an asynchronous one.
    ask: ({ questions }, { request }) =>
      isInPlanMode(request)
        ? {
            name: 'request_user_input',
            input: {
              questions: questions.map(({ multiSelect: _, ...question }) => ({
                id: question.header.toLowerCase(),
                ...question,
              })),
            },
          }
        : {
            name: 'request_user_input_async',
            input: {
              questions: questions.map(({ question, options }) => ({
                title: question,
                options: options.map(({ label }) => label),
              })),
            },
          },
    plan: ({ plan }, { request }) => ({
      text: isInPlanMode(request)
        ? `<proposed_plan>\n${plan}</proposed_plan>`
        : 'Switch to Plan mode first (shift+tab).',
    }),
  },
  customActions: {
    'call-tool'(argument) {
      const { name, input } = parseToolCall(argument);
      // Without the pragma, `exec` returns before a slow tool does.
      return buildExecCall(name, input, '// @exec: {"yield_time_ms": 120000}\n');
    },
  },

  screenMatchers: {
    idle: (text, { title }) => COMPOSER.test(text) && !isBusy(text) && !hasSpinner(title) && !requiresAction(title),
    working: (text, { title }) => COMPOSER.test(text) && isBusy(text) && !requiresAction(title),
    trust: /enter continue/,
    run: APPROVAL,
    edit: APPROVAL,
    ask: buildDialogMatcher(/enter\s+(to\s+)?submit/),
    plan: /enter select · esc back$/,
  },
  keys: {
    approve: 'enter',
    deny: 'esc',
    interrupt: 'esc',
    trust: 'enter',
    transcript: 'ctrl-t',
    answerTwo: ['enter', 'enter'],
    planMode: 'shift-tab',
  },

  scenarios: {
    // The plan is the turn's last text, not a tool call; the dialog follows the turn.
    'plan-approval': {
      async run(driver) {
        await driver.waitUntilReady();
        await driver.pressKeys('shift-tab');
        await driver.submitPrompt('think 2 then plan');
        driver.addMarker('any', (await driver.waitForMockEvent('done')).time);
        await driver.waitForState('blocked', driver.getMatcher('plan'));
        await driver.approveDialog();
        await driver.waitForTurnEnd();
      },
    },
  },
} satisfies Agent<ResponsesBody>;
