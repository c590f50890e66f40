/** The server log. It records actions and errors, never pane contents. */
import { copyFileSync, fstatSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import { toSingleLine } from '../../base/text.ts';

export const MAX_LOG_BYTES = 512 * 1024;
const MAX_FRAMES = 12;
const ENGINE_ERRORS = ['TypeError', 'RangeError', 'ReferenceError'];

/** An error message may quote pane contents, so only system and V8 messages are logged, with quoted text removed. */
export function describeInternalError(error: unknown): string {
  if (!(error instanceof Error)) return `a thrown ${typeof error}`;
  const { name, message, stack = '', code, syscall } = error as NodeJS.ErrnoException;
  const isSafeMessage = syscall !== undefined || (ENGINE_ERRORS.includes(name) && code === undefined);
  const detail = isSafeMessage ? toSingleLine(message, 300).replace(/(?<!reading )(["'`]).*/, '$1…') : code;
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/^ {4}at .*/gm) ?? [];
  return [[name, detail].filter(Boolean).join(': '), ...frames.slice(0, MAX_FRAMES)].join('\n');
}

export class Log {
  /** Background servers and holders also use this descriptor for their output. */
  readonly fd: number;
  private readonly isStandardError: boolean;

  constructor(private readonly path: string) {
    this.fd = openSync(path, 'a', 0o600);
    this.isStandardError = fstatSync(2).ino === fstatSync(this.fd).ino;
  }

  writeLine(text: string): void {
    try {
      if (fstatSync(this.fd).size > MAX_LOG_BYTES) this.rotate();
      writeSync(this.fd, `${new Date().toISOString()} [${process.pid}] ${text}\n`);
    } catch {
      // A full disk must not stop the server.
    }
  }

  /** A foreground server also prints the full error to stderr. */
  writeInternalError(error: unknown): void {
    this.writeLine(`internal error: ${describeInternalError(error)}`);
    if (!this.isStandardError) console.error(error);
  }

  /** Copies and truncates instead of renaming, because other processes have the file open. */
  private rotate(): void {
    try {
      copyFileSync(this.path, `${this.path}.1`);
    } finally {
      ftruncateSync(this.fd);
    }
  }
}
