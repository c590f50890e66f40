import { Emitter } from '../../base/emitter.ts';
import { getErrorMessage } from '../../base/text.ts';
import type { SessionFiles } from '../../host/session/files.ts';
import type { Log } from '../session/log.ts';
import type { DirtyFlagFile } from './dirty-flag-file.ts';

/** A session's file paths and the dependencies needed to read and write them. */
export interface SessionStorage {
  files: SessionFiles;
  log: Log;
  problems: Problems;
  dirtyFlags: DirtyFlagFile;
  /** Encrypts the state journal and the screens. */
  key: string;
}

/** Active problems that prevent crash recovery. Each is logged and displayed once, and `doctor` lists them. */
export class Problems {
  readonly reported = new Emitter<string>();
  private readonly activeProblems = new Map<string, string>();

  constructor(private readonly log: Log) {}

  get messages(): string[] {
    return [...this.activeProblems.values()];
  }

  report(topic: string, problem: string): void {
    if (this.activeProblems.has(topic)) return;
    this.activeProblems.set(topic, problem);
    this.log.writeLine(`problem: ${problem}`);
    this.reported.emit(problem);
  }

  /**
   * Returns false if `job` throws. The error remains an active problem until a job with the same `failureMessage`
   * succeeds.
   */
  tryRun(failureMessage: string, job: () => void): boolean {
    try {
      job();
    } catch (error) {
      this.report(failureMessage, `${failureMessage}: ${getErrorMessage(error)}`);
      return false;
    }
    if (this.activeProblems.delete(failureMessage)) this.log.writeLine(`resolved: ${failureMessage}`);
    return true;
  }
}
