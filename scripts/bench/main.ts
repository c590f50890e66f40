/** `npm run bench -- [NAME...]`: see docs/performance.md. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, release, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { getErrorMessage } from '../../src/base/text.ts';
import { findExecutable } from '../../src/host/process/spawn.ts';
import { renderChart } from './chart.ts';
import { installCovey, repositoryRoot } from './install.ts';
import type { Measurement, Result } from './measurement.ts';
import { createCoveyDriver } from './multiplexers/covey.ts';
import { createTmuxDriver } from './multiplexers/tmux.ts';
import { createZellijDriver } from './multiplexers/zellij.ts';
import { formatTables, formatValue, replaceSections } from './report.ts';
import { conversationMeasurements } from './rows/conversation.ts';
import { ceilingMeasurement, floodMeasurements, interruptMeasurement } from './rows/floods.ts';
import { latencyMeasurements } from './rows/latency.ts';
import { resourceMeasurements } from './rows/resource-usage.ts';
import { reviewMeasurements } from './rows/review.ts';
import { scaleMeasurements } from './rows/scale.ts';
import { scriptingMeasurements } from './rows/scripting.ts';
import { type Multiplexer, Sandbox } from './sandbox.ts';

const MEASUREMENTS = [
  ...floodMeasurements,
  ceilingMeasurement,
  interruptMeasurement,
  ...latencyMeasurements,
  ...resourceMeasurements,
  ...scriptingMeasurements,
  ...conversationMeasurements,
  ...reviewMeasurements,
  ...scaleMeasurements,
];
const PEERS = { tmux: createTmuxDriver, zellij: createZellijDriver };

function selectMeasurements(names: string[]): Measurement[] {
  const matchesName = (name: string, measurement: Measurement): boolean =>
    `${measurement.name}-`.startsWith(`${name}-`);
  const unknownName = names.find((name) => !MEASUREMENTS.some((measurement) => matchesName(name, measurement)));
  if (unknownName)
    throw new Error(`no row "${unknownName}"; there are ${MEASUREMENTS.map(({ name }) => name).join(', ')}`);
  return MEASUREMENTS.filter(
    (measurement) => names.length === 0 || names.some((name) => matchesName(name, measurement)),
  );
}

function findPeers(directory: string | undefined): Multiplexer[] {
  return Object.entries(PEERS).flatMap(([name, createDriver]) => {
    const program = findExecutable(name, directory ?? process.env.PATH, process.cwd());
    if (!program) console.error(`${name} is not installed, so it is skipped.`);
    return program ? createDriver(program) : [];
  });
}

/**
 * Runs `measurement` on each multiplexer. A failed run omits its values and sets the exit code, but the others
 * continue.
 */
async function runMeasurement(measurement: Measurement, multiplexers: Multiplexer[]): Promise<Result[]> {
  const { name, table, rows } = measurement;
  const results = rows.map((row): Result => ({ ...row, table, values: {} }));
  for (const multiplexer of table === 'peers' ? multiplexers : multiplexers.slice(0, 1)) {
    const sandbox = new Sandbox();
    try {
      const values = await measurement.run(sandbox, multiplexer);
      for (const [index, result] of results.entries()) result.values[multiplexer.name] = values[index] as number;
      console.error(
        `${name}, ${multiplexer.name}: ${rows.map(({ unit }, index) => formatValue(values[index], unit)).join(', ')}`,
      );
    } catch (error) {
      console.error(`${name}, ${multiplexer.name}: failed: ${getErrorMessage(error)}`);
      process.exitCode = 1;
    } finally {
      sandbox.close();
    }
  }
  return results;
}

function describeMachine(multiplexers: Multiplexer[]): string {
  const hardware = `${cpus().length} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const software = [
    `Linux ${release().split('-')[0]}`,
    `Node ${process.versions.node}`,
    ...multiplexers.map(({ name, version }) => `${name} ${version}`),
  ];
  const loadDescription = `The load average before the run was ${loadavg()[0]?.toFixed(2)}.`;
  return `Measured on ${new Date().toISOString().slice(0, 10)} with ${hardware}; ${software.join(', ')}. ${loadDescription}`;
}

async function main(): Promise<void> {
  if (process.platform !== 'linux') throw new Error('the benchmark reads /proc, so it runs on Linux only');
  const options = { alone: { type: 'boolean' }, peers: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const measurements = selectMeasurements(positionals);
  const directory = mkdtempSync(join(tmpdir(), 'covey-bench-'));
  process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
  process.on('exit', () => {
    for (const sandbox of Sandbox.openInstances) sandbox.close();
    rmSync(directory, { recursive: true, force: true });
  });
  const multiplexers = [createCoveyDriver(installCovey(directory)), ...(values.alone ? [] : findPeers(values.peers))];
  const machineDescription = describeMachine(multiplexers);
  const results: Result[] = [];
  for (const measurement of measurements) results.push(...(await runMeasurement(measurement, multiplexers)));

  const names = multiplexers.map(({ name }) => name);
  const sections = { machine: machineDescription, ...formatTables(results, names) };
  console.log(Object.values(sections).filter(Boolean).join('\n\n'));
  if (positionals.length > 0 || values.alone) return;
  const pagePath = join(repositoryRoot, 'docs/performance.md');
  writeFileSync(pagePath, replaceSections(readFileSync(pagePath, 'utf8'), sections));
  writeFileSync(
    join(repositoryRoot, 'docs/performance.svg'),
    renderChart(
      results.filter(({ table }) => table === 'peers'),
      names,
    ),
  );
}

main().then(
  () => process.exit(),
  (error) => {
    console.error(`bench: ${getErrorMessage(error)}`);
    process.exit(1);
  },
);
