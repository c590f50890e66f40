import { setImmediate } from 'node:timers/promises';
import { clamp } from '../../base/numbers.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { TextPoint } from '../../protocol/methods/pane-text.ts';
import { type Point, Transcript } from '../../screen/text/transcript.ts';
import type { Pane } from '../pane/pane.ts';
import { getViewport } from '../pane/viewport.ts';
import type { Context } from '../rpc/context.ts';
import { findPane, requireReadable } from '../rpc/targets.ts';

/** A pane's text for the duration of one request. */
export class TextSnapshot {
  readonly pane: Pane;
  readonly paneId: string;
  readonly revision: number;
  readonly transcript: Transcript;
  private readonly firstLine: number;

  constructor(context: Context, { pane_id, content_revision }: { pane_id: string; content_revision?: number }) {
    const pane = findPane(context, pane_id);
    const { emulator } = pane;
    const checkRevision = (): void => {
      if (pane.scope.disposed || (content_revision ?? getViewport(pane).revision) !== getViewport(pane).revision)
        throw new ApiError('stale_content', "the pane's text has changed");
    };
    checkRevision();
    this.pane = pane;
    this.paneId = context.session.getLocation(pane).slot.id;
    this.revision = getViewport(pane).revision;
    this.firstLine = emulator.firstLine;
    let pageCount = 0;
    this.transcript = new Transcript({ ...emulator.captureState(), rows: emulator.rows }, async (from, count) => {
      // A long read lets other requests run between its pages.
      if (++pageCount > 2) await setImmediate();
      checkRevision();
      requireReadable(context, pane);
      const start = Math.max(from, emulator.firstLine);
      return { from: start, lines: emulator.readLines(start, from + count) };
    });
  }

  toPoint({ row, col }: TextPoint): Point {
    const { lastLine, cols } = this.transcript;
    if (this.firstLine + row > lastLine)
      throw new ApiError('selection_unavailable', `row ${row} is past the last row, ${lastLine - this.firstLine}`);
    return { line: this.firstLine + row, x: clamp(col, 0, cols - 1) };
  }

  toTextPoint({ line, x }: Point): TextPoint {
    return { row: line - this.firstLine, col: x };
  }
}
