/** Reads the context meter that most agents draw around their input box. */
import type { Usage } from '../../protocol/conversation.ts';

/** Fewer rows than any input box with its footer, so that an answer is never read. */
const FOOTER_ROWS = 4;
const WARNING_ROWS = 8;
const PERCENT = String.raw`(\d{1,3}(?:\.\d+)?)%`;
const PERCENT_OF_WINDOW = new RegExp(String.raw`${PERCENT}/(\d+(?:\.\d+)?)([km])\b`, 'i');
const LEFT = new RegExp(`${PERCENT} context left|context:? ${PERCENT} (?:left|remaining)`, 'i');
const USED = new RegExp(String.raw`${PERCENT} context used|context:? ${PERCENT}|\b[\d.]+[KM] \(${PERCENT}\)`, 'i');
/** Drawn right-aligned, possibly above the input box, and only near the end of the window. */
const WARNING = new RegExp(String.raw`(?: {8}|· )(?:${PERCENT} until auto-compact|Context low \(${PERCENT} remaining)`);

function findPercent(pattern: RegExp, text: string): number | undefined {
  const percent = pattern.exec(text)?.slice(1).find(Boolean);
  return percent === undefined ? undefined : Math.min(100, Number(percent));
}

/** `lines` are the non-blank lines of a screen that shows the input box. */
export function readScreenUsage(lines: readonly string[]): Usage {
  const footer = lines.slice(-FOOTER_ROWS).join('\n');
  const [, percent, size, unit] = PERCENT_OF_WINDOW.exec(footer) ?? [];
  if (unit) return { context_percent: Number(percent), context_window: Number(size) * (/k/i.test(unit) ? 1e3 : 1e6) };
  const percentLeft = findPercent(LEFT, footer) ?? findPercent(WARNING, lines.slice(-WARNING_ROWS).join('\n'));
  const context_percent = percentLeft === undefined ? findPercent(USED, footer) : 100 - percentLeft;
  return context_percent === undefined ? {} : { context_percent };
}
