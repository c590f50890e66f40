import { VERSION } from '../../protocol/version.ts';
import { listGroupCommands } from '../args/find-command.ts';
import { type Command, GLOBAL_OPTIONS } from '../command.ts';
import { filterVisible, formatUsage, type HelpEntry, listGroups, listHelpEntries } from './help.ts';

const FIXED_SECTIONS: Record<string, Record<string, string>> = {
  ENVIRONMENT: {
    COVEY_SESSION: 'The session to use if no flag specifies one.',
    'COVEY_SOCKET, COVEY_PANE_ID':
      "Set in every pane: its server, and its own id. Called as herdr, Herdr's variables are read instead.",
    COVEY_AGENT: 'On a command, names the kind of agent that a wrapper hides.',
  },
  FILES: {
    '$XDG_CONFIG_HOME/covey/config.toml': 'Settings. `covey --default-config` lists them.',
    '$XDG_CONFIG_HOME/covey/manifests/': 'Manifests that add or override agents.',
    '$XDG_STATE_HOME/covey/': 'Saved sessions and logs.',
  },
  'EXIT STATUS': {
    0: "Success. `covey pane run --wait` exits with its command's code.",
    1: 'The server returned an error, a timeout expired, or no server is running.',
    2: 'Usage error.',
  },
};

/** A leading dot or quote is prefixed with a zero-width escape, so that roff does not parse it as a request. */
const escapeRoff = (text: string): string =>
  text
    .replaceAll('\\', '\\e')
    .replaceAll('-', '\\-')
    .replace(/^[.']/, '\\&$&')
    .replace(/`([^`]+)`/g, '\\fB$1\\fR');

const renderEntry = ({ syntax, help }: HelpEntry): string[] =>
  help ? ['.TP', `\\fB${escapeRoff(syntax)}\\fR`, escapeRoff(help)] : [];

function renderCommand(command: Command): string[] {
  const argumentLines = listHelpEntries(command, command.options ?? {}).flatMap(renderEntry);
  const headerLines = renderEntry({ syntax: formatUsage('covey', command), help: command.summary });
  return argumentLines.length > 0 ? [...headerLines, '.RS', ...argumentLines, '.RE'] : headerLines;
}

export function renderManPage(commands: readonly Command[]): string {
  const lines = [
    `.TH COVEY 1 "" "covey ${VERSION}"`,
    '.nh',
    '.ad l',
    '.SH NAME',
    escapeRoff('covey - a terminal multiplexer for people who run many coding agents'),
    '.SH SYNOPSIS',
    escapeRoff('`covey` [COMMAND] [FLAGS]'),
    '.SH DESCRIPTION',
    escapeRoff('`covey` alone attaches to the session, starting it if needed. There, `ctrl+b ?` lists the keys.'),
    'Listings print as tables on a terminal and as JSON when piped.',
    '.SH OPTIONS',
    ...listHelpEntries({}, GLOBAL_OPTIONS).flatMap(renderEntry),
    '.SH COMMANDS',
    ...listGroups(commands).flatMap((group) => [
      `.SS ${escapeRoff(group)}`,
      ...filterVisible(listGroupCommands(commands, group)).flatMap(renderCommand),
    ]),
    ...Object.entries(FIXED_SECTIONS).flatMap(([heading, items]) => [
      `.SH ${heading}`,
      ...Object.entries(items).flatMap(([form, help]) => renderEntry({ syntax: form, help })),
    ]),
  ];
  return `${lines.join('\n')}\n`;
}
