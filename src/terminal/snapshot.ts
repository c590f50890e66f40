/**
 * Serializes a terminal in two parts: an append-only journal of history blocks, and the remaining state, which is small
 * and rewritten on each save. Both consist of sections: a length, a checksum, a JSON line, shapes and a body.
 */
import { crc32 } from 'node:zlib';
import { parseJson, type ReportProblem, stringifyJson } from '../base/schema.ts';
import { type BlockData, copyBytes } from './history/block.ts';
import type { History } from './history/history.ts';
import { Packer } from './history/packer.ts';
import { Unpacker } from './history/unpacker.ts';
import { type EmulatorState, type SavedScreenState, SectionHeaderSchema, SNAPSHOT_VERSION } from './snapshot-format.ts';
import type { Xterm } from './xterm/adapter.ts';
import { createBlankLines, type Page } from './xterm/grid.ts';

const HEADER_BYTES = 8;
const JOURNAL_SLACK_BYTES = 1024 * 1024;
const TRACKING_MODES = { none: 0, x10: 9, click: 1000, drag: 1002, any: 1003 };

export interface SavedTerminal {
  /** Replaces the previously saved screen. Must be written after `history`. */
  screen: Buffer;
  /** The buffers to append to the journal, often none. Valid only until the next write to any terminal. */
  history: Buffer[];
  /** Whether `history` replaces the journal instead of being appended to it. */
  restartHistory: boolean;
}

type Section = BlockData & { state?: SavedScreenState };

function encodeSection(
  { id, count, rawLength, compressed, body, shapes }: BlockData,
  state?: SavedScreenState,
): Buffer[] {
  const line = stringifyJson(SectionHeaderSchema, {
    version: SNAPSHOT_VERSION,
    id,
    count,
    rawLength,
    compressed,
    wordCount: shapes.length,
    state,
  });
  const json = Buffer.from(`${line}\n`);
  const parts = [json, Buffer.from(shapes.buffer, shapes.byteOffset, shapes.byteLength), body];
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUInt32LE(json.length + shapes.byteLength + body.length);
  header.writeUInt32LE(
    parts.reduce((sum, part) => (part.length > 0 ? crc32(part, sum) : sum), 0),
    4,
  );
  return [header, ...parts];
}

/** Stops at the first truncated or corrupt section. */
function decodeSections(bytes: Buffer, report?: ReportProblem): Section[] {
  const sections: Section[] = [];
  for (let offset = 0; offset + HEADER_BYTES < bytes.length;) {
    const section = bytes.subarray(offset + HEADER_BYTES, offset + HEADER_BYTES + bytes.readUInt32LE(offset));
    if (section.length === 0 || crc32(section) !== bytes.readUInt32LE(offset + 4)) break;
    const shapesStart = section.indexOf('\n') + 1;
    const line = section.toString('utf8', 0, shapesStart);
    const { id, count, rawLength, compressed, wordCount, state } = parseJson(
      SectionHeaderSchema,
      line,
      'saved screen',
      report,
    );
    const bodyStart = shapesStart + wordCount * 2;
    const shapes = new Uint16Array(copyBytes(section.subarray(shapesStart, bodyStart)).buffer);
    sections.push({ id, count, rawLength, compressed, state, shapes, body: section.subarray(bodyStart) });
    offset += HEADER_BYTES + section.length;
  }
  return sections;
}

function buildModeSequences(xterm: Xterm): string {
  const { modes, outputModes, cursor, grid, penStyle } = xterm;
  const flags = {
    1: modes.applicationCursor,
    6: outputModes.origin,
    7: outputModes.wraparound,
    25: cursor.visible,
    66: modes.applicationKeypad,
    1004: modes.focusEvents,
    1006: modes.mouseEncoding === 'sgr',
    2004: modes.bracketedPaste,
    2031: xterm.reportsColourScheme,
    [TRACKING_MODES[modes.mouseTracking]]: true,
  };
  const settings = Object.entries(flags).map(([mode, isSet]) => `?${mode}${isSet ? 'h' : 'l'}`);
  settings.push(
    outputModes.insert ? '4h' : '4l',
    `${cursor.shape} q`,
    `${penStyle}m`,
    `${grid.region.top + 1};${grid.region.bottom + 1}r`,
  );
  return settings.map((setting) => `\x1b[${setting}`).join('');
}

const screenPacker = new Packer();

export class TerminalSerializer {
  private lastSavedId = -1;
  /** Undefined until a journal has been written. */
  private journalBytes: number | undefined;

  constructor(
    private readonly xterm: Xterm,
    private readonly history: History,
  ) {}

  save(emulatorState: EmulatorState, isFullSave: boolean): SavedTerminal {
    const { blocks } = this.history;
    const liveBytes = blocks.reduce((sum, { data }) => sum + data.rawLength, 0);
    // History that was cleared must not stay on disk.
    const previousJournalBytes = this.journalBytes ?? Number.POSITIVE_INFINITY;
    const restartHistory = isFullSave || previousJournalBytes > (liveBytes && 2 * liveBytes + JOURNAL_SLACK_BYTES);
    const unsavedBlocks = blocks.map(({ data }) => data).filter(({ id }) => restartHistory || id > this.lastSavedId);
    this.journalBytes = unsavedBlocks.reduce(
      (sum, { rawLength }) => sum + rawLength,
      restartHistory ? 0 : previousJournalBytes,
    );
    this.lastSavedId = this.history.tail.id - 1;
    return {
      screen: this.saveScreen(emulatorState),
      history: unsavedBlocks.flatMap((data) => encodeSection(data)),
      restartHistory,
    };
  }

  /** Throws, changing nothing, if `screen` cannot be decoded. Blocks missing from `journal` are omitted. */
  restore(screen: Buffer, journal: Buffer, report?: ReportProblem): EmulatorState {
    const [pages, tail] = decodeSections(screen, report);
    if (!pages?.state || !tail) throw new Error('the saved screen is damaged');
    const { cols, rows, screenTop, blocks, hasEvictedLines, cursors, modes, ...emulatorState } = pages.state;
    const restoredBlocks = decodeSections(journal, report)
      .filter(({ id }) => blocks.some(([from, to]) => id >= from && id <= to))
      // An uncompressed body is not copied: compression replaces it later, which releases the journal buffer.
      .map((data) => (data.compressed ? { ...data, body: copyBytes(data.body) } : data));
    const unpacker = new Unpacker(pages, 0, cols);
    const [main, alternate] = cursors.map((cursor) => ({
      ...cursor,
      lines: createBlankLines(cols, rows).map((line) => unpacker.readRow(line)),
    }));
    this.history.load([...restoredBlocks, tail], cols, screenTop, hasEvictedLines);
    this.xterm.resetModes();
    this.xterm.grid.replace(cols, main as Page, alternate);
    this.xterm.parse(Buffer.from(modes));
    this.xterm.grid.setCursor((alternate ?? (main as Page)).cursor);
    this.journalBytes = undefined;
    return emulatorState;
  }

  private saveScreen(emulatorState: EmulatorState): Buffer {
    const { cols, rows, main, alternate } = this.xterm.grid;
    const pages = alternate ? [main, alternate] : [main];
    screenPacker.truncate(0);
    for (const { lines } of pages) {
      for (const [y, line] of lines.entries()) {
        const previousLine = lines[y - 1];
        screenPacker.add(
          line,
          line.findTextEnd(true),
          previousLine
            ? line.isContinuationAfter(previousLine.findTextEnd(true))
            : line.isWrapped && lines === main.lines,
        );
      }
    }
    const blocks: [number, number][] = [];
    for (const { data } of this.history.blocks) {
      const range = blocks.at(-1);
      if (range?.[1] === data.id - 1) range[1]++;
      else blocks.push([data.id, data.id]);
    }
    const cursors = pages.map(({ cursor, savedCursor }) => ({ cursor, savedCursor }));
    const state: SavedScreenState = {
      ...emulatorState,
      cols,
      rows,
      screenTop: this.history.end,
      blocks,
      hasEvictedLines: this.history.hasEvictedLines || undefined,
      cursors,
      modes: buildModeSequences(this.xterm),
    };
    return Buffer.concat([...encodeSection(screenPacker.toBlockData(0), state), ...encodeSection(this.history.tail)]);
  }
}
