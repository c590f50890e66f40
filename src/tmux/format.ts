/** tmux's format language. */
import { basename, dirname } from 'node:path';
import { createUnsupportedError, TmuxCommandError } from './arguments.ts';
import {
  computeArithmetic,
  expandTime,
  formatColour,
  formatTime,
  getDisplayWidth,
  matchesPattern,
  padText,
  substituteText,
  truncateText,
} from './format-functions.ts';
import { findTopLevelIndex, type Modifier, parseExpression, splitAtComma } from './format-syntax.ts';

export interface FormatScope {
  /** `isCondition` is true where a missing variable means false. */
  lookup(name: string, isCondition: boolean): string | undefined;
  /** Lists the scope of each session, of each window of this session, or of each pane of this window. */
  listScopes(kind: 'S' | 'W' | 'P'): FormatScope[];
  readScreenLines(): string[];
}

const MAX_DEPTH = 100;
const SHORT_NAMES: Record<string, string> = {
  D: 'pane_id',
  F: 'window_flags',
  H: 'host',
  h: 'host_short',
  I: 'window_index',
  P: 'pane_index',
  S: 'session_name',
  T: 'pane_title',
  W: 'window_name',
};
const ACTIVE_VARIABLES = { S: undefined, W: 'window_active', P: 'pane_active' };

export const isTrue = (value: string | undefined): boolean => Boolean(value) && value !== '0';

const COMPARISONS = new Map<string, (a: string, b: string, flags?: string) => boolean>([
  ['==', (a, b) => a === b],
  ['!=', (a, b) => a !== b],
  ['<', (a, b) => a < b],
  ['>', (a, b) => a > b],
  ['<=', (a, b) => a <= b],
  ['>=', (a, b) => a >= b],
  ['||', (a, b) => isTrue(a) || isTrue(b)],
  ['&&', (a, b) => isTrue(a) && isTrue(b)],
  ['m', matchesPattern],
]);

type Filter = (value: string, args: string[], expand: (format: string) => string) => string;

/** Modifiers that change a value. They apply in this order, whatever their order in the format. */
const FILTERS: [name: string, Filter][] = [
  ['t', formatTime],
  ['b', (value) => (value === '/' ? value : basename(value))],
  ['d', (value) => value && dirname(value)],
  ['q', (value, [flags]) => (flags ? value.replaceAll('#', '##') : value.replace(/[|&;<>()$`\\"'*?[# =%]/g, '\\$&'))],
  ['E', (value, _, expand) => expand(value)],
  ['T', (value, _, expand) => expand(expandTime(value))],
  ['s', substituteText],
  ['=', truncateText],
  ['p', padText],
  ['n', (value) => String(Buffer.byteLength(value))],
  ['w', (value) => String(getDisplayWidth(value))],
];

/** Returns undefined if `name` is a filter, and so does not produce a value. */
function applyOperator(
  { name, args }: Modifier,
  operand: string,
  scope: FormatScope,
  depth: number,
): string | undefined {
  const expand = (text: string): string => expandFormat(text, scope, depth + 1);
  const [first, second] = splitAtComma(operand);
  const compare = COMPARISONS.get(name);
  if (compare) return second === undefined ? '' : String(Number(compare(expand(first), expand(second), args[0])));
  switch (name) {
    case 'l':
      return operand;
    case 'e':
      return second === undefined ? '' : computeArithmetic(args, [first, second].map(expand));
    case 'a': {
      const code = Number(expand(operand));
      return code >= 32 && code <= 126 ? String.fromCharCode(code) : '';
    }
    case 'c':
      return expand(operand) && formatColour(expand(operand));
    case 'C': {
      const pattern = args[0]?.includes('r') ? expand(operand) : `*${expand(operand)}*`;
      return String(scope.readScreenLines().findIndex((line) => matchesPattern(pattern, line, args[0])) + 1);
    }
    case 'N': {
      const [kind, variable] = args[0]?.includes('s')
        ? (['S', 'session_name'] as const)
        : (['W', 'window_name'] as const);
      return String(Number(scope.listScopes(kind).some((item) => item.lookup(variable, true) === expand(operand))));
    }
    case 'S':
    case 'W':
    case 'P': {
      const activeVariable = ACTIVE_VARIABLES[name];
      const selectFormat = (item: FormatScope): string =>
        activeVariable && second !== undefined ? (isTrue(item.lookup(activeVariable, true)) ? second : first) : operand;
      return scope
        .listScopes(name)
        .map((item) => expandFormat(selectFormat(item), item, depth + 1))
        .join('');
    }
    default:
      return undefined;
  }
}

function evaluateOperand(operand: string, scope: FormatScope, depth: number): string {
  const expand = (text: string): string => expandFormat(text, scope, depth + 1);
  if (!operand.startsWith('?')) return operand.includes('#{') ? expand(operand) : (scope.lookup(operand, false) ?? '');
  const [condition, choices = ''] = splitAtComma(operand.slice(1));
  const [ifTrue, ifFalse] = splitAtComma(choices);
  if (ifFalse === undefined) return '';
  return expand(isTrue(condition.includes('#') ? expand(condition) : scope.lookup(condition, true)) ? ifTrue : ifFalse);
}

function evaluateExpression(body: string, scope: FormatScope, depth: number): string {
  const expand = (text: string): string => expandFormat(text, scope, depth + 1);
  const { modifiers: rawModifiers, operand } = parseExpression(body);
  const modifiers = rawModifiers.map(({ name, args }) => ({ name, args: args.map(expand) }));
  let value: string | undefined;
  for (const modifier of modifiers) value ??= applyOperator(modifier, operand, scope, depth);
  value ??= evaluateOperand(operand, scope, depth);
  for (const [filterName, applyFilter] of FILTERS)
    for (const { name, args } of modifiers) if (name === filterName) value = applyFilter(value, args, expand);
  return value;
}

export function expandFormat(format: string, scope: FormatScope, depth = 0): string {
  if (depth > MAX_DEPTH) throw new TmuxCommandError(`format nesting exceeds the maximum depth of ${MAX_DEPTH}`);
  let text = '';
  let styleEnd = -1;
  const styleStart = /#+\[/y;
  for (let index = 0; index < format.length; index++) {
    if (format[index] !== '#' || index === format.length - 1) {
      text += format[index];
      continue;
    }
    styleStart.lastIndex = index;
    // A style keeps its leading hashes, and a colour in it such as #F00000 is not an alias.
    const stylePrefix = format[index - 1] === '#' ? undefined : styleStart.exec(format)?.[0];
    if (stylePrefix) {
      text += stylePrefix;
      index += stylePrefix.length - 1;
      if (styleEnd < index) styleEnd = format.indexOf(']', index);
      continue;
    }
    const nextCharacter = format[++index] as string;
    const name = index > styleEnd ? SHORT_NAMES[nextCharacter] : undefined;
    if (nextCharacter === '(') throw createUnsupportedError('a shell command in a format');
    if (nextCharacter === '{') {
      const end = findTopLevelIndex(format, '}', index + 1);
      if (end < 0) break;
      text += evaluateExpression(format.slice(index + 1, end), scope, depth);
      index = end;
    } else if (name) text += scope.lookup(name, false) ?? '';
    else text += '#,}'.includes(nextCharacter) ? nextCharacter : `#${nextCharacter}`;
  }
  return text;
}
