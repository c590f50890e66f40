import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Scope } from '../../src/base/scope.ts';
import { signalProcess } from '../../src/host/process/spawn.ts';
import { excludePanePrograms, listProcesses, type Process, readCpuMs, readMemoryMegabytes } from './processes.ts';
import { Terminal } from './terminal.ts';

const WAIT_TIMEOUT_MS = 120_000;

/** The shell command of each pane. The first `visible` pane has the focus; each `hidden` pane has a separate tab. */
export interface PaneSetup {
  visible: string[];
  hidden?: string[];
  historyLines?: number;
  hideSidebar?: boolean;
  claimMargins?: boolean;
}

export interface Multiplexer {
  name: string;
  version: string;
  /** Opens one pane for each script path in `setup`, and attaches a client. */
  start(sandbox: Sandbox, setup: Required<PaneSetup>): Promise<RunningMultiplexer>;
}

export interface RunningMultiplexer {
  /** The command that attaches another client. */
  attachCommand: string[];
  /** Reads the focused pane's screen by the fastest method available to a script. */
  readScreen(): unknown;
}

export async function waitUntil(description: string, isDone: () => unknown): Promise<void> {
  const deadlineMs = performance.now() + WAIT_TIMEOUT_MS;
  while (!(await isDone())) {
    if (performance.now() > deadlineMs) throw new Error(`timed out waiting for ${description}`);
    await delay(2);
  }
}

/** A temporary home directory in which one multiplexer runs for one measurement. */
export class Sandbox {
  static readonly openInstances = new Set<Sandbox>();
  // The path is short because it contains Unix sockets, whose path length is limited.
  readonly home = mkdtempSync('/tmp/bench-');
  readonly scope = new Scope();
  readonly env = {
    HOME: this.home,
    PATH: `${join(this.home, 'bin')}:${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    SHELL: '/bin/sh',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TMPDIR: this.home,
    NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS ?? '',
  };
  terminal!: Terminal;
  multiplexer!: RunningMultiplexer;

  constructor() {
    Sandbox.openInstances.add(this);
    // This stub prevents agent alerts from reaching the real desktop.
    this.writeFile('bin/notify-send', '#!/bin/sh\n');
  }

  /**
   * Starts `multiplexer`. A pane script signals readiness by writing to `$READY_FILE`, which `waitForReadyFile` polls.
   */
  async startMultiplexer(multiplexer: Multiplexer, setup: PaneSetup): Promise<void> {
    let paneCount = 0;
    const writeScripts = (commands: string[] = []): string[] =>
      commands.map((command) =>
        this.writeFile(
          `pane-${paneCount}.sh`,
          `#!/bin/sh\nREADY_FILE=${this.getReadyFilePath(paneCount++)}\n${command}\n`,
        ),
      );
    const defaults = { historyLines: 10_000, hideSidebar: false, claimMargins: false };
    this.multiplexer = await multiplexer.start(this, {
      ...defaults,
      ...setup,
      visible: writeScripts(setup.visible),
      hidden: writeScripts(setup.hidden),
    });
  }

  /** Returns what the pane's script wrote to `$READY_FILE`. `paneIndex` starts at 0, with the visible panes first. */
  async waitForReadyFile(paneIndex: number): Promise<string> {
    const readyFilePath = this.getReadyFilePath(paneIndex);
    await waitUntil(`pane ${paneIndex}`, () => existsSync(readyFilePath) && readFileSync(readyFilePath).length > 0);
    return readFileSync(readyFilePath, 'utf8').trim();
  }

  writeFile(name: string, text: string | Buffer): string {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, text, { mode: 0o700 });
    return path;
  }

  runCommand([program = '', ...args]: string[]): string {
    return execFileSync(program, args, { env: this.env, cwd: this.home, encoding: 'utf8' });
  }

  /** Runs `argv` in a new terminal, after closing the previous client's terminal. */
  attachClient(argv: string[], claimMargins = false): Terminal {
    this.terminal?.close();
    this.terminal = new Terminal(argv, this.env, claimMargins);
    return this.terminal;
  }

  /** Returns the CPU usage over `durationMs` as a percentage of one core. */
  async measureCpu(durationMs: number): Promise<number> {
    const initialCpuMs = readCpuMs(this.processes);
    const startMs = performance.now();
    await delay(durationMs);
    return ((readCpuMs(this.processes) - initialCpuMs) / (performance.now() - startMs)) * 100;
  }

  get memoryMegabytes(): number {
    return readMemoryMegabytes(this.processes);
  }

  close(): void {
    this.scope.dispose();
    // SIGSTOP is sent first, so that no process can respawn another that was killed.
    for (const signal of ['SIGSTOP', 'SIGKILL'] as const) {
      for (const { pid } of listProcesses(this.home, this.terminal?.clientPid)) signalProcess(pid, signal);
    }
    this.terminal?.close();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
    Sandbox.openInstances.delete(this);
  }

  private get processes(): Process[] {
    return excludePanePrograms(listProcesses(this.home, this.terminal.clientPid), this.terminal.pty.tty);
  }

  private getReadyFilePath(paneIndex: number): string {
    return join(this.home, `pane-${paneIndex}.ready`);
  }
}
