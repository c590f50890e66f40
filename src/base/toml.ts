import { parse, TomlError } from 'smol-toml';
import type * as z from 'zod';
import { findClosestMatch } from './closest-match.ts';
import { toSingleLine } from './text.ts';

type KeyPath = readonly PropertyKey[];
type Issue = z.core.$ZodIssue;

const MAX_CHARACTERS = 4 * 1024 * 1024;
const TYPE_NAMES: Record<string, string> = {
  object: 'a table',
  record: 'a table',
  array: 'a list',
  tuple: 'a list',
  string: 'a string',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

const normaliseText = (text: string): string => text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
const getValueAtPath = (root: unknown, path: KeyPath): unknown =>
  path.reduce<unknown>((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], root);

/** Parses and validates `text`, or throws `path:line: cause`. Unknown keys are rejected wherever `schema` is strict. */
export function parseToml<Schema extends z.ZodType>(path: string, text: string, schema: Schema): z.output<Schema> {
  if (text.length > MAX_CHARACTERS) throw new Error(`${path}:1: the file is larger than 4 MiB`);
  if (text.includes('\0')) throw new Error(`${path}:1: the file is not UTF-8 text; save it as UTF-8`);
  let document: unknown;
  try {
    document = parse(normaliseText(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Error(`${path}:${error.line}: ${error.message.split('\n')[0]?.replace('Invalid TOML document: ', '')}`);
  }
  const unknownKeyHints = new Map<string, string[]>();
  const result = schema.safeParse(document, {
    error(issue) {
      if (issue.code === 'unrecognized_keys') {
        unknownKeyHints.set(issue.keys[0] ?? '', Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {}));
      }
      return undefined;
    },
  });
  if (result.success) return result.data;
  const issues = result.error.issues.flatMap(narrowUnion);
  // A misspelt key also causes a missing-key issue, so the unrecognised key is reported first.
  const issue = (issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]) as Issue;
  if (issue.code !== 'unrecognized_keys') {
    throw new Error(
      `${path}:${findKeyLine(text, issue.path)}: ${describeIssue(issue, getValueAtPath(document, issue.path))}`,
    );
  }
  const key = issue.keys[0] ?? '';
  const validKeys = unknownKeyHints.get(key) ?? [];
  const suggestion = findClosestMatch(key, validKeys);
  const hint = suggestion ? `did you mean "${suggestion}"?` : `valid keys are ${validKeys.join(', ')}`;
  const keyPath = [...issue.path, key];
  throw new Error(`${path}:${findKeyLine(text, keyPath)}: unknown key "${formatKeyPath(keyPath)}"; ${hint}`);
}

const isWrongType = (issue: Issue): issue is z.core.$ZodIssueInvalidType =>
  issue.code === 'invalid_type' && issue.path.length === 0;

/** Replaces a union issue with the issues of the alternative that has the right type and the fewest issues. */
function narrowUnion(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const [closestIssues] = issue.errors
    .filter((issues) => !issues.some(isWrongType))
    .sort((a, b) => a.length - b.length);
  return (
    closestIssues?.flatMap((innerIssue) =>
      narrowUnion({ ...innerIssue, path: [...issue.path, ...innerIssue.path] }),
    ) ?? [issue]
  );
}

function formatKeyPath(path: KeyPath): string {
  const name = path.map((key) => (typeof key === 'number' ? `[${key + 1}]` : `.${String(key)}`)).join('');
  return toSingleLine(name.slice(1), 120) || 'the file';
}

function describeIssue(issue: Issue, value: unknown): string {
  const name = formatKeyPath(issue.path);
  if (value === undefined && issue.code !== 'custom') return `${name} is missing`;
  const actual = toSingleLine(JSON.stringify(value) ?? '', 40);
  if (issue.code === 'invalid_value') {
    return `${name} must be ${issue.values.map((validValue) => JSON.stringify(validValue)).join(' or ')}, not ${actual}`;
  }
  const alternatives = issue.code === 'invalid_union' ? issue.errors.flat() : [{ ...issue, path: [] }];
  const types = alternatives.filter(isWrongType).map(({ expected }) => TYPE_NAMES[expected] ?? expected);
  return types.length > 0 ? `${name} must be ${types.join(' or ')}, not ${actual}` : `${name}: ${issue.message}`;
}

const TOKEN = /"""(?:[^\\]|\\[\s\S])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|#.*|[[\]{}\n]/g;

/** Lists every line end at which a prefix of `source` still parses once `closers` closes its open brackets. */
function listCutPoints(source: string): { start: number; end: number; closers: string }[] {
  const cutPoints = [];
  let closers = '';
  let start = 0;
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token === '[' || token === '{') closers = (token === '[' ? ']' : '}') + closers;
    else if (token === ']' || token === '}') closers = closers.slice(1);
    else if (token === '\n') {
      cutPoints.push({ start, end: index + 1, closers });
      start = index + 1;
    }
  }
  return cutPoints;
}

/**
 * Returns the line of `text` that defines `path` or its nearest ancestor. Uses a binary search, because the parser
 * records no positions.
 */
export function findKeyLine(text: string, path: KeyPath): number {
  const source = `${normaliseText(text)}\n`;
  const document = parse(source);
  let existingPath = path;
  while (getValueAtPath(document, existingPath) === undefined) existingPath = existingPath.slice(0, -1);
  const cutPoints = listCutPoints(source);
  let [low, high] = [0, cutPoints.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    const { end, closers } = cutPoints[middle] as (typeof cutPoints)[number];
    if (getValueAtPath(parse(source.slice(0, end) + closers), existingPath) === undefined) low = middle + 1;
    else high = middle;
  }
  return source.slice(0, cutPoints[low]?.start).split('\n').length;
}
