import type { Graphics } from '../../protocol/images.ts';
import type { Pane } from '../pane/pane.ts';
import type { Viewer } from './viewer.ts';

/**
 * Returns the capabilities that panes report: those of the most recently active terminal that displays images, or else
 * of any terminal. `viewers` is ordered by recency. Returns undefined if none has reported its capabilities.
 */
export function selectGraphics(viewers: readonly Viewer[]): Graphics | undefined {
  const reports = viewers.flatMap(({ graphics, peer }) => (!peer.readOnly && graphics) || []);
  return reports.find(({ images }) => images) ?? reports[0];
}

export function applyGraphics({ emulator, pty }: Pane, graphics: Graphics): void {
  emulator.images.graphics = graphics;
  pty?.resize(emulator.cols, emulator.rows, graphics.cell);
}
