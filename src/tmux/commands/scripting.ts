/** Commands that run other programs, or wait. */

import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, globSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { quoteShellArg } from '../../base/text.ts';
import { type Arguments, TmuxCommandError } from '../arguments.ts';
import type { Commands, ScriptRunner } from '../command.ts';
import { readInput } from '../files.ts';
import { isTrue } from '../format.ts';
import { expandTime } from '../format-functions.ts';
import { buildCommandEnvironment } from '../launch.ts';
import type { Pane, State } from '../model.ts';
import { PIPE_FLAG, PIPE_NOTE } from '../pipe.ts';
import { renderFormat } from '../render.ts';
import type { Server } from '../server.ts';
import { findPane, tryFindTarget } from '../targets.ts';

const findOptionalPane = (server: Server, args: Arguments): Pane | undefined =>
  server.sessions.length > 0 ? findPane(server, args) : undefined;

function spawnProcess(
  server: Server,
  pane: Pane | undefined,
  [program = '', ...programArgs]: string[],
  stdio: StdioOptions,
  detached = false,
): ChildProcess {
  const session = pane?.window.session.state;
  const cwd = !server.hasClient && session && existsSync(session.cwd) ? session.cwd : undefined;
  const child = spawn(program, programArgs, { env: buildCommandEnvironment(server, session), cwd, stdio, detached });
  if (detached) child.unref();
  return child;
}

/** Runs `commandLine` and returns its exit code. Releases the lock first, because the command may call tmux. */
async function runShellCommand(
  server: Server,
  pane: Pane | undefined,
  commandLine: string,
  printsOutput: boolean,
): Promise<number> {
  await server.suspend();
  const output = printsOutput && server.hasClient ? 'inherit' : 'ignore';
  const [code] = await once(
    spawnProcess(server, pane, ['/bin/sh', '-c', commandLine], ['ignore', output, 'ignore']),
    'exit',
  );
  return code ?? 1;
}

async function runShell(server: Server, args: Arguments, runner: ScriptRunner): Promise<void> {
  const pane = findOptionalPane(server, args);
  const commandLine = await renderFormat(server, args.positionals[0] ?? '', pane);
  const delaySeconds = Number(args.get('d') ?? 0);
  if (!(delaySeconds >= 0)) throw new TmuxCommandError(`invalid delay time: ${args.get('d')}`);
  if (args.has('b') && (delaySeconds > 0 || !args.has('C'))) {
    const foregroundLine = args.has('C') ? `tmux if-shell -F 1 ${quoteShellArg(commandLine)}` : commandLine;
    const shellLine = `${delaySeconds > 0 ? `sleep ${delaySeconds}\n` : ''}${foregroundLine}`;
    spawnProcess(server, pane, ['/bin/sh', '-c', shellLine], 'ignore', true);
    return;
  }
  if (delaySeconds > 0) {
    await server.suspend();
    await sleep(delaySeconds * 1000);
  }
  if (args.has('C')) return runner.runScript(commandLine);
  server.exitCode = await runShellCommand(server, pane, commandLine, true);
  if (server.exitCode) server.print(`'${commandLine}' returned ${server.exitCode}\n`);
}

async function sourceFiles(server: Server, args: Arguments, runner: ScriptRunner): Promise<void> {
  for (const argument of args.positionals) {
    const pattern = args.has('F')
      ? await renderFormat(server, argument, tryFindTarget(server, undefined, 'pane'))
      : argument;
    const matches = pattern === '-' || existsSync(pattern) ? [pattern] : globSync(pattern).sort();
    for (const path of matches.length > 0 || args.has('q') ? matches : [pattern])
      await runner.runScript((await readInput(server, runner, path)).toString(), path, args.has('n'));
  }
}

async function runWaitFor(server: Server, args: Arguments, runner: ScriptRunner): Promise<void> {
  const name = args.positionals[0] as string;
  const { startedMs } = server.state;
  const getChannel = (): State['channels'][number] => {
    const { channels } = server.state;
    if (!channels.some((other) => other.name === name)) channels.push({ name, signals: 0 });
    return channels.find((other) => other.name === name) as State['channels'][number];
  };
  /** As in tmux, the wait also ends when the server exits. */
  const waitWhile = async (shouldWait: () => boolean | undefined): Promise<void> => {
    // In a configuration file, the server has no session yet.
    if (server.sessions.length === 0 && shouldWait()) {
      await server.suspend();
      await runner.open();
    }
    while (server.isRunning && server.state.startedMs === startedMs && shouldWait()) {
      await server.waitForChange();
      await runner.open().catch((error) => error instanceof TmuxCommandError || Promise.reject(error));
    }
  };
  const { signals, awaited, woken, locked } = getChannel();
  if (args.has('S')) Object.assign(getChannel(), { signals: signals + 1, awaited: false, woken: !awaited });
  else if (args.has('U')) {
    if (!locked) throw new TmuxCommandError(`channel ${name} not locked`);
    getChannel().locked = false;
  } else if (args.has('L')) {
    await waitWhile(() => getChannel().locked);
    getChannel().locked = true;
  } else if (woken)
    server.state.channels = server.state.channels.filter((other) => other.name !== name || other.locked);
  else {
    getChannel().awaited = true;
    await waitWhile(() => getChannel().signals === signals);
  }
}

export const scriptingCommands: Commands = {
  'wait-for': { alias: 'wait', flags: 'LSU', argCountRange: [1, 1], run: runWaitFor },
  'run-shell': { alias: 'run', flags: 'bCd:t:', argCountRange: [0, 1], run: runShell },
  'if-shell': {
    alias: 'if',
    flags: 'bFt:',
    argCountRange: [2, 3],
    async run(server, args, runner) {
      const pane = findOptionalPane(server, args);
      const condition = await renderFormat(server, args.positionals[0] as string, pane);
      const isConditionTrue = args.has('F')
        ? isTrue(condition)
        : (await runShellCommand(server, pane, condition, false)) === 0;
      await runner.runScript(args.positionals[isConditionTrue ? 1 : 2] ?? '');
    },
  },
  'source-file': {
    alias: 'source',
    flags: 'Fnq',
    unsupportedFlags: 'v',
    argCountRange: [1, Number.POSITIVE_INFINITY],
    run: sourceFiles,
  },
  'pipe-pane': {
    alias: 'pipep',
    flags: 'Oot:',
    unsupportedFlags: 'I',
    argCountRange: [0, 1],
    async run(server, args) {
      const pane = findPane(server, args);
      const note = { pane_id: pane.info.terminal_id, key: PIPE_NOTE };
      const { value: activeToken } = await server.call('note.get', note);
      const commandLine = args.has('o') && activeToken ? undefined : args.positionals[0];
      const value = commandLine ? `${process.pid}-${performance.now()}` : undefined;
      await server.call('note.set', { ...note, value });
      if (!commandLine || !value) return;
      const programArgs = [
        server.host.launcher,
        'tmux',
        PIPE_FLAG,
        note.pane_id,
        value,
        await renderFormat(server, expandTime(commandLine), pane),
      ];
      const helper = spawnProcess(server, pane, [process.execPath, ...programArgs], ['ignore', 'pipe', 'ignore'], true);
      await server.suspend();
      const isListening = await new Promise((resolve) =>
        helper.stdout?.once('data', () => resolve(true)).once('close', () => resolve(false)),
      );
      helper.stdout?.destroy();
      if (!isListening) throw new TmuxCommandError('the pipe could not be opened');
    },
  },
};
