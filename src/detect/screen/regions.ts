/** The parts of a screen that a rule can name. */
import { findClosestMatch } from '../../base/closest-match.ts';
import { matchesPattern } from '../pattern.ts';
import { findTextEnd, isDecoration, type ScreenScan } from './screen-scan.ts';
import { getStyleAt } from './styles.ts';

/** A row range whose end is exclusive, or off-screen text such as the title. */
export type Region = readonly [number, number] | string;
type RegionResolver = (scan: ScreenScan, count: number) => Region;

const MAX_HINT_ROWS = 4;
const EMPTY: Region = [0, 0];
const isHorizontalRule = (line: string): boolean => /^\s*(─{3}|─+$)/.test(line);
const isPrompt = (line: string): boolean => /^›( |$)/.test(line);
const isBlockMarker = (line: string): boolean => /^[•■✗✓]/.test(line);
const isNonEmpty = (line: string): boolean => line !== '';

/** Returns the last row above `endRow` that satisfies `predicate`, or -1. */
function findLastRow(scan: ScreenScan, predicate: (line: string) => boolean, endRow = scan.end): number {
  let y = endRow - 1;
  while (y >= 0 && !predicate(scan.getLine(y))) y--;
  return Math.max(y, -1);
}

/**
 * Returns the range that ends at `end` and contains the last `count` rows satisfying `predicate`, or as many as exist.
 */
function selectLastRows(scan: ScreenScan, count: number, end: number, predicate = isNonEmpty): Region {
  let start = end;
  for (
    let remaining = count, y = findLastRow(scan, predicate, end);
    remaining > 0 && y >= 0;
    y = findLastRow(scan, predicate, y)
  ) {
    start = y;
    if (--remaining === 0) break;
  }
  return [start, end];
}

function selectFirstRows(scan: ScreenScan, count: number): Region {
  let [end, remaining] = [0, count];
  for (let y = 0; y < scan.height && remaining > 0; y++)
    if (isNonEmpty(scan.getLine(y))) [end, remaining] = [y + 1, remaining - 1];
  return [0, end];
}

const findBoxTop = (scan: ScreenScan): number =>
  findLastRow(scan, isHorizontalRule, findLastRow(scan, isHorizontalRule));
const getRowOrEnd = (scan: ScreenScan, y: number): number => (y < 0 ? scan.end : y);

function findCurrentPrompt(scan: ScreenScan): number {
  const y = findLastRow(scan, isPrompt);
  return findLastRow(scan, isBlockMarker) > y ? -1 : y;
}

const findCurrentBlock = (scan: ScreenScan): number => findLastRow(scan, isBlockMarker, findCurrentPrompt(scan));
const createRange = (y: number, end: number): Region => (y < 0 ? EMPTY : [y, end]);

const HERDR_REGIONS: Record<string, RegionResolver> = {
  whole_recent: (scan) => [0, scan.end],
  'bottom_lines(N)': (scan, count) => [Math.max(0, scan.end - count), scan.end],
  'bottom_non_empty_lines(N)': (scan, count) => selectLastRows(scan, count, scan.end),
  'top_non_empty_lines(N)': selectFirstRows,
  after_last_horizontal_rule: (scan) => [findLastRow(scan, isHorizontalRule) + 1, scan.end],
  prompt_box_body: (scan) =>
    findBoxTop(scan) < 0 ? EMPTY : [findBoxTop(scan) + 1, findLastRow(scan, isHorizontalRule)],
  above_prompt_box: (scan) => [0, getRowOrEnd(scan, findBoxTop(scan))],
  last_non_empty_above_prompt_box(scan) {
    const y = findLastRow(scan, isNonEmpty, getRowOrEnd(scan, findBoxTop(scan)));
    return createRange(y, y + 1);
  },
  after_last_prompt_marker: (scan) => [findLastRow(scan, isPrompt) + 1, scan.end],
  before_current_prompt_marker: (scan) => [0, getRowOrEnd(scan, findCurrentPrompt(scan))],
  whole_recent_without_current_prompt_marker: (scan) => (findCurrentPrompt(scan) < 0 ? [0, scan.end] : EMPTY),
  current_prompt_block_marker: (scan) => createRange(findCurrentBlock(scan), findCurrentBlock(scan) + 1),
  after_current_prompt_block_marker: (scan) => createRange(findCurrentBlock(scan), scan.end),
  osc_title: (scan) => scan.screen.title,
  osc_progress: (scan) => scan.screen.progress,
};

/** Selects the last paragraph of the conversation and any hint that follows it, excluding rows that match the manifest's `transcript.ignore`. */
function selectLastParagraph(scan: ScreenScan): Region {
  const ignorePatterns = scan.manifest?.transcript?.ignore ?? [];
  const isText = (line: string): boolean =>
    line !== '' && !isDecoration(line) && !ignorePatterns.some((source) => matchesPattern(source, line));
  const last = findLastRow(scan, isText, scan.box?.top ?? scan.end);
  const findStart = (lastRow: number): number => findLastRow(scan, (line) => !isText(line), lastRow) + 1;
  const start = findStart(last);
  const previousLast = last - start < MAX_HINT_ROWS ? findLastRow(scan, isText, start) : -1;
  const hasHint = previousLast >= 0 && isHint(scan, start, findStart(previousLast));
  return [hasHint ? findStart(previousLast) : start, last + 1];
}

/** Whether the paragraph at row `y` comments on the one at `previousY`: it is indented further, dim, or a tip. */
function isHint(scan: ScreenScan, y: number, previousY: number): boolean {
  const line = scan.getLine(y);
  if (line.search(/\S/) > scan.getLine(previousY).search(/\S/) && /^\s*[\p{L}(`/]/u.test(line)) return true;
  return /^\W*(tip|hint):/i.test(line) || getStyleAt(scan.getRow(y), line.search(/\p{L}/u)).dim;
}

const REGIONS: Record<string, RegionResolver> = {
  ...HERDR_REGIONS,
  input: ({ box }) => (box ? [box.first, box.end] : EMPTY),
  input_top: ({ box }) => (box ? [box.top, box.first] : EMPTY),
  above_input: ({ box }) => (box ? [0, box.top] : EMPTY),
  'above_input(N)': (scan, count) =>
    scan.box ? selectLastRows(scan, count, scan.box.top, (line) => findTextEnd(line) > 0) : EMPTY,
  below_input: (scan) => (scan.box ? [scan.box.bottom, scan.end] : EMPTY),
  last_paragraph: selectLastParagraph,
  cursor_line: ({ cursor }) => [cursor.y, cursor.y + 1],
};

const parsedNames = new Map<string, { key: string; count: number }>();

function parseRegionName(name: string): { key: string; count: number } {
  let parsed = parsedNames.get(name);
  if (!parsed) {
    parsed = { key: name.trim().replace(/\(\d+\)$/, '(N)'), count: Number(/\((\d+)\)/.exec(name)?.[1]) };
    parsedNames.set(name, parsed);
  }
  return parsed;
}

export const isHerdrRegion = (name: string): boolean => Object.hasOwn(HERDR_REGIONS, parseRegionName(name).key);

export function validateRegionName(name: string, engineVersion = 3): string | undefined {
  const { key, count } = parseRegionName(name);
  if (!Object.hasOwn(REGIONS, key)) {
    const suggestion = findClosestMatch(key, Object.keys(REGIONS));
    const hint = suggestion ? `did you mean "${suggestion}"?` : `the regions are ${Object.keys(REGIONS).join(', ')}`;
    return `unknown region ${JSON.stringify(name)}; ${hint}`;
  }
  if (key.endsWith('(N)') && Number.isNaN(count)) return `write a number in place of N in "${key}"`;
  if (key !== 'top_non_empty_lines(N)') return undefined;
  if (name.includes('(0') || count > 65_535) return `${key} takes 1 to 65535, with no leading zero`;
  return engineVersion < 3 ? `${key} needs min_engine_version 3` : undefined;
}

export function resolveRegion(scan: ScreenScan, name: string): Region {
  const { key, count } = parseRegionName(name);
  const region = scan.regions.get(name) ?? (REGIONS[key] as RegionResolver)(scan, count);
  scan.regions.set(name, region);
  return region;
}
