import type { Result, Unit } from './measurement.ts';

const SUFFIXES: Record<Unit, string> = { s: ' s', ms: ' ms', '%': '%', MB: ' MB', bytes: '', x: 'x' };

export function formatValue(value: number | undefined, unit: Unit): string {
  if (value === undefined) return '-';
  const digits = value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return (
    value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits }) + SUFFIXES[unit]
  );
}

/** Returns the formatted target and whether covey met it. */
function evaluateTarget({ target, values, unit }: Result): [string, string] {
  const { covey } = values;
  if (target === undefined) return ['', ''];
  const [factor, peer] = typeof target === 'number' ? [target] : target;
  const baseline = peer ? values[peer] : 1;
  const targetText = peer ? `${factor}x ${peer}` : `${factor}${SUFFIXES[unit]}`;
  if (covey === undefined || baseline === undefined) return [targetText, 'not measured'];
  const ratio = peer ? `${formatValue(covey / baseline, 'x')}, ` : '';
  return [targetText, ratio + (covey <= factor * baseline ? 'met' : '**missed**')];
}

function formatTable(header: string[], rows: string[][]): string {
  return rows.length === 0
    ? ''
    : [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function formatScaleTable(results: Result[]): string {
  const columns = [...new Set(results.map(({ column }) => column as string))];
  const rows = [...new Set(results.map(({ label }) => label))].map((label) => {
    const cells = results
      .filter((result) => result.label === label)
      .map((result) => {
        const [targetText, resultText] = evaluateTarget(result);
        return formatValue(result.values.covey, result.unit) + (targetText && ` (${targetText}: ${resultText})`);
      });
    return [label, ...cells];
  });
  return formatTable(['Work', ...columns], rows);
}

/** Formats `results` as Markdown tables, keyed by table name. */
export function formatTables(results: Result[], names: string[]): Record<Result['table'], string> {
  const buildRows = (name: Result['table'], columns: string[]): string[][] =>
    results
      .filter((result) => result.table === name)
      .map((result) => [
        result.label,
        ...columns.map((column) => formatValue(result.values[column], result.unit)),
        ...evaluateTarget(result),
      ]);
  return {
    peers: formatTable(['Work', ...names, 'Target', 'Result'], buildRows('peers', names)),
    own: formatTable(['Work', 'Figure', 'Target', 'Result'], buildRows('own', ['covey'])),
    scale: formatScaleTable(results.filter((result) => result.table === 'scale')),
  };
}

/** Replaces the text between `<!-- NAME -->` and `<!-- end -->` with `sections[NAME]`. */
export function replaceSections(page: string, sections: Record<string, string>): string {
  return page.replace(/<!-- (\w+) -->.*?<!-- end -->/gs, (match, name) =>
    name in sections ? `<!-- ${name} -->\n\n${sections[name]}\n\n<!-- end -->` : match,
  );
}
