/** Runs a child process and captures its output. */
import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { startTimeout } from '../../base/clock.ts';
import { signalProcess, spawnWithoutPtyFds } from './spawn.ts';

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Text for standard input, or the file descriptor to use as standard input. */
  input?: string | number;
  timeoutMs?: number;
  /** Keeps only this many bytes of each stream. By default, exceeding MAX_OUTPUT_BYTES kills the process. */
  truncateAtBytes?: number;
  /** The encoding of `input` and of standard output. `latin1` preserves bytes that are not UTF-8. */
  encoding?: 'utf8' | 'latin1';
}

export interface ProcessResult {
  /** Undefined if `error` is set. */
  exitCode?: number;
  /** The reason why the process did not start or did not exit normally. */
  error?: string;
  stdout: string;
  stderr: string;
}

const COMMAND_TIMEOUT_MS = 15 * 60_000;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const ERROR_TAIL_LENGTH = 1000;
const OVERFLOW_PAUSE_MS = 100;
const PIPE_DRAIN_MS = 200;

/** Beyond `maxBytes`, reads are throttled and discarded, so that excessive output blocks only the writing process. */
function collectText(
  stream: Readable | null,
  maxBytes: number,
  onOverflow: () => void,
  encoding: BufferEncoding = 'utf8',
): () => string {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  stream?.on('data', (chunk: Buffer) => {
    if (byteCount < maxBytes) chunks.push(chunk);
    byteCount += chunk.length;
    if (byteCount <= maxBytes) return;
    onOverflow();
    stream.pause();
    setTimeout(() => stream.resume(), OVERFLOW_PAUSE_MS).unref();
  });
  return () => {
    const notice = byteCount > maxBytes ? `\n[truncated: the output exceeded ${maxBytes} bytes]` : '';
    return Buffer.concat(chunks).toString(encoding, 0, maxBytes - notice.length) + notice;
  };
}

/** The child leads its own process group, which a timeout kills. `result` never rejects. */
export function startProcess(
  argv: readonly string[],
  { cwd, env, input, timeoutMs, truncateAtBytes, encoding = 'utf8' }: RunOptions = {},
): { child: ChildProcess; result: Promise<ProcessResult> } {
  const stdin = typeof input === 'string' ? 'pipe' : (input ?? 'ignore');
  const child = spawnWithoutPtyFds(argv, { cwd, env, detached: true, stdio: [stdin, 'pipe', 'pipe'] });
  const { promise: result, resolve } = Promise.withResolvers<ProcessResult>();
  let error: string | undefined;
  const killChild = (reason: string): void => {
    error ??= reason;
    if (child.pid && child.exitCode === null) signalProcess(-child.pid, 'SIGKILL');
  };
  const onOverflow = (): void => {
    if (truncateAtBytes === undefined) killChild(`printed more than ${MAX_OUTPUT_BYTES} bytes`);
  };
  const getStdout = collectText(child.stdout, truncateAtBytes ?? MAX_OUTPUT_BYTES, onOverflow, encoding);
  const getStderr = collectText(child.stderr, truncateAtBytes ?? MAX_OUTPUT_BYTES, onOverflow);
  let cancelTimer =
    timeoutMs === undefined ? undefined : startTimeout(timeoutMs, () => killChild(`timed out after ${timeoutMs} ms`));
  const resolveResult = (): void => {
    cancelTimer?.();
    child.off('close', resolveResult);
    error ??= child.signalCode ? `ended by ${child.signalCode}` : undefined;
    const exitCode = error ? undefined : (child.exitCode ?? undefined);
    resolve({ exitCode, error, stdout: getStdout(), stderr: getStderr() });
  };
  child.stdin?.on('error', () => {}).end(input, encoding);
  child.on('error', (cause) => {
    error ??= `could not run ${argv[0]}: ${cause.message}`;
  });
  child.on('close', resolveResult).on('exit', () => {
    // A background process may keep the pipes open. setImmediate allows one more poll phase to read their buffered
    // data.
    cancelTimer?.();
    cancelTimer = startTimeout(PIPE_DRAIN_MS, () => setImmediate(resolveResult));
  });
  return { child, result };
}

/** Stops reading when the process has exited, even if a background process still has its pipes. */
export async function runProcess(argv: readonly string[], options?: RunOptions): Promise<ProcessResult> {
  const { child, result } = startProcess(argv, options);
  return result.finally(() => {
    child.stdout?.destroy();
    child.stderr?.destroy();
  });
}

let lastSpawnSlot: Promise<unknown> = Promise.resolve();

/** Returns stdout. An exit code outside `allowedCodes` throws an error that quotes the end of the output. */
export async function getCommandOutput(argv: string[], options: RunOptions, allowedCodes = [0]): Promise<string> {
  // A spawn blocks for milliseconds, so concurrent commands start in separate iterations of the event loop.
  lastSpawnSlot = lastSpawnSlot.then(() => new Promise((resolve) => setImmediate(resolve)));
  await lastSpawnSlot;
  const { exitCode, error, stdout, stderr } = await runProcess(argv, { timeoutMs: COMMAND_TIMEOUT_MS, ...options });
  if (exitCode === undefined) throw new Error(`${argv[0]}: ${error}`);
  if (allowedCodes.includes(exitCode)) return stdout;
  throw new Error((stderr || stdout).slice(-ERROR_TAIL_LENGTH).trim() || `${argv[0]} exited with code ${exitCode}`);
}
