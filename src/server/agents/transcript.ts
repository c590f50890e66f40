/**
 * A full-screen agent's transcript is not in the scrollback, so a long read scrolls up and concatenates the screens.
 */

import { clamp } from '../../base/numbers.ts';
import { includesTurnStart } from '../../detect/screen/turn-text.ts';
import { encodeMouse } from '../../screen/input/encode.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines, type Lines, type ReadRequest, takeLastLines } from '../pane/reading.ts';
import { sleep, waitUntil } from '../session/waiting.ts';

const SCROLL_TIMEOUT_MS = 600;
const REPAINT_DELAY_MS = 25;
const MAX_LINES = 10_000;
const READ_TIMEOUT_MS = 60_000;

const SCROLL_KEYS = /\x1b\[(?:<64;|5(?:;\d+)?~)/;

/** The panes whose own view a user has scrolled up since the last turn began. */
const scrolledPanes = new WeakSet<Pane>();

export const hasUserScrolled = (pane: Pane): boolean => scrolledPanes.has(pane);

export function trackUserScrolling(pane: Pane): void {
  pane.input.written.on(({ data, source }) => source === 'user' && SCROLL_KEYS.test(data) && scrolledPanes.add(pane));
  pane.status.updated.on(({ turn }) => turn === 'began' && scrolledPanes.delete(pane));
}

export function hasInternalScrollback({ emulator: { modes }, pty }: Pane): boolean {
  return !!pty && modes.alternateScreen && modes.mouseTracking !== 'none';
}

const stripScrollbar = (screen: readonly string[]): string[] =>
  screen.map((line) => line.replace(/[│┃█]$/, '').trimEnd());

/**
 * An unchanged screen is the top of the transcript, unless its lines are too repetitive for a scroll to be detected.
 */
function isTop(before: readonly string[], after: readonly string[]): boolean {
  const upperHalf = stripScrollbar(after)
    .slice(0, after.length >> 1)
    .filter(Boolean);
  const previousLines = new Set(stripScrollbar(before));
  return upperHalf.every((line) => previousLines.has(line)) && new Set(upperHalf).size >= upperHalf.length / 2;
}

const MIN_REPEATED_RUN = 4;
const hasRepeatedRun = (screen: readonly string[]): boolean =>
  screen.some(
    (line, y) =>
      line.trim() &&
      screen.slice(y, y + MIN_REPEATED_RUN).filter((other) => other === line).length === MIN_REPEATED_RUN,
  );

/**
 * Returns the scroll distance (`rows`) and the first row of `screenBefore` that moved (`from`). Headers and footers do
 * not move.
 */
export function findShift(
  screenBefore: readonly string[],
  screenAfter: readonly string[],
): { rows: number; from: number; isAmbiguous: boolean } | undefined {
  const [before, after] = [stripScrollbar(screenBefore), stripScrollbar(screenAfter)];
  let bestShift: { rows: number; from: number; matchCount: number; movedLines: string[] } | undefined;
  for (let rows = 1; rows < before.length; rows++) {
    const movedRows = before.flatMap((line, y) =>
      line.trim() && line !== after[y] && line === after[y + rows] ? [y] : [],
    );
    if (movedRows[0] !== undefined && movedRows.length > (bestShift?.matchCount ?? 0))
      bestShift = {
        rows,
        from: movedRows[0],
        matchCount: movedRows.length,
        movedLines: movedRows.map((y) => before[y] as string),
      };
  }
  // If only copies of one line have moved, a longer scroll would have looked the same.
  return bestShift && { ...bestShift, isAmbiguous: new Set(bestShift.movedLines).size === 1 && hasRepeatedRun(after) };
}

function sendWheelEvents({ emulator, input }: Pane, button: 'up' | 'down', notchCount: number): void {
  const position = { x: emulator.cols >> 2, y: emulator.rows >> 2, ctrl: false, alt: false, shift: false };
  const report = encodeMouse({ action: 'wheel', button, ...position }, emulator.modes) ?? '';
  input.writeFromTerminal(Buffer.from(report.repeat(notchCount), 'latin1'));
}

/** Waits until `condition` is true at the end of a repaint, for at most SCROLL_TIMEOUT_MS. */
async function waitForRepaint(pane: Pane, condition: () => boolean): Promise<void> {
  const { clock, scope, emulator, output } = pane;
  if (!(await waitUntil(clock, scope, [output], () => !emulator.inFrame && condition(), SCROLL_TIMEOUT_MS))) return;
  await sleep(clock, scope, REPAINT_DELAY_MS);
}

/**
 * Scrolls up until `isEnough` accepts the collected lines. `isComplete` is true if it did, or if the top was reached.
 */
export function collectTranscript(
  pane: Pane,
  isEnough: (lines: string[]) => boolean,
): Promise<{ lines: string[]; isComplete: boolean }> {
  const { emulator, input, status, clock } = pane;
  const collectLines = async (): Promise<{ lines: string[]; isComplete: boolean }> => {
    const bottomScreen = getScreenLines(pane);
    let [lines, currentScreen, notchCount, totalNotchCount] = [bottomScreen, bottomScreen, 1, 0];
    if (isEnough(lines)) return { lines, isComplete: true };
    // The agent's view could not be returned to where a user has scrolled it.
    if (status.turns.state !== 'idle' || hasUserScrolled(pane)) return { lines, isComplete: false };
    const deadlineMs = clock.now() + READ_TIMEOUT_MS;
    let isAmbiguous = false;
    pane.isViewFrozen = true;
    try {
      while (!isEnough(lines)) {
        if (lines.length > MAX_LINES || clock.now() > deadlineMs) return { lines, isComplete: false };
        sendWheelEvents(pane, 'up', notchCount);
        totalNotchCount += notchCount;
        await waitForRepaint(pane, () => findShift(currentScreen, getScreenLines(pane)) !== undefined);
        const nextScreen = getScreenLines(pane);
        const shift = findShift(currentScreen, nextScreen);
        if (!shift && totalNotchCount === 1) {
          // The first notch may only display a "back to bottom" hint.
          continue;
        }
        if (!shift) return { lines, isComplete: !isAmbiguous && isTop(currentScreen, nextScreen) };
        isAmbiguous ||= shift.isAmbiguous;
        lines = [...nextScreen.slice(0, shift.from + shift.rows), ...lines.slice(shift.from)];
        currentScreen = nextScreen;
        // Scrolling a third of the screen per step leaves enough overlap.
        notchCount = clamp(Math.floor((notchCount * emulator.rows) / 3 / shift.rows), 1, notchCount * 2);
      }
      return { lines, isComplete: !isAmbiguous };
    } finally {
      sendWheelEvents(pane, 'down', totalNotchCount * 2 + emulator.rows);
      await waitForRepaint(pane, () =>
        getScreenLines(pane)
          .slice(0, emulator.rows >> 1)
          .every((line, y) => line === bottomScreen[y]),
      ).finally(() => {
        pane.isViewFrozen = false;
        pane.damaged.emit();
      });
    }
  };
  return input.writes.run(() => input.runWithUserInputDeferred(collectLines));
}

/** Handles a read that extends above a full-screen agent's screen. Returns undefined for any other read. */
export function readTranscript(
  pane: Pane,
  { source, lines: lineCount, format }: ReadRequest,
  isReadOnly: boolean,
): Promise<Lines> | undefined {
  const { monitor, span } = pane.status;
  const { manifest } = monitor;
  if (
    isReadOnly ||
    !manifest?.transcript ||
    pane.input.getControlError() ||
    !hasInternalScrollback(pane) ||
    format === 'ansi'
  )
    return undefined;
  if (source === 'turn' && span) {
    // The top row may be a header that repeats the prompt.
    const isEnough = (lines: string[]): boolean => includesTurnStart(manifest, lines.slice(1), span.prompt);
    return collectTranscript(pane, isEnough).then(({ lines, isComplete }) =>
      takeLastLines({ lines: monitor.extractTurnText(lines, span.prompt), truncated: !isComplete }, lineCount),
    );
  }
  if (!source.startsWith('recent') || lineCount === undefined || lineCount <= pane.emulator.rows) return undefined;
  return collectTranscript(pane, (lines) => lines.length > lineCount).then(({ lines, isComplete }) =>
    takeLastLines({ lines, truncated: !isComplete }, lineCount),
  );
}
