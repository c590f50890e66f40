/** `lab latest`: records agents at their latest releases, and scores covey's status detection on the recordings. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { listNames, loadAgent, loadScenario } from './catalog.ts';
import { recordScenario } from './record.ts';
import { scoreFiles } from './score.ts';
import type { Agent, MatcherName, Named } from './types.ts';

/** An agent runs the scenarios of each screen matcher that it defines. */
const SCENARIOS_BY_MATCHER: Partial<Record<MatcherName, string[]>> = {
  working: [
    'plain-turn',
    'long-thinking',
    'taller-than-pane',
    'interrupt',
    'draft-idle',
    'draft-working',
    'decoy-prose',
    'resize',
  ],
  run: ['shell-arrows', 'shell-deny'],
  ask: ['question-arrows'],
  edit: ['edit-long-diff'],
  plan: ['plan-approval'],
};
const TERMINAL_SIZES = [
  { cols: 100, rows: 30 },
  { cols: 80, rows: 24 },
  { cols: 140, rows: 45 },
] as const;

function listScenarioNames({ screenMatchers, scenarios = {} }: Agent): string[] {
  const standardNames = Object.keys(screenMatchers).flatMap((name) => SCENARIOS_BY_MATCHER[name as MatcherName] ?? []);
  const trustNames = screenMatchers.trust && screenMatchers.idle ? ['trust'] : [];
  return [...new Set([...standardNames, ...trustNames, ...Object.keys(scenarios)])];
}

const fetchLatestVersion = (agent: Agent): string =>
  execFileSync('npm', ['view', agent.package, 'version'], { encoding: 'utf8' }).trim();

/** Returns the files that were written, and the number of scenarios that could not be recorded. */
async function recordAgent(agent: Named<Agent>, directory: string): Promise<{ files: string[]; failureCount: number }> {
  const scenarioNames = listScenarioNames(agent);
  const files: string[] = [];
  for (const [index, name] of scenarioNames.entries()) {
    const { cols, rows } = TERMINAL_SIZES[index % TERMINAL_SIZES.length] ?? TERMINAL_SIZES[0];
    const outputFile = join(directory, agent.name, `${name}-${cols}x${rows}.cast.gz`);
    try {
      await recordScenario(agent, await loadScenario(agent, name), { outputFile, cols, rows, env: {}, options: {} });
      files.push(outputFile);
    } catch (error) {
      console.error(`lab: ${(error as Error).message}`);
    }
  }
  return { files, failureCount: scenarioNames.length - files.length };
}

/**
 * Without `agentNames`, takes every agent whose latest release is not the pinned one. Returns false if a scenario could
 * not be recorded or a recording was misread.
 */
export async function checkLatestReleases(agentNames: string[], outputDirectory: string): Promise<boolean> {
  const summaries: string[] = [];
  let isSuccessful = true;
  for (const name of agentNames.length > 0 ? agentNames : listNames('agents')) {
    const agent = await loadAgent(name);
    const version = fetchLatestVersion(agent);
    if (version === agent.version && agentNames.length === 0) {
      summaries.push(`${name} ${version}: the pinned version is the latest`);
      continue;
    }
    const { files, failureCount } = await recordAgent({ ...agent, version }, outputDirectory);
    const { lines, isCorrect } = scoreFiles(files);
    const heading = `${name} ${version} (pinned: ${agent.version}): ${files.length} recorded, ${failureCount} failed`;
    summaries.push(heading, ...lines.map((line) => `  ${line}`));
    isSuccessful &&= isCorrect && failureCount === 0;
  }
  console.log(summaries.join('\n'));
  return isSuccessful;
}
