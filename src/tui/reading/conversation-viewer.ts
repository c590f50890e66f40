/** Shows a conversation, open or closed, one turn at a time. */

import { getErrorMessage } from '../../base/text.ts';
import { formatClockTime } from '../../protocol/attention.ts';
import type { Result } from '../../protocol/methods.ts';
import { joinLabelParts } from '../../protocol/naming.ts';
import type { App } from '../app.ts';
import type { ServerConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createMutedSpan, createSpan, type Hint } from '../draw/spans.ts';
import { drawFullScreenDialog, drawLabelledDivider, isCancelKey, type Overlay } from '../overlays/overlay.ts';
import { buildTurnBlocks } from './blocks.ts';
import { ScrollView } from './scroll-view.ts';

interface ViewerOptions {
  /** By default the last turn. */
  turn?: number;
  /** Text to highlight and to open at. */
  query?: string;
  /** The overlay to return to. */
  parent?: Overlay;
}

const ROW_STEPS: Record<string, number> = { up: -1, k: -1, down: 1, j: 1 };
const TURN_STEPS: Record<string, number> = { left: -1, h: -1, p: -1, right: 1, l: 1, n: 1 };

export class ConversationViewer implements Overlay {
  private result: Result<'agent.conversation'> | undefined;
  private view = new ScrollView([{ text: 'Reading…', colour: 'muted' }]);

  /** `target` is a pane id or a conversation id. */
  constructor(
    private readonly app: App,
    private readonly connection: ServerConnection,
    private readonly target: string,
    private readonly options: ViewerOptions = {},
  ) {
    app.input.enqueue(() => this.loadTurn(options.turn));
  }

  draw(canvas: Canvas): void {
    const { conversation, turn_count, turns: [turn] = [] } = this.result ?? {};
    const hints: Hint[] = [
      ['←→', 'turn'],
      ['↑↓', 'scroll'],
      ['esc', 'close'],
      ...(conversation?.pane_id ? [['enter', 'go to pane'] as const] : []),
      ['space', 'page'],
      ['y', 'copy the answer'],
    ];
    const title = joinLabelParts(
      conversation?.name ?? conversation?.agent ?? 'Conversation',
      conversation?.workspace,
      conversation && !conversation.pane_id && 'closed',
    );
    const area = drawFullScreenDialog(canvas, title, hints);
    this.view.draw(canvas, { ...area, y: area.y + 1, height: Math.max(0, area.height - 2) });
    const timeMs = turn?.entries[0]?.time_ms;
    const heading = joinLabelParts(
      turn && `Turn ${turn.number} of ${turn_count}`,
      timeMs ? formatClockTime(timeMs) : '',
      conversation?.origin === 'screen' && 'from the screen',
    );
    drawLabelledDivider(canvas, area, 0, [createSpan(heading)], [createMutedSpan(this.view.formatHidden('above'))]);
    drawLabelledDivider(canvas, area, area.height - 1, [], [createMutedSpan(this.view.formatHidden('below'))]);
  }

  handleKey(chord: string): unknown {
    const { app, result, view } = this;
    const [turn] = result?.turns ?? [];
    if (isCancelKey(chord) || chord === 'q') return app.setOverlay(this.options.parent);
    if (!result || !turn || view.handleKey(chord)) return undefined;
    if (chord === 'y') return app.copyText(turn.entries.findLast(({ role }) => role === 'assistant')?.text ?? '');
    if (chord === 'enter' && result.conversation.pane_id) {
      app.setOverlay(undefined);
      return app.hosts.show(this.connection, result.conversation.pane_id);
    }
    const number = chord === 'g' ? 1 : chord === 'shift+g' ? result.turn_count : turn.number + (TURN_STEPS[chord] ?? 0);
    if (number !== turn.number && number >= 1 && number <= result.turn_count) return this.loadTurn(number);
    return view.scroll(ROW_STEPS[chord] ?? 0);
  }

  private async loadTurn(turn: number | undefined): Promise<void> {
    try {
      this.result = await this.connection.call('agent.conversation', {
        target: this.result?.conversation.conversation_id || this.target,
        turn,
      });
      const [shownTurn] = this.result.turns;
      this.view = new ScrollView(
        shownTurn ? buildTurnBlocks(shownTurn) : [{ text: 'No turn has ended yet.', colour: 'muted' }],
        this.options.query,
      );
    } catch (error) {
      this.view = new ScrollView([{ text: getErrorMessage(error), colour: 'blocked' }]);
    }
  }
}
