/** Changes how an agent's screen looks, as a new release would, without changing what it does. */
import { createRun, getRowText } from '../../src/screen/cells.ts';

const BORDER_SETS = [
  ['─│╭╮╰╯', '━┃┏┓┗┛'],
  ['─│┃╭╮╰╯', '═║║╔╗╚╝'],
  ['─┃╭╮╰╯', '╌│┌┐└┘'],
];
const REWORDINGS = [
  [/Do you want to|Would you like to/g, 'Is it fine to'],
  [/\bAllow\b/g, 'Grant'],
  [/\bApprove\b/g, 'Accept'],
  [/\b(Working|Thinking)\b/g, 'Pondering'],
  [/\binterrupt\b/g, 'stop'],
  [/Permission required|needs permission/g, 'Please decide'],
  [/\bnavigate\b/g, 'move'],
  [/Type your message|Ask anything/g, 'Say something'],
  [/Waiting for user/g, 'Awaiting your'],
];
const FOOTER_ROWS = ['  main · 3 files changed · $0.42', '  Tip: /usage shows your plan', '  2 MCP servers connected'];

const mapText = (row, transform) =>
  row.map((run) => {
    const text = transform(run.text);
    return run.cluster ? run : { ...run, text, width: text.length };
  });

/** Each mutation returns a transform for every row, a margin, or rows to add below the last. */
export const MUTATIONS = {
  margin: (random) => ({ margin: random.nextInt(1, 4) }),
  borders(random) {
    const [from, to] = random.pickItem(BORDER_SETS);
    const replaceBorders = (text) => text.replace(/[\u2500-\u257f]/g, (glyph) => to[from.indexOf(glyph)] ?? glyph);
    return { transformRow: (row) => mapText(row, replaceBorders) };
  },
  colours(random) {
    const offset = random.nextInt(20, 230);
    const shiftChannels = (_, prefix, ...channels) =>
      prefix +
      channels
        .slice(0, 3)
        .map((channel) => (Number(channel) + offset) % 256)
        .join(';');
    const recolour = (style) =>
      style
        .replace(/([34]8;2;)(\d+);(\d+);(\d+)/g, shiftChannels)
        .replace(/^(1;)?2(?=;|$)/, (_, bold = '') => `${bold}38;2;${offset};${offset};${offset}`);
    return { transformRow: (row) => row.map((run) => (run.style ? { ...run, style: recolour(run.style) } : run)) };
  },
  wording() {
    const reword = (text) =>
      REWORDINGS.reduce((result, [pattern, words]) => result.replace(pattern, (old) => words.padEnd(old.length)), text);
    return {
      transformRow: (row) => mapText(row, (text) => reword(text).replace(/(?<=\bstop) +(?=\S)/, ' ')),
      hidesTitle: true,
    };
  },
  footer: (random) => ({ footerLines: FOOTER_ROWS.slice(0, random.nextInt(1, 3)) }),
};

/** Makes `screen`, a live view, show its content with the mutations applied. */
export function mutateScreen(screen, mutations) {
  const { margin = 0, footerLines = [], hidesTitle } = Object.assign({}, ...mutations);
  const original = Object.assign(Object.create(Object.getPrototypeOf(screen)), screen);
  const mutatedRows = new WeakMap();
  const mutateRow = (row) => {
    const content = mutations.reduce((result, { transformRow }) => transformRow?.(result) ?? result, row);
    const mutatedRow = margin > 0 && row.length > 0 ? [createRun(' '.repeat(margin), margin), ...content] : content;
    return { row: mutatedRow, text: getRowText(mutatedRow).trimEnd() };
  };
  const getLine = (y) => {
    const footerText = footerLines[y - original.rows];
    if (footerText) return { row: [createRun(footerText, footerText.length, '90')], text: footerText };
    return mutatedRows.getOrInsertComputed(original.getRow(y), mutateRow);
  };
  Object.defineProperties(screen, {
    cols: { get: () => original.cols + margin },
    rows: { get: () => original.rows + footerLines.length },
    cursor: { get: () => ({ ...original.cursor, x: original.cursor.x + margin }) },
    title: { get: () => (hidesTitle ? '' : original.title) },
    getRow: { value: (y) => getLine(y).row },
    getText: { value: (y) => getLine(y).text },
  });
}
