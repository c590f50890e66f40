/** Records the progress of each call that has a `once` key, so that a retry after a crash never runs it twice. */

import { clamp } from '../../base/numbers.ts';
import { type Schema, throwProblem } from '../../base/schema.ts';
import { getErrorMessage } from '../../base/text.ts';
import { ApiError, type ErrorBody } from '../../protocol/errors.ts';
import type { Request } from '../../protocol/wire.ts';
import {
  CALL_RECORD,
  CALLS_SINCE_RECORD,
  type IdempotencyEntry,
  type StoredRecords,
} from '../persistence/record-types.ts';
import type { StateJournal } from '../persistence/state-journal.ts';

type IdempotencyToken = NonNullable<Request['once']>;

/** A handler's checkpoints for a call. A `resumable` method must save a checkpoint before its first side effect. */
export interface Progress<Checkpoint> {
  /** The last checkpoint of a previous attempt. */
  readonly checkpoint?: Checkpoint;
  /** Writes `checkpoint` to disk before returning. */
  saveCheckpoint(checkpoint: Checkpoint): void;
}

const MAX_ENDED_CALLS = 1000;
const MAX_REPLY_BYTES = 4096;

export const NO_PROGRESS: Progress<never> = { saveCheckpoint: () => {} };

export function createOutcomeUnknownError(detail: string, hint = 'read the pane before trying again'): ApiError {
  return new ApiError('outcome_unknown', `the server restarted during the call; ${detail}`, hint);
}

/** Wraps a call's progress so that its checkpoints are encoded and decoded with `schema`. */
export function bindProgress<Checkpoint>(
  { checkpoint, saveCheckpoint }: Progress<unknown>,
  schema: Schema<Checkpoint>,
): Progress<Checkpoint> {
  try {
    return {
      checkpoint: checkpoint === undefined ? undefined : schema.decode(checkpoint, 'note', throwProblem),
      saveCheckpoint: (newCheckpoint) => saveCheckpoint(schema.encode(newCheckpoint)),
    };
  } catch (error) {
    throw createOutcomeUnknownError(`its saved progress is unreadable (${getErrorMessage(error)})`);
  }
}

export class IdempotencyStore {
  private readonly runningCalls = new Map<string, IdempotencyEntry>();
  private readonly endedCalls = new Map<string, IdempotencyEntry>();
  /** Every received call that was first sent after this time has an entry. */
  private sinceMs = 0;

  constructor(
    private readonly journal: StateJournal,
    private readonly flush: () => void,
    private readonly commit: () => void,
  ) {}

  restore(records: StoredRecords, isComplete: boolean): void {
    const keys = records.listIds(CALL_RECORD);
    const savedEntries = keys.flatMap((key): [string, IdempotencyEntry][] => {
      const entry = records.read(CALL_RECORD, key);
      return entry ? [[key, entry]] : [];
    });
    // A call whose entry is unreadable must not be treated as never received.
    this.setSince(
      (isComplete && savedEntries.length === keys.length && records.read(CALLS_SINCE_RECORD)) || Date.now(),
    );
    // Unfinished calls, which their callers will retry, are sorted last so that they are evicted last.
    savedEntries.sort(([, a], [, b]) => Number(!a.finished) - Number(!b.finished));
    for (const [key, entry] of savedEntries) this.storeEndedCall(key, entry);
  }

  /** Returns the result of a previous attempt, or else the `Progress` for this attempt. */
  begin(
    { key, sent_ms, repeated }: IdempotencyToken,
    method: string,
    isResumable: boolean,
  ): { result: object } | Progress<unknown> {
    const previousEntry = this.runningCalls.get(key) ?? this.endedCalls.get(key);
    const hint = 'check whether it took effect before trying again';
    if (previousEntry?.result) return { result: previousEntry.result };
    if (previousEntry?.error)
      throw new ApiError(previousEntry.error.code, previousEntry.error.message, previousEntry.error.hint);
    if (previousEntry?.finished && !isResumable)
      throw createOutcomeUnknownError(`${method} was executed, but its reply is lost`, hint);
    const mayHaveRun = previousEntry ? !isResumable || this.runningCalls.has(key) : repeated && sent_ms <= this.sinceMs;
    if (mayHaveRun)
      throw createOutcomeUnknownError(`${method} may or may not have taken effect, and was not repeated`, hint);
    const entry: IdempotencyEntry = { sentMs: sent_ms, note: previousEntry?.note };
    this.endedCalls.delete(key);
    this.runningCalls.set(key, entry);
    this.journal.put(CALL_RECORD, entry, key);
    this.flush();
    const saveCheckpoint = (checkpoint: unknown): void => {
      entry.note = checkpoint;
      if (this.runningCalls.has(key) || this.endedCalls.has(key)) this.journal.put(CALL_RECORD, entry, key);
      this.commit();
    };
    return { checkpoint: entry.note, saveCheckpoint };
  }

  /** The entry is written to disk by the commit that precedes the reply. */
  end({ key }: IdempotencyToken, { result, error }: { result?: object; error?: ErrorBody }): void {
    const entry = this.runningCalls.get(key);
    if (!entry) return;
    this.runningCalls.delete(key);
    if (error?.code !== 'cancelled') {
      const isWithinLimit = JSON.stringify(result ?? {}).length <= MAX_REPLY_BYTES;
      entry.finished = true;
      entry.result = isWithinLimit ? result : undefined;
      entry.error = error;
    }
    this.storeEndedCall(key, entry);
  }

  private storeEndedCall(key: string, entry: IdempotencyEntry): void {
    this.endedCalls.set(key, entry);
    this.journal.put(CALL_RECORD, entry, key);
    const [oldestEntry] = this.endedCalls;
    if (!oldestEntry || this.endedCalls.size <= MAX_ENDED_CALLS) return;
    this.endedCalls.delete(oldestEntry[0]);
    this.journal.put(CALL_RECORD, undefined, oldestEntry[0]);
    this.setSince(clamp(oldestEntry[1].sentMs, this.sinceMs, Date.now()));
  }

  private setSince(sinceMs: number): void {
    this.sinceMs = sinceMs;
    this.journal.put(CALLS_SINCE_RECORD, sinceMs);
  }
}
