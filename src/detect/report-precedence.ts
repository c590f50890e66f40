/** Resolves conflicts between reported states and the screen reading. */
import type { InputKind } from './keys.ts';
import { isCoveySource } from './reports/hooks.ts';
import { PROGRAM_SOURCE } from './reports/program-status.ts';
import type { Report } from './reports/report.ts';
import type { ScreenReading } from './screen/reader.ts';

const DIALOG_STALE_AFTER_MS = 400;
const STALE_AFTER_MS = 2000;
const SELECTION_REPAINT_MS = 1000;
/** The keys that choose without Enter in most dialogs. */
const CHOICE_KEY = /^[\dyna]$/i;

/** Records input that may have ended the reported state without a new report: an answer, or an interrupt. */
export function recordReportInput(report: Report, kind: InputKind, data: string): void {
  // A program that reports its own state also reports the effect of a key.
  if (report.source === PROGRAM_SOURCE && !report.screenAgreed) return;
  if (report.state === 'working' && kind === 'cancel') report.answered = true;
  if (report.state !== 'blocked') return;
  if (kind === 'enter' || kind === 'cancel') report.answered = true;
  // Further text shows that a choice key was the start of an answer in a text field.
  else if (kind === 'text' && report.contradictedSinceMs === undefined) report.answered = CHOICE_KEY.test(data);
  else if (kind === 'text' && !report.screenAgreed) report.answered = false;
}

/**
 * Marks `report` stale if the screen once agreed with it and has since contradicted it for long enough. This is needed
 * because reports have no heartbeat and no hook fires on Esc or a denial. A screen that never agreed is ignored, as the
 * report may describe a state that no rule detects. Returns the time of the next check if `reading` currently
 * contradicts the report.
 */
export function updateStaleness(
  report: Report,
  reading: ScreenReading,
  nowMs: number,
  navigatedAtMs: number,
): number | undefined {
  if (report.stale || reading.state === 'keep') return undefined;
  if (reading.state === report.state) report.screenAgreed = true;
  const isContradicted = reading.state !== 'unknown' && reading.state !== report.state && !reading.isFallback;
  // A dialog that seems to close when its selection moves has been misread.
  if (isContradicted && report.state === 'blocked' && !report.answered && nowMs - navigatedAtMs < SELECTION_REPAINT_MS)
    report.screenAgreed = false;
  // While only growth shows work, a still screen may be a pause in the answer.
  if (report.state === 'working' && reading.shape?.id === 'growing-transcript') report.screenAgreed = false;
  const hasTurnFailed = reading.state === 'idle' && reading.reason !== undefined;
  const isSubTaskRunning = report.isSubTask && report.state === 'working';
  if (!isContradicted || isSubTaskRunning || !(report.screenAgreed || report.answered || hasTurnFailed)) {
    report.contradictedSinceMs = undefined;
    return undefined;
  }
  report.contradictedSinceMs ??= nowMs;
  const dueMs = report.contradictedSinceMs + (report.state === 'working' ? STALE_AFTER_MS : DIALOG_STALE_AFTER_MS);
  report.stale = nowMs >= dueMs;
  return report.stale ? undefined : dueMs;
}

/**
 * Returns the highest-priority report that is still valid. A dialog on the screen overrides every report that is not
 * "blocked".
 */
export function findActiveReport(reports: readonly Report[], reading: ScreenReading): Report | undefined {
  // An integration can report the start of a turn late, and its last report is "idle" until then.
  const isLagging = ({ source, state }: Report): boolean =>
    state === 'unknown'
      ? reading.state !== 'unknown'
      : state === 'idle' && reading.state === 'working' && isCoveySource(source);
  // An agent can report idle for seconds before it accepts input.
  const isPremature = ({ state }: Report): boolean => state === 'idle' && reading.isStarting === true;
  const validReport = reports.find((report) => !report.stale && !isLagging(report) && !isPremature(report));
  return reading.state === 'blocked' && validReport?.state !== 'blocked' ? undefined : validReport;
}
