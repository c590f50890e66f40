/**
 * The holder is a shell that has a duplicate of every PTY descriptor and of the listening socket. It blocks until the
 * server exits and then starts a new server, which inherits the descriptors. Descriptors cannot be passed to a running
 * shell, so the holder is replaced whenever they change.
 */

import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { Emitter } from '../../base/emitter.ts';
import * as s from '../../base/schema.ts';
import { parseJson, type ReportProblem, stringifyJson } from '../../base/schema.ts';
import { signalProcess } from '../../host/process/spawn.ts';
import type { PtyHandle } from '../../host/pty/pty.ts';
import { withTunedAllocator } from '../../host/system/runtime-tuning.ts';

/** The state that passes from one server to the next without being written to disk. */
export interface HolderState {
  /** Encrypts the state that the server persists for its successor. */
  key: string;
  socketFd: number;
  /** Keyed by terminal id. */
  terminals: Record<string, PtyHandle>;
}

export interface InheritedState extends HolderState {
  holderPid: number;
  /** True if the holder tried a new build first and that build failed. */
  upgradeFailed: boolean;
}

export interface Successor {
  /** A script that starts the running build. */
  entry: string;
  /** The installed `covey`, which serves `socket` if `entry` is deleted or keeps failing. */
  launcher: string;
  socket: string;
  /** A command to try first. */
  upgrade?: string[];
  /** The session's state directory. The holder stops restarting the server once this directory is deleted. */
  directory: string;
}

const HOLDER_VARIABLE = 'COVEY_HOLDING';

// The script loops instead of using `exec`, so that it keeps the descriptors open until a server has started a new
// holder. A server exits with 0 if this holder is not needed.
const HOLDER_SCRIPT = `
read -r _
export ${HOLDER_VARIABLE}_PID=$$
node=$1 entry=$2 directory=$3 launcher=$4 socket=$5 tries=0
shift 5
[ -x "$node" ] || node=node
if [ $# -gt 0 ]; then
  "$@" && exit
  export ${HOLDER_VARIABLE}_FELL_BACK=1
fi
while [ -d "$directory" ]; do
  [ -s "$entry" ] && "$node" "$entry" && exit
  if [ ! -s "$entry" ] || [ $tries -gt 5 ]; then "$node" "$launcher" server --socket "$socket" && exit; fi
  tries=$((tries + 1))
  [ $tries -eq 30 ] && exec >/dev/null 2>&1
  if [ $tries -gt 20 ]; then sleep 5; elif [ $tries -gt 5 ]; then sleep 0.2; fi
done`;

/** Reads the holder's variables and deletes them from `process.env`, so that no pane inherits them. */
export function takeInheritedState(reportProblem: ReportProblem): InheritedState | undefined {
  const entries = Object.entries(process.env).filter(([name]) => name.startsWith(HOLDER_VARIABLE));
  for (const [name] of entries) delete process.env[name];
  const {
    [HOLDER_VARIABLE]: stateJson,
    [`${HOLDER_VARIABLE}_PID`]: holderPid,
    [`${HOLDER_VARIABLE}_FELL_BACK`]: fellBack,
    ...terminalVariables
  } = Object.fromEntries(entries);
  if (!stateJson) return undefined;
  const { key, socketFd } = parseJson(HolderStateSchema, stateJson, HOLDER_VARIABLE, reportProblem);
  const terminals = Object.entries(terminalVariables).map(([name, json = '']) => [
    name.slice(HOLDER_VARIABLE.length + 1),
    parseJson(PtyHandleSchema, json, name, reportProblem),
  ]);
  return {
    key,
    socketFd,
    terminals: Object.fromEntries(terminals),
    holderPid: Number(holderPid),
    upgradeFailed: Boolean(fellBack),
  };
}

export class Holder {
  /** Emitted when the holder process exits unexpectedly. */
  readonly exited = new Emitter();
  private child: ChildProcess | undefined;

  constructor(
    private readonly logFd: number | undefined,
    private predecessorPid: number | undefined,
  ) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /**
   * `onStart` runs while both the old and the new holder are alive. If the new one cannot start, throws and keeps the
   * old one.
   */
  replace({ key, socketFd, terminals }: HolderState, successor: Successor, onStart: (pid: number) => void): void {
    const fds = [socketFd, ...Object.values(terminals).map(({ fd }) => fd)];
    // Descriptors keep their numbers, so that each `PtyHandle.fd` stays valid.
    const stdio: StdioOptions = Array(Math.max(...fds) + 1).fill('ignore');
    for (const fd of fds) (stdio as number[])[fd] = fd;
    Object.assign(stdio, ['pipe', this.logFd ?? 'ignore', this.logFd ?? 'ignore']);
    // Each terminal gets a separate variable, because one variable is limited to 128 KiB.
    const env: NodeJS.ProcessEnv = {
      ...withTunedAllocator(process.env),
      [HOLDER_VARIABLE]: stringifyJson(HolderStateSchema, { version: HOLDER_VERSION, key, socketFd }),
    };
    for (const [id, handle] of Object.entries(terminals))
      env[`${HOLDER_VARIABLE}_${id}`] = stringifyJson(PtyHandleSchema, handle);
    const { entry, directory, launcher, socket, upgrade = [] } = successor;
    const args = [
      '-c',
      HOLDER_SCRIPT,
      'covey-holder',
      process.execPath,
      entry,
      directory,
      launcher,
      socket,
      ...upgrade,
    ];
    const child = spawn('/bin/sh', args, { cwd: '/', env, stdio, detached: true }).on('error', () => {});
    if (!child.pid)
      throw new Error('spawning /bin/sh failed; check the process and open file limits (ulimit -u, ulimit -n)');
    onStart(child.pid);
    this.kill();
    this.child = child;
    child.on('exit', () => {
      if (this.child !== child) return;
      this.child = undefined;
      this.exited.emit();
    });
  }

  kill(): void {
    if (this.predecessorPid === process.ppid) signalProcess(this.predecessorPid, 'SIGKILL');
    this.child?.kill('SIGKILL');
    this.predecessorPid = undefined;
    this.child = undefined;
  }
}

export const HOLDER_VERSION = 1;

export const HolderStateSchema = s.object<Omit<HolderState, 'terminals'> & { version: number }>({
  version: ['version', s.version(HOLDER_VERSION)],
  key: ['key', s.string],
  socketFd: ['socketFd', s.number],
});

export const PtyHandleSchema = s.object<PtyHandle>({
  fd: ['fd', s.number],
  tty: ['tty', s.string],
  pid: ['pid', s.number],
  exitFile: ['exitFile', s.withFallback(s.optionalString, undefined)],
});
