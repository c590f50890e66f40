import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { type Records, wrapShapes } from './format.ts';

/** A block ends at the first line end after this many bytes. */
export const BLOCK_BYTES = 16 * 1024;
const SLAB_BYTES = BLOCK_BYTES + 2048;
/**
 * The limit for all panes together. Below it, compression is deferred until output is idle, so blocks that high-volume
 * output evicts quickly are never compressed.
 */
const MAX_UNCOMPRESSED_BLOCKS = 160;

/** The persisted part of a block, which can be written without decoding. */
export interface BlockData extends Records {
  /** Increases with each block and is never reused. */
  id: number;
  count: number;
  /** The body's length before compression. */
  rawLength: number;
  compressed: boolean;
}

/** Ordered from oldest to newest. */
const uncompressedBlocks = new Set<Block>();
// Slabs are reused because the allocator never returns small freed allocations to the operating system.
const freeSlabs: Buffer[] = [];

/** An immutable group of records. */
export class Block {
  private slab: Buffer | undefined;

  /** `start` is the number of the block's first row and `rows` is its row count, both at the current width. */
  constructor(
    readonly data: BlockData,
    public start: number,
    public rows: number,
  ) {}

  /** Creates a block from a copy of the newly written records in `data`. */
  static createFromData(data: BlockData, start: number, rows: number): Block {
    if (uncompressedBlocks.size >= MAX_UNCOMPRESSED_BLOCKS) uncompressedBlocks.values().next().value?.compress();
    const slab = data.rawLength <= SLAB_BYTES ? (freeSlabs.pop() ?? Buffer.allocUnsafeSlow(SLAB_BYTES)) : undefined;
    const block = new Block({ ...data, body: copyBytes(data.body, slab), shapes: data.shapes.slice() }, start, rows);
    block.slab = slab;
    uncompressedBlocks.add(block);
    return block;
  }

  get records(): Records {
    const { body, shapes, compressed, rawLength } = this.data;
    return { body: compressed ? inflateRawSync(body, { chunkSize: rawLength + 64 }) : body, shapes };
  }

  rewrap(start: number, cols: number): void {
    this.start = start;
    this.rows = wrapShapes(this.data.shapes, cols);
  }

  compress(): void {
    // The result is a slice of a larger buffer. Copying it allows that buffer to be freed.
    const deflated = deflateRawSync(this.data.body, { level: 4, windowBits: 14, memLevel: 6, chunkSize: 8192 });
    this.data.body = copyBytes(deflated);
    this.data.compressed = true;
    this.release();
  }

  /** Returns the slab to the pool, after which an uncompressed body may be overwritten. */
  release(): void {
    uncompressedBlocks.delete(this);
    if (this.slab) freeSlabs.push(this.slab);
    this.slab = undefined;
  }
}

/** `target` defaults to a separate allocation, because a slice of Node's buffer pool would retain the whole pool. */
export function copyBytes(bytes: Uint8Array, target: Buffer = Buffer.allocUnsafeSlow(bytes.length)): Buffer {
  target.set(bytes);
  return target.length === bytes.length ? target : target.subarray(0, bytes.length);
}
