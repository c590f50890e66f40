import type { ScreenMirror } from '../../screen/frames.ts';
import { createElement } from './dom.ts';
import { drawRow } from './rows.ts';
import type { ServerConnection } from './server-connection.ts';

const PAGE_LINES = 200;
const MAX_LINES = 10_000;
const FETCH_INTERVAL_MS = 100;

/** The scrollback of one screen: one page while the view follows the output, and more as the user scrolls up. */
export class History {
  readonly root = createElement('div', 'rows history');
  private startLine: number;
  private isFetching = false;

  constructor(
    private readonly connection: ServerConnection,
    private readonly paneId: string,
    private screen: ScreenMirror,
    private readonly scroller: { root: HTMLElement; isFollowing: boolean; follow(): void },
  ) {
    this.startLine = screen.lines.screenTop;
  }

  private get endLine(): number {
    return this.startLine + this.root.childElementCount;
  }

  /** A new mirror follows a reconnection or a resize. Returns false if its lines are numbered differently. */
  adoptScreen(screen: ScreenMirror): boolean {
    const isSameNumbering =
      screen.cols === this.screen.cols &&
      screen.rows === this.screen.rows &&
      screen.lines.screenTop >= this.screen.lines.screenTop;
    if (isSameNumbering) this.screen = screen;
    return isSameNumbering;
  }

  async update(): Promise<void> {
    const { root, screen, scroller } = this;
    root.hidden = screen.modes.alternateScreen;
    if (this.isFetching || root.hidden || !root.isConnected) return;
    const { first, screenTop } = screen.lines;
    const isBehind = screenTop - this.endLine > PAGE_LINES;
    const isEvicted = this.endLine <= first && this.startLine < first;
    if (this.endLine > screenTop || (scroller.isFollowing && (isBehind || isEvicted))) {
      root.replaceChildren();
      this.startLine = screenTop;
    }
    for (; scroller.isFollowing && root.childElementCount > 2 * PAGE_LINES; this.startLine++) root.firstChild?.remove();
    const isFull = root.childElementCount >= MAX_LINES;
    root.classList.toggle('gap', screenTop - this.endLine > (isFull || this.endLine < first ? 0 : PAGE_LINES));
    root.classList.toggle('truncated', isFull && this.startLine > first);
    const shouldFetchEarlier = scroller.isFollowing
      ? root.childElementCount < PAGE_LINES
      : scroller.root.scrollTop < scroller.root.clientHeight;
    if (isFull) return;
    if (shouldFetchEarlier && this.startLine > first)
      await this.fetchLines(Math.max(first, this.startLine - PAGE_LINES), this.startLine);
    else if (this.endLine < screenTop && this.endLine >= first)
      await this.fetchLines(this.endLine, Math.min(screenTop, this.endLine + PAGE_LINES));
  }

  private async fetchLines(from: number, to: number): Promise<void> {
    const { root, scroller } = this;
    this.isFetching = true;
    const response = await this.connection
      .call('view.lines', { pane_id: this.paneId, from, count: to - from })
      .catch(() => {});
    const rows = response?.lines.map(({ row }) => drawRow(row)) ?? [];
    const bottomOffsetPx = scroller.root.scrollHeight - scroller.root.scrollTop;
    if (response?.from === this.endLine) root.append(...rows);
    else if (response && response.from + rows.length === this.startLine) {
      root.prepend(...rows);
      this.startLine = response.from;
      scroller.root.scrollTop = scroller.root.scrollHeight - bottomOffsetPx;
    }
    scroller.follow();
    setTimeout(() => {
      this.isFetching = false;
      if (rows.length > 0) void this.update();
    }, FETCH_INTERVAL_MS);
  }
}
