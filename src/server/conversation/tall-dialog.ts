/** A full-screen agent may draw a long request over its own choices. The pane is made taller until it is answered. */
import { Timer } from '../../base/clock.ts';
import { formatAction } from '../../detect/request/action.ts';
import type { LiveTranscript } from '../../host/transcripts/live-transcript.ts';
import type { Pane } from '../pane/pane.ts';
import type { Session } from '../session/session.ts';

const PAINT_DELAY_MS = 200;
const MAX_ROWS = 2000;
/** The dialog's heading, choices and hints, and the agent's footer. */
const SURROUNDING_ROWS = 24;
const MARGIN_COLUMNS = 8;

export class TallDialog {
  private readonly timer: Timer;

  constructor(
    private readonly session: Session,
    private readonly pane: Pane,
    private readonly getTranscript: () => LiveTranscript | undefined,
  ) {
    this.timer = new Timer(pane.clock, () => this.setMinRows(this.computeMinRows()));
    pane.scope.add(() => this.timer.cancel());
  }

  /** Call it after a change of the status or of the transcript. */
  update(): void {
    const { state, dialog } = this.pane.status.detectedStatus;
    if (state === 'blocked' ? !dialog && !this.pane.minRows : this.pane.minRows > 0) this.timer.start(PAINT_DELAY_MS);
  }

  private computeMinRows(): number {
    const { status, emulator, minRows } = this.pane;
    const { state, dialog, reason } = status.detectedStatus;
    if (state !== 'blocked') return 0;
    if (dialog || reason === 'auth' || !emulator.modes.alternateScreen) return minRows;
    const width = Math.max(1, emulator.cols - MARGIN_COLUMNS);
    const rowCounts = (this.getTranscript()?.turn.listPendingActions() ?? []).map(({ action }) =>
      formatAction(action)
        .split('\n')
        .reduce((rowCount, line) => rowCount + 1 + Math.floor((1.5 * line.length) / width), SURROUNDING_ROWS),
    );
    return Math.min(MAX_ROWS, Math.max(minRows, ...rowCounts));
  }

  private setMinRows(minRows: number): void {
    if (minRows === this.pane.minRows) return;
    this.pane.minRows = minRows;
    this.session.resizePanes(this.session.getLocation(this.pane));
  }
}
