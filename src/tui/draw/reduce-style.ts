/** Styles for terminals with 256 colours. */
import { clamp } from '../../base/numbers.ts';
import { CUBE_LEVELS } from '../../screen/style.ts';

const COLOUR_OR_UNDERLINE = /(?<=^|;)(?:([345]8)[;:](?:2(?:;|::?)(\d+)[;:](\d+)[;:](\d+)|5[;:]\d+)|4:[1-5])(?=;|$)/g;

/**
 * Maps direct colours to the nearest palette entry, and removes underline styles and colours, which such terminals
 * misparse.
 */
export function reduceStyle(style: string): string {
  return style
    .replace(COLOUR_OR_UNDERLINE, (match, sgrCode?: string, red?: string, green?: string, blue?: string) => {
      if (!sgrCode) return '4';
      if (sgrCode === '58') return '';
      return red ? `${sgrCode};5;${findNearestIndex([Number(red), Number(green), Number(blue)])}` : match;
    })
    .replace(/^;|;(?=;|$)/g, '');
}

/** Searches only the colour cube and the greys, because the first 16 entries depend on the theme. */
function findNearestIndex(rgb: number[]): number {
  const steps = rgb.map((value) => (value < 48 ? 0 : value < 115 ? 1 : Math.floor((value - 35) / 40)));
  const mean = rgb.reduce((sum, value) => sum + value) / 3;
  const grey = clamp(Math.round((mean - 8) / 10), 0, 23);
  const computeDistance = (getLevel: (channel: number) => number): number =>
    rgb.reduce((sum, value, channel) => sum + (value - getLevel(channel)) ** 2, 0);
  const isGrey =
    computeDistance(() => 8 + grey * 10) < computeDistance((channel) => CUBE_LEVELS[steps[channel] ?? 0] ?? 0);
  return isGrey ? 232 + grey : 16 + steps.reduce((index, step) => index * 6 + step);
}
