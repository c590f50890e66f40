import { EVENT_SUMMARIES } from '../../protocol/events.ts';
import { listGroupCommands } from '../args/find-command.ts';
import { type Command, GLOBAL_OPTIONS } from '../command.ts';
import { filterVisible, formatUsage, type HelpEntry, listGroups, listHelpEntries } from './help.ts';
import { type DescribedApi, describeApi, formatType, listFields, type Schema } from './schema.ts';

export const formatCode = (text: string): string => `\`${text}\``;

export function renderTable(headings: string[], rows: string[][]): string[] {
  const formatRow = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? [] : [[headings, headings.map(() => '---'), ...rows].map(formatRow).join('\n')];
}

const renderEntryList = (entries: HelpEntry[]): string =>
  entries.flatMap(({ syntax, help }) => (help ? [`- ${formatCode(syntax)}: ${help}`] : [])).join('\n');

const renderFieldTable = (schema: Schema): string[] =>
  renderTable(
    ['Field', 'Type', 'Meaning'],
    listFields(schema).map(({ name, type, help }) => [formatCode(name), formatCode(type), help]),
  );

const renderCommandBlocks = (command: Command): string[] => [
  `#### covey ${command.name}`,
  `    ${formatUsage('covey', command)}`,
  command.summary,
  renderEntryList(listHelpEntries(command, command.options ?? {})),
];

const renderMethodBlocks = ({
  name,
  summary,
  effect,
  tool,
  params,
  result,
}: DescribedApi['methods'][number]): string[] => [
  `### ${name}`,
  [summary, effect === 'read' && 'Read-only.', tool && 'Also an MCP tool.'].filter(Boolean).join(' '),
  ...renderFieldTable(params),
  `Result: ${formatCode(formatType(result))}`,
];

export function renderMarkdownReference(commands: readonly Command[]): string {
  const { methods, records } = describeApi();
  const blocks = [
    '# Reference',
    '[Commands](#commands) · [Methods](#methods) · [Records](#records) · [Events](#events)',
    '`npm run docs` writes this page from the method table. [The command line](cli.md) explains output, exit codes and the choice of server.',
    '## Commands',
    'Any command takes these flags. `--no-NAME` turns a switch off, and `--current` stands for the calling pane.',
    renderEntryList(listHelpEntries({}, GLOBAL_OPTIONS)),
    ...listGroups(commands).flatMap((group) => [
      `### ${group}`,
      ...filterVisible(listGroupCommands(commands, group)).flatMap(renderCommandBlocks),
    ]),
    '## Methods',
    'A request is one line, `{"id","method","params"}`. Its reply is `{"id","result"}` or `{"id","error":{"code","message","hint"}}`.',
    ...methods.flatMap(renderMethodBlocks),
    '## Records',
    ...records.flatMap(([name, schema]) => [
      `### ${name}`,
      ...(schema.properties ? renderFieldTable(schema) : [formatCode(formatType(schema))]),
    ]),
    '## Events',
    'Subscribe by the dotted name. A line is `{"event","seq","data"}`, where `event` has an underscore for the dot, except in `pane.agent_status_changed`. `events.gap` names the numbers that a subscriber has missed.',
    ...renderTable(
      ['Event', 'When'],
      Object.entries(EVENT_SUMMARIES).map(([name, summary]) => [formatCode(name), summary]),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
