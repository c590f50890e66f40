import { rowToAnsi } from '../../screen/ansi.ts';
import type { Peer } from '../rpc/context.ts';
import { canReadPane } from '../rpc/targets.ts';
import type { Pane } from './pane.ts';

export function renderScreenAsAnsi({ emulator: { screen } }: Pane): string {
  const rows = Array.from({ length: screen.rows }, (_, y) => `\x1b[${y + 1}H${rowToAnsi(screen.getRow(y))}`);
  return `\x1b[2J${rows.join('')}\x1b[${screen.cursor.y + 1};${screen.cursor.x + 1}H`;
}

const MAX_BACKLOG_BYTES = 16 * 1024 * 1024;

/**
 * Streams the raw output of `pane` to `peer`. A slow reader receives `pane.output_gap` events and never blocks the
 * program.
 */
export function streamPaneOutput(pane: Pane, peer: Peer): void {
  const scope = peer.scope.createChild();
  let backlogBytes = 0;
  let lostBytes = 0;
  const reportOutputGap = (): void => {
    if (lostBytes > 0) peer.push({ event: 'pane.output_gap', data: { bytes: lostBytes } });
    backlogBytes = 0;
    lostBytes = 0;
  };
  scope.add(peer.drained.on(reportOutputGap));
  scope.add(
    pane.output.on((chunk) => {
      if (backlogBytes > MAX_BACKLOG_BYTES || !canReadPane(peer, pane)) {
        lostBytes += chunk.length;
        return;
      }
      if (lostBytes > 0) reportOutputGap();
      if (peer.isCongested) backlogBytes += chunk.length;
      peer.push({ event: 'pane.output', data: { data: chunk.toString('base64') } });
    }),
  );
  scope.add(pane.resizing.on((size) => peer.push({ event: 'pane.resized', data: size })));
  scope.add(
    pane.scope.add(() => {
      if (scope.disposed) return;
      reportOutputGap();
      peer.push({ event: 'pane.tap_ended', data: {} });
      scope.dispose();
    }),
  );
}
