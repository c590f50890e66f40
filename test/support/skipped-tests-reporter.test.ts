import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createScratchHome, runCovey } from './session.ts';

const VITEST = resolve(import.meta.dirname, '../../node_modules/.bin/vitest');
const CONFIG = `import config from ${JSON.stringify(resolve(import.meta.dirname, '../vitest.config.mts'))};
export default { test: { globals: true, reporters: config.test.reporters } };`;
const SCHEMA_CHECK = `test.skip("replies fit Herdr's schema", () => {});`;

/** Runs vitest with this project's reporters on `files`, and returns its exit code and the tests listed as skipped. */
async function runVitest(files, extraEnv) {
  const { home, writeFile, env } = createScratchHome({ env: extraEnv });
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFile('vitest.config.mts', CONFIG);
  for (const [path, source] of Object.entries(files)) writeFile(path, `test('passes', () => {});\n${source}`);
  const { code, stderr } = await runCovey(env, ['run'], { command: VITEST });
  return { code, skippedTests: (stderr.match(/test\/.* > .*/g) ?? []).sort() };
}

test('with CI=true, every kind of skipped test fails the run and is listed', async () => {
  const files = {
    'test/a.test.ts': `test.skipIf(true)('conditional', () => {});
      test('dynamic', ({ skip }) => skip());
      test.todo('todo');
      describe.skip('suite', () => test('nested', () => {}));
      ${SCHEMA_CHECK}`,
    'test/server/worktrees/worktrees.test.ts': `test.skip('unrelated', () => {});`,
  };
  expect(await runVitest(files, { CI: 'true' })).toEqual({
    code: 1,
    skippedTests: [
      'test/a.test.ts > conditional',
      'test/a.test.ts > dynamic',
      "test/a.test.ts > replies fit Herdr's schema",
      'test/a.test.ts > suite > nested',
      'test/a.test.ts > todo',
      'test/server/worktrees/worktrees.test.ts > unrelated',
    ],
  });
});

test("with CI=true, the checks against Herdr's schema may be skipped", async () => {
  const files = {
    'test/server/herdr-schema.test.ts': SCHEMA_CHECK,
    'test/server/worktrees/worktrees.test.ts': SCHEMA_CHECK,
  };
  expect(await runVitest(files, { CI: 'true' })).toEqual({ code: 0, skippedTests: [] });
});

test('without CI, a skipped test does not fail the run', async () => {
  const files = { 'test/a.test.ts': `test.skip('skipped', () => {});` };
  expect(await runVitest(files, {})).toEqual({ code: 0, skippedTests: [] });
});
