/** Handles queries that xterm.js ignores or answers incorrectly. No reply echoes text that the program supplied. */
import type { TerminalColours } from '../protocol/frames.ts';
import { VERSION } from '../protocol/version.ts';
import { hasLightBackground } from './colours.ts';
import type { Xterm } from './xterm/adapter.ts';

/** Terminfo capabilities beyond those of xterm-256color, for XTGETTCAP. An empty value is a flag. */
const CAPABILITIES = new Map(
  Object.entries({
    TN: 'xterm-256color',
    Co: '256',
    colors: '256',
    RGB: '8/8/8',
    Tc: '',
    Su: '',
    Smulx: '\x1b[4:%p1%dm',
    Setulc: '\x1b[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%d%;m',
    Ss: '\x1b[%p1%d q',
    Se: '\x1b[0 q',
    Ms: '\x1b]52;%p1%s;%p2%s\x07',
    Sync: '\x1b[?2026%?%p1%{1}%-%tl%eh%;',
  }),
);
const MAX_REQUESTED_CAPABILITIES = 64;

/** For DECRQM: grapheme clusters (2027) are always on, and the mouse is never reported in pixels (1016). */
const FIXED_MODES: Record<number, number> = { 2027: 3, 1016: 4 };

export const formatColourSchemeReport = (colours: TerminalColours): string =>
  `\x1b[?997;${hasLightBackground(colours) ? 2 : 1}n`;

export function answerCsiQueries(
  xterm: Xterm,
  sendReply: (data: string) => void,
  getColours: () => TerminalColours,
): void {
  const formatCursorPosition = (): string => {
    const { x, y } = xterm.cursor;
    return `${y + 1 - (xterm.outputModes.origin ? xterm.grid.region.top : 0)};${x + 1}`;
  };
  xterm.onCsi({ final: 'n' }, ([kind]) => kind === 6 && sendReply(`\x1b[${formatCursorPosition()}R`));
  xterm.onCsi({ prefix: '?', final: 'n' }, ([kind]) => {
    if (kind === 6) sendReply(`\x1b[?${formatCursorPosition()}R`);
    if (kind === 996) sendReply(formatColourSchemeReport(getColours()));
  });
  xterm.onCsi({ prefix: '>', final: 'q' }, ([kind]) => kind === 0 && sendReply(`\x1bP>|covey ${VERSION}\x1b\\`));
  xterm.onCsi({ prefix: '?', intermediates: '$', final: 'p' }, ([mode = 0]) => {
    const state = mode === 2031 ? (xterm.reportsColourScheme ? 1 : 2) : FIXED_MODES[mode];
    return state !== undefined && sendReply(`\x1b[?${mode};${state}$y`);
  });
  xterm.onCsi(
    { final: 't' },
    ([kind]) => (kind === 18 || kind === 19) && sendReply(`\x1b[${kind - 10};${xterm.grid.rows};${xterm.grid.cols}t`),
  );
}

function buildCapabilityReply(hexName: string): string {
  if (!/^([\da-f]{2}){1,32}$/i.test(hexName)) return '0+r';
  const value = CAPABILITIES.get(Buffer.from(hexName, 'hex').toString());
  if (value === undefined) return `0+r${hexName}`;
  return `1+r${hexName}${value && `=${Buffer.from(value).toString('hex').toUpperCase()}`}`;
}

function buildSettingReply(xterm: Xterm, setting: string): string {
  const { top, bottom } = xterm.grid.region;
  if (setting === 'm') return `1$r0${xterm.penStyle && `;${xterm.penStyle}`}m`;
  if (setting === 'r') return `1$r${top + 1};${bottom + 1}r`;
  if (setting === ' q') return `1$r${xterm.cursor.shape} q`;
  return '0$r';
}

/** XTGETTCAP and DECRQSS. */
export function answerDcsQuery(xterm: Xterm, kind: string, text: string): string[] {
  if (kind === '+q') return text.split(';', MAX_REQUESTED_CAPABILITIES).map(buildCapabilityReply);
  return kind === '$q' ? [buildSettingReply(xterm, text)] : [];
}
