import { parseArgs } from 'node:util';
import { getFlagName, type Options, takesNoValue } from '../command.ts';

/** `index` is the token's index in `args`. A flag with a separate value also consumes the next argument. */
export type Token =
  | { kind: 'word'; index: number; value: string }
  | { kind: 'flag'; index: number; key: string; value: string | boolean | undefined }
  | { kind: 'unknown'; index: number; flag: string }
  | { kind: 'end-of-flags'; index: number };

// Any other argument that starts with a dash is text, such as a prompt that begins "- first".
const LONG_FLAG = /^--([a-z][\w-]*(=|$)|$)/i;
const SHORT_FLAG = /^-[a-z][\w-]*$/i;

export function tokenize(args: readonly string[], options: Options): Token[] {
  const keysByFlag = new Map(Object.entries(options).map(([key, option]) => [getFlagName(key, option), key]));
  const isSwitch = (flag: string): boolean => takesNoValue(options[keysByFlag.get(flag) ?? '']);
  const { tokens } = parseArgs({
    args: args.map((arg) => (arg === '-h' ? '--help' : LONG_FLAG.test(arg) ? arg : '')),
    options: Object.fromEntries(
      [...keysByFlag.keys()].map((flag) => [flag, { type: isSwitch(flag) ? 'boolean' : 'string' }]),
    ),
    strict: false,
    tokens: true,
  });
  const lastFlagIndex = tokens.find(({ kind }) => kind === 'option-terminator')?.index ?? args.length;
  return tokens.map((token): Token => {
    const { index } = token;
    const arg = args[index] as string;
    if (token.kind === 'option-terminator') return { kind: 'end-of-flags', index };
    if (token.kind === 'positional') {
      const isFlag = index < lastFlagIndex && SHORT_FLAG.test(arg);
      return isFlag ? { kind: 'unknown', index, flag: arg } : { kind: 'word', index, value: arg };
    }
    const isNegated = !keysByFlag.has(token.name) && isSwitch(token.name.replace(/^no-/, ''));
    const key = keysByFlag.get(isNegated ? token.name.slice('no-'.length) : token.name);
    if (key === undefined) return { kind: 'unknown', index, flag: token.rawName };
    if (token.inlineValue) return { kind: 'flag', index, key, value: token.value };
    return { kind: 'flag', index, key, value: isNegated ? false : isSwitch(token.name) || args[index + 1] };
  });
}
