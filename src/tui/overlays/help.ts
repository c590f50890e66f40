/** The help dialog: every key binding, in as many columns as fit. */
import { clamp } from '../../base/numbers.ts';
import { ACTION_GROUPS, type Action, type Binding } from '../../config/bindings.ts';
import type { App } from '../app.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createSpan, type Hint, type Span, wrapText } from '../draw/spans.ts';
import { formatKeyLabel } from '../labels.ts';
import type { Settings } from '../settings.ts';
import { drawDialog, getDialogBounds, getListStep, isCancelKey, type Overlay } from './overlay.ts';

const COLUMN_WIDTH = 59;
const MAX_COLUMNS = 3;
const KEY_WIDTH = 11;
const ARROWS: Record<string, string> = { left: '←', down: '↓', up: '↑', right: '→' };

function formatKeys(bindings: Binding[]): string {
  const keys = bindings.map(({ key, prefixed }) =>
    prefixed ? (ARROWS[key] ?? formatKeyLabel(key)) : `[${formatKeyLabel(key)}]`,
  );
  return keys.length > 4 ? `${keys[0]}…${keys.at(-1)}` : keys.join(' ');
}

function buildSections(settings: Settings, width: number): Span[][][] {
  const customHints = settings.keys.bindings.flatMap((binding): Hint[] =>
    'command' in binding ? [[formatKeys([binding]), binding.command.description ?? binding.command.command]] : [],
  );
  const groups = Object.entries(ACTION_GROUPS).map(([title, actions]) => ({
    title,
    hints: Object.entries(actions).map(
      ([action, { summary }]): Hint => [formatKeys(settings.listBindings(action as Action)), summary],
    ),
  }));
  const formatHintLines = ([keys, description]: Hint): Span[][] =>
    wrapText(description, width - KEY_WIDTH).map((line, row) => [
      createBoldSpan(`${row ? '' : keys} `.padEnd(KEY_WIDTH), 'accent'),
      createSpan(line),
    ]);
  return [...groups, { title: 'Your commands', hints: customHints }]
    .filter(({ hints }) => hints.length > 0)
    .map(({ title, hints }) => [
      [createBoldSpan(title)],
      ...hints.filter(([keys]) => keys).flatMap(formatHintLines),
      [],
    ]);
}

/** Distributes whole sections, in order, over `columnCount` columns of similar length. */
function distributeSections(sections: Span[][][], columnCount: number): Span[][][] {
  const linesPerColumn = sections.flat().length / columnCount;
  const columns: Span[][][] = Array.from({ length: columnCount }, () => []);
  let precedingLineCount = 0;
  for (const section of sections) {
    columns[Math.floor((precedingLineCount + section.length / 2) / linesPerColumn)]?.push(...section);
    precedingLineCount += section.length;
  }
  return columns;
}

export class Help implements Overlay {
  private scrollTop = 0;

  constructor(private readonly app: App) {}

  draw(canvas: Canvas): void {
    const { settings } = this.app;
    const availableWidth = getDialogBounds(canvas).width - 4;
    const width = Math.min(COLUMN_WIDTH, availableWidth);
    const columns = distributeSections(
      buildSections(settings, width),
      clamp(Math.floor(availableWidth / COLUMN_WIDTH), 1, MAX_COLUMNS),
    );
    const lineCount = Math.max(...columns.map((column) => column.length));
    const isScrollable = lineCount + 2 > getDialogBounds(canvas).height;
    const unprefixedSuffix = settings.keys.bindings.some(({ prefixed }) => !prefixed) ? ', or [alone]' : '';
    const area = drawDialog(canvas, {
      title: `Keys, after ${settings.keys.prefix}${unprefixedSuffix}`,
      width: columns.length * width + 4,
      height: lineCount + (isScrollable ? 2 : 3),
      hints: [['esc', 'close'], ...(isScrollable ? [['↑↓', 'more'] as const] : [])],
    });
    const margin = isScrollable ? 0 : 1;
    this.scrollTop = clamp(this.scrollTop, 0, Math.max(0, lineCount - 1 - area.height));
    canvas.addTarget({ rect: area, onWheel: (step) => this.scroll(step * 3) });
    for (const [index, column] of columns.entries()) {
      const columnRect = { ...area, x: area.x + index * width, width };
      for (const [row, line] of column.slice(this.scrollTop).entries()) canvas.drawLine(columnRect, row + margin, line);
    }
  }

  handleKey(chord: string): void {
    if (isCancelKey(chord) || ['q', '?', 'enter'].includes(chord)) this.app.setOverlay(undefined);
    else this.scroll(getListStep(chord === 'space' ? 'pagedown' : chord, true));
  }

  private scroll(lines: number): void {
    this.scrollTop += lines;
  }
}
