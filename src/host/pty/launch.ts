/**
 * Starts a program on a new PTY, as the leader of a new session.
 *
 * The program's parent is a small waiter process, outside that session and invisible to job control. Only a parent
 * receives an exit code, and a server that adopts the pane after a crash is not the parent, so the waiter writes the
 * code to a file.
 */

import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, readSync } from 'node:fs';
import { quoteShellArg } from '../../base/text.ts';
import type { CellSize } from '../../protocol/images.ts';
import { getErrnoCode, isDirectory } from '../fs/files.ts';
import { processReader } from '../process/platform.ts';
import { buildBashCommand, buildCloseFdsScript, findExecutable, findSystemProgram } from '../process/spawn.ts';
import { KERNEL } from '../system/traits.ts';
import { loadNativePty, setWindowSize } from './native.ts';

export interface LaunchOptions {
  argv: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  cols: number;
  rows: number;
  cell?: CellSize;
}

/** bash's start-up time is quadratic in the number of variables, and `readPid` blocks for that time. */
export const MAX_VARIABLES = 4096;
const START_TIMEOUT_MS = 10_000;

function buildSetsidCommand(): string[] {
  const setsid = findSystemProgram('setsid');
  if (setsid) return [setsid];
  // macOS has no setsid command.
  const perl = findSystemProgram('perl');
  if (perl) return [perl, '-MPOSIX=setsid', '-e', 'setsid; exec @ARGV'];
  throw new Error('neither setsid nor perl was found; covey requires one of them to start programs');
}

/**
 * `argv` is passed in environment variables, so that a search of command lines matches the program but not its waiter.
 */
function buildWaiterScript(
  { argv, cwd, env }: LaunchOptions,
  tty: string,
  exitFile: string,
): { script: string; env: NodeJS.ProcessEnv } {
  const argVariables = Object.fromEntries(argv.map((arg, index) => [`COVEY_ARG_${index}`, arg]));
  const variableNames = Object.keys(argVariables);
  const programCommands = [
    // A terminal that a session leader opens becomes its controlling terminal.
    `exec <>${tty} >&0 2>&0 3>&-`,
    'echo $$',
    'command -p stty iutf8',
    `cd -- ${quoteShellArg(cwd)} || exit`,
    `set -- ${variableNames.map((name) => `"$${name}"`).join(' ')}`,
    `unset COVEY_START OLDPWD ${variableNames.join(' ')}`,
    // A non-interactive bash unsets an exported PS1.
    ...(env.PS1 === undefined ? [] : [`export PS1=${quoteShellArg(env.PS1)}`]),
    ...processReader.buildPaneMarkCommands(env.COVEY_TERMINAL_ID),
    'exec -- "$@"',
  ];
  const startArgv = [...buildSetsidCommand(), ...buildBashCommand('eval "$COVEY_START"', 'covey')];
  const waiterCommands = [
    buildCloseFdsScript(4),
    'SHLVL=$((SHLVL - 1))',
    // `exitFile` is deleted when the pane closes, and the exit code is then not written.
    `: >${quoteShellArg(exitFile)}`,
    startArgv.map(quoteShellArg).join(' '),
    'code=$?',
    `[ -e ${quoteShellArg(exitFile)} ] && echo $code >${quoteShellArg(exitFile)}`,
    'exit $code',
  ];
  return {
    script: waiterCommands.join('; '),
    env: { ...env, ...argVariables, COVEY_START: programCommands.join('; ') },
  };
}

/** Blocks for a few milliseconds, until the program's process has opened its terminal and printed its pid. */
function readPid(master: number): number {
  const byte = Buffer.alloc(1);
  const sleepBuffer = new Int32Array(new SharedArrayBuffer(4));
  const deadlineMs = performance.now() + START_TIMEOUT_MS;
  let line = '';
  while (!line.endsWith('\n')) {
    try {
      if (readSync(master, byte) === 0) break;
      line += byte.toString();
    } catch (error) {
      if (getErrnoCode(error) !== 'EAGAIN' || performance.now() > deadlineMs) break;
      Atomics.wait(sleepBuffer, 0, 0, 0.2);
    }
  }
  if (!/^\d+\r?\n$/.test(line)) throw new Error('could not start a process: it printed no pid');
  return Number(line);
}

function openPty(cols: number, rows: number): { master: number; slave: number; pty: string } {
  const native = loadNativePty();
  try {
    return native.open(cols, rows);
  } catch {
    throw new Error(
      `openpty failed: no PTY or file descriptor is available; check ${KERNEL.ptyLimitSetting} and ulimit -n`,
    );
  }
}

export function launchProgram(
  options: LaunchOptions,
  exitFile = '/dev/null',
): { fd: number; tty: string; pid: number; waiter: ChildProcess } {
  const [command = ''] = options.argv;
  const variableCount = Object.keys(options.env).length + options.argv.length;
  if (variableCount > MAX_VARIABLES)
    throw new Error(`${command} has ${variableCount} variables and arguments; the limit is ${MAX_VARIABLES}`);
  if (!isDirectory(options.cwd)) throw new Error(`no such directory: ${options.cwd}`);
  if (!findExecutable(command, options.env.PATH, options.cwd)) throw new Error(`command not found: ${command}`);

  const { master, slave, pty: tty } = openPty(options.cols, options.rows);
  try {
    if (options.cell) setWindowSize(master, options.cols, options.rows, options.cell);
    let waiter: ChildProcess;
    try {
      const { script, env } = buildWaiterScript(options, tty, exitFile);
      const [bash, ...args] = buildBashCommand(script);
      // The waiter keeps the slave open as descriptor 3, so that the master reads no end of file while the program
      // runs.
      waiter = spawn(bash, args, { cwd: '/', env, detached: true, stdio: ['ignore', 'ignore', 'ignore', slave] });
    } finally {
      closeSync(slave);
    }
    // A spawn failure closes the PTY, which readPid reports.
    waiter.on('error', () => {});
    return { fd: master, tty, pid: readPid(master), waiter };
  } catch (error) {
    closeSync(master);
    throw getErrnoCode(error) === 'E2BIG'
      ? new Error(`the arguments of ${command} are longer than the system allows`)
      : error;
  }
}
