import type { Cursor, Row } from '../protocol/frames.ts';
import { BLANK_ROW } from '../screen/frames.ts';
import type { ScreenView } from '../screen/view.ts';
import type { OscHandler } from './commands.ts';
import type { History } from './history/history.ts';
import { getLineRow, getLineText } from './rows.ts';
import type { Xterm } from './xterm/adapter.ts';

export class LiveScreen implements ScreenView {
  constructor(
    private readonly xterm: Xterm,
    private readonly oscHandler: OscHandler,
    private readonly history: History,
  ) {}

  get cols(): number {
    return this.xterm.grid.cols;
  }

  get rows(): number {
    return this.xterm.grid.rows;
  }

  get cursor(): Cursor {
    return this.xterm.cursor;
  }

  get title(): string {
    return this.oscHandler.title;
  }

  get progress(): string {
    return this.oscHandler.progress;
  }

  get alternateScreen(): boolean {
    return this.xterm.grid.isAlternate;
  }

  getText(y: number): string {
    const line = this.xterm.grid.lines[y];
    return line ? getLineText(line) : '';
  }

  getRow(y: number): Row {
    const line = this.xterm.grid.lines[y];
    return line ? getLineRow(line) : BLANK_ROW;
  }

  isWrapped(y: number): boolean {
    const { lines } = this.xterm.grid;
    const line = lines[y];
    if (!line?.isWrapped) return false;
    const previousLine = lines[y - 1];
    return previousLine
      ? line.isContinuationAfter(previousLine.findTextEnd(true))
      : !this.alternateScreen && this.history.isContinuedBy(line);
  }
}
