/** A scrollback whose history is an agent's conversation, followed by its screen. */
import type { Line } from '../../protocol/frames.ts';
import { textToRow } from '../../screen/cells.ts';
import type { ScreenMirror } from '../../screen/frames.ts';
import { toVisibleLines, wrapLine } from '../../screen/wrap.ts';
import { Scrollback } from './scrollback.ts';

const SCREEN_HEADING = ' its screen ';

export function createConversationScrollback(mirror: ScreenMirror, conversation: string): Scrollback {
  const { cols, grid, lines } = mirror;
  const divider = `──${SCREEN_HEADING}`.padEnd(cols, '─').slice(0, cols);
  const rows = [...toVisibleLines(conversation), divider].flatMap((line) =>
    wrapLine(line, cols, false).map((text, index) => ({ text, wrapped: index > 0 })),
  );
  const firstLine = lines.screenTop - rows.length;
  const screenLines = grid.map((row): Line => ({ row, wrapped: false }));
  const scrollback = new Scrollback(mirror, async (from, count) => ({
    from,
    lines: [
      ...rows
        .slice(from - firstLine, from - firstLine + count)
        .map(({ text, wrapped }): Line => ({ row: textToRow(text), wrapped })),
      ...screenLines,
    ].slice(0, count),
  }));
  scrollback.transcript.firstLine = firstLine;
  return scrollback;
}
