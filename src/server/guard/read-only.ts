/** Decides whether a command line is known to be read-only. Only syntax common to POSIX shells and fish is parsed. */
import { COMMAND_RULES, FIND_OPTION_PATTERN, UNRESTRICTED_PROGRAMS } from './read-only-commands.ts';

interface Word {
  text: string;
  hasGlob: boolean;
}

// Shells disagree about a backslash before a quote or another backslash.
const QUOTED_PATTERN = /'(?:[^'\\]|\\[^'\\])*'|"(?:[^"\\$`!]|\\[^"\\$`!])*"/g;
const TOKEN_PATTERN = new RegExp(
  [
    String.raw`(?<separator>&&|\|\|?|;)`,
    '(?:[12]?> ?/dev/null|2>&1)(?=[ ;|]|&&|$)',
    String.raw`(?<word>(?:[\p{L}\p{N}_@%+=:,./~*?-]|${QUOTED_PATTERN.source})+)(?=[ ;|>]|&&|$)`,
    ' +',
  ].join('|'),
  'guy',
);

/** Returns the words of each simple command, or the text from which `line` cannot be parsed. */
function parseCommands(line: string): Word[][] | string {
  const commands: Word[][] = [[]];
  let parsedLength = 0;
  for (const { 0: token, groups: { separator, word } = {} } of line.matchAll(TOKEN_PATTERN)) {
    parsedLength += token.length;
    if (separator) commands.push([]);
    if (!word) continue;
    const text = word.replace(QUOTED_PATTERN, (quoted) => quoted.slice(1, -1));
    commands.at(-1)?.push({ text, hasGlob: /[*?]/.test(word.replace(QUOTED_PATTERN, '')) });
  }
  return parsedLength < line.length ? line.slice(parsedLength) : commands;
}

/** Returns how many following words `option` takes as its value, or undefined if `options` does not list it. */
function countOptionValues(option: string, options: string): number | undefined {
  const entries = options.split(/\s+/);
  if (option.startsWith('--')) {
    const [name] = option.split('=');
    if (entries.includes(`${name}=`)) return name === option ? 1 : 0;
    return entries.includes(option) ? 0 : undefined;
  }
  if (/^-\d+$/.test(option) && entries.includes('-#')) return 0;
  if (entries.includes(`${option}$`)) return 0;
  const letters = [...option.slice(1)];
  for (const [index, letter] of letters.entries()) {
    const entry = entries.find(
      (candidate) => /^-\w+=?$/.test(candidate) && /\w/.test(letter) && candidate.includes(letter),
    );
    if (!entry) return undefined;
    if (entry.endsWith('=')) return index === letters.length - 1 ? 1 : 0;
  }
  return 0;
}

function findUnlistedPart(program: string, args: string[]): string | undefined {
  if (program === 'find') {
    const option = args.find((arg) => arg.startsWith('-') && !FIND_OPTION_PATTERN.test(arg));
    return option && `find ${option}`;
  }
  let command = program;
  const operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    const subcommand = `${command} ${arg}`;
    const isSubcommand = (key: string): boolean => `${key} `.startsWith(`${subcommand} `);
    if (operands.length === 0 && !arg.includes(' ') && COMMAND_RULES.keys().some(isSubcommand)) command = subcommand;
    else if (!/^-./.test(arg)) operands.push(arg);
    else if (arg !== '--' || !command.startsWith('git ')) {
      const valueCount = countOptionValues(arg, COMMAND_RULES.get(command)?.options ?? '');
      if (valueCount === undefined) return subcommand;
      // A value that resembles an option is checked as one, because some options take a value only in the same word.
      if (valueCount > 0 && !/^-\D/.test(args[index + 1] ?? '')) index++;
    }
  }
  // Spaces must only separate operands: in `sed '1p ;w FILE'`, the text after the space is not a file name.
  const operandText = operands.map((operand) => operand.replace(/\s/g, '_') || "''").join(' ');
  const isAllowed = COMMAND_RULES.get(command)?.operands.test(operandText);
  return isAllowed ? undefined : [command, ...operands.slice(0, 2)].join(' ');
}

/** Returns the reason why `line` requires the user's approval, or undefined if it is known to be read-only. */
export function findApprovalReason(line: string): string | undefined {
  const commands = parseCommands(line);
  if (typeof commands === 'string') return `\`${commands.slice(0, 20)}\` is not a literal argument`;
  for (const [index, [program, ...args]] of commands.entries()) {
    if (!program) {
      if (index < commands.length - 1 || /[|&] *(\d?>.*)?$/.test(line)) return 'it has an empty command';
      continue;
    }
    if (UNRESTRICTED_PROGRAMS.has(program.text)) continue;
    if (!/^[\w-]+$/.test(program.text)) return `\`${program.text}\` is not known to be read-only`;
    // A pattern could expand to an option, or to an output file.
    const glob = args.find(({ hasGlob }) => hasGlob);
    if (glob) return `\`${glob.text}\` is not a literal argument`;
    const unlistedPart = findUnlistedPart(
      program.text,
      args.map(({ text }) => text),
    );
    if (unlistedPart) return `\`${unlistedPart}\` is not known to be read-only`;
  }
  return undefined;
}
