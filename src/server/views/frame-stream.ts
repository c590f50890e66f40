import { type Clock, Timer } from '../../base/clock.ts';
import type { Scope } from '../../base/scope.ts';
import type { Frame } from '../../protocol/frames.ts';
import { Emulator } from '../../terminal/emulator.ts';
import type { Pane } from '../pane/pane.ts';
import type { Peer } from '../rpc/context.ts';
import { CONCEALED_MESSAGE, canReadPane } from '../rpc/targets.ts';

const FRAME_INTERVAL_MS = 16;
// A repaint often comes in several reads.
const COALESCE_DELAY_MS = 1;
// An echo may take a few writes, but one keystroke must not exempt bulk output from throttling for long.
const MAX_ECHO_FRAMES = 3;
const ECHO_WINDOW_MS = 100;
const MAX_ECHO_BYTES = 256;
const ACK_AFTER_BYTES = 4096;
// A pane that outputs this many bytes between two frames is unreadable, so its frame rate is reduced, and reduced
// further while the user types in another pane.
const BULK_OUTPUT_BYTES = 32 * 1024;
const BULK_FRAME_INTERVAL_MS = 40;
const BULK_FRAME_INTERVAL_WHILE_TYPING_MS = 200;
const TYPING_WINDOW_MS = 500;

interface FrameSource {
  pane: Pane;
  scope: Scope;
  getNextFrame(): Frame | undefined;
  /** The time of the last frame, and the pane's `outputBytes` at that time. */
  sentMs: number;
  sentBytes: number;
}

function buildConcealedFrame({ size, clock }: Pane): Frame | undefined {
  const emulator = new Emulator({ ...size, clock, historyLines: 0, onEvent: () => {} });
  emulator.write(Buffer.from(`covey: ${CONCEALED_MESSAGE}`));
  const frame = emulator.createFrameDiffer().getNextFrame();
  emulator.dispose();
  return frame;
}

/** Sends one viewer the frames of the panes it shows, no faster than it draws them. */
export class FrameStream {
  private readonly sources = new Map<string, FrameSource>();
  private readonly damagedPaneIds = new Set<string>();
  private readonly timer: Timer;
  private lastFrameMs = Number.NEGATIVE_INFINITY;
  private unackedBytes = 0;
  private echo: { pane: Pane; remainingFrames: number; deadlineMs: number } | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly clock: Clock,
    private readonly scope: Scope,
    private readonly isRemote: boolean,
  ) {
    this.timer = new Timer(clock, () => this.flush());
    scope.add(() => this.timer.cancel());
    scope.add(peer.drained.on(() => this.scheduleFlush()));
  }

  /** `panes` is keyed by pane id. A full frame is sent immediately for each newly shown pane. */
  setPanes(panes: Map<string, Pane>): void {
    for (const [id, source] of this.sources) {
      if (panes.get(id) === source.pane) continue;
      source.scope.dispose();
      this.sources.delete(id);
    }
    const addedPanes = [...panes].filter(([id]) => !this.sources.has(id));
    for (const [id, pane] of addedPanes) {
      const scope = this.scope.createChild();
      scope.add(pane.watch());
      let frameDiffer = pane.emulator.createFrameDiffer();
      let wasReadable = true;
      const getNextFrame = (): Frame | undefined => {
        if (scope.disposed || pane.isViewFrozen) return undefined;
        const isReadable = canReadPane(this.peer, pane);
        if (isReadable === wasReadable) return isReadable ? frameDiffer.getNextFrame() : undefined;
        wasReadable = isReadable;
        if (!isReadable) return buildConcealedFrame(pane);
        frameDiffer.dispose();
        frameDiffer = pane.emulator.createFrameDiffer();
        return frameDiffer.getNextFrame();
      };
      scope.add(() => frameDiffer.dispose());
      scope.add(pane.scope.add(() => scope.dispose()));
      scope.add(pane.damaged.on(() => this.onDamage(id, pane)));
      this.sources.set(id, {
        pane,
        scope,
        getNextFrame,
        sentMs: 0,
        sentBytes: 0,
      });
    }
    this.sendFrames(addedPanes.map(([id]) => id));
  }

  expectEcho(pane: Pane): void {
    this.echo = { pane, remainingFrames: MAX_ECHO_FRAMES, deadlineMs: this.clock.now() + ECHO_WINDOW_MS };
  }

  acknowledge(): void {
    this.unackedBytes = 0;
    this.scheduleFlush();
  }

  private get isThrottled(): boolean {
    return this.unackedBytes >= ACK_AFTER_BYTES || this.peer.isCongested;
  }

  private onDamage(id: string, pane: Pane): void {
    const { echo } = this;
    // An echo frame is small, so it does not wait for the viewer to finish drawing other panes.
    if (
      echo?.pane === pane &&
      echo.remainingFrames > 0 &&
      this.clock.now() < echo.deadlineMs &&
      this.canSendEcho(id, pane)
    ) {
      if (this.sendFrames([id])) echo.remainingFrames--;
      return;
    }
    this.damagedPaneIds.add(id);
    const isDue = !this.timer.pending && this.clock.now() >= this.lastFrameMs + FRAME_INTERVAL_MS;
    if (isDue && pane.endedLine) this.flush();
    else this.scheduleFlush();
  }

  /** On a slow connection, bulk output sent as echo frames would queue ahead of the response to Ctrl-C. */
  private canSendEcho(id: string, pane: Pane): boolean {
    if (this.peer.isCongested) return false;
    return (
      !this.isRemote || !this.isThrottled || pane.outputBytes - (this.sources.get(id)?.sentBytes ?? 0) < MAX_ECHO_BYTES
    );
  }

  private scheduleFlush(): void {
    if (this.timer.pending || this.damagedPaneIds.size === 0 || this.isThrottled) return;
    this.timer.start(Math.max(COALESCE_DELAY_MS, this.lastFrameMs + FRAME_INTERVAL_MS - this.clock.now()));
  }

  private flush(): void {
    if (this.isThrottled) return;
    const ids: string[] = [];
    let hasBulkFrame = false;
    for (const id of this.damagedPaneIds) {
      const source = this.sources.get(id);
      if (source && source.pane.outputBytes - source.sentBytes > BULK_OUTPUT_BYTES) {
        // At most one bulk frame is sent per flush, so that no echo waits behind several.
        if (hasBulkFrame || this.clock.now() < source.sentMs + this.getBulkFrameIntervalMs(source.pane)) continue;
        hasBulkFrame = true;
      }
      this.damagedPaneIds.delete(id);
      ids.push(id);
    }
    if (this.sendFrames(ids) || this.damagedPaneIds.size > 0) this.lastFrameMs = this.clock.now();
    this.scheduleFlush();
  }

  private getBulkFrameIntervalMs(pane: Pane): number {
    const { echo } = this;
    const isTypingInOtherPane = echo && echo.pane !== pane && this.clock.now() < echo.deadlineMs + TYPING_WINDOW_MS;
    return isTypingInOtherPane ? BULK_FRAME_INTERVAL_WHILE_TYPING_MS : BULK_FRAME_INTERVAL_MS;
  }

  private sendFrames(ids: readonly string[]): boolean {
    const parts = ids.flatMap((id) => {
      const source = this.sources.get(id);
      const frame = source?.getNextFrame();
      if (!source || !frame) return [];
      source.sentMs = this.clock.now();
      source.sentBytes = source.pane.outputBytes;
      return `"${id}":${JSON.stringify(frame)}`;
    });
    if (parts.length === 0) return false;
    const frames = parts.join(',');
    this.unackedBytes += frames.length;
    const ack = this.unackedBytes >= ACK_AFTER_BYTES ? ',"ack":true' : '';
    this.peer.send(`{"event":"view.frames","data":{"frames":{${frames}}${ack}}}`);
    return true;
  }
}
