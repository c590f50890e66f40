/** Reads and searches the turns of a transcript. It retains only where each turn starts, and none of the text. */
import { stripVTControlCharacters } from 'node:util';
import type { Steps } from '../../base/steps.ts';
import { formatAction } from '../../detect/request/action.ts';
import type { ConversationEntry, ConversationTurn } from '../../protocol/conversation.ts';
import type { TranscriptEvent } from './events.ts';
import type { TranscriptRef } from './format.ts';
import { FORMATS } from './formats/index.ts';
import type { TextMatch, TextQuery } from './text-query.ts';
import { Turn } from './turn.ts';

type PositionedMatch = Omit<TextMatch, 'turn'> & { position: number };

const MAX_FORK_DEPTH = 32;
const MAX_BATCH_SIZE = 1024;

function getEventEntry(event: TranscriptEvent): Pick<ConversationEntry, 'role' | 'text'> | undefined {
  if (event.type === 'prompt') return { role: 'user', text: event.text };
  if (event.type === 'text' || event.type === 'plan') return { role: 'assistant', text: event.text };
  if (event.type === 'call') return { role: 'tool', text: event.actions.map(formatAction).join('\n') };
  if (event.type === 'result') return { role: 'tool', text: stripVTControlCharacters(event.text) };
  return event.type === 'end' && event.message ? { role: 'assistant', text: event.message } : undefined;
}

export class TranscriptReader {
  /** The position of each prompt, by its id. */
  private readonly promptPositions = new Map<string, number>();
  private turnStarts: number[] = [];
  private indexedUntil = 0;
  /** Null if the transcript is no fork. */
  private base: TranscriptReader | null | undefined;
  private baseTurnCount = 0;

  /** Records from the position `end` on are ignored. */
  constructor(
    readonly ref: TranscriptRef,
    private readonly end = Number.POSITIVE_INFINITY,
    private readonly forkDepth = 0,
  ) {}

  /** Throws if the transcript cannot be read, as do the other methods. */
  *countTurns(): Steps<number> {
    const from = this.indexedUntil;
    const { promptFilter } = FORMATS[this.ref.format];
    this.indexedUntil = yield* this.scanEvents(from, this.end, promptFilter, (event, position) => {
      if (event.type === 'prompt') this.promptPositions.getOrInsert(event.id, position);
    });
    if (this.indexedUntil < from) {
      this.promptPositions.clear();
      return yield* this.countTurns();
    }
    this.turnStarts = [...this.promptPositions.values()];
    const base = this.getBase();
    if (base) this.baseTurnCount ||= yield* base.countTurns();
    return this.baseTurnCount + this.turnStarts.length;
  }

  /** `number` is from 1 to the last result of `countTurns`. */
  *readTurn(number: number): Steps<ConversationTurn> {
    if (this.base && number <= this.baseTurnCount) return yield* this.base.readTurn(number);
    const index = number - this.baseTurnCount - 1;
    const turn = new Turn(true);
    const end = this.turnStarts[index + 1] ?? this.end;
    yield* this.scanEvents(this.turnStarts[index] ?? end, end, undefined, (event) => {
      if (event.type !== 'prompt' || turn.startMs === 0) turn.applyEvent(event);
    });
    return turn.describe(number);
  }

  /** Returns the last `limit` entries that match `query` and are later than `afterMs`, newest first. */
  *search(query: TextQuery, limit: number, afterMs: number): Steps<TextMatch[]> {
    const { store } = FORMATS[this.ref.format];
    const positions = new Set<number>();
    const visit = (position: number): boolean => position < this.end && positions.add(position).size > 0;
    yield* store.scan(this.ref, { from: 0, filter: query.recordFilter, visit });

    const matches = new Map<string, PositionedMatch>();
    let isTooOld = false;
    const candidates = [...positions];
    // Batches grow, because the filter also matches keys and other text that no entry contains.
    for (let batchSize = 1; candidates.length > 0 && matches.size < limit && !isTooOld; batchSize *= 2) {
      const batch = candidates.splice(-Math.min(batchSize, MAX_BATCH_SIZE));
      const batchMatches: [key: string, match: PositionedMatch][] = [];
      const end = (batch.at(-1) as number) + 1;
      yield* this.scanEvents(
        batch[0] as number,
        end,
        batch.length > 1 ? query.recordFilter : undefined,
        (event, position) => {
          const entry = getEventEntry(event);
          const text = entry && query.findLine(entry.text);
          if (!entry || text === undefined) return;
          isTooOld ||= event.timeMs < afterMs;
          const key = `${event.type} ${'id' in event ? event.id : event.timeMs}`;
          batchMatches.push([key, { role: entry.role, text, time_ms: event.timeMs, position }]);
        },
      );
      for (const [key, match] of batchMatches.reverse()) if (matches.size < limit) matches.getOrInsert(key, match);
      yield;
    }
    if (matches.size > 0) yield* this.countTurns();
    const ownMatches = Array.from(matches.values(), ({ position, ...match }) => ({
      ...match,
      turn: Math.max(1, this.baseTurnCount + this.turnStarts.findLastIndex((start) => start <= position) + 1),
    }));
    const base = isTooOld || ownMatches.length >= limit ? undefined : this.getBase();
    return [...ownMatches, ...(base ? yield* base.search(query, limit - ownMatches.length, afterMs) : [])];
  }

  private getBase(): TranscriptReader | null {
    if (this.base !== undefined) return this.base;
    const { ref, forkDepth } = this;
    const base = forkDepth < MAX_FORK_DEPTH ? FORMATS[ref.format].findBase?.(ref) : undefined;
    this.base = base ? new TranscriptReader({ ...ref, ...base.file }, base.end, forkDepth + 1) : null;
    return this.base;
  }

  private scanEvents(
    from: number,
    end: number,
    filter: RegExp | undefined,
    onEvent: (event: TranscriptEvent, position: number) => void,
  ): Steps<number> {
    const { store, parseRecord } = FORMATS[this.ref.format];
    const visit = (position: number, readRecord: () => unknown): boolean => {
      if (position >= end) return false;
      for (const event of parseRecord(readRecord(), this.ref)) onEvent(event, position);
      return true;
    };
    return store.scan(this.ref, { from, filter, visit });
  }
}
