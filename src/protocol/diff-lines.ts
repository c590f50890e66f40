/** Classifies a line of a unified diff, or of a patch whose file headers start with `***`. */
export function classifyDiffLine(line: string): 'header' | 'added' | 'removed' | undefined {
  if (/^(@@|\*\*\* )/.test(line)) return 'header';
  return line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : undefined;
}
