/** `lab record`: runs a scenario against `lab run` in a PTY, and writes an asciicast v2 file. */
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { LAB_EXECUTABLE } from './catalog.ts';
import { Driver } from './driver.ts';
import { CACHE_DIRECTORY, installAgent } from './install.ts';
import { Recorder } from './recorder.ts';
import type { Agent, Named, Options, Scenario } from './types.ts';

const TERMINAL_ENV = { TERM: 'xterm-256color', COLORTERM: 'truecolor' };

interface RecordSettings {
  outputFile: string;
  logFile?: string;
  cols: number;
  rows: number;
  env: Options;
  options: Options;
}

const formatFlags = (flag: string, values: Options) =>
  Object.entries(values).flatMap(([key, value]) => [flag, value === true ? key : `${key}=${value}`]);

export async function recordScenario(
  agent: Named<Agent>,
  scenario: Named<Scenario>,
  settings: RecordSettings,
): Promise<void> {
  if (scenario.agents && !scenario.agents.includes(agent.name)) {
    throw new Error(`scenario ${scenario.name} supports only ${scenario.agents.join(', ')}, not ${agent.name}`);
  }
  const { outputFile, cols, rows } = settings;
  const options = { ...scenario.options, ...settings.options };
  installAgent(agent);

  using temporaryDirectory = mkdtempDisposableSync(join(CACHE_DIRECTORY, 'record-'));
  const logFile = settings.logFile ?? join(temporaryDirectory.path, 'mock.jsonl');
  writeFileSync(logFile, '');
  const flags = [...formatFlags('--option', options), ...formatFlags('--env', { ...scenario.env, ...settings.env })];
  const args = [
    'run',
    `${agent.name}@${agent.version}`,
    '--demo',
    '--log',
    logFile,
    ...flags,
    '--',
    ...(scenario.args ?? []),
  ];
  const env = { ...TERMINAL_ENV, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, AGENT_LAB_CACHE: CACHE_DIRECTORY };
  const recorder = new Recorder(LAB_EXECUTABLE, args, { cols, rows, env, options });

  try {
    await scenario.run(new Driver(agent, recorder, logFile, options));
    recorder.addMarker('any');
  } catch (error) {
    throw new Error(`${agent.name} ${scenario.name}: ${(error as Error).message}\n${recorder.frames.at(-1)?.text}`);
  } finally {
    await recorder.stopProgram();
  }

  const header = {
    version: 2,
    width: cols,
    height: rows,
    env: TERMINAL_ENV,
    ...(agent.manifest ? { agent: agent.manifest, agent_program: agent.name } : { agent: agent.name }),
    agent_version: agent.version,
    scenario: scenario.name,
    options,
  };
  const events = recorder.listEvents();
  const content = [header, ...events].map((line) => `${JSON.stringify(line)}\n`).join('');
  mkdirSync(dirname(outputFile), { recursive: true });
  writeFileSync(outputFile, outputFile.endsWith('.gz') ? gzipSync(content) : content);
  const markers = events.filter(([, code]) => code === 'm').map(([time, , label]) => `${label}@${time.toFixed(2)}`);
  console.log(`${outputFile}: ${markers.join(' ')}`);
}
