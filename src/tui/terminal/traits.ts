/** The capabilities and colours of the outer terminal: first inferred from the environment, then queried. */

import type { TerminalColours } from '../../protocol/frames.ts';
import { formatHexColour } from '../../screen/style.ts';
import type { TerminalCapabilities } from '../draw/painter.ts';
import { KITTY_QUERY, PIXEL_SIZE_QUERIES, SIXEL_COLOURS_QUERY } from '../images/support.ts';

const PALETTE_SIZE = 16;
const TRUE_COLOUR_TERMINALS = /kitty|ghostty|alacritty|foot|wezterm|iterm|contour|tmux|-direct/i;
// A terminal that supports direct colour reports it in its DECRQSS reply. ssh does not forward COLORTERM.
const TRUE_COLOUR_PROBE = '\x1b[48;2;1;2;3m\x1bP$qm\x1b\\\x1b[m';
const TRUE_COLOUR_REPLY = /^\x1bP1\$r.*48[:;]2[:;]+(\d*:)?1[:;]2[:;]3m/;
const COLOUR_REPLY = /^\x1b\](10|11|4;(\d+));rgba?:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})/i;

/** Ends with a device attributes request, which every terminal answers, so that the last reply can be identified. */
export const COLOUR_QUERIES = [
  ...['10', '11', ...Array.from({ length: PALETTE_SIZE }, (_, index) => `4;${index}`)].map(
    (colour) => `\x1b]${colour};?\x1b\\`,
  ),
  '\x1b[c',
].join('');

export class TerminalTraits implements TerminalCapabilities {
  trueColour: boolean;
  margins = false;
  /** Whether the terminal has answered the OSC 7501 probe. */
  acceptsStatus = false;
  colours: TerminalColours = {};
  /** The terminal's identifiers, from the environment and the XTVERSION reply. */
  name: string;
  readonly isInTmux: boolean;
  readonly isRemote: boolean;

  constructor(env: NodeJS.ProcessEnv) {
    this.name = [env.TERM, env.TERM_PROGRAM, env.LC_TERMINAL, env.VTE_VERSION && 'vte'].join(' ');
    this.isInTmux = Boolean(env.TMUX) || /^tmux/.test(env.TERM ?? '');
    this.isRemote = Boolean(env.SSH_CONNECTION || env.SSH_TTY);
    this.trueColour = /^(truecolor|24bit)$/.test(env.COLORTERM ?? '') || TRUE_COLOUR_TERMINALS.test(this.name);
  }

  get queries(): string {
    // The Linux console parses OSC as its own palette command, and prints the remaining bytes.
    if (this.name.startsWith('linux')) return '';
    // Terminal.app prints parts of DECRQSS and DECRQM queries.
    if (this.name.includes('Apple_Terminal')) return COLOUR_QUERIES;
    // tmux and GNU screen take an APC string for a title.
    const kittyQuery = this.isInTmux || this.name.startsWith('screen') ? '' : KITTY_QUERY;
    const imageQueries = kittyQuery + PIXEL_SIZE_QUERIES + SIXEL_COLOURS_QUERY;
    return `${this.trueColour ? '' : TRUE_COLOUR_PROBE}\x1b[?69$p\x1b[>q\x1b]7501;?\x1b\\${imageQueries}${COLOUR_QUERIES}`;
  }

  /** Applies a terminal reply, and returns the action that the caller must take. */
  applyReply(reply: string): 'repaint' | 'colours-known' | 'ask-colours' | undefined {
    const colour = COLOUR_REPLY.exec(reply);
    if (colour) this.applyColourReply(colour);
    else if (reply === '\x1b[?69;1$y') this.margins = true;
    else if (reply.startsWith('\x1bP>|')) this.name += ` ${reply.slice(4, 80)}`;
    else if (reply.startsWith('\x1b[?997;')) return 'ask-colours';
    else if (/^\x1b\[\?[\d;]*c$/.test(reply)) return 'colours-known';
    else if (reply.startsWith('\x1b]7501;?')) this.acceptsStatus = true;
    else if (TRUE_COLOUR_REPLY.test(reply)) {
      this.trueColour = true;
      return 'repaint';
    }
    return undefined;
  }

  private applyColourReply([, oscCode, index, ...channels]: RegExpExecArray): void {
    const hex = formatHexColour(
      channels.map((part) => Math.round((Number.parseInt(part, 16) * 255) / (16 ** part.length - 1))),
    );
    const { colours } = this;
    if (index) this.colours = { ...colours, palette: { ...colours.palette, [index]: hex } };
    else this.colours = { ...colours, [oscCode === '10' ? 'foreground' : 'background']: hex };
  }
}
