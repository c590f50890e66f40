import type { TerminalColours } from '../protocol/frames.ts';
import { getPaletteColour, isLightColour, parseHexColour } from '../screen/style.ts';

// The defaults until a viewer reports its colours: xterm's palette, with light text on a dark background.
const DEFAULT_FOREGROUND = '#e5e5e5';
const DEFAULT_BACKGROUND = '#000000';

function toXColour(colour: string): string {
  return `rgb:${parseHexColour(colour)
    .map((channel) => (channel * 257).toString(16).padStart(4, '0'))
    .join('/')}`;
}

/** Returns the reply payloads for OSC 4, 10, 11 or 12, without delimiters. Requests to set a colour are ignored. */
export function answerColourQuery(code: number, payload: string, colours: TerminalColours): string[] {
  const fields = payload.split(';', 512);
  return fields.flatMap((field, fieldIndex) => {
    if (field !== '?') return [];
    if (code === 4) {
      const index = Number(fields[fieldIndex - 1]);
      if (!Number.isInteger(index) || index < 0 || index > 255) return [];
      return `4;${index};${toXColour(colours.palette?.[index] ?? getPaletteColour(index))}`;
    }
    if (code + fieldIndex > 12) return [];
    return `${code + fieldIndex};${toXColour(code + fieldIndex === 11 ? (colours.background ?? DEFAULT_BACKGROUND) : (colours.foreground ?? DEFAULT_FOREGROUND))}`;
  });
}

export const hasLightBackground = ({ background = DEFAULT_BACKGROUND }: TerminalColours): boolean =>
  isLightColour(background);
