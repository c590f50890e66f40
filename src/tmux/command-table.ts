import { Arguments, createUnsupportedError, TmuxCommandError } from './arguments.ts';
import type { Commands, ParsedCommand } from './command.ts';
import { bindingCommands } from './commands/bindings.ts';
import { bufferCommands } from './commands/buffers.ts';
import { clientCommands } from './commands/clients.ts';
import { environmentCommands } from './commands/environment.ts';
import { layoutCommands } from './commands/layouts.ts';
import { paneMoveCommands } from './commands/pane-moves.ts';
import { paneCommands } from './commands/panes.ts';
import { scriptingCommands } from './commands/scripting.ts';
import { sessionCommands } from './commands/sessions.ts';
import { settingCommands } from './commands/settings.ts';
import { textCommands } from './commands/text.ts';
import { windowMoveCommands } from './commands/window-moves.ts';
import { windowCommands } from './commands/windows.ts';
import { printRows } from './render.ts';

const LIST_FORMAT = '#{command_list_name}#{?command_list_alias, (#{command_list_alias}),} #{command_list_usage}';

const formatUsage = (flags: string): string =>
  [flags.replace(/.:/g, ''), ...(flags.match(/.(?=:)/g) ?? []).map((flag) => `${flag} value`)]
    .flatMap((text) => (text ? `[-${text}]` : []))
    .join(' ');

const COMMANDS: Commands = {
  ...sessionCommands,
  ...windowCommands,
  ...windowMoveCommands,
  ...paneCommands,
  ...paneMoveCommands,
  ...layoutCommands,
  ...textCommands,
  ...bufferCommands,
  ...settingCommands,
  ...environmentCommands,
  ...clientCommands,
  ...scriptingCommands,
  ...bindingCommands,
  'list-commands': {
    alias: 'lscm',
    flags: 'F:',
    argCountRange: [0, 1],
    startsServer: true,
    run(server, args) {
      const [typedName] = args.positionals;
      const rows = Object.entries(COMMANDS)
        .filter(([name, { alias }]) => typedName === undefined || [name, alias].includes(typedName))
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([name, { alias, flags }]) => ({
          variables: { command_list_name: name, command_list_alias: alias, command_list_usage: formatUsage(flags) },
        }));
      return printRows(server, args.get('F') ?? LIST_FORMAT, rows);
    },
  },
};
const UNSUPPORTED_COMMANDS =
  `choose-buffer choose-client choose-tree clear-prompt-history clock-mode command-prompt confirm-before copy-mode
  customize-mode display-menu display-panes display-popup find-window link-window list-keys lock-client lock-server
  lock-session server-access show-prompt-history suspend-client`.split(/\s+/);
const UNSUPPORTED_ALIAS = /^(popup|menu|displayp|findw|linkw|lsk|lock[cs]?|confirm|suspendc|(clear|show)phist)$/;

export function resolveCommandName(typedName: string): string {
  const exactMatch = Object.entries(COMMANDS).find(
    ([name, { alias }]) => name === typedName || alias === typedName,
  )?.[0];
  if (exactMatch) return exactMatch;
  if (UNSUPPORTED_ALIAS.test(typedName)) return typedName;
  const names = [...Object.keys(COMMANDS), ...UNSUPPORTED_COMMANDS].filter((name) => name.startsWith(typedName)).sort();
  if (names.length > 1) throw new TmuxCommandError(`ambiguous command: ${typedName}, could be: ${names.join(', ')}`);
  if (!names[0]) throw new TmuxCommandError(`unknown command: ${typedName}`);
  return names[0];
}

export function parseCommand([typedName = '', ...commandArgs]: string[]): ParsedCommand {
  const name = resolveCommandName(typedName);
  const command = COMMANDS[name];
  if (!command) throw createUnsupportedError(name);
  const args = new Arguments(name, command.flags, commandArgs, command.unsupportedFlags);
  const [minArgCount, maxArgCount] = command.argCountRange ?? [0, 0];
  if (args.positionals.length < minArgCount)
    throw new TmuxCommandError(`command ${name}: too few arguments (need at least ${minArgCount})`);
  if (args.positionals.length > maxArgCount)
    throw new TmuxCommandError(`command ${name}: too many arguments (need at most ${maxArgCount})`);
  return { name, command, args };
}
