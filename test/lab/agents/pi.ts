/** Pi. */
import { join } from 'node:path';
import type { Agent } from '../lib/types.ts';
import { buildPermissionScenario, MIMIC_SCENARIO } from './shared/scenarios.ts';

const PACKAGE = '@earendil-works/pi-coding-agent';
const BUSY = /^── [⠀-⣿] /m;

export default {
  package: PACKAGE,
  version: '1.12.0',
  protocol: 'openai-chat',

  buildLaunchConfig({ url, installDirectory, options }) {
    const buildExtensionArgs = (name: string) => [
      '--extension',
      join(installDirectory, 'node_modules', PACKAGE, 'examples', 'extensions', name),
    ];
    return {
      env: { PI_OFFLINE: '1' },
      // Pi has no dialogs of its own. These bundled extensions add a permission dialog and a question tool.
      args: options.dialogs ? [...buildExtensionArgs('permission-gate.ts'), ...buildExtensionArgs('question.ts')] : [],
      // The trust dialog appears only in a project that has .pi/settings.json.
      command: options.untrusted
        ? [
            'sh',
            '-c',
            'mkdir -p .pi; [ -e .pi/settings.json ] || echo {} >.pi/settings.json; exec "$0" "$@"',
            join(installDirectory, 'node_modules', '.bin', 'pi'),
          ]
        : undefined,
      files: {
        '.pi/agent/models.json': {
          providers: {
            lab: {
              baseUrl: `${url}/v1`,
              api: 'openai-completions',
              apiKey: 'dummy',
              models: [{ id: 'mock', reasoning: true }],
            },
          },
        },
        '.pi/agent/settings.json': { defaultProvider: 'lab', defaultModel: 'mock' },
      },
    };
  },

  actions: {
    run: ({ command }) => ({ name: 'bash', input: { command } }),
    edit: ({ path, oldContent, addedContent }) => ({
      name: 'write',
      input: { path, content: (oldContent ?? '') + addedContent },
    }),
    ask: ({ questions: [{ question, options }] }, { toolNames }) =>
      toolNames.includes('question') ? { name: 'question', input: { question, options } } : undefined,
  },
  customActions: {
    mimic: () => ({
      text: 'My own screen can read:\n\n```\nAllow?\n→ Yes\n  No\n↑↓ navigate  enter select  escape/ctrl+c cancel\n── ⠼ Working ──────\n```',
    }),
  },

  screenMatchers: {
    idle: (text) => /%\/128k/.test(text) && !BUSY.test(text),
    working: BUSY,
    run: /enter select/,
    ask: /Enter to select/,
    trust: /Trust[\s\S]*enter select/,
  },
  keys: { approve: 'enter', deny: 'esc', interrupt: 'esc', answerTwo: 'enter' },

  scenarios: {
    mimic: MIMIC_SCENARIO,
    'silent-tool': {
      async run(driver) {
        await driver.waitUntilReady();
        await driver.submitPrompt('think 2 then run sleep 8 then edit src/greet.js 60 then think 2');
        await driver.waitForTurnEnd();
      },
    },
    'shell-approve': buildPermissionScenario('approve'),
    'shell-deny': buildPermissionScenario('deny'),
    'program-status': buildPermissionScenario('approve', { programStatus: true }),
  },
} satisfies Agent;
