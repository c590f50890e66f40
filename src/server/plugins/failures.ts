/** A popup or a plugin's pane closes when its program exits, so the user would never see its error. */
import { toSingleLine } from '../../base/text.ts';
import { isScratch } from '../layout/popup.ts';
import type { Pane } from '../pane/pane.ts';
import { getScreenLines } from '../pane/reading.ts';
import type { Session } from '../session/session.ts';

export type ShowProblem = (problem: string, title?: string) => void;

/** Success, and SIGHUP, SIGINT and SIGPIPE, with which a program ends when the user cancels it. */
const EXPECTED_EXIT_CODES = [0, 129, 130, 141];
const SHOWN_LINE_COUNT = 3;

export function formatFailure(cause: string, outputLines: string[]): string {
  const lastLines = outputLines.filter((line) => line.trim()).slice(-SHOWN_LINE_COUNT);
  return [cause, toSingleLine(lastLines.join(' '), 300)].filter(Boolean).join(': ');
}

export function reportPaneFailures(session: Session, showProblem: ShowProblem): void {
  const reportOnExit = (pane: Pane, shouldReport: () => boolean): void =>
    void pane.ending.on((code) => {
      if (EXPECTED_EXIT_CODES.includes(code) || !shouldReport()) return;
      const lines = pane.isConcealed() ? [] : getScreenLines(pane);
      showProblem(formatFailure(`exit code ${code}`, lines), `${pane.persisted.label ?? 'The popup'} failed`);
    });
  const trackPopup = (popup: Pane): void => reportOnExit(popup, () => !isScratch(popup));
  const trackPane = (pane: Pane): void => reportOnExit(pane, () => Boolean(pane.launch.env.HERDR_PLUGIN_ENTRYPOINT_ID));
  session.popups.forEach(trackPopup);
  session.panes.forEach(trackPane);
  session.popupOpened.on(trackPopup);
  session.paneAdded.on(trackPane);
}
