/** Stores the resume commands that a pane's programs report by OSC 7577 or in `resume_argv`. */
import { randomBytes } from 'node:crypto';
import * as s from '../../base/schema.ts';
import { parseResumeReport, type ResumeReport } from '../../core/program-resume.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { createFieldFactory } from '../persistence/fields.ts';

const MAX_REPORT_COUNT = 16;

const getState = definePaneState<{ resumeToken?: string; resumeReports?: readonly ResumeReport[] }>({});

const ResumeReportSchema = s.object<ResumeReport>({
  pid: ['pid', s.number],
  time: ['time', s.number],
  argv: ['argv', s.strings],
  cwd: ['cwd', s.optionalString],
});

const fields = createFieldFactory(getState);
// A report may contain secrets, so it is stored only in the encrypted crash state.
export const RESUME_REPORT_FIELDS = [
  fields.defineProperty('crash', 'resumeToken', s.optionalString, 'resumeToken'),
  fields.defineProperty('crash', 'resumeReports', s.optional(s.readonlyArray(ResumeReportSchema)), 'resumeReports'),
];

/** Returns OSC7577_TOKEN for the next program of `pane`, and invalidates the previous token and its reports. */
export function renewResumeToken(pane: Pane): string {
  const resumeToken = randomBytes(24).toString('base64url');
  Object.assign(getState(pane), { resumeToken, resumeReports: undefined });
  return resumeToken;
}

export const findResumeReport = (pane: Pane, pid: number): ResumeReport | undefined =>
  getState(pane).resumeReports?.find((report) => report.pid === pid && report.argv.length > 0);

export function storeResumeReport(pane: Pane, report: ResumeReport): void {
  const state = getState(pane);
  const reports = state.resumeReports ?? [];
  if (reports.some(({ pid, time }) => pid === report.pid && time > report.time)) return;
  state.resumeReports = [...reports.filter(({ pid }) => pid !== report.pid), report].slice(-MAX_REPORT_COUNT);
  pane.changed.emit();
}

export function trackResumeReports(pane: Pane): void {
  const state = getState(pane);
  pane.terminalEvents.on((event) => {
    if (event.type !== 'program-resume' || !state.resumeToken) return;
    const report = parseResumeReport(event.payload, state.resumeToken, Date.now());
    if (report) storeResumeReport(pane, report);
  });
}
