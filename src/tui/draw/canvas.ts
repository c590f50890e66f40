/**
 * The drawing surface of the chrome. blessed lays out and draws the boxes; text is written with covey's own character
 * widths.
 */
import type { Rect } from '../../protocol/records.ts';
import { textToRow } from '../../screen/cells.ts';
import type { MouseInput } from '../../screen/input/events.ts';
import type { Chrome, Surface, SurfaceSegment } from './compositor.ts';
import { type CellStyle, containsPoint, createBlankRow, intersectRects, WIDE_CONTINUATION } from './grid.ts';
import {
  type BlessedCell,
  DEFAULT_COLOUR,
  FIRST_SPARE_COLOUR,
  getBackground,
  getForeground,
  isBold,
  Offscreen,
  type Placement,
  packAttribute,
} from './offscreen.ts';
import { fitSpans, measureSpans, type Span } from './spans.ts';
import { COLOURS, type Colour, type Theme } from './theme.ts';

export interface PanelStyle {
  bg?: Colour;
  border?: Colour;
  /** A character repeated over the panel, in the colour `fg`. */
  fill?: string;
  fg?: Colour;
}

export interface LineOptions {
  /** Right-aligned spans. They are omitted if they would leave too few columns for the left spans. */
  right?: Span[];
  bg?: Colour | undefined;
  onClick?: Span['onClick'];
}

/** The mouse handlers of a screen rectangle. */
export interface MouseTarget {
  rect: Rect;
  onClick?: Span['onClick'];
  onWheel?: (step: number) => void;
  /** Receives every event, and overrides `onClick` and `onWheel`. */
  onMouse?: (event: MouseInput) => unknown;
}

// Theme colours are stored as colour numbers that blessed does not use.
const getColourSlot = (colour: Colour | undefined): number =>
  colour ? FIRST_SPARE_COLOUR + COLOURS.indexOf(colour) : DEFAULT_COLOUR;

export class Canvas {
  private readonly offscreen = new Offscreen();
  private surfaces: Surface[] = [];
  private targets: MouseTarget[] = [];
  bounds: Rect = { x: 0, y: 0, width: 0, height: 0 };
  /** The cursor position requested by a text field. */
  caret: { x: number; y: number } | undefined;

  beginFrame(cols: number, rows: number): void {
    this.offscreen.clear(cols, rows);
    this.bounds = { x: 0, y: 0, width: cols, height: rows };
    this.surfaces = [];
    this.targets = [];
    this.caret = undefined;
  }

  /** Draws an opaque box that also blocks mouse events. Returns the rectangle inside its border. */
  drawPanel(placement: Placement, style: PanelStyle): Rect {
    const rect = this.drawBox(placement, style);
    this.addTarget({ rect });
    const inset = style.border ? 1 : 0;
    const [width, height] = [Math.max(0, rect.width - 2 * inset), Math.max(0, rect.height - 2 * inset)];
    return { x: rect.x + inset, y: rect.y + inset, width, height };
  }

  /** Repeats a character over a rectangle. */
  drawRule(rect: Rect, fill: string, fg: Colour, bg?: Colour): void {
    const { x, y, width, height } = intersectRects(rect, this.bounds);
    if (width && height) this.drawBox({ left: x, top: y, width, height }, { fill, fg, bg });
  }

  joinRules(rows: number[]): void {
    this.offscreen.joinLines(rows);
  }

  /** Writes `spans` in row `row` of `area`, truncated to fit. Spans without a background keep the existing one. */
  drawLine(area: Rect, row: number, spans: Span[], { right = [], bg, onClick }: LineOptions = {}): void {
    if (row < 0 || row >= area.height) return;
    const rect = intersectRects({ ...area, y: area.y + row, height: 1 }, this.bounds);
    if (!rect.height) return;
    if (bg) this.offscreen.fill(rect, (DEFAULT_COLOUR << 9) | getColourSlot(bg));
    if (onClick) this.addTarget({ rect, onClick });
    const rightWidth = measureSpans(right);
    const hasRight = rightWidth > 0 && rightWidth + Math.min(measureSpans(spans), 8) <= rect.width;
    this.writeSpans(rect.x, rect.y, fitSpans(spans, rect.width - (hasRight ? rightWidth : 0)));
    if (hasRight) this.writeSpans(rect.x + rect.width - rightWidth, rect.y, right);
  }

  /** Reserves a region for a pane's cells. Anything drawn later covers it. */
  addSurface(surface: Surface): void {
    this.offscreen.fill(intersectRects(surface.rect, this.bounds), -this.surfaces.push(surface));
  }

  /** Dims everything drawn so far, except badges. */
  dim(): void {
    const [badgeSlot, dimmedForeground] = [getColourSlot('onAccent'), getColourSlot('border') << 9];
    for (const line of this.offscreen.lines) {
      for (const cell of line)
        if (cell[0] >= 0 && ((cell[0] >> 9) & 511) !== badgeSlot) cell[0] = dimmedForeground | (cell[0] & 511);
    }
  }

  addTarget(target: MouseTarget): void {
    this.targets.push(target);
  }

  /** Returns the mouse targets that contain the cell, topmost first. */
  findTargets(x: number, y: number): MouseTarget[] {
    return this.targets.filter((target) => containsPoint(target.rect, x, y)).reverse();
  }

  finishFrame(theme: Theme): Chrome {
    const stylesByAttribute = new Map<number, CellStyle>();
    const chrome: Chrome = { cells: [], segments: [] };
    for (const line of this.offscreen.lines) {
      const cells = createBlankRow(line.length);
      const holes: SurfaceSegment[] = [];
      for (let x = 0; x < line.length; x++) {
        const attribute = (line[x] as BlessedCell)[0];
        if (attribute < 0) {
          const from = x;
          while (line[x + 1]?.[0] === attribute) x++;
          holes.push({ surface: this.surfaces[-attribute - 1] as Surface, from, to: x + 1 });
          continue;
        }
        const text = getCellText(line, x);
        // A blank shows only its background, so blanks share one style per background, which avoids repainting them.
        const visibleAttribute = text === ' ' ? packAttribute(DEFAULT_COLOUR, getBackground(attribute)) : attribute;
        if (!stylesByAttribute.has(visibleAttribute))
          stylesByAttribute.set(visibleAttribute, toCellStyle(visibleAttribute, theme));
        cells.text[x] = text;
        cells.style[x] = stylesByAttribute.get(visibleAttribute) as CellStyle;
      }
      chrome.cells.push(cells);
      chrome.segments.push(holes);
    }
    return chrome;
  }

  private drawBox(placement: Placement, { bg, border, fill, fg }: PanelStyle): Rect {
    const style = {
      foreground: getColourSlot(border ?? fg),
      background: getColourSlot(bg),
      border: border !== undefined,
      fill,
    };
    return this.offscreen.drawBox(placement, style);
  }

  private writeSpans(left: number, y: number, spans: Span[]): void {
    const line = this.offscreen.lines[y] ?? [];
    let x = left;
    for (const { text, fg = 'text', bg, bold, onClick } of spans) {
      const from = x;
      for (const run of textToRow(text)) {
        for (let index = 0; index < run.width; index++, x++) {
          const existingAttribute = line[x]?.[0];
          if (existingAttribute === undefined) return;
          const background = bg || existingAttribute < 0 ? getColourSlot(bg) : getBackground(existingAttribute);
          const glyph = run.cluster
            ? index
              ? WIDE_CONTINUATION
              : run.text + (run.width > 1 ? WIDE_MARKER : '')
            : run.text[index];
          line[x] = [packAttribute(getColourSlot(fg), background, bold), glyph as string];
        }
      }
      if (onClick) this.addTarget({ rect: { x: from, y, width: x - from, height: 1 }, onClick });
    }
  }
}

/** Appended to the text of a wide character's first cell, to detect a character that a later box half covers. */
const WIDE_MARKER = '\t';

function getCellText(line: BlessedCell[], x: number): string {
  const text = (line[x] as BlessedCell)[1];
  if (text.length === 1) return text;
  if (text === WIDE_CONTINUATION) return line[x - 1]?.[1].endsWith(WIDE_MARKER) ? WIDE_CONTINUATION : ' ';
  if (!text.endsWith(WIDE_MARKER)) return text;
  return line[x + 1]?.[1] === WIDE_CONTINUATION ? text.slice(0, -1) : ' ';
}

function toCellStyle(attribute: number, theme: Theme): CellStyle {
  const formatColour = (sgrCode: number, slot: number): string | undefined => {
    const name = COLOURS[slot - FIRST_SPARE_COLOUR];
    return name && `${sgrCode};2;${theme[name]}`;
  };
  const parts = [
    isBold(attribute) && '1',
    formatColour(38, getForeground(attribute)),
    formatColour(48, getBackground(attribute)),
  ];
  return parts.filter(Boolean).join(';');
}
