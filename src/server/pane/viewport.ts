/** The revision of a pane's text, and the offset that `pane.scroll` sets. Output changes the one and resets the other. */
import { Emitter } from '../../base/emitter.ts';
import type { PaneInfo } from '../../protocol/records.ts';
import type { Pane } from './pane.ts';

interface Viewport {
  /** Always even, because Herdr's clients take an odd revision for a write in progress. */
  revision: number;
  offset: number;
  readonly scrolled: Emitter;
}

const viewports = new WeakMap<Pane, Viewport>();

export const getViewport = (pane: Pane): Viewport =>
  viewports.getOrInsertComputed(pane, () => {
    // Based on the wall clock, so that a restarted server does not repeat a revision.
    const viewport = { revision: Date.now() * 2000, offset: 0, scrolled: new Emitter() };
    pane.damaged.on(() => {
      viewport.revision += 2;
      viewport.offset = 0;
    });
    return viewport;
  });

export const getScrollOffset = (pane: Pane): number => viewports.get(pane)?.offset ?? 0;

export const describeScroll = (pane: Pane): NonNullable<PaneInfo['scroll']> => ({
  offset_from_bottom: getScrollOffset(pane),
  max_offset_from_bottom: pane.emulator.screenTop - pane.emulator.firstLine,
  viewport_rows: pane.emulator.rows,
});
