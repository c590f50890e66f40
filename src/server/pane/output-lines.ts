import { Emitter } from '../../base/emitter.ts';
import { clamp } from '../../base/numbers.ts';
import type { Dispose } from '../../base/scope.ts';
import type { Pane } from './pane.ts';
import { joinWrappedRows, type TextRow } from './reading.ts';

// The maximum number of rows above the screen that are rescanned for an unfinished wrapped line.
const MAX_WRAPPED_ROWS = 200;

/** Notifies listeners of every new or changed line, including lines that scroll off the screen within a single read. */
export class OutputLines {
  private readonly linesChanged = new Emitter<string[]>();
  private unsubscribe: Dispose | undefined;
  private snapshotStartLine = 0;
  private snapshotRows: TextRow[] = [];

  constructor(private readonly pane: Pane) {}

  on(listener: (lines: string[]) => void): Dispose {
    if (!this.unsubscribe) {
      this.takeSnapshot();
      this.unsubscribe = this.pane.output.on(() => this.scan());
    }
    const removeListener = this.linesChanged.on(listener);
    return () => {
      removeListener();
      if (this.linesChanged.hasListeners) return;
      this.unsubscribe?.();
      this.unsubscribe = undefined;
      this.snapshotRows = [];
    };
  }

  private takeSnapshot(): void {
    const { emulator } = this.pane;
    const minLine = Math.max(emulator.firstLine, emulator.screenTop - MAX_WRAPPED_ROWS);
    this.snapshotStartLine = emulator.screenTop;
    while (
      this.snapshotStartLine > minLine &&
      emulator.readText(this.snapshotStartLine, this.snapshotStartLine + 1)[0]?.wrapped
    )
      this.snapshotStartLine--;
    this.snapshotRows = emulator.readText(this.snapshotStartLine, emulator.screenTop + emulator.rows);
  }

  private scan(): void {
    const { emulator } = this.pane;
    const startLine = clamp(this.snapshotStartLine, emulator.firstLine, emulator.screenTop);
    const rows = emulator.readText(startLine, emulator.screenTop + emulator.rows);
    const lines: string[] = [];
    for (let start = 0, end = 1; start < rows.length; start = end++) {
      while (rows[end]?.wrapped) end++;
      const lineRows = rows.slice(start, end);
      const offset = startLine + start - this.snapshotStartLine;
      if (lineRows.some(({ text }, index) => text !== this.snapshotRows[offset + index]?.text))
        lines.push(...joinWrappedRows(lineRows));
    }
    this.takeSnapshot();
    if (lines.length > 0) this.linesChanged.emit(lines);
  }
}
