/** A palette index, or `#rrggbb`. */
export type Colour = number | string;

export interface Style {
  bold: boolean;
  dim: boolean;
  italic: boolean;
  blink: boolean;
  inverse: boolean;
  hidden: boolean;
  strike: boolean;
  overline: boolean;
  /** 0 is none; 1 to 5 are single, double, curly, dotted and dashed. */
  underline: number;
  fg?: Colour;
  bg?: Colour;
  underlineColour?: Colour;
}

const FLAGS = { 1: 'bold', 2: 'dim', 3: 'italic', 5: 'blink', 7: 'inverse', 8: 'hidden', 9: 'strike', 53: 'overline' };
const COLOURS = { 38: 'fg', 48: 'bg', 58: 'underlineColour' };

const MAX_CACHED_STYLES = 1024;
const parsedStyles = new Map<string, Style>();

export const formatHexColour = (channels: readonly number[]): string =>
  `#${channels.map((channel) => channel.toString(16).padStart(2, '0')).join('')}`;

/** Parses a run's `style`. Colours are `38;5;N` or `38;2;R;G;B`; underline colours are `58:5:N` or `58:2::R:G:B`. */
export function parseStyle(style = ''): Readonly<Style> {
  const cached = parsedStyles.get(style);
  if (cached) return cached;
  if (parsedStyles.size >= MAX_CACHED_STYLES) parsedStyles.clear();
  const parsed = parseSgrParameters(style);
  parsedStyles.set(style, parsed);
  return parsed;
}

function parseSgrParameters(style: string): Style {
  const flags = Object.fromEntries(Object.values(FLAGS).map((name) => [name, false]));
  const parsed: Record<string, boolean | Colour> = { ...flags, underline: 0 };
  const parameters = style ? style.split(';') : [];
  while (parameters.length > 0) {
    const [head, ...subparameters] = (parameters.shift() as string).split(':');
    const code = Number(head);
    if (code in FLAGS) parsed[FLAGS[code as keyof typeof FLAGS]] = true;
    else if (code === 4) parsed.underline = Number(subparameters[0] ?? 1);
    else if (code in COLOURS) {
      const values = (
        subparameters.length > 0 ? subparameters : parameters.splice(0, parameters[0] === '2' ? 4 : 2)
      ).map(Number);
      parsed[COLOURS[code as keyof typeof COLOURS]] =
        values[0] === 2 ? formatHexColour(values.slice(-3)) : (values[1] ?? 0);
    } else if (code >= 30 && code % 10 < 8) {
      parsed[code < 40 || (code >= 90 && code < 100) ? 'fg' : 'bg'] = (code % 10) + (code >= 90 ? 8 : 0);
    }
  }
  return parsed as unknown as Style;
}

export const parseHexColour = (hex: string): number[] =>
  [1, 3, 5].map((offset) => Number.parseInt(hex.slice(offset, offset + 2), 16));

export function isLightColour(hex: string): boolean {
  const [red = 0, green = 0, blue = 0] = parseHexColour(hex);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 128;
}

const ANSI_COLOURS =
  /* @__PURE__ */
  '000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff'.split(
    ' ',
  );
export const CUBE_LEVELS = [0, 95, 135, 175, 215, 255];

/** An entry of xterm's palette, as `#rrggbb`. */
export function getPaletteColour(index: number): string {
  if (index < 16) return `#${ANSI_COLOURS[index]}`;
  if (index >= 232) return formatHexColour(Array(3).fill(8 + (index - 232) * 10));
  return formatHexColour([36, 6, 1].map((unit) => CUBE_LEVELS[Math.floor((index - 16) / unit) % 6] as number));
}
