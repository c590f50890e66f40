import type { State } from '../protocol/status.ts';
import { type DetectedStatus, isSameStatus } from './detected-status.ts';
import { isCoveySource } from './reports/hooks.ts';
import { PROGRAM_SOURCE } from './reports/program-status.ts';
import type { Evaluation } from './status-evaluator.ts';

// A screen scanned during a repaint can be inconsistent, so a change must persist for CONFIRM_MS.
const CONFIRM_MS = 20;
const DIALOG_PAINT_MS = 50;
const COMMAND_FLASH_MS = 250;
/** Added to the settle time of a turn that no rule recognised, because an animation takes several frames to detect. */
const INFERRED_END_MS = 150;
const AUTO_APPROVAL_MS = 400;
const UNREADABLE_MS = 2000;
const REPAINT_AFTER_RESIZE_MS = 500;

/**
 * Returns how long a change must persist before it is published. A report that the screen cannot verify has no delay.
 */
function getDebounceMs(currentStatus: DetectedStatus, evaluation: Evaluation): number {
  const { nextStatus, activeReport, scan, reading, hasMatchedRule, isAfterSlashCommand } = evaluation;
  const isVerifiable =
    hasMatchedRule && (activeReport?.source === PROGRAM_SOURCE || isCoveySource(activeReport?.source ?? ''));
  // Kimi Code reports idle before it has drawn its input box, and discards input typed until then.
  const isStarting =
    scan.manifest && !hasMatchedRule && currentStatus.state === 'unknown' && activeReport?.source === PROGRAM_SOURCE;
  if (isStarting && nextStatus.state === 'idle' && !nextStatus.finished) return UNREADABLE_MS;
  if (activeReport && !isVerifiable) return 0;
  if (!scan.manifest) return nextStatus.state === 'blocked' ? DIALOG_PAINT_MS : 0;
  if (nextStatus.state === 'blocked') {
    // Some agents fire their permission hook for a request that their settings then approve automatically.
    if (scan.box && activeReport && isCoveySource(activeReport.source)) return AUTO_APPROVAL_MS;
    return nextStatus.dialog ? CONFIRM_MS : DIALOG_PAINT_MS;
  }
  if (nextStatus.state === currentStatus.state || (activeReport && nextStatus.state !== 'idle')) return 0;
  if (nextStatus.state === 'unknown') return UNREADABLE_MS;
  // A program reports the end of a turn before it paints the answer.
  if (nextStatus.state === 'idle' && activeReport && reading.state === 'working') return UNREADABLE_MS;
  // Agents appear idle briefly between two steps of a turn, and Codex reports "done" just before its plan dialog.
  if (nextStatus.state === 'idle') {
    const isInferredEnd = evaluation.isEndInferred && currentStatus.state === 'working' && !activeReport;
    return scan.manifest.settleMs + (isInferredEnd ? INFERRED_END_MS : 0);
  }
  // A slash command that only opens a menu can show the spinner briefly.
  return isAfterSlashCommand ? COMMAND_FLASH_MS : CONFIRM_MS;
}

/** Debounces a status change, measured from when it was first detected. */
export class StatusDebouncer {
  private pending: { state: State; hasMatchedRule: boolean; sinceMs: number } | undefined;
  private repaintDeadlineMs = 0;

  /** After a resize, the screen is truncated or rewrapped, and is unreliable until the program repaints it. */
  recordResize(nowMs: number): void {
    this.repaintDeadlineMs = nowMs + REPAINT_AFTER_RESIZE_MS;
  }

  /** Returns the time at which `evaluation` may be published, or Infinity if it equals `currentStatus`. */
  computePublishTimeMs(
    currentStatus: DetectedStatus,
    evaluation: Evaluation,
    nowMs: number,
    lastOutputMs: number,
  ): number {
    const { nextStatus, activeReport, scan, hasMatchedRule } = evaluation;
    if (isSameStatus(nextStatus, currentStatus)) {
      this.pending = undefined;
      return Infinity;
    }
    if (this.pending?.state !== nextStatus.state || this.pending.hasMatchedRule !== hasMatchedRule) {
      // A dialog, or the end of a turn that a rule showed, has been there since `lastOutputMs`, even if the scan ran later.
      const isTurnEnd =
        currentStatus.state === 'working' && nextStatus.state === 'idle' && !activeReport && evaluation.isTurnDescribed;
      this.pending = {
        state: nextStatus.state,
        hasMatchedRule,
        sinceMs: nextStatus.dialog || isTurnEnd ? lastOutputMs : nowMs,
      };
    }
    // The end of a turn is measured from the last growth of the transcript.
    if (nextStatus.state === 'idle' && currentStatus.state === 'working' && !activeReport)
      this.pending.sinceMs = Math.max(this.pending.sinceMs, evaluation.lastGrowthMs);
    const isNewDialog = nextStatus.dialog && currentStatus.state === 'working';
    const mayBePartiallyDrawn = scan.manifest && !activeReport && !isNewDialog && currentStatus.state !== 'unknown';
    const publishAtMs = Math.max(
      this.pending.sinceMs + getDebounceMs(currentStatus, evaluation),
      mayBePartiallyDrawn ? this.repaintDeadlineMs : 0,
    );
    if (publishAtMs <= nowMs) this.pending = undefined;
    return publishAtMs;
  }
}
