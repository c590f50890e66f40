import { readForegroundGroup } from '../../host/process/foreground-job.ts';
import type { Pane } from './pane.ts';

/** These shells request keyboard, focus or colour reports themselves. */
const REPORTING_SHELL = /^-?(fish|nu|elvish|xonsh|pwsh)$/;

/** Resets the mouse and keyboard modes that a program left set, once its shell has the terminal again. */
export class StaleModes {
  private wasShell = true;
  private hasEditorStarted = false;
  private isRefreshing = false;

  constructor(private readonly pane: Pane) {}

  /** Covers a program that ended before the foreground job was next read. */
  async handleLineEditorStart(): Promise<void> {
    this.hasEditorStarted = true;
    if (this.isRefreshing) return;
    this.isRefreshing = true;
    // Deferred until the rest of the output chunk has been parsed.
    await Promise.resolve();
    await this.pane.foreground.refresh();
    this.isRefreshing = false;
    this.handleForegroundChange();
  }

  handleForegroundChange(): void {
    const { foreground, emulator, pty, damaged } = this.pane;
    const { isShell, job, shellName = '' } = foreground;
    // The shell may have started another job since `job` was read.
    if (!pty || !job || (readForegroundGroup(pty.pid) ?? job.groupId) !== job.groupId) return;
    const hasJobEnded = !this.wasShell;
    this.wasShell = isShell;
    if (!isShell) return;
    const isAtPrompt = this.hasEditorStarted && emulator.modes.bracketedPaste;
    this.hasEditorStarted = false;
    if (!(hasJobEnded || isAtPrompt) || !emulator.reportModes.isAnySet) return;
    emulator.reportModes.reset(REPORTING_SHELL.test(shellName) || (isAtPrompt && !hasJobEnded));
    damaged.emit();
  }
}
