/** Requests and turns as styled text. */
import type { ConversationEntry, ConversationTurn, Dialog, DialogRequest } from '../../protocol/conversation.ts';
import { formatTurnEnding, TRUNCATED_TURN_NOTICE } from '../../protocol/conversation-text.ts';
import { classifyDiffLine } from '../../protocol/diff-lines.ts';
import { createBoldSpan, createMutedSpan } from '../draw/spans.ts';
import type { Colour } from '../draw/theme.ts';
import type { TextBlock } from './scroll-view.ts';

const DIFF_COLOURS = { header: 'accent', added: 'done', removed: 'blocked' } as const;
const BLANK_BLOCK: TextBlock = { text: '' };

function getDiffColour(line: string): Colour | undefined {
  // A diff that was read from the screen has a line number before the sign.
  const kind = classifyDiffLine(line.replace(/^\d+ +(?=[+-])/, ''));
  return kind && DIFF_COLOURS[kind];
}

const buildProseBlock = (text: string): TextBlock => ({
  text,
  colour: (line) => (/^#+ /.test(line) ? 'accent' : undefined),
});

function buildRequestBlock({ kind, text, origin }: DialogRequest): TextBlock {
  if (kind === 'edit') return { text, colour: getDiffColour, isCode: true };
  if (kind === 'question') return { text, bold: origin === 'transcript' };
  return kind === 'plan' ? buildProseBlock(text.trimEnd()) : { text, isCode: true };
}

export function buildRequestBlocks({ request, question }: Dialog): TextBlock[] {
  if (!request) return [{ text: question }];
  const details = request.details?.map((text): TextBlock => ({ text, colour: 'muted' })) ?? [];
  return [...details, buildRequestBlock(request)];
}

export const buildChoiceBlocks = ({ choices }: Dialog): TextBlock[] => [
  BLANK_BLOCK,
  ...choices.flatMap(({ label, description }, index): TextBlock[] => [
    { text: label, marker: createBoldSpan(`${index + 1} `, 'accent') },
    ...(description ? [{ text: description, colour: 'muted' as const, marker: createMutedSpan('  ') }] : []),
  ]),
];

function buildEntryBlocks({ role, text, output, status }: ConversationEntry): TextBlock[] {
  if (role === 'user') return [{ text, bold: true, marker: createBoldSpan('› ', 'accent') }];
  if (role === 'assistant') return [buildProseBlock(text.trimEnd())];
  const hasFailed = status === 'failed' || status === 'denied';
  const marker = hasFailed ? createBoldSpan(status === 'denied' ? '⊘ ' : '✗ ', 'blocked') : createMutedSpan('● ');
  return [
    { text, marker, isCode: true, colour: text.startsWith('$') ? undefined : getDiffColour },
    ...(output ? [{ text: output.trimEnd(), colour: 'muted' as const, isCode: true }] : []),
  ];
}

/** With `opensAtAnswer`, the view opens at the last thing that the agent said. */
export function buildTurnBlocks(turn: ConversationTurn, opensAtAnswer = false): TextBlock[] {
  const ending = formatTurnEnding(turn);
  const answerIndex = opensAtAnswer
    ? ending
      ? turn.entries.length - 1
      : turn.entries.findLastIndex(({ role }) => role === 'assistant')
    : -1;
  const groups: TextBlock[][] = [
    ...(turn.truncated ? [[{ text: TRUNCATED_TURN_NOTICE, colour: 'working' as const }]] : []),
    ...turn.entries.map((entry, index) =>
      buildEntryBlocks(entry).map((block) => ({ ...block, isAnchor: index === answerIndex })),
    ),
    ...(ending ? [[{ text: ending, colour: 'blocked' as const }]] : []),
  ];
  return groups.flatMap((blocks, index) => (index > 0 ? [BLANK_BLOCK, ...blocks] : blocks));
}
