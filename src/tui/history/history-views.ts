/** The panes for which this client shows a scrollback snapshot instead of the live screen. */

import { POPUP_ID } from '../../protocol/view.ts';
import type { App } from '../app.ts';
import { createConversationScrollback } from './conversation-scrollback.ts';
import { CopyMode } from './copy-mode.ts';
import type { Command } from './prompts.ts';
import { Scrollback } from './scrollback.ts';

export interface HistoryView {
  scrollback: Scrollback;
  /** Unset if the pane was only scrolled or has a mouse selection; typing then returns to the live screen. */
  copyMode?: CopyMode;
}

const MAX_CONVERSATION_LINES = 50_000;

export class HistoryViews {
  private readonly viewsByPane = new Map<string, HistoryView>();

  /** The conversation of a full-screen agent, which replaces the history that such a pane does not have. */
  private readonly conversationsByPane = new Map<string, string>();

  constructor(private readonly app: App) {
    // A restarted server renumbers the lines.
    app.hosts.forEachConnection((connection) =>
      connection.opened.on(() => connection === app.connection && this.viewsByPane.clear()),
    );
    app.hosts.switched.on(() => this.viewsByPane.clear());
  }

  get focused(): HistoryView | undefined {
    return this.get(this.app.connection.inputPaneId ?? '');
  }

  get(paneId: string): HistoryView | undefined {
    return this.viewsByPane.get(paneId);
  }

  open(paneId: string): HistoryView {
    const historyView = this.get(paneId) ?? { scrollback: this.createScrollback(paneId) };
    this.viewsByPane.set(paneId, historyView);
    return historyView;
  }

  close(paneId: string): void {
    this.conversationsByPane.delete(paneId);
    if (this.viewsByPane.delete(paneId)) this.app.display.redraw();
  }

  /** Returns to the live screen unless the pane is in copy mode, scrolled up or has a selection. */
  closeIfUnused(paneId: string): void {
    const historyView = this.get(paneId);
    if (
      historyView &&
      !historyView.copyMode &&
      historyView.scrollback.offset === 0 &&
      !historyView.scrollback.selection
    )
      this.close(paneId);
  }

  async scroll(paneId: string, lines: number): Promise<void> {
    await this.loadConversation(paneId);
    try {
      await this.open(paneId).scrollback.scroll(lines);
    } finally {
      this.closeIfUnused(paneId);
    }
  }

  async enterCopyMode(paneId: string): Promise<Required<HistoryView>> {
    await this.loadConversation(paneId);
    const historyView = this.open(paneId);
    historyView.copyMode ??= new CopyMode({
      exit: () => this.close(paneId),
      listCommands: () => this.listCommands(paneId),
      copy: (text) => this.app.copyText(text),
      showNotice: (text) => this.app.toasts.showNotice(text),
    });
    return { scrollback: historyView.scrollback, copyMode: historyView.copyMode };
  }

  /** History reflows at a new width, so a resized pane gets a new snapshot at about the same position. */
  handleResizes(): void {
    const { connection, input } = this.app;
    for (const [paneId, historyView] of this.viewsByPane) {
      const oldScrollback = historyView.scrollback;
      if (paneId === POPUP_ID ? !connection.state.popup : !connection.findPane(paneId)) {
        this.viewsByPane.delete(paneId);
      } else if (
        connection.getScreen(paneId).cols !== oldScrollback.transcript.cols ||
        connection.getScreen(paneId).rows !== oldScrollback.height
      ) {
        historyView.scrollback = this.createScrollback(paneId);
        historyView.scrollback.query = oldScrollback.query;
        const lengthRatio = historyView.scrollback.length / oldScrollback.length;
        input.enqueue(() => this.scroll(paneId, -Math.round(oldScrollback.offset * lengthRatio)));
      }
    }
  }

  private async loadConversation(paneId: string): Promise<void> {
    const { connection } = this.app;
    if (this.get(paneId)) return;
    this.conversationsByPane.delete(paneId);
    if (!connection.findPane(paneId)?.conversation || !connection.getScreen(paneId).modes.alternateScreen) return;
    const { read } = await connection.call('pane.read', {
      pane_id: paneId,
      source: 'conversation',
      lines: MAX_CONVERSATION_LINES,
    });
    this.conversationsByPane.set(paneId, (read.truncated ? '[earlier text is missing]\n' : '') + read.text);
  }

  async listCommands(paneId: string): Promise<Command[]> {
    const { connection } = this.app;
    // The line numbers are those of the main screen.
    if (connection.getScreen(paneId).modes.alternateScreen) return [];
    return (await connection.call('view.commands', { pane_id: paneId })).commands;
  }

  createScrollback(paneId: string): Scrollback {
    const { connection } = this.app;
    const conversation = this.conversationsByPane.get(paneId);
    if (conversation !== undefined) return createConversationScrollback(connection.getScreen(paneId), conversation);
    return new Scrollback(connection.getScreen(paneId), (from, count) =>
      connection.call('view.lines', { pane_id: paneId, from, count }),
    );
  }
}
