import type { Config } from '../../config/options.ts';
import type { TerminalColours } from '../../protocol/frames.ts';
import { isLightColour, parseHexColour } from '../../screen/style.ts';

export const COLOURS = [
  'text',
  'muted',
  'border',
  'surface',
  'dialog',
  'selection',
  'accent',
  'onAccent',
  'blocked',
  'done',
  'working',
  'idle',
  'addedLine',
  'addedWord',
  'removedLine',
  'removedWord',
] as const;
export type Colour = (typeof COLOURS)[number];

/** Each value has the form `red;green;blue`. */
export type Theme = Record<Colour, string>;

const DARK = {
  background: '#1a1b22',
  foreground: '#d8dae5',
  hues: { accent: '#a79bff', onAccent: '#16141f', blocked: '#ff7a85', done: '#6fd99a', working: '#f0c36a' },
};
const LIGHT = {
  background: '#ffffff',
  foreground: '#24262e',
  hues: { accent: '#5b45d0', onAccent: '#ffffff', blocked: '#c4253a', done: '#14763f', working: '#8f5f00' },
};

/** The greys are derived from the terminal's background colour, so that the chrome matches any colour scheme. */
export function buildTheme({ mode, ...overrides }: Config['theme'], terminalColours: TerminalColours): Theme {
  const isTerminalLight = terminalColours.background !== undefined && isLightColour(terminalColours.background);
  const isLight = mode === 'auto' ? isTerminalLight : mode === 'light';
  const base = isLight ? LIGHT : DARK;
  const background = parseHexColour((isLight === isTerminalLight && terminalColours.background) || base.background);
  const foreground = parseHexColour(base.foreground);
  const computeShade = (ratio: number, tint = foreground): string =>
    background.map((value, channel) => Math.round(value + ((tint[channel] ?? 0) - value) * ratio)).join(';');
  const hues = Object.entries({ ...base.hues, ...overrides }).map(([name, hex]) => [
    name,
    parseHexColour(hex).join(';'),
  ]);
  const [green, red] = [parseHexColour(base.hues.done), parseHexColour(base.hues.blocked)];
  return {
    addedLine: computeShade(0.12, green),
    addedWord: computeShade(0.34, green),
    removedLine: computeShade(0.12, red),
    removedWord: computeShade(0.34, red),
    text: computeShade(1),
    muted: computeShade(isLight ? 0.68 : 0.6),
    idle: computeShade(isLight ? 0.68 : 0.6),
    border: computeShade(0.3),
    surface: computeShade(isLight ? 0.055 : 0.08),
    dialog: overrides.surface ? parseHexColour(overrides.surface).join(';') : computeShade(0),
    selection: computeShade(isLight ? 0.14 : 0.19),
    ...(Object.fromEntries(hues) as typeof base.hues),
  };
}
