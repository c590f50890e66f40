/** Mastra Code. */

import { installPackage } from '../lib/install.ts';
import type { Agent } from '../lib/types.ts';
import { buildRuntimePath } from './shared/install.ts';
import { buildPermissionScenario } from './shared/scenarios.ts';

const NODE_PACKAGE = `node-linux-${process.arch}`;
const MODEL = 'lab/mock';
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"' };
const TIMER = /^▐build▌.*▌ [\dms]+( {2}|$)/m;
const APPROVAL = /Allow\? yes/;

export default {
  package: 'mastracode',
  version: '0.32.1',
  protocol: 'openai-chat',
  completeInstall: (directory) => installPackage(directory, `${NODE_PACKAGE}@24.24.0`),

  buildLaunchConfig: ({ url, installDirectory }) => ({
    env: { PATH: buildRuntimePath(installDirectory, NODE_PACKAGE) },
    files: {
      '.local/share/mastracode/settings.json': {
        onboarding: { completedAt: '2026-01-01T00:00:00.000Z', version: 1, quietModePreferenceSelected: true },
        customProviders: [{ name: 'lab', url: `${url}/v1`, apiKey: 'dummy', models: ['mock'] }],
        models: { modeDefaults: { build: MODEL, plan: MODEL, fast: MODEL }, omModelOverride: MODEL },
        preferences: { yolo: false }, // By default no tool call needs approval.
      },
    },
  }),

  extractPrompt: (text) =>
    (/<user[^>]*>([\s\S]*)<\/user>/.exec(text)?.[1] ?? '').replace(
      /&(amp|lt|gt|quot);/g,
      (entity, name) => ENTITIES[name] ?? entity,
    ),

  actions: {
    run: ({ command }) => ({ name: 'execute_command', input: { command } }),
    edit: ({ path, oldContent, addedContent }) => ({
      name: 'write_file',
      input: { path, content: (oldContent ?? '') + addedContent },
    }),
    ask: ({ questions: [{ question, options }] }) => ({ name: 'ask_user', input: { question, options } }),
  },

  // No matcher for questions: a permission dialog for the question tool comes first.
  screenMatchers: {
    idle: (text) => /│ › [\s\S]*▐build▌/.test(text) && !TIMER.test(text),
    working: (text) => TIMER.test(text) && !APPROVAL.test(text),
    run: APPROVAL,
    edit: APPROVAL,
  },
  keys: { approve: 'y', deny: 'n', interrupt: 'esc' },

  scenarios: {
    'shell-deny': buildPermissionScenario('deny'),
    // The stopped timer stays on screen, so only the prompt glyph indicates the idle state.
    interrupt: {
      async run(driver) {
        await driver.waitUntilReady();
        await driver.submitPrompt('think 20');
        await driver.sleepSeconds(3);
        await driver.triggerTransition('esc');
        await driver.waitForMockEvent('aborted');
        await driver.waitForState('idle', /│ › /);
        await driver.sleepSeconds(2);
      },
    },
  },
} satisfies Agent;
