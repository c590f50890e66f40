import { type Command, GLOBAL_OPTIONS } from '../command.ts';
import { tokenize } from './tokens.ts';

const FLAG_COMMANDS = new Map([
  ['--version', 'version'],
  ['-V', 'version'],
  ['--skill', 'skill'],
  ['--default-config', 'config default'],
  ['--no-session', '--no-session'],
]);

export interface CommandMatch {
  /** The name of the matched command or command group. */
  name: string;
  command?: Command;
  /** The argument that follows `name`, if any. */
  nextArg?: string;
  /** All arguments except those that form `name`. */
  remainingArgs: string[];
}

export const listGroupCommands = (commands: readonly Command[], group: string): Command[] =>
  commands.filter(({ name }) => !group || name === group || name.startsWith(`${group} `));

/** Global flags may appear before and between the arguments that form the command name. */
export function findCommand(commands: readonly Command[], args: readonly string[]): CommandMatch {
  const nameIndexes: number[] = [];
  let name = '';
  let nextArg: string | undefined;
  for (const token of tokenize(args, GLOBAL_OPTIONS)) {
    if (token.kind === 'flag') continue;
    const arg =
      token.kind === 'word' ? token.value : token.kind === 'unknown' && !name && FLAG_COMMANDS.get(token.flag);
    if (typeof arg !== 'string') break;
    const candidateName = name ? `${name} ${arg}` : arg;
    if (!arg || listGroupCommands(commands, candidateName).length === 0) {
      nextArg = arg;
      break;
    }
    name = candidateName;
    nameIndexes.push(token.index);
  }
  const remainingArgs = args.filter((_, index) => !nameIndexes.includes(index));
  return { name, command: commands.find((command) => command.name === name), nextArg, remainingArgs };
}
