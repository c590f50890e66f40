/** Numbers the lines of a file's hunks. */

export interface PatchLine {
  kind: 'hunk' | 'context' | 'added' | 'removed' | 'note';
  text: string;
  /** For a line that a side lacks, the number of that side's next line. */
  oldLine: number;
  newLine: number;
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const KINDS: Record<string, PatchLine['kind']> = { ' ': 'context', '+': 'added', '-': 'removed' };

export function parsePatch(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let [oldLine, newLine] = [1, 1];
  for (const text of patch.split('\n')) {
    const header = text[0] === '@' && HUNK_HEADER.exec(text);
    // The start of an empty range is the line before it.
    if (header) oldLine = Number(header[1]) + Number(header[2] === '0');
    if (header) newLine = Number(header[3]) + Number(header[4] === '0');
    const kind = header ? 'hunk' : (KINDS[text[0] ?? ''] ?? 'note');
    if (text) lines.push({ kind, text: kind === 'hunk' || kind === 'note' ? text : text.slice(1), oldLine, newLine });
    if (kind === 'context' || kind === 'removed') oldLine++;
    if (kind === 'context' || kind === 'added') newLine++;
  }
  return lines;
}

/**
 * Follows the old side's `line` through `lines`. A removed line has moved if its text is removed once and added once,
 * apart from indentation. Any other removed line is not kept, and maps to its replacement.
 */
export function mapLine(lines: readonly PatchLine[], line: number): { line: number; isKept: boolean } {
  const index = lines.findLastIndex(({ kind, oldLine }) => oldLine < line || (oldLine === line && kind !== 'note'));
  const entry = lines[index];
  if (!entry) return { line, isKept: true };
  if (entry.kind !== 'removed' || entry.oldLine !== line) {
    const shift = Number(entry.kind === 'added') - Number(entry.kind === 'removed');
    return { line: line + entry.newLine - entry.oldLine + shift, isKept: true };
  }
  const copies = lines.filter(({ kind, text }) => kind !== 'context' && text.trim() === entry.text.trim());
  const addedCopy = copies.find(({ kind }) => kind === 'added');
  if (addedCopy && copies.length === 2 && /[\p{L}\p{N}]/u.test(entry.text))
    return { line: addedCopy.newLine, isKept: true };
  const { removed, added } = findChangeBlock(lines, index);
  return { line: added[Math.min(removed.indexOf(entry), added.length - 1)]?.newLine ?? entry.newLine, isKept: false };
}

/** Returns the run of changed lines around `index`. */
export function findChangeBlock(
  lines: readonly PatchLine[],
  index: number,
): { removed: PatchLine[]; added: PatchLine[] } {
  const isInBlock = (line?: PatchLine): boolean => !!line && line.kind !== 'context' && line.kind !== 'hunk';
  let [start, end] = [index, index];
  while (isInBlock(lines[start - 1])) start--;
  while (isInBlock(lines[end])) end++;
  const block = lines.slice(start, end);
  return {
    removed: block.filter(({ kind }) => kind === 'removed'),
    added: block.filter(({ kind }) => kind === 'added'),
  };
}
