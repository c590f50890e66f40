/** Searches every agent's conversation, on every host, as the user types. */

import { Timer } from '../../base/clock.ts';
import { clamp } from '../../base/numbers.ts';
import { formatCount, getErrorMessage } from '../../base/text.ts';
import { formatClockTime } from '../../protocol/attention.ts';
import type { ConversationMatch } from '../../protocol/conversation.ts';
import { joinLabelParts } from '../../protocol/naming.ts';
import type { Key } from '../../screen/input/key.ts';
import type { App } from '../app.ts';
import type { ServerConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createMutedSpan, createSpan, type Span } from '../draw/spans.ts';
import {
  drawFullScreenDialog,
  drawLabelledDivider,
  extendToBorder,
  getListStep,
  isCancelKey,
  type Overlay,
} from '../overlays/overlay.ts';
import { TextField } from '../overlays/text-field.ts';
import { ConversationViewer } from './conversation-viewer.ts';

type HostMatch = ConversationMatch & { connection: ServerConnection };

const DEBOUNCE_MS = 120;
const MATCH_LIMIT = 200;
const FIELD_ROWS = 2;
const ROWS_PER_MATCH = 2;

/** Drops the start of `text` if the match would otherwise be beyond `width`. */
function buildMatchSpans(text: string, query: string, width: number): Span[] {
  const index = Math.max(0, text.toLowerCase().indexOf(query.toLowerCase()));
  const start = index + query.length < width ? 0 : Math.max(0, index - (width >> 2));
  return [
    createSpan((start > 0 ? '…' : '') + text.slice(start, index)),
    createBoldSpan(text.slice(index, index + query.length), 'working'),
    createSpan(text.slice(index + query.length)),
  ];
}

export class ConversationSearch implements Overlay {
  private readonly field = new TextField();
  private readonly timer: Timer;
  private shown: { query: string; matches: HostMatch[]; status: string } = { query: '', matches: [], status: '' };
  private pendingSearch: Promise<void> | undefined;
  private selectedIndex = 0;
  private scrollTop = 0;

  constructor(
    private readonly app: App,
    private readonly parent?: Overlay,
  ) {
    this.timer = new Timer(app.clock, () => app.overlay === this && void this.search());
  }

  draw(canvas: Canvas): void {
    const { query, matches, status } = this.shown;
    const hints = [
      ['enter', 'read the turn'],
      ['↑↓', 'move'],
      ['esc', 'close'],
    ] as const;
    const area = drawFullScreenDialog(canvas, 'Search conversations', [...hints]);
    this.field.draw(canvas, area, 0, [createBoldSpan('› ', 'accent')], 'Text in any conversation, open or closed');
    drawLabelledDivider(canvas, area, 1, [createMutedSpan(this.pendingSearch ? 'Searching…' : status)]);
    canvas.addTarget({ rect: area, onWheel: (step) => this.moveSelection(step) });
    const visibleCount = Math.floor((area.height - FIELD_ROWS) / ROWS_PER_MATCH);
    this.scrollTop = clamp(this.scrollTop, this.selectedIndex - visibleCount + 1, this.selectedIndex);
    for (const [index, match] of matches.slice(this.scrollTop, this.scrollTop + visibleCount).entries()) {
      const isSelected = this.scrollTop + index === this.selectedIndex;
      const gutter = createSpan(isSelected ? '▎' : ' ', 'accent');
      const options = { bg: isSelected ? ('selection' as const) : undefined, onClick: () => this.openMatch(match) };
      const { name, agent, workspace, pane_id, turn, time_ms, connection, text } = match;
      const location = joinLabelParts(
        this.app.hosts.getName(connection),
        workspace,
        `turn ${turn}`,
        !pane_id && 'closed',
      );
      const row = FIELD_ROWS + index * ROWS_PER_MATCH;
      canvas.drawLine(
        extendToBorder(area),
        row,
        [gutter, createBoldSpan(name ?? agent), createMutedSpan(`  ${location}`)],
        {
          ...options,
          right: [createMutedSpan(` ${formatClockTime(time_ms)} `)],
        },
      );
      canvas.drawLine(
        extendToBorder(area),
        row + 1,
        [gutter, createSpan('  '), ...buildMatchSpans(text, query, area.width - 3)],
        options,
      );
    }
  }

  handleKey(chord: string, key: Key): unknown {
    const step = getListStep(chord, false);
    if (isCancelKey(chord)) return this.app.setOverlay(this.parent);
    if (chord === 'enter') return this.search().then(() => this.openMatch(this.shown.matches[this.selectedIndex]));
    if (step) return this.moveSelection(step);
    this.field.handleKey(key);
    return this.timer.restart(DEBOUNCE_MS);
  }

  paste(text: string): void {
    this.field.insert(text);
    this.timer.restart(DEBOUNCE_MS);
  }

  private moveSelection(step: number): void {
    this.selectedIndex = clamp(this.selectedIndex + step, 0, Math.max(0, this.shown.matches.length - 1));
  }

  private openMatch(match: HostMatch | undefined): void {
    if (!match || this.app.overlay !== this) return;
    const options = { turn: match.turn, query: this.shown.query, parent: this };
    this.app.setOverlay(new ConversationViewer(this.app, match.connection, match.conversation_id, options));
  }

  /** Runs one search at a time, until the results are those of the field's text. */
  private search(): Promise<void> {
    const searchUntilCurrent = async (): Promise<void> => {
      while (this.shown.query !== this.field.value) {
        this.shown = await this.searchHosts(this.field.value);
        this.selectedIndex = 0;
      }
    };
    this.pendingSearch ??= searchUntilCurrent().finally(() => {
      this.pendingSearch = undefined;
      this.app.display.redraw();
    });
    return this.pendingSearch;
  }

  private async searchHosts(query: string): Promise<ConversationSearch['shown']> {
    if (!query.trim()) return { query, matches: [], status: '' };
    const problems: string[] = [];
    let isTruncated = false;
    const searchHost = async (connection: ServerConnection): Promise<HostMatch[]> => {
      try {
        const { matches, truncated, incomplete_conversation_ids } = await connection.call('agent.search', {
          text: query,
          limit: MATCH_LIMIT,
        });
        isTruncated ||= truncated;
        if (incomplete_conversation_ids)
          problems.push(`${formatCount(incomplete_conversation_ids.length, 'conversation')} only partly searched`);
        return matches.map((match) => ({ ...match, connection }));
      } catch (error) {
        problems.push(joinLabelParts(this.app.hosts.getName(connection), getErrorMessage(error)));
        return [];
      }
    };
    const matches = (await Promise.all(this.app.hosts.connections.map(searchHost)))
      .flat()
      .sort((a, b) => b.time_ms - a.time_ms);
    const count =
      matches.length === 0
        ? 'No match'
        : `${isTruncated ? 'The newest ' : ''}${matches.length} ${matches.length === 1 ? 'match' : 'matches'}`;
    return { query, matches, status: joinLabelParts(count, ...problems) };
  }
}
