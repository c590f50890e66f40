/** Follows a transcript as it grows, and holds its last turn and its usage. */
import { type FSWatcher, watch } from 'node:fs';
import { systemClock, Timer } from '../../base/clock.ts';
import { Emitter } from '../../base/emitter.ts';
import { withoutUndefined } from '../../base/json.ts';
import type { Steps } from '../../base/steps.ts';
import { getErrorMessage } from '../../base/text.ts';
import type { Usage } from '../../protocol/conversation.ts';
import type { TranscriptEvent } from './events.ts';
import type { TranscriptRef } from './format.ts';
import { FORMATS } from './formats/index.ts';
import { Turn } from './turn.ts';

export interface RecordedPrompt {
  id: string;
  text: string;
  timeMs: number;
}

const SLICE_MS = 8;
/** An agent writes several records for one event. */
const COALESCE_MS = 30;
const MAX_RECENT_PROMPTS = 8;

export class LiveTranscript {
  /** Emitted after records were read in the background. */
  readonly changed = new Emitter();
  turn = new Turn(false);
  recentPrompts: RecordedPrompt[] = [];
  /** The directory of the last turn, if the format records it. */
  cwd: string | undefined;
  /** Why the last read failed. */
  problem: string | undefined;
  private latestUsage: Usage = {};
  private readonly costsByMessage = new Map<string, number>();
  private costUsd = 0;
  private position: number | undefined;
  private pendingScan: Steps<number> | undefined;
  private watcher: FSWatcher | undefined;
  private readonly timer = new Timer(systemClock, () => {
    this.update();
    if (!this.pendingScan) this.changed.emit();
  });

  constructor(readonly ref: TranscriptRef) {}

  /** Whether any record had a known format. */
  get isRecognised(): boolean {
    return this.turn.lastEventMs > 0;
  }

  /** Whether the first read is still in progress, during which `turn` may be a long-finished turn. */
  get isBehind(): boolean {
    return this.position === undefined;
  }

  get usage(): Usage {
    return this.costsByMessage.size > 0
      ? { ...this.latestUsage, cost_usd: Number(this.costUsd.toFixed(6)) }
      : this.latestUsage;
  }

  /** Reads what was appended. A backlog is read for one time slice now, and the rest in the background. */
  update(): void {
    const sliceEndMs = performance.now() + SLICE_MS;
    try {
      this.pendingScan ??= this.scanAppended();
      let step = this.pendingScan.next();
      while (!step.done && performance.now() < sliceEndMs) step = this.pendingScan.next();
      if (step.done) this.pendingScan = undefined;
      else this.timer.start(0);
      this.problem = undefined;
    } catch (error) {
      // The agent owns the file, so it may be deleted, locked or of another version.
      this.pendingScan = undefined;
      this.problem = getErrorMessage(error);
    }
  }

  dispose(): void {
    this.timer.cancel();
    this.watcher?.close();
    this.pendingScan?.return(0);
  }

  private watchFile(path: string): void {
    const stopWatching = (): void => {
      this.watcher?.close();
      this.watcher = undefined;
    };
    try {
      this.watcher ??= watch(path, { persistent: false }, (eventType) => {
        if (eventType === 'rename') stopWatching();
        this.timer.start(COALESCE_MS);
      }).on('error', stopWatching);
    } catch {
      // Without a watcher, the file is still read at each change of status.
    }
  }

  private *scanAppended(): Steps<number> {
    const { store, parseRecord, sumsCost } = FORMATS[this.ref.format];
    this.watchFile(store.getWatchPath(this.ref));
    const from = this.position ?? (sumsCost ? 0 : store.findRecentStart(this.ref));
    const visit = (_: number, readRecord: () => unknown): boolean => {
      for (const event of parseRecord(readRecord(), this.ref)) this.applyEvent(event);
      return true;
    };
    this.position = yield* store.scan(this.ref, { from, visit });
    if (this.position >= from) return this.position;
    this.turn = new Turn(false);
    this.recentPrompts = [];
    return yield* this.scanAppended();
  }

  private applyEvent(event: TranscriptEvent): void {
    if (event.type === 'usage') this.latestUsage = { ...this.latestUsage, ...withoutUndefined(event.usage) };
    else if (event.type === 'directory') this.cwd = event.cwd || undefined;
    else if (event.type === 'cost') {
      this.costUsd += event.usd - (this.costsByMessage.get(event.id) ?? 0);
      this.costsByMessage.set(event.id, event.usd);
    } else if (event.type === 'prompt') {
      if (this.recentPrompts.some(({ id }) => id === event.id)) return;
      this.recentPrompts = [...this.recentPrompts.slice(1 - MAX_RECENT_PROMPTS), event];
      this.turn = new Turn(false);
    }
    this.turn.applyEvent(event);
  }
}
