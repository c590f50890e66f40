/** Runs `ps` and parses its output. */
import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import type { Environment, ProcessRow } from './process-reader.ts';
import { runProcess } from './run.ts';

export interface CommandRow {
  pid: number;
  parent: number;
  group: number;
  /** The foreground process group of the controlling terminal. Not positive if there is no such terminal. */
  terminalGroup: number;
  /** The arguments joined by spaces. With -E, the environment follows them. */
  command: string;
}

const PS_PATH = '/bin/ps';
const PS_OPTIONS = { cwd: '/', env: { LC_TIME: 'C', LC_CTYPE: 'en_US.UTF-8' } };
const TIMEOUT_MS = 5000;
export const USAGE_COLUMNS = ['-o', 'pid=,ppid=,pgid=,state=,rss=,time=,lstart=,comm='];
export const COMMAND_COLUMNS = ['-ww', '-o', 'pid=,ppid=,pgid=,tpgid=,state=,command='];
const PS_ROW_PATTERN = /^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\d+) +([\d:.]+) +(\w+ \w+ +\d+ [\d:]+ \d+) +(.*)$/gm;
const COMMAND_ROW_PATTERN = /^ *(\d+) +(\d+) +(\d+) +(-?\d+) +[^Z ]\S* +(.*)$/gm;

export const runPs = async (...args: string[]): Promise<string> =>
  (await runProcess([PS_PATH, ...args], { ...PS_OPTIONS, timeoutMs: TIMEOUT_MS })).stdout;

export const runPsSync = (...args: string[]): string =>
  spawnSync(PS_PATH, args, { ...PS_OPTIONS, timeout: TIMEOUT_MS, encoding: 'utf8', maxBuffer: 2 ** 26 }).stdout ?? '';

/** The time is in UTC, so that processes with different time zones read the same text. */
export function readStartTime(pid: number): string | undefined {
  const { stdout } = spawnSync(PS_PATH, ['-o', 'state=,lstart=', '-p', String(pid)], { env: { TZ: 'UTC' } });
  return /^\s*[^Z\s]\S*\s+(.+\S)/.exec(String(stdout))?.[1];
}

export const parsePsOutput = (text: string): ProcessRow[] =>
  Array.from(
    text.matchAll(PS_ROW_PATTERN),
    ([, pid, parent, group, kilobytes, time = '', started = '', command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      session: Number(group),
      name: basename(command),
      started,
      ageMs: Date.now() - Date.parse(started),
      cpuMs: time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) * 1000,
      memoryBytes: Number(kilobytes) * 1024,
    }),
  );

export const parseCommandRows = (text: string): CommandRow[] =>
  Array.from(text.matchAll(COMMAND_ROW_PATTERN), ([, pid, parent, group, terminalGroup, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    terminalGroup: Number(terminalGroup),
    command,
  }));

/** `ps` does not quote values, so a value ends before the next word of the form `NAME=`. */
export function parseEnvironment(text: string): Environment | undefined {
  const entries = Array.from(text.matchAll(/ ([A-Za-z_]\w*)=(.*?)(?= [A-Za-z_]\w*=|$)/g), (match) => match.slice(1));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A program that sets its title makes `ps` print variables as arguments, so these are removed even without -E. */
export function splitCommand(command: string): { name: string; argv: string[] } {
  const argv = command
    .replace(/ [A-Za-z_]\w*=.*/, '')
    .trim()
    .split(/ +/);
  // The argv[0] of a login shell starts with a hyphen.
  return { name: basename(argv[0] ?? '').replace(/^-/, ''), argv };
}
