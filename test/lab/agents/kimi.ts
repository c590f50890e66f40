/** Kimi Code. */
import type { Agent } from '../lib/types.ts';
import { buildPermissionScenario } from './shared/scenarios.ts';

const BUSY = /^ {2}([⠀-⣿]|[🌑-🌘]) /mu;

const buildConfigToml = (url: string) => `default_model = "mock"

[providers.lab]
type = "openai"
base_url = "${url}/v1"
api_key = "dummy"

[models.mock]
provider = "lab"
model = "mock"
max_context_size = 128000
capabilities = ["thinking"]
`;

export default {
  package: '@moonshot-ai/kimi-code',
  version: '2.12.0',
  protocol: 'openai-chat',

  buildLaunchConfig: ({ url, options }) => ({
    env: options.untrusted ? {} : { KIMI_CODE_TRUST_WORKSPACE: '1' },
    files: { '.kimi-code/config.toml': buildConfigToml(url) },
  }),

  actions: {
    run: ({ command }) => ({ name: 'Bash', input: { command } }),
    edit: ({ path, oldContent, addedContent }) => [
      ...(oldContent === null ? [] : [{ name: 'Read', input: { path } }]),
      { name: 'Write', input: { path, content: (oldContent ?? '') + addedContent } },
    ],
    ask: ({ questions }) => ({ name: 'AskUserQuestion', input: { questions } }),
  },

  // No matcher for edits: inside the project they need no approval.
  screenMatchers: {
    idle: (text) => /│ > [\s\S]*context:/.test(text) && !BUSY.test(text),
    working: BUSY,
    run: /↵\s+confirm/,
    ask: /↑↓ select/,
    trust: /Trust and continue/,
  },
  keys: {
    approve: 'enter',
    deny: 'esc',
    interrupt: 'esc',
    answer: ['enter', 'enter'],
    answerTwo: ['enter', 'enter', 'enter'],
  },
  scenarios: { 'shell-deny': buildPermissionScenario('deny') },
} satisfies Agent;
