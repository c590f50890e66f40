import type { Gate } from '../manifest/schema.ts';
import { matchesPattern } from '../pattern.ts';
import { resolveRegion } from './regions.ts';
import { listRowRange, type ScreenScan, stripBorders } from './screen-scan.ts';
import { filterTextByStyle } from './styles.ts';

/** The keys that select the text a gate tests. A nested gate inherits the keys that it does not set. */
type TextSelector = Pick<Gate, 'region' | 'style' | 'join_lines'>;

/** The screen text that `selector` selects, computed on first access. */
export class Excerpt {
  private cached: { rows: number[]; lines: string[] } | undefined;

  constructor(
    readonly scan: ScreenScan,
    readonly selector: TextSelector,
  ) {}

  /** The screen row of each line; empty for the title. */
  get rows(): number[] {
    return this.extractLines().rows;
  }

  get lines(): string[] {
    return this.extractLines().lines;
  }

  /** As in Herdr, each row of the screen ends in a line feed. */
  get text(): string {
    return this.lines.join('\n') + (this.rows.length > 0 && !this.selector.join_lines ? '\n' : '');
  }

  private extractLines(): { rows: number[]; lines: string[] } {
    if (this.cached) return this.cached;
    const { region: name = 'whole_recent', style, join_lines } = this.selector;
    const region = resolveRegion(this.scan, name);
    const rows = typeof region === 'string' ? [] : listRowRange(...region);
    const rowTexts = rows.map((y) => (style ? filterTextByStyle(this.scan.getRow(y), style) : this.scan.getLine(y)));
    const lines = typeof region === 'string' ? [region] : rowTexts;
    this.cached = { rows, lines: join_lines ? [lines.map(stripBorders).join(' ').replace(/\s+/g, ' ').trim()] : lines };
    return this.cached;
  }
}

function getNestedExcerpt(gate: Gate, outer: Excerpt): Excerpt {
  if ((gate.region ?? gate.style ?? gate.join_lines) === undefined) return outer;
  const { region = outer.selector.region, style = outer.selector.style, join_lines = outer.selector.join_lines } = gate;
  return new Excerpt(outer.scan, { region, style, join_lines });
}

export function matchesGate(gate: Gate, excerpt: Excerpt): boolean {
  const { scan } = excerpt;
  if (gate.input_box !== undefined && gate.input_box !== (scan.box !== undefined)) return false;
  if (gate.in_menu !== undefined && gate.in_menu !== scan.inMenu) return false;
  if (gate.line_regex?.some((source) => !excerpt.lines.some((line) => matchesPattern(source, line)))) return false;
  if (gate.regex?.some((source) => !matchesPattern(source, excerpt.text))) return false;
  if (gate.contains?.some((part) => !excerpt.text.toLowerCase().includes(part.toLowerCase()))) return false;
  const matchesNestedGate = (nestedGate: Gate): boolean =>
    matchesGate(nestedGate, getNestedExcerpt(nestedGate, excerpt));
  if (gate.all && !gate.all.every(matchesNestedGate)) return false;
  if (gate.any?.length && !gate.any.some(matchesNestedGate)) return false;
  return !gate.not?.some(matchesNestedGate);
}

/**
 * Returns the lines of `excerpt` that match the strings and patterns of `gate`, or the last three if no single line
 * matches.
 */
export function findEvidence(gate: Gate, excerpt: Excerpt): { row?: number; text: string }[] {
  const matchesLine = (nestedGate: Gate, line: string): boolean =>
    [...(nestedGate.line_regex ?? []), ...(nestedGate.regex ?? [])].some((source) => matchesPattern(source, line)) ||
    (nestedGate.contains ?? []).some((part) => line.toLowerCase().includes(part.toLowerCase())) ||
    [...(nestedGate.all ?? []), ...(nestedGate.any ?? [])].some(
      (childGate) => !childGate.region && matchesLine(childGate, line),
    );
  const lines = excerpt.lines.map((text, index) => ({ row: excerpt.rows[index], text })).filter(({ text }) => text);
  const matchingLines = lines.filter(({ text }) => matchesLine(gate, text));
  return matchingLines.length > 0 ? matchingLines : lines.slice(-3);
}
