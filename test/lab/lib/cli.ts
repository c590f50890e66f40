import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CATEGORIES, LAB_EXECUTABLE, listNames, loadAgent, loadScenario } from './catalog.ts';
import { CACHE_DIRECTORY, installAgent } from './install.ts';
import { buildLaunchScript, quoteArgs } from './launch.ts';
import type { Options } from './types.ts';

const USAGE = `usage:
  lab list
  lab install AGENT
  lab run AGENT [--home DIR] [--env K=V]... [--option K[=V]]... [--demo] [--log FILE] [-- AGENT_ARGS]
  lab run AGENT --host [run flags] -- COMMAND
  lab shim DIR [run flags]
  lab record AGENT SCENARIO|FILE.ts --out FILE[.gz] [--cols 100] [--rows 30] [--option K[=V]]... [--env K=V]... [--log FILE]
  lab latest [AGENT]... [--out DIR]
  lab show FILE [--at SECONDS]... [--tail LINES]`;

const FLAGS = {
  home: { type: 'string' },
  env: { type: 'string', multiple: true },
  option: { type: 'string', multiple: true },
  demo: { type: 'boolean' },
  host: { type: 'boolean' },
  log: { type: 'string' },
  out: { type: 'string' },
  cols: { type: 'string', default: '100' },
  rows: { type: 'string', default: '30' },
  at: { type: 'string', multiple: true },
  tail: { type: 'string', default: 'Infinity' },
} as const;

function parseAssignments(assignments: string[] = []): Options {
  const entries = assignments.map((assignment) => {
    const [key, ...valueParts] = assignment.split('=');
    return [key, valueParts.length ? valueParts.join('=') : true];
  });
  return Object.fromEntries(entries);
}

function requireArgument(name: string, value: string | undefined): string {
  if (!value) throw new Error(`missing ${name}\n${USAGE}`);
  return value;
}

function writeShims(directory: string): void {
  mkdirSync(directory, { recursive: true });
  const runFlags = process.argv.slice(process.argv.indexOf(directory, 3) + 1);
  for (const name of listNames('agents')) {
    const command = quoteArgs(LAB_EXECUTABLE, 'run', name, ...runFlags);
    const script = `#!/bin/sh\nAGENT_LAB_CACHE=${quoteArgs(CACHE_DIRECTORY)} exec ${command} -- "$@"\n`;
    writeFileSync(join(directory, name), script, { mode: 0o755 });
  }
}

async function runCommand(): Promise<void> {
  const { values: flags, positionals } = parseArgs({ options: FLAGS, allowPositionals: true });
  const [command, operand, ...args] = positionals;
  const overrides = { env: parseAssignments(flags.env), options: parseAssignments(flags.option) };
  const loadRequestedAgent = () => loadAgent(requireArgument('AGENT', operand));

  // `record`, `latest` and `show` are imported on demand, so that `run` does not load a terminal emulator.
  switch (requireArgument('command', command)) {
    case 'list':
      return console.log(CATEGORIES.map((category) => `${category}: ${listNames(category).join(' ')}`).join('\n'));
    case 'install':
      return console.log(installAgent(await loadRequestedAgent()));
    case 'run':
      return console.log(buildLaunchScript(await loadRequestedAgent(), { ...flags, ...overrides, args }));
    case 'shim':
      return writeShims(requireArgument('DIR', operand));
    case 'record': {
      const { recordScenario } = await import('./record.ts');
      const agent = await loadRequestedAgent();
      return recordScenario(agent, await loadScenario(agent, requireArgument('SCENARIO', args[0])), {
        ...overrides,
        outputFile: requireArgument('--out', flags.out),
        logFile: flags.log,
        cols: Number(flags.cols),
        rows: Number(flags.rows),
      });
    }
    case 'latest': {
      const { checkLatestReleases } = await import('./latest.ts');
      if (!(await checkLatestReleases(positionals.slice(1), flags.out ?? join(CACHE_DIRECTORY, 'latest'))))
        process.exitCode = 1;
      return;
    }
    case 'show': {
      const { showRecording } = await import('./show.ts');
      return showRecording(requireArgument('FILE', operand), flags.at?.map(Number) ?? [], Number(flags.tail));
    }
    default:
      throw new Error(`unknown command "${command}"\n${USAGE}`);
  }
}

await runCommand().catch((error: Error) => {
  console.error(`lab: ${error.message}`);
  process.exitCode = 1;
});
