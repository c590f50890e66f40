import { findClosestMatch } from '../../base/closest-match.ts';
import { listGroupCommands } from '../args/find-command.ts';
import { getCommandOptions } from '../args/parse.ts';
import {
  type Command,
  GLOBAL_OPTIONS,
  getFlagName,
  getPositionalKey,
  type Option,
  type Options,
  takesNoValue,
} from '../command.ts';

const PLACEHOLDERS = { number: 'N', integer: 'N', json: 'JSON', pairs: 'NAME=VALUE' };

function formatFlagSyntax(key: string, option: Option): string {
  const flag = getFlagName(key, option);
  if (takesNoValue(option)) return `--${flag}`;
  const typePlaceholder = option.type && (option.type === 'boolean' ? 'true|false' : PLACEHOLDERS[option.type]);
  const suffixPlaceholder = key.endsWith('_ms') ? 'MS' : key.endsWith('_id') ? 'ID' : undefined;
  const choices = option.choices && option.choices.length <= 6 ? option.choices.join('|') : undefined;
  const value = choices ?? suffixPlaceholder ?? typePlaceholder ?? flag.split('-').at(-1)?.toUpperCase();
  return `--${flag} ${value}${option.list || option.type === 'pairs' ? '...' : ''}`;
}

export interface HelpEntry {
  syntax: string;
  help: string;
  required?: boolean;
}

/** Returns the help entries of the command's arguments, in the order of its usage line. */
export function listHelpEntries(command: Pick<Command, 'positional' | 'trailing'>, options: Options): HelpEntry[] {
  const positionalKeys = (command.positional ?? []).map(getPositionalKey);
  const buildEntry = (key: string, formatSyntax: (name: string, option: Option) => string): HelpEntry => {
    const option = options[key] as Option;
    const syntax = formatSyntax(getFlagName(key, option).toUpperCase(), option);
    const choices = option.choices && !syntax.includes('|') ? `One of: ${option.choices.join(', ')}.` : '';
    return { syntax: syntax, help: [option.help, choices].filter(Boolean).join(' '), required: option.required };
  };
  const flags = Object.keys(options).filter((key) => !positionalKeys.includes(key) && key !== command.trailing);
  return [
    ...positionalKeys.map((key, index) =>
      buildEntry(key, (name) => (key === command.positional?.[index] ? name : `${name}...`)),
    ),
    ...flags.map((key) => buildEntry(key, (_, option) => formatFlagSyntax(key, option))),
    ...(command.trailing ? [buildEntry(command.trailing, (name) => `-- ${name}...`)] : []),
  ];
}

export function formatUsage(program: string, command: Command): string {
  const argumentSyntaxes = listHelpEntries(command, getCommandOptions(command)).map(({ syntax, required }) =>
    required ? syntax : `[${syntax}]`,
  );
  return [program, command.name, ...argumentSyntaxes, ...(command.raw ? ['ARGS...'] : [])].join(' ');
}

function formatTwoColumns(entries: readonly HelpEntry[]): string {
  const width = Math.min(32, Math.max(...entries.map(({ syntax }) => syntax.length)));
  return entries.map(({ syntax, help }) => `  ${syntax.padEnd(width)}  ${help}`.trimEnd()).join('\n');
}

export const filterVisible = (commands: readonly Command[]): Command[] => commands.filter(({ hidden }) => !hidden);

/** Returns the distinct top-level command names, in declaration order. */
export const listGroups = (commands: readonly Command[]): string[] => [
  ...new Set(filterVisible(commands).map(({ name }) => name.split(' ')[0] as string)),
];

function wrapNames(names: readonly string[], indent: number): string {
  const lines = names.join(', ').match(/\S.{0,64}(?:, |$)/g) ?? [];
  return lines.map((line) => line.trimEnd()).join(`\n${' '.repeat(indent)}`);
}

function formatOverview(program: string, commands: readonly Command[]): string {
  const groups = listGroups(commands).map((group) => ({
    group,
    members: filterVisible(listGroupCommands(commands, group)),
  }));
  const indent = Math.max(...groups.map(({ group }) => group.length)) + 4;
  const topLevelCommands = groups.flatMap(({ group, members }) => members.filter(({ name }) => name === group));
  const groupEntries = groups.flatMap(({ group, members }) => {
    const names = members.map(({ name }) => name.slice(group.length + 1)).filter(Boolean);
    return names.length > 0 ? [{ syntax: group, help: wrapNames(names, indent) }] : [];
  });
  const formatAligned = (entries: HelpEntry[]): string =>
    formatTwoColumns(entries.map((entry) => ({ ...entry, syntax: entry.syntax.padEnd(indent - 4) })));
  return [
    'covey: a terminal multiplexer for people who run many coding agents',
    `usage: ${program} [COMMAND] [FLAGS]`,
    `Commands:\n${formatAligned(topLevelCommands.map(({ name, summary }) => ({ syntax: name, help: summary })))}`,
    `Groups of commands:\n${formatAligned(groupEntries)}`,
    `Flags for any command:\n${formatTwoColumns(listHelpEntries({}, GLOBAL_OPTIONS))}`,
    `\`${program} GROUP --help\` and \`${program} GROUP COMMAND --help\` show details.`,
  ].join('\n\n');
}

/** Returns the help of the command or group `name`, or the overview if `name` is empty. */
export function formatHelp(program: string, commands: readonly Command[], name: string): string {
  if (!name) return formatOverview(program, commands);
  const members = listGroupCommands(commands, name);
  const [firstCommand] = members;
  if (firstCommand?.name === name && members.length === 1) {
    const entries = listHelpEntries(firstCommand, getCommandOptions(firstCommand));
    return [
      `usage: ${formatUsage(program, firstCommand)}`,
      firstCommand.summary,
      ...(entries.length > 0 ? [formatTwoColumns(entries)] : []),
    ].join('\n\n');
  }
  return filterVisible(members)
    .map((command) => `${formatUsage(program, command)}\n    ${command.summary}`)
    .join('\n');
}

/** Returns the subcommand names that can follow `group`. */
export function listSubcommands(commands: readonly Command[], group: string): string[] {
  const depth = group ? group.split(' ').length : 0;
  return [
    ...new Set(filterVisible(listGroupCommands(commands, group)).flatMap(({ name }) => name.split(' ')[depth] ?? [])),
  ];
}

const TMUX_EQUIVALENTS = new Map(
  Object.entries({
    'server stop': ['kill-server', 'kill-session', 'kill', 'stop'],
    'session list': ['ls', 'list-sessions'],
    attach: ['a', 'at', 'attach-session'],
    'workspace create': ['new', 'new-session'],
    'tab create': ['new-window', 'neww'],
    'tab list': ['list-windows', 'lsw'],
    'tab close': ['kill-window', 'killw'],
    'tab rename': ['rename-window'],
    'tab focus': ['select-window'],
    'pane split': ['split-window', 'splitw'],
    'pane list': ['list-panes', 'lsp'],
    'pane close': ['kill-pane', 'killp'],
    'pane read': ['capture-pane', 'capturep'],
    'pane send-keys': ['send-keys', 'send'],
    'pane resize': ['resize-pane'],
    'client list': ['list-clients'],
    'client detach': ['detach', 'detach-client'],
  }).flatMap(([command, names]) => names.map((name) => [name, command] as const)),
);

export function formatUnknownCommand(
  program: string,
  commands: readonly Command[],
  group: string,
  arg: string,
): string {
  const prefix = `${program} ${group}`.trimEnd();
  const closestName = findClosestMatch(arg, listSubcommands(commands, group));
  const otherGroupCommand = filterVisible(commands).find(({ name }) => name.endsWith(` ${arg}`));
  const equivalentName = !group && TMUX_EQUIVALENTS.get(arg);
  const suggestion = equivalentName
    ? `${program} ${equivalentName}`
    : closestName
      ? `${prefix} ${closestName}`
      : otherGroupCommand && `${program} ${otherGroupCommand.name}`;
  return `unknown command "${`${group} ${arg}`.trimStart()}"; ${suggestion ? `did you mean \`${suggestion}\`?` : `see \`${prefix} --help\``}`;
}
