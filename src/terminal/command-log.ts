import type { Position } from './history/history.ts';

export interface ShellCommand {
  prompt: Position;
  /** Absent until a command line has been entered. */
  outputStart?: Position;
  /** Exclusive. Absent while the command runs. */
  outputEnd?: Position;
}

const MAX_COMMANDS = 1000;
/** The prompt of a continuation line, or a right prompt. */
const SECONDARY_PROMPT = /(^|;)k=[scr]/;

/**
 * The positions of a shell's prompts and of its commands' output, from OSC 133. Until the first such mark they are
 * inferred from bracketed paste, which line editors enable at a prompt and disable when the line is entered.
 */
export class CommandLog {
  commands: ShellCommand[] = [];
  hasShellMarks = false;

  /** `getCursor` returns undefined on the alternate screen, which has no history. */
  constructor(private readonly getCursor: () => Position | undefined) {}

  /** The objects are live: rewrapping updates them. */
  listPositions(): Position[] {
    return this.commands.flatMap((command) => Object.values(command).filter(Boolean));
  }

  recordShellMark(mark: string, options: string): void {
    if (mark === 'A' && !SECONDARY_PROMPT.test(options)) this.startPrompt();
    if (mark === 'D') this.endOutput();
    if (mark !== 'C') return;
    this.hasShellMarks = true;
    this.startOutput();
  }

  recordBracketedPaste(isEnabled: boolean): void {
    if (this.hasShellMarks) return;
    const [cursor, last] = [this.getCursor(), this.commands.at(-1)];
    if (!cursor) return;
    if (isEnabled && (!last || last.outputStart)) this.startPrompt({ line: cursor.line, column: 0 });
    // zsh disables the mode before it prints the line break.
    else if (!isEnabled && last && !last.outputStart)
      last.outputStart = {
        line: cursor.line + Number(cursor.column > 0 || cursor.line === last.prompt.line),
        column: 0,
      };
  }

  private startPrompt(prompt = this.getCursor()): void {
    if (!prompt) return;
    // A prompt that is redrawn, or whose line was not entered, replaces the earlier one.
    for (let last = this.commands.at(-1); last; last = this.commands.at(-1)) {
      if (last.prompt.line < prompt.line && (last.outputStart || !this.hasShellMarks)) break;
      this.commands.pop();
    }
    this.endOutput({ ...prompt });
    if (this.commands.push({ prompt }) > MAX_COMMANDS) this.commands.shift();
  }

  private startOutput(): void {
    const last = this.commands.at(-1);
    if (last && !last.outputEnd) last.outputStart = this.getCursor();
  }

  private endOutput(position = this.getCursor()): void {
    const last = this.commands.at(-1);
    if (last?.outputStart) last.outputEnd ??= position;
  }
}
