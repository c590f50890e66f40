import type { Result } from './measurement.ts';
import { formatValue } from './report.ts';

const COLOURS: Record<string, string> = { covey: '#2563eb', tmux: '#8b949e', zellij: '#e0a030' };
const COLUMN_WIDTH = 440;
const MARGIN = 20;
const NAME_WIDTH = 48;
const MAX_BAR_WIDTH = 290;
const BAR_STEP = 16;
const TOP_MARGIN = 44;

const renderText = (x: number, y: number, content: string, attributes = ''): string =>
  `<text x="${x}" y="${y}"${attributes}>${content}</text>`;

/** Renders an SVG with one independently scaled group of bars for each result. */
export function renderChart(results: Result[], names: string[]): string {
  const groupHeight = 36 + names.length * BAR_STEP;
  const groupsPerColumn = Math.ceil(results.length / 2);
  const [width, height] = [2 * COLUMN_WIDTH + MARGIN, TOP_MARGIN + groupsPerColumn * groupHeight];
  const groups = results.flatMap(({ label, unit, values }, index) => {
    const x = MARGIN + Math.floor(index / groupsPerColumn) * COLUMN_WIDTH;
    const y = TOP_MARGIN + (index % groupsPerColumn) * groupHeight + 12;
    const maxValue = Math.max(...Object.values(values)) || 1;
    const bars = names.flatMap((name, barIndex) => {
      const top = y + 8 + barIndex * BAR_STEP;
      const barWidth = Math.ceil(((values[name] ?? 0) / maxValue) * MAX_BAR_WIDTH);
      return [
        renderText(x, top + 10, name),
        `<rect x="${x + NAME_WIDTH}" y="${top}" width="${barWidth}" height="12" rx="2" fill="${COLOURS[name]}"/>`,
        renderText(x + NAME_WIDTH + barWidth + 6, top + 10, formatValue(values[name], unit)),
      ];
    });
    return [renderText(x, y, label.replaceAll('`', ''), ' font-weight="bold"'), ...bars];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12" fill="#24292f">`,
    `<rect width="${width}" height="${height}" rx="8" fill="#ffffff"/>`,
    renderText(MARGIN, 26, 'Shorter is better. Each group has its own scale.', ' font-size="14"'),
    ...groups,
    '</svg>\n',
  ].join('\n');
}
