import type { Dialog } from '../protocol/records.ts';
import type { Reason, State } from '../protocol/status.ts';
import type { Report } from './reports/report.ts';
import type { ScreenReading } from './screen/reader.ts';

export interface DetectedStatus {
  state: State;
  agent?: string;
  reason?: Reason;
  message?: string;
  /** One line: what the dialog asks for, or how the last turn ended. The server adds it. */
  summary?: string;
  dialog?: Dialog;
  /** Whether the program reported that it completed a task. */
  finished?: boolean;
}

export function buildDetectedStatus(
  reading: ScreenReading,
  report: Report | undefined,
  previousState: State,
): DetectedStatus {
  const state = report?.state ?? (reading.state === 'keep' ? previousState : reading.state);
  const matchingReading = reading.state === state ? reading : undefined;
  return {
    state,
    reason:
      (matchingReading?.reason === 'limit' ? 'limit' : matchingReading?.rule?.reason) ??
      report?.reason ??
      matchingReading?.reason,
    message:
      matchingReading?.dialog || matchingReading?.reason === 'limit'
        ? matchingReading.message
        : (report?.message ?? matchingReading?.message),
    dialog: matchingReading?.dialog,
    finished: report?.finished,
  };
}

export function isSameStatus(a: DetectedStatus, b: DetectedStatus): boolean {
  const getSelectedIndex = ({ dialog }: DetectedStatus): number | undefined =>
    dialog?.choices.findIndex(({ selected }) => selected);
  const isSameDialog = a.dialog?.id === b.dialog?.id && getSelectedIndex(a) === getSelectedIndex(b);
  const isSameReasonAndMessage = a.reason === b.reason && a.message === b.message;
  return (
    a.state === b.state && a.agent === b.agent && a.finished === b.finished && isSameReasonAndMessage && isSameDialog
  );
}
