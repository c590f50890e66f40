import { fileURLToPath } from 'node:url';
import { configDefaults, defineConfig } from 'vitest/config';
import { SkippedTestsReporter } from './support/skipped-tests-reporter.mts';

const root = fileURLToPath(new URL('..', import.meta.url));

export default defineConfig({
  test: {
    root,
    globalSetup: ['test/support/build-first.ts'],
    reporters: [...configDefaults.reporters, ...(process.env.CI === 'true' ? [new SkippedTestsReporter()] : [])],
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'product',
          root,
          include: ['test/**/*.test.ts'],
          exclude: ['test/agents/**'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 20_000, interval: 20 } },
        },
      },
      {
        test: {
          name: 'agents',
          root,
          include: ['test/agents/**/*.test.ts'],
          testTimeout: 900_000,
          hookTimeout: 900_000,
          expect: { poll: { timeout: 60_000, interval: 50 } },
        },
      },
    ],
  },
});
