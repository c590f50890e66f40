/** The scrolling list of a review's files, lines and comments, with a cursor. */
import { clamp } from '../../base/numbers.ts';
import type { ReviewFile } from '../../protocol/methods/review.ts';
import type { Rect } from '../../protocol/records.ts';
import { buildFileItems, listReviewFiles, type Review, type ReviewItem } from '../../protocol/review-items.ts';
import type { Canvas } from '../draw/canvas.ts';
import { createSpan } from '../draw/spans.ts';
import { buildItemRows, type Row } from './item-rows.ts';

const WHEEL_STEP = 3;
const CONTEXT_ITEMS = 3;

export class DiffList {
  files: ReviewFile[] = [];
  height = 1;
  private items: ReviewItem[] = [];
  private index = 0;
  private topIndex = 0;
  /** The rows of the selected item that are above the view, if the item is taller than it. */
  private rowOffset = 0;
  private digits = 3;
  private width = 80;
  private rowsByItem = new WeakMap<ReviewItem, Row[]>();

  get selectedItem(): ReviewItem | undefined {
    return this.items[this.index];
  }

  /** Keeps the cursor in the same file and, if `keepsLine`, at the same offset in it. */
  setReview(review: Review, keepsLine: boolean): void {
    const path = this.selectedItem?.file.path;
    const findHeading = (): number => this.items.findIndex(({ file }) => file.path === path);
    const [offset, screenOffset] = [this.index - findHeading(), this.index - this.topIndex];
    this.files = listReviewFiles(review);
    this.items = this.files.flatMap((file): ReviewItem[] => [
      ...buildFileItems(file, review.comments),
      ...(file.patch === undefined
        ? [{ type: 'note' as const, file, text: 'Not loaded because of its size. Press o.' }]
        : []),
    ]);
    const highestLine = this.items.reduce(
      (highest, item) => (item.type === 'line' ? Math.max(highest, item.line.oldLine, item.line.newLine) : highest),
      100,
    );
    this.digits = String(highestLine).length;
    const lastIndex = this.items.findLastIndex(({ file }) => file.path === path);
    this.select(lastIndex < 0 ? 0 : Math.min(lastIndex, findHeading() + (keepsLine ? offset : 0)));
    this.topIndex = Math.max(0, this.index - (keepsLine ? screenOffset : 0));
  }

  select(index: number): void {
    this.index = clamp(index, 0, Math.max(0, this.items.length - 1));
    this.rowOffset = 0;
  }

  move(step: number): void {
    const maxOffset = Math.max(0, this.getRows(this.index).length - this.height);
    const offset = clamp(this.rowOffset + step, 0, maxOffset);
    if (offset === this.rowOffset) this.select(this.index + step);
    else this.rowOffset = offset;
  }

  /** Selects the next match in `direction`, wrapping around, and scrolls it to the top. */
  jump(direction: number, matches: (item: ReviewItem, previous: ReviewItem | undefined) => boolean): void {
    const { length } = this.items;
    for (let distance = 1; distance <= length; distance++) {
      const index = (this.index + direction * distance + length) % length;
      const item = this.items[index] as ReviewItem;
      if (!matches(item, this.items[index - 1])) continue;
      this.select(index);
      this.topIndex = Math.max(0, index - (item.type === 'file' ? 0 : CONTEXT_ITEMS));
      return;
    }
  }

  selectFile(file: ReviewFile | undefined): void {
    this.jump(1, (item) => item.type === 'file' && item.file === file);
  }

  moveByFile(step: number): void {
    this.selectFile(
      this.files.at((this.files.indexOf(this.selectedItem?.file as ReviewFile) + step) % this.files.length),
    );
  }

  draw(canvas: Canvas, area: Rect): void {
    if (area.width - 1 !== this.width) this.rowsByItem = new WeakMap();
    this.width = area.width - 1;
    this.height = Math.max(1, area.height);
    this.topIndex = clamp(
      Math.min(this.topIndex, this.findTopIndex(this.items.length - 1)),
      this.findTopIndex(this.index),
      this.index,
    );
    canvas.addTarget({ rect: area, onWheel: (step) => this.move(step * WHEEL_STEP) });
    for (let index = this.topIndex, y = -this.rowOffset; index < this.items.length && y < area.height; index++) {
      const isSelected = index === this.index;
      const marker = createSpan(isSelected ? '▌' : ' ', 'accent');
      const onClick = (): void => this.select(index);
      for (const { left, right, bg } of this.getRows(index))
        canvas.drawLine(area, y++, [marker, ...left], { right, bg: isSelected ? 'selection' : bg, onClick });
    }
  }

  /** Returns the first item of a view that ends with the item at `bottomIndex`. */
  private findTopIndex(bottomIndex: number): number {
    let [index, rowCount] = [bottomIndex, this.getRows(bottomIndex).length];
    while (index > 0 && rowCount + this.getRows(index - 1).length <= this.height)
      rowCount += this.getRows(--index).length;
    return Math.max(0, index);
  }

  private getRows(index: number): Row[] {
    const item = this.items[index];
    return item ? this.rowsByItem.getOrInsertComputed(item, () => buildItemRows(item, this.width, this.digits)) : [];
  }
}
