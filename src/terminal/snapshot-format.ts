/** The schema of the JSON line in each section of a saved terminal. */

import * as s from '../base/schema.ts';
import type { ShellCommand } from './command-log.ts';
import type { BlockData } from './history/block.ts';
import type { Position } from './history/history.ts';
import type { KeyboardState } from './keyboard-modes.ts';
import type { Page } from './xterm/grid.ts';

export const SNAPSHOT_VERSION = 1;

/** The emulator state that is stored outside xterm.js. */
export interface EmulatorState {
  title: string;
  progress: string;
  keyboard: KeyboardState;
  commands?: ShellCommand[];
  hasShellMarks?: boolean;
}

export interface SavedScreenState extends EmulatorState {
  cols: number;
  rows: number;
  screenTop: number;
  /** The ids of the history blocks, as inclusive ranges. */
  blocks: [number, number][];
  hasEvictedLines?: true;
  cursors: Omit<Page, 'lines'>[];
  /** Escape sequences that set the modes. */
  modes: string;
}

interface SectionHeader extends Omit<BlockData, 'body' | 'shapes'> {
  version: number;
  /** The length of the shapes, in 16-bit words. */
  wordCount: number;
  state?: SavedScreenState;
}

const CursorSchema = s.object<Page['cursor']>({ x: ['x', s.number], y: ['y', s.number] });

const PageCursorsSchema = s.object<Omit<Page, 'lines'>>({
  cursor: ['cursor', CursorSchema],
  savedCursor: ['savedCursor', CursorSchema],
});

const KeyboardSchema = s.object<KeyboardState>({
  main: ['main', s.numbers],
  alternate: ['alternate', s.numbers],
  modifyOtherKeys: ['modifyOtherKeys', s.number],
});

/** Stored as a pair, because every save writes all of them. */
const PositionSchema = s.transform<[number, number], Position>(
  s.pair(s.number, s.number),
  ([line, column]) => ({ line, column }),
  ({ line, column }) => [line, column],
);

const CommandSchema = s.object<ShellCommand>({
  prompt: ['p', PositionSchema],
  outputStart: ['s', s.optional(PositionSchema)],
  outputEnd: ['e', s.optional(PositionSchema)],
});

const SavedScreenStateSchema = s.object<SavedScreenState>({
  title: ['title', s.withFallback(s.string, '')],
  progress: ['progress', s.withFallback(s.string, '')],
  keyboard: ['keyboard', KeyboardSchema],
  commands: ['commands', s.optional(s.array(CommandSchema))],
  hasShellMarks: ['shellMarks', s.optionalBoolean],
  cols: ['cols', s.number],
  rows: ['rows', s.number],
  screenTop: ['screenTop', s.number],
  blocks: ['blocks', s.array(s.pair(s.number, s.number))],
  hasEvictedLines: ['evicted', s.optional(s.literal(true))],
  cursors: ['cursors', s.array(PageCursorsSchema)],
  modes: ['modes', s.string],
});

export const SectionHeaderSchema = s.object<SectionHeader>({
  version: ['version', s.version(SNAPSHOT_VERSION)],
  id: ['id', s.number],
  count: ['count', s.number],
  rawLength: ['rawLength', s.number],
  compressed: ['compressed', s.boolean],
  wordCount: ['words', s.number],
  state: ['state', s.optional(SavedScreenStateSchema)],
});
