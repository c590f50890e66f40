import type { Row } from '../protocol/frames.ts';

const styleToAnsi = (style: string | undefined): string => (style ? `\x1b[0;${style}m` : '\x1b[0m');

/** Opens an OSC 8 link, or closes the open one. */
const linkToAnsi = (link: string | undefined): string => `\x1b]8;;${link ?? ''}\x1b\\`;

/** Assumes default SGR attributes at the start, and restores them at the end. */
export function rowToAnsi(row: Row): string {
  let ansi = '';
  let style: string | undefined;
  let link: string | undefined;
  for (const run of row) {
    if (run.style !== style) ansi += styleToAnsi(run.style);
    if (run.link !== link) ansi += linkToAnsi(run.link);
    ({ style, link } = run);
    ansi += run.text;
  }
  if (link) ansi += linkToAnsi(undefined);
  return style ? ansi + styleToAnsi(undefined) : ansi;
}
