import { type Clock, Timer } from '../../base/clock.ts';
import { GridLine } from '../xterm/line.ts';
import { BLOCK_BYTES, Block, type BlockData } from './block.ts';
import { OFFSETS_PER_LINE, type Records, wrapShapes } from './format.ts';
import { Packer } from './packer.ts';
import { Unpacker } from './unpacker.ts';

/** Blocks end at line boundaries, unless a single line grows to this size. */
const MAX_BLOCK_BYTES = 4 * BLOCK_BYTES;
/** Only rows with many links or combining marks exceed this average; fewer rows are then retained. */
const MAX_BYTES_PER_ROW = 4096;
const COMPRESS_AFTER_MS = 1000;
const COMPRESS_BATCH_SIZE = 2;
const COMPRESS_INTERVAL_MS = 2;

export interface Position {
  line: number;
  column: number;
}

const listRowStarts = (shapes: Uint16Array, cols: number): number[] => {
  const starts: number[] = [];
  wrapShapes(shapes, cols, starts);
  return starts;
};

/** The rows that have scrolled off the top of the screen, numbered from the start of the pane. */
export class History {
  /** The line number of the next row to be pushed. */
  end = 0;
  readonly blocks: Block[] = [];
  private readonly tailPacker = new Packer();
  private tailStart = 0;
  private nextId = 0;
  private blockRecordCount = 0;
  private blockBytes = 0;
  private hasDroppedBlocks = false;
  /** The number of columns used in the last row. */
  private lastWidth = 0;
  private readonly compressionTimer: Timer;

  constructor(
    private cols: number,
    private limit: number,
    clock: Clock,
  ) {
    this.compressionTimer = new Timer(clock, () => this.compressBatch());
  }

  get first(): number {
    return Math.max(this.blocks[0]?.start ?? this.tailStart, this.end - this.limit);
  }

  /** The newest records, not yet in a block. Valid until the next change. */
  get tail(): BlockData {
    return this.tailPacker.toBlockData(this.nextId);
  }

  isContinuedBy(line: GridLine): boolean {
    return line.isContinuationAfter(this.lastWidth);
  }

  /** Set `keepSpaces` for a row that wraps into the next, where trailing spaces are significant. */
  push(line: GridLine, keepSpaces: boolean): void {
    const continues = this.isContinuedBy(line);
    if (this.tailPacker.byteLength >= (continues ? MAX_BLOCK_BYTES : BLOCK_BYTES)) this.flushTail();
    this.lastWidth = line.findTextEnd(keepSpaces) || (continues ? line.findTextEnd(true) : 0);
    this.tailPacker.add(line, this.lastWidth, continues);
    this.end++;
  }

  /**
   * Visits rows in order, reusing one `GridLine` for all of them. `continued` is undefined for the last row of history.
   */
  read(from: number, to: number, visit: (line: GridLine, continued: boolean | undefined) => void): void {
    const line = new GridLine(this.cols);
    let lineNumber = from;
    for (let index = this.findBlockIndex(from); lineNumber < to; index++) {
      const { records, start } = this.getPart(index);
      const starts = listRowStarts(records.shapes, this.cols);
      const unpacker = this.createUnpacker(records, starts, lineNumber - start, line);
      for (; lineNumber < to && lineNumber - start < starts.length; lineNumber++) {
        const nextRowStart = starts[lineNumber - start + 1];
        visit(
          unpacker.readRow(line),
          nextRowStart === undefined ? this.isPartContinuation(index + 1) : nextRowStart % OFFSETS_PER_LINE > 0,
        );
      }
    }
  }

  /** Removes and returns the rows from line number `from` to the end. */
  pop(from: number): GridLine[] {
    const lines: GridLine[] = [];
    while (this.end > from) {
      if (this.tailPacker.recordCount === 0) this.reopenLastBlock();
      const { records } = this.tailPacker;
      const starts = listRowStarts(records.shapes, this.cols);
      let row = Math.max(from - this.tailStart, 0);
      while ((starts[row] as number) % OFFSETS_PER_LINE > 0) row--;
      const record = (starts[row] as number) / OFFSETS_PER_LINE;
      const unpacker = new Unpacker(records, record, this.cols);
      lines.unshift(...starts.slice(row).map(() => unpacker.readRow()));
      this.tailPacker.truncate(record);
      this.end = this.tailStart + row;
    }
    this.lastWidth = lines[0]?.isWrapped ? this.cols : 0;
    while (this.end < from) this.push(lines.shift() as GridLine, true);
    return lines;
  }

  /** Rewraps every row to width `cols`, and updates `positions` so that they point to the same text. */
  rewrap(cols: number, positions: Position[]): void {
    const oldest = this.blocks[0]?.start ?? this.tailStart;
    const rowStartsByBlock = new Map<number, ReturnType<typeof listRowStarts>>();
    const getRowStarts = (index: number, width: number): ReturnType<typeof listRowStarts> =>
      rowStartsByBlock.getOrInsertComputed(index, () => listRowStarts(this.getShapes(index), width));
    const anchors = positions
      .filter(({ line }) => line >= oldest && line < this.end)
      .map((position) => {
        const index = this.findBlockIndex(position.line);
        const row = position.line - (this.blocks[index]?.start ?? this.tailStart);
        return {
          position,
          index,
          textOffset: (getRowStarts(index, this.cols)[row] as number) + position.column,
        };
      });
    this.renumberRows(oldest, cols);
    rowStartsByBlock.clear();
    for (const { position, index, textOffset } of anchors) {
      const starts = getRowStarts(index, cols);
      let row = 0;
      for (let end = starts.length; end - row > 1;) {
        const middle = (row + end) >> 1;
        if ((starts[middle] as number) <= textOffset) row = middle;
        else end = middle;
      }
      position.line = (this.blocks[index]?.start ?? this.tailStart) + row;
      position.column = Math.min(textOffset - (starts[row] as number), cols);
    }
  }

  /** The last of `parts` is the tail. */
  load(parts: BlockData[], cols: number, end: number, hasEvictedLines = false): void {
    this.clear();
    this.hasDroppedBlocks = hasEvictedLines;
    for (const data of parts) this.appendBlock(new Block(data, 0, 0));
    this.nextId = (parts.at(-1)?.id ?? 0) + 1;
    this.reopenLastBlock();
    this.renumberRows(0, cols);
    this.renumberRows(Math.max(0, end - this.end), cols);
    if (this.end > this.first)
      this.read(this.end - 1, this.end, (line) => {
        this.lastWidth = line.findTextEnd(true);
      });
  }

  get hasEvictedLines(): boolean {
    return this.hasDroppedBlocks || (this.first > 0 && this.end - this.first >= this.limit);
  }

  setLimit(limit: number): void {
    this.limit = limit;
    this.dropOldest();
  }

  clear(): void {
    for (const block of this.blocks.splice(0)) this.releaseBlock(block);
    this.tailPacker.truncate(0);
    this.tailStart = this.end;
    this.lastWidth = 0;
    this.hasDroppedBlocks = false;
    this.compressionTimer.cancel();
  }

  private flushTail(): void {
    this.appendBlock(Block.createFromData(this.tail, this.tailStart, this.end - this.tailStart));
    this.nextId++;
    this.tailPacker.truncate(0);
    this.tailStart = this.end;
  }

  /** Retains `limit` rows at any width, so that temporarily narrowing a pane loses no history. */
  dropOldest(): void {
    for (let oldest = this.blocks[0]; oldest; oldest = this.blocks[0]) {
      const remainingRows = this.end - oldest.start - oldest.rows;
      const remainingRecords = this.blockRecordCount + this.tailPacker.recordCount - oldest.data.count;
      const exceedsByteLimit = this.blockBytes > this.limit * MAX_BYTES_PER_ROW + MAX_BLOCK_BYTES;
      if (Math.min(remainingRows, remainingRecords) < this.limit && !exceedsByteLimit) return;
      this.releaseBlock(this.blocks.shift() as Block);
      this.hasDroppedBlocks = true;
    }
  }

  private appendBlock(block: Block): void {
    this.blocks.push(block);
    this.blockRecordCount += block.data.count;
    this.blockBytes += block.data.rawLength;
    this.compressionTimer.restart(COMPRESS_AFTER_MS);
  }

  private releaseBlock(block: Block): void {
    this.blockRecordCount -= block.data.count;
    this.blockBytes -= block.data.rawLength;
    block.release();
  }

  private reopenLastBlock(): void {
    const block = this.blocks.pop() as Block;
    this.tailPacker.load(block.records, block.data.count);
    this.releaseBlock(block);
    this.tailStart = block.start;
  }

  private renumberRows(oldest: number, cols: number): void {
    this.cols = cols;
    this.tailStart = oldest;
    for (const block of this.blocks) {
      block.rewrap(this.tailStart, cols);
      this.tailStart += block.rows;
    }
    this.end = this.tailStart + wrapShapes(this.tailPacker.records.shapes, cols);
  }

  private compressBatch(): void {
    for (let compressedCount = 0; compressedCount < COMPRESS_BATCH_SIZE; compressedCount++) {
      const block = this.blocks.find(({ data }) => !data.compressed);
      if (!block) return;
      block.compress();
    }
    this.compressionTimer.start(COMPRESS_INTERVAL_MS);
  }

  /** Returns the index of the block that contains `line`, or `blocks.length` if the tail contains it. */
  private findBlockIndex(line: number): number {
    return line >= this.tailStart ? this.blocks.length : this.blocks.findLastIndex(({ start }) => start <= line);
  }

  private getPart(index: number): { records: Records; start: number } {
    return this.blocks[index] ?? { records: this.tailPacker.records, start: this.tailStart };
  }

  private getShapes(index: number): Uint16Array {
    return (this.blocks[index]?.data ?? this.tailPacker.records).shapes;
  }

  private isPartContinuation(index: number): boolean | undefined {
    const header = index > this.blocks.length ? undefined : this.getShapes(index)[0];
    return header === undefined ? undefined : (header & 1) === 1;
  }

  private createUnpacker(records: Records, starts: number[], row: number, scratchLine: GridLine): Unpacker {
    const record = Math.floor((starts[row] as number) / OFFSETS_PER_LINE);
    const unpacker = new Unpacker(records, record, this.cols);
    for (let skipped = row; (starts[skipped] as number) % OFFSETS_PER_LINE > 0; skipped--)
      unpacker.readRow(scratchLine);
    return unpacker;
  }
}
