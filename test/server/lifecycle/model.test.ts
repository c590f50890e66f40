/**
 * Runs seeded random operations and faults against a real server, and compares it with a model after each step.
 * `npm run soak` sets MODEL_SEED, MODEL_RUNS and MODEL_STEPS for a long run.
 */
import { expect, onTestFailed, test } from 'vitest';
import { FAULTS } from '../../support/model/faults.ts';
import { OPERATIONS, pickShell } from '../../support/model/operations.ts';
import { describeModel, readModel } from '../../support/model/state.ts';
import { createSeededRandom } from '../../support/random.ts';
import { startReconnectingSession } from '../../support/recovery.ts';

const { MODEL_SEED = 1, MODEL_RUNS = 1, MODEL_STEPS = 40 } = process.env;
const FAULT_PROBABILITY = 0.3;
const STEP_TIMEOUT_MS = 5000;
const seeds = Array.from({ length: Number(MODEL_RUNS) }, (_, index) => Number(MODEL_SEED) + index);

/** Returns a function that draws names at random, and draws each once before any is repeated. */
function createNamePicker(random, actions) {
  const names = [];
  return () => {
    if (names.length === 0) names.push(...Object.keys(actions));
    return names.splice(random.nextInt(0, names.length - 1), 1)[0];
  };
}

async function checkModel(run) {
  const { panes } = await readModel(run);
  // A reboot starts new processes.
  for (const pane of Object.values(run.model.panes)) pane.pid ??= panes[pane.terminal_id]?.pid;
  await expect.poll(async () => describeModel(await readModel(run))).toEqual(describeModel(run.model));
}

async function checkEnvironment(run) {
  const pane = pickShell(run);
  if (!pane) return;
  const output = await run.session.runCommand(pane.pane_id, 'echo "$MODEL_VALUE:$COVEY_PROFILE"');
  expect(output, pane.pane_id).toBe(run.model.workspaces[pane.workspace_id].environment);
}

test.each(seeds)(
  'the session matches the model after each step of seed %i',
  { timeout: MODEL_STEPS * STEP_TIMEOUT_MS },
  async (seed) => {
    const steps = [];
    onTestFailed(() =>
      console.error(`MODEL_SEED=${seed} MODEL_STEPS=${MODEL_STEPS} failed after: ${steps.join(', ')}`),
    );
    const random = createSeededRandom(seed);
    let nameCount = 0;
    const run = {
      session: await startReconnectingSession({ config: '[[profile]]\nname = "work"\n' }),
      random,
      model: { workspaces: {}, panes: {} },
      history: [],
      createName: () => `name-${++nameCount}`,
      recordState: () => run.history.push(structuredClone(run.model)),
    };
    const [pickOperation, pickFault] = [OPERATIONS, FAULTS].map((actions) => createNamePicker(random, actions));
    while (steps.length < MODEL_STEPS) {
      const isFault = steps.length > 0 && random.nextBoolean(FAULT_PROBABILITY);
      const name = steps.length === 0 ? 'createWorkspace' : (isFault ? pickFault : pickOperation)();
      steps.push(name);
      if ((await (isFault ? FAULTS : OPERATIONS)[name](run)) === false) steps.pop();
      await checkModel(run);
      if (isFault) await checkEnvironment(run);
      run.recordState();
    }
  },
);
