/** Parses the arguments that follow a command's name into option values. */
import { findClosestMatch } from '../../base/closest-match.ts';
import {
  type Command,
  createSwitch,
  createUsageError,
  GLOBAL_OPTIONS,
  getFlagName,
  getPositionalKey,
  type Option,
  type Options,
  takesNoValue,
  type Values,
} from '../command.ts';
import { type Token, tokenize } from './tokens.ts';
import { addValue } from './values.ts';

const CURRENT_OPTION = createSwitch('The calling pane.');

/** A placeholder for the calling pane's id until the server, and therefore the caller, is resolved. */
export const CALLING_PANE = Symbol('the calling pane');

const findPaneOptionKey = ({ options = {} }: Command): string | undefined =>
  Object.entries(options).find(([key, option]) => getFlagName(key, option) === 'pane')?.[0];

/** Returns the options of `command`, excluding the global options. */
export const getCommandOptions = (command: Command): Options =>
  findPaneOptionKey(command) ? { ...command.options, current: CURRENT_OPTION } : (command.options ?? {});

/**
 * In `pane run w1:p1 ls -l --json` the flags belong to the command text. They are parsed as covey's flags only if the
 * text has clearly ended: after one quoted argument, or next to one of the command's switches, such as --wait.
 */
function preserveVerbatimText(command: Command, args: readonly string[], tokens: Token[], asHerdr: boolean): Token[] {
  const switches = Object.keys(command.options ?? {}).filter((key) => takesNoValue(command.options?.[key]));
  const isCommandSwitch = (token: Token): boolean => token.kind === 'flag' && switches.includes(token.key);
  const isMistypedSwitch = (token: Token): boolean =>
    token.kind === 'unknown' && !asHerdr && findClosestMatch(token.flag.replace(/^-+/, ''), switches) !== undefined;
  const targetKey = getPositionalKey(command.positional?.[0] ?? '');
  const targetIndex = tokens.findIndex(
    (token) => token.kind === 'word' || (token.kind === 'flag' && [targetKey, 'current'].includes(token.key)),
  );
  // Directly after the target, --help is the text.
  const isText = (token: Token, index: number): boolean =>
    token.kind !== 'flag' || (token.key === 'help' && targetIndex >= 0 && index === targetIndex + 1);
  const startIndex = tokens.findIndex((token, index) => index > targetIndex && isText(token, index));
  const firstTextToken = tokens[startIndex];
  if (!firstTextToken || tokens.slice(0, startIndex + 1).some(({ kind }) => kind === 'end-of-flags')) return tokens;
  if (isMistypedSwitch(firstTextToken)) return tokens;
  const followingTokens = tokens.slice(startIndex + 1);
  const hasTextEnded = /\s/.test(args[firstTextToken.index] ?? '') || tokens.some(isCommandSwitch);
  if (
    firstTextToken.kind === 'word' &&
    hasTextEnded &&
    followingTokens.every((token) => token.kind === 'flag' || isMistypedSwitch(token))
  )
    return tokens;
  const ambiguousSwitch = followingTokens.find(isCommandSwitch);
  if (ambiguousSwitch && !asHerdr) {
    throw createUsageError(
      `${args[ambiguousSwitch.index]} is ambiguous: a covey flag or part of the text; quote the text, or put it after --`,
    );
  }
  // Herdr accepts --session anywhere before `--`.
  const verbatimTokens = [firstTextToken, ...followingTokens].flatMap((token, index): Token[] =>
    token.kind === 'flag' && token.key === 'session'
      ? [token]
      : args
          .slice(token.index, followingTokens[index]?.index)
          .map((value) => ({ kind: 'word', index: token.index, value })),
  );
  return [...tokens.slice(0, startIndex), ...verbatimTokens];
}

function createUnknownFlagError(flag: string, options: Options): Error {
  const suggestion = findClosestMatch(
    flag.replace(/^-+/, ''),
    // The command's options follow the global ones in `options`; reversing makes them win a tie.
    Object.entries(options)
      .map(([key, option]) => getFlagName(key, option))
      .reverse(),
  );
  return createUsageError(`unknown flag ${flag}${suggestion ? `; did you mean --${suggestion}?` : ''}`);
}

function addPositionals(values: Values, command: Command, options: Options, positionalArgs: string[]): void {
  const remainingArgs = [...positionalArgs];
  for (const positional of command.positional ?? []) {
    const key = getPositionalKey(positional);
    if (key in values || remainingArgs.length === 0) continue;
    const option = options[key] as Option;
    const consumedArgs = remainingArgs.splice(0, key === positional ? 1 : remainingArgs.length);
    const label = getFlagName(key, option).toUpperCase();
    for (const arg of option.list ? consumedArgs : [consumedArgs.join(' ')]) addValue(values, key, option, arg, label);
  }
  if (remainingArgs.length > 0) throw createUsageError(`unexpected argument "${remainingArgs[0]}"`);
}

/** The result includes the values of global options. If `help` is set, no other argument has been validated. */
export function parseValues(command: Command, args: readonly string[], asHerdr = false): Values {
  const options = { ...GLOBAL_OPTIONS, ...getCommandOptions(command) };
  let tokens = tokenize(args, options);
  if (command.raw) {
    const startIndex = tokens.find((token) => token.kind !== 'flag')?.index ?? args.length;
    return { ...parseValues({ ...command, raw: false }, args.slice(0, startIndex)), args: args.slice(startIndex) };
  }
  if (command.verbatim) tokens = preserveVerbatimText(command, args, tokens, asHerdr);
  if (tokens.some((token) => token.kind === 'flag' && token.key === 'help')) return { help: true };

  const values: Values = {};
  const positionalArgs: string[] = [];
  const trailingArgs: string[] = [];
  let destination = positionalArgs;
  for (const token of tokens) {
    if (token.kind === 'unknown') throw createUnknownFlagError(token.flag, options);
    if (token.kind === 'word') destination.push(token.value);
    else if (token.kind === 'end-of-flags') destination = command.trailing ? trailingArgs : positionalArgs;
    else if (token.key === 'current') values[findPaneOptionKey(command) as string] = CALLING_PANE;
    else {
      const option = options[token.key] as Option;
      addValue(values, token.key, option, token.value, `--${getFlagName(token.key, option)}`);
    }
  }
  if (command.trailing && trailingArgs.length > 0) values[command.trailing] = trailingArgs;
  addPositionals(values, command, options, positionalArgs);

  for (const [key, option] of Object.entries(options)) {
    if (!option.required || key in values) continue;
    const flag = getFlagName(key, option);
    const isPositional = command.positional?.some((positional) => getPositionalKey(positional) === key);
    throw createUsageError(`${isPositional ? flag.toUpperCase() : `--${flag}`} is missing`);
  }
  return values;
}
