import type { Reporter, TestCase, TestModule } from 'vitest/node';

/** Herdr's schema may not be copied into this repository, so the checks against it cannot run everywhere. */
const HERDR_SCHEMA_FILES = ['test/server/herdr-schema.test.ts', 'test/server/worktrees/worktrees.test.ts'];
const isHerdrSchemaCheck = ({ module, name }: TestCase) =>
  HERDR_SCHEMA_FILES.includes(module.relativeModuleId) && name.includes("Herdr's schema");

/** Fails the run if a test was skipped, so that a program missing from CI cannot disable its tests unnoticed. */
export class SkippedTestsReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const skippedTests = modules
      .flatMap((module) => [...module.children.allTests('skipped')])
      .filter((test) => !isHerdrSchemaCheck(test));
    if (skippedTests.length === 0) return;
    console.error('Skipped tests fail the run when CI=true:');
    for (const { module, fullName } of skippedTests) console.error(`  ${module.relativeModuleId} > ${fullName}`);
    process.exitCode = 1;
  }
}
