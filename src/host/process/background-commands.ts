import type { ChildProcess } from 'node:child_process';
import { getErrorMessage } from '../../base/text.ts';
import { startProcess } from './run.ts';
import { signalProcess } from './spawn.ts';

export interface BackgroundCommand {
  argv: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs?: number;
}

export interface CommandResult {
  exit_code?: number;
  /** The reason why the command did not start or did not exit normally. */
  error?: string;
  stdout?: string;
  stderr?: string;
}

const MAX_QUEUED_COMMANDS = 1000;
const MAX_CAPTURED_BYTES = 64 * 1024;

/** Runs background commands without a shell, at most `maxRunning` at a time. */
export class BackgroundCommands {
  private readonly queue: { command: BackgroundCommand; onComplete(result: CommandResult): void }[] = [];
  private readonly runningChildren = new Set<ChildProcess>();
  private isStarting = false;

  constructor(private readonly maxRunning: number) {}

  /** Queues `command`. The returned promise never rejects. */
  run(command: BackgroundCommand): Promise<CommandResult> {
    if (this.queue.length >= MAX_QUEUED_COMMANDS)
      return Promise.resolve({ error: `${MAX_QUEUED_COMMANDS} commands are already waiting` });
    return new Promise((onComplete) => {
      this.queue.push({ command, onComplete });
      this.scheduleNextCommand();
    });
  }

  stopAll(): void {
    for (const { onComplete } of this.queue.splice(0)) onComplete({ error: 'cancelled before the command started' });
    for (const { pid } of this.runningChildren) if (pid) signalProcess(-pid, 'SIGTERM');
  }

  /** Starts one command per event loop iteration, because each spawn blocks the loop for a few milliseconds. */
  private scheduleNextCommand(): void {
    if (this.isStarting || this.queue.length === 0 || this.runningChildren.size >= this.maxRunning) return;
    this.isStarting = true;
    setImmediate(() => {
      this.isStarting = false;
      const nextEntry = this.queue.shift();
      if (nextEntry)
        this.executeCommand(nextEntry.command).then(nextEntry.onComplete, (error) =>
          nextEntry.onComplete({ error: getErrorMessage(error) }),
        );
      this.scheduleNextCommand();
    });
  }

  private async executeCommand({ argv, cwd, env, timeoutMs }: BackgroundCommand): Promise<CommandResult> {
    const { child, result } = startProcess(argv, {
      cwd,
      env,
      timeoutMs: timeoutMs,
      truncateAtBytes: MAX_CAPTURED_BYTES,
    });
    this.runningChildren.add(child);
    const { exitCode, error, stdout, stderr } = await result;
    this.runningChildren.delete(child);
    this.scheduleNextCommand();
    return { exit_code: exitCode, error, stdout, stderr };
  }
}
