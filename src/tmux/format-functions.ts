/** The functions behind format modifiers. */
import { execFileSync } from 'node:child_process';
import { getTextWidth } from '../screen/cells.ts';
import { getPaletteColour } from '../screen/style.ts';
import { createUnsupportedError } from './arguments.ts';
import { matchesGlob } from './glob.ts';

const MAX_WIDTH = 10_000;
const SECONDS_PER_DAY = 86_400;
const COLOUR_NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];
const CHARACTER_CLASSES: Record<string, string> = {
  alpha: 'A-Za-z',
  digit: '0-9',
  alnum: 'A-Za-z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  blank: ' \\t',
  xdigit: '0-9A-Fa-f',
  punct: '!-/:-@\\[-`{-~',
  print: ' -~',
  graph: '!-~',
  cntrl: '\\x00-\\x1f\\x7f',
};
const OPERATORS = new Map<string, (a: number, b: number) => number | boolean>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
  ['m', (a, b) => a % b],
  ['%', (a, b) => a % b],
  ['==', (a, b) => a === b],
  ['!=', (a, b) => a !== b],
  ['<', (a, b) => a < b],
  ['>', (a, b) => a > b],
  ['<=', (a, b) => a <= b],
  ['>=', (a, b) => a >= b],
]);

/** Expands the strftime conversions in `format`, such as `%H`, for the Unix time `seconds` or for now. */
export function expandTime(format: string, seconds?: string): string {
  if (!/%[-_]?[A-Za-z%]/.test(format)) return format;
  const timeArgs = !seconds ? [] : process.platform === 'linux' ? ['-d', `@${seconds}`] : ['-r', seconds];
  return execFileSync('date', [...timeArgs, `+${format}`], { encoding: 'utf8' }).slice(0, -1);
}

/** Without flags, formats Unix `seconds` like C's ctime, in local time. */
export function formatTime(seconds: string, [flags = '', customFormat]: string[]): string {
  if (!/^[1-9]\d*$/.test(seconds)) return '';
  if (flags.includes('f') && customFormat !== undefined)
    return expandTime(customFormat.replace(/#([,:#}])/g, '$1'), seconds);
  const [day, month, date = '', year = '', time = ''] = new Date(Number(seconds) * 1000).toString().split(' ');
  if (!flags.includes('p')) return `${day} ${month} ${date.replace(/^0/, ' ')} ${time} ${year}`;
  const ageDays = (Date.now() / 1000 - Number(seconds)) / SECONDS_PER_DAY;
  if (ageDays < 1) return time.slice(0, 5);
  return ageDays < 28 ? `${day}${date}` : ageDays < 365 ? `${date}${month}` : `${month}${year.slice(2)}`;
}

/** Compiles a POSIX extended regular expression. Returns undefined if it is invalid. */
function compileRegex(pattern: string, flags: string): RegExp | undefined {
  const source = pattern.replace(/\[:(\w+):\]/g, (text, name) => CHARACTER_CLASSES[name] ?? text);
  try {
    return new RegExp(source, flags.includes('i') ? 'gis' : 'gs');
  } catch {
    return undefined;
  }
}

export function matchesPattern(pattern: string, text: string, flags = ''): boolean {
  if (flags.includes('r')) return compileRegex(pattern, flags)?.test(text) ?? false;
  return flags.includes('i') ? matchesGlob(pattern.toLowerCase(), text.toLowerCase()) : matchesGlob(pattern, text);
}

export function substituteText(text: string, [pattern = '', replacement, flags = '']: string[]): string {
  const regex = compileRegex(pattern, flags);
  if (!regex || replacement === undefined || !text) return text;
  let result = '';
  let end = 0;
  for (const match of text.matchAll(regex)) {
    // As in sed, an empty match directly after another match is skipped.
    if (match[0] === '' && match.index === end && end > 0) continue;
    result +=
      text.slice(end, match.index) + replacement.replace(/\\(.)/gs, (_, key) => (/\d/.test(key) && match[key]) || key);
    end = match.index + match[0].length;
  }
  return result + text.slice(end);
}

export function computeArithmetic([operator = '', flags = '', precision]: string[], operands: string[]): string {
  const isFloat = flags.includes('f');
  const [a = Number.NaN, b = Number.NaN] = operands.map((text) => (isFloat ? Number(text) : Math.trunc(Number(text))));
  const result = Number(OPERATORS.get(operator)?.(a, b));
  const digitCount = Number(precision ?? (isFloat ? 2 : 0));
  if (Number.isNaN(a + b) || !Number.isFinite(result) || !(digitCount >= 0 && digitCount <= 100)) return '';
  return (isFloat ? result : Math.trunc(result)).toFixed(digitCount);
}

/** Excludes styles such as `#[bold]`, which take no cells. */
export const getDisplayWidth = (text: string): number => getTextWidth(text.replace(/#\[[^\]]*\]/g, ''));

const parseWidth = (text = ''): number =>
  /^-?\d+$/.test(text) && Math.abs(Number(text)) <= MAX_WIDTH ? Number(text) : 0;

/** A negative width keeps the end of `text`. */
export function truncateText(text: string, [widthText, marker = '']: string[]): string {
  const width = parseWidth(widthText);
  if (width === 0 || getDisplayWidth(text) <= Math.abs(width)) return text;
  const tokens = text.match(/#\[[^\]]*\]|./gsu) ?? [];
  let usedWidth = 0;
  const keptTokens = (width > 0 ? tokens : tokens.reverse()).filter((token) => {
    usedWidth += getDisplayWidth(token);
    return usedWidth <= Math.abs(width);
  });
  return width > 0 ? keptTokens.join('') + marker : marker + keptTokens.reverse().join('');
}

export function padText(text: string, [widthText]: string[]): string {
  const width = parseWidth(widthText);
  const padding = ' '.repeat(Math.max(0, Math.abs(width) - getTextWidth(text)));
  return width < 0 ? padding + text : text + padding;
}

export function formatColour(colour: string): string {
  if (/^#[\da-f]{6}$/i.test(colour)) return colour.slice(1).toLowerCase();
  const nameIndex = COLOUR_NAMES.indexOf(colour.replace(/^bright/, ''));
  const index =
    nameIndex < 0 ? Number(/^colou?r(\d+)$/.exec(colour)?.[1]) : nameIndex + (colour.startsWith('bright') ? 8 : 0);
  if (!(index < 256)) throw createUnsupportedError(`the colour ${colour}`);
  if (index >= 16) return getPaletteColour(index).slice(1);
  // tmux uses the VGA values for the first 16 colours.
  if (index === 7 || index === 8) return index === 7 ? 'c0c0c0' : '808080';
  return [1, 2, 4].map((bit) => (index & bit ? (index > 8 ? 'ff' : '80') : '00')).join('');
}
