import type { Cursor, Row } from '../../protocol/frames.ts';
import type { ScreenView } from '../../screen/view.ts';
import type { Manifest } from '../manifest/manifest.ts';
import type { Bounds } from './bounds.ts';
import { findBoxByCaret, findBoxWithoutCaret } from './box-structure.ts';
import { DraftColours, extractDraft } from './draft.ts';
import { findInputBox, type InputBox, type LineSource } from './input-box.ts';
import type { Region } from './regions.ts';

export interface BoxFinder {
  readonly colours?: DraftColours;
  findBox(scan: ScreenScan): InputBox | undefined;
}

/** Finds the box on a single screen, without knowledge of earlier ones. */
const STATELESS_FINDER: BoxFinder = {
  findBox: (scan) =>
    findInputBox(scan, scan.manifest?.input ?? []) ?? findBoxByCaret(scan) ?? findBoxWithoutCaret(scan, undefined),
};

/** One scan of a screen. Rows are read lazily and cached, so the scan is valid only until the next output. */
export class ScreenScan implements LineSource {
  readonly height: number;
  readonly width: number;
  readonly cursor: Cursor;
  readonly box: InputBox | undefined;
  /** Whether a menu or viewer opened by the user has replaced the input box. */
  inMenu = false;
  /** Set if this scan shows only an overlay. */
  overlay: Bounds | undefined;
  /** Set if a rule has found a dialog inside the input box. */
  isDialogInBox = false;
  /** The regions resolved so far, by name. */
  readonly regions = new Map<string, Region>();
  private cachedEnd: number | undefined;
  private readonly lines: (string | undefined)[];

  constructor(
    readonly screen: ScreenView,
    readonly manifest: Manifest | undefined,
    private readonly boxFinder: BoxFinder | null = STATELESS_FINDER,
  ) {
    this.height = screen.rows;
    this.width = screen.cols;
    this.cursor = screen.cursor;
    this.lines = new Array(this.height);
    this.box = manifest && boxFinder?.findBox(this);
    // The finder may have resolved regions that depend on the box.
    if (this.regions.size > 0) this.regions.clear();
  }

  /** The index after the last non-blank row. */
  get end(): number {
    if (this.cachedEnd !== undefined) return this.cachedEnd;
    let end = this.height;
    while (end > 0 && this.getLine(end - 1) === '') end--;
    this.cachedEnd = end;
    return end;
  }

  /** The index after the last row that a dialog can occupy. An input box below the dialog is excluded. */
  get dialogEnd(): number {
    return this.box && !this.isDialogInBox ? this.box.top : this.end;
  }

  getLine(y: number): string {
    if (y < 0 || y >= this.height) return '';
    this.lines[y] ??= this.screen.getText(y).trimEnd();
    return this.lines[y];
  }

  getRow(y: number): Row {
    return this.screen.getRow(y);
  }

  readDraft(): string | undefined {
    return this.box && extractDraft(this, this.box, this.boxFinder?.colours ?? new DraftColours());
  }
}

/** Whether the manifest describes the input box of `scan`, at its own margin or at another. */
export function isDescribedBox(scan: ScreenScan): boolean {
  const { box, manifest, height } = scan;
  if (!box?.structure) return box !== undefined;
  const margin = Math.max(scan.getLine(box.top).search(/\S/), 0);
  const shiftedBox = findInputBox({ height, getLine: (y) => scan.getLine(y).slice(margin) }, manifest?.input ?? []);
  return margin > 0 && shiftedBox?.first === box.first;
}

export function listRowRange(from: number, to: number): number[] {
  const rows: number[] = [];
  for (let y = from; y < to; y++) rows.push(y);
  return rows;
}

const isFrameEdge = (character: string): boolean =>
  character === ' ' || (character >= '│' && '│┃║╎┆┊'.includes(character));
const isRightEdge = (character: string): boolean => isFrameEdge(character) || character === '█' || character === '▐';

/** Returns the length of `line` without its right border or scroll bar. */
export function findTextEnd(line: string): number {
  let end = line.length;
  while (end > 0 && isRightEdge(line.charAt(end - 1))) end--;
  return end;
}

/** Returns `line` without its side borders or scroll bar, preserving the columns of its text. */
export function stripBorders(line: string): string {
  const end = findTextEnd(line);
  let start = 0;
  while (start < end && isFrameEdge(line.charAt(start))) start++;
  return start === 0 ? line.slice(0, end) : ' '.repeat(start) + line.slice(start, end);
}

/** Whether `line` contains only whitespace, box-drawing characters and block elements. */
export const isDecoration = (line: string): boolean => !/[^\s\u2500-\u259f]/.test(line);

/** Whether `line` is a horizontal border at any margin, with or without corners and a label. */
export const isBorderRow = (line: string): boolean =>
  /^\s*(?:[╭╰┌└┏┗╔╚├╻╹+]?[─━═╌╍┄┅┈┉▄▀▁▔]{2}|[╭┌┏╔][─━═╌] |\+?[-=_]{8})/.test(line) &&
  /([─━═╌╍┄┅┈┉▄▀▁▔=_-])\1{2}/.test(line);
