import type { Rect } from '../../protocol/records.ts';
import type { Key } from '../../screen/input/key.ts';
import type { ServerConnection } from '../connection.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createBoldSpan, createSpan, formatKeyHints, type Hint, measureSpans, type Span } from '../draw/spans.ts';
import type { Colour } from '../draw/theme.ts';

export interface Mode {
  name: string;
  hints: Hint[];
}

/** Receives all keyboard input while it is open. */
export interface Overlay {
  /** Set by an overlay that leaves the panes visible and shows its key hints in the bar. */
  readonly mode?: Mode;
  /** A pane whose frames the overlay needs. */
  readonly previewedPane?: { connection: ServerConnection; paneId: string } | undefined;
  draw(canvas: Canvas): void;
  /** `chord` is the result of `formatKey(key)`. If this method returns a promise, later input waits for it. */
  handleKey(chord: string, key: Key): unknown;
  paste?(text: string): void;
}

export const isCancelKey = (chord: string): boolean => ['escape', 'ctrl+[', 'ctrl+c', 'ctrl+g'].includes(chord);

const STEPS: Record<string, number> = { up: -1, 'ctrl+p': -1, down: 1, 'ctrl+n': 1, pageup: -10, pagedown: 10 };
const VI_STEPS: Record<string, number> = { k: -1, j: 1 };

/**
 * Returns the number of list rows that `chord` moves by. `allowViKeys` enables `j` and `k`, for lists without a text
 * field.
 */
export const getListStep = (chord: string, allowViKeys: boolean): number =>
  STEPS[chord] ?? (allowViKeys ? VI_STEPS[chord] : undefined) ?? 0;

export interface DialogOptions {
  title: string;
  /** Includes the border; reduced if the dialog does not fit. */
  width: number;
  height: number;
  /** The rectangle in which the dialog is centred. */
  bounds?: Rect;
  hints?: Hint[];
  colour?: Colour;
}

const MIN_COLS_FOR_MARGINS = 60;

/** Excludes the top row, so that the count of waiting agents stays visible. */
export function getDialogBounds({ bounds: { width, height } }: Canvas): Rect {
  const x = width >= MIN_COLS_FOR_MARGINS ? 2 : 0;
  return { x, y: 1, width: width - 2 * x, height: height - 1 };
}

/** Draws a box with the title in its top border and key hints in its bottom border. Returns the content rectangle. */
export function drawDialog(canvas: Canvas, options: DialogOptions): Rect {
  const { title, bounds = getDialogBounds(canvas), hints = [], colour = 'accent' } = options;
  const [width, height] = [Math.min(options.width, bounds.width), Math.min(options.height, bounds.height)];
  const [left, top] = [bounds.x + ((bounds.width - width) >> 1), bounds.y + ((bounds.height - height) >> 1)];
  const innerRect = canvas.drawPanel({ left, top, width, height }, { bg: 'dialog', border: colour });
  const borderTextRect = { x: left + 2, y: top, width: Math.max(0, innerRect.width - 2), height };
  const hintSpans = formatKeyHints(hints, borderTextRect.width - 2);
  canvas.drawLine(borderTextRect, 0, [createBoldSpan(` ${title} `, colour)]);
  if (hintSpans.length > 0)
    canvas.drawLine(borderTextRect, height - 1, [createSpan(' '), ...hintSpans, createSpan(' ')]);
  return { ...innerRect, x: innerRect.x + 1, width: Math.max(0, innerRect.width - 2) };
}

/** Extends `area` to the border on both sides, for a row with its own background. */
export const extendToBorder = (area: Rect): Rect => ({ ...area, x: area.x - 1, width: area.width + 2 });

export function drawDivider(canvas: Canvas, area: Rect, row: number): void {
  if (row < area.height)
    canvas.drawRule({ ...extendToBorder(area), y: area.y + row, height: 1 }, '─', 'border', 'dialog');
}

/** Draws a dialog over the whole screen except the top row. Returns the content rectangle. */
export function drawFullScreenDialog(canvas: Canvas, title: string, hints: Hint[]): Rect {
  const bounds = { ...getDialogBounds(canvas), x: 0, width: canvas.bounds.width };
  return drawDialog(canvas, { title, hints, bounds, width: bounds.width, height: bounds.height });
}

/** Draws a divider with a label at each end. The right label has precedence, because it marks hidden text. */
export function drawLabelledDivider(canvas: Canvas, area: Rect, row: number, left: Span[], right: Span[] = []): void {
  const padLabel = (spans: Span[]): Span[] =>
    measureSpans(spans) > 0 ? [createSpan(' '), ...spans, createSpan(' ')] : [];
  drawDivider(canvas, area, row);
  canvas.drawLine(area, row, padLabel(left), { right: padLabel(right) });
}
