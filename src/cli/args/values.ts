import { findClosestMatch } from '../../base/closest-match.ts';
import { parseDuration } from '../../base/duration.ts';
import { getErrorMessage } from '../../base/text.ts';
import { createUsageError, type Option, type Values } from '../command.ts';

const INTEGER_PATTERN = /^-?\d+$/;

function parseChoice(choices: readonly string[], arg: string, label: string): string {
  const choice = choices.find((candidate) => candidate === arg || candidate.replaceAll('_', '-') === arg);
  if (choice !== undefined) return choice;
  const suggestion = findClosestMatch(arg, choices);
  throw createUsageError(
    `${label} cannot be "${arg}"; ${suggestion ? `did you mean ${suggestion}?` : `use ${choices.join(', ')}`}`,
  );
}

function parseOptionValue(key: string, { type, choices }: Option, arg: string, label: string): unknown {
  if (key.endsWith('_ms')) return parseMilliseconds(arg, label);
  if (choices) return parseChoice(choices, arg, label);
  if (type === 'boolean') return parseChoice(['true', 'false'], arg, label) === 'true';
  if (type === 'number' || type === 'integer') {
    const pattern = type === 'integer' ? INTEGER_PATTERN : /^-?(\d+\.?\d*|\.\d+)$/;
    if (pattern.test(arg)) return Number(arg);
    throw createUsageError(`${label} must be ${type === 'integer' ? 'an integer' : 'a number'}, not "${arg}"`);
  }
  if (type !== 'json') return arg;
  try {
    return JSON.parse(arg);
  } catch (error) {
    throw createUsageError(`${label} must be JSON: ${getErrorMessage(error)}`);
  }
}

/** Accepts a number of milliseconds, or a duration with a unit as in other flags and in the settings. */
function parseMilliseconds(arg: string, label: string): number {
  const durationMs = INTEGER_PATTERN.test(arg) ? Number(arg) : parseDuration(arg);
  if (durationMs === undefined)
    throw createUsageError(
      `${label} must be an integer number of milliseconds or a duration such as 30s, not "${arg}"`,
    );
  return Math.round(durationMs);
}

/** `label` is the option's name in error messages. */
export function addValue(
  values: Values,
  key: string,
  option: Option,
  rawValue: string | boolean | undefined,
  label: string,
): void {
  if (rawValue === undefined) throw createUsageError(`${label} needs a value`);
  if (option.type === 'pairs') {
    const [name = '', ...parts] = String(rawValue).split('=');
    values[key] = { ...(values[key] as object), [name]: parts.length > 0 ? parts.join('=') : null };
    return;
  }
  const value = typeof rawValue === 'boolean' ? rawValue : parseOptionValue(key, option, rawValue, label);
  if (!option.list) values[key] = value;
  else if (Array.isArray(values[key])) values[key].push(value);
  else values[key] = [value];
}
