/** Keeps matching the `events.wait` calls of a crashed server, so that a repeated call misses no event. */
import * as s from '../../base/schema.ts';
import type { Scope } from '../../base/scope.ts';
import { buildUnderscoreEnvelope, type NumberedEvent } from '../../protocol/events.ts';
import type { Result } from '../../protocol/methods.ts';
import type { Request } from '../../protocol/wire.ts';
import { type JournalAccess, JournalMap } from '../persistence/journal-map.ts';
import { EVENT_WAIT_RECORD } from '../persistence/record-types.ts';
import type { EventLog } from '../session/event-log.ts';
import { type EventFilter, matchesFilter } from './matching.ts';

type Envelope = Result<'events.wait'>['event'];

export interface EventWait {
  name: string;
  filter: EventFilter;
  match?: Envelope;
}

/** Bounds the waits whose callers never repeat them. */
const MAX_WAITS = 1000;

const EventWaitSchema = s.object<EventWait>({
  name: ['name', s.string],
  filter: ['filter', s.opaqueObject as s.Schema<EventFilter>],
  match: ['match', s.optional(s.opaqueObject as s.Schema<object> as s.Schema<Envelope>)],
});

export const matchesWait = (event: NumberedEvent, { name, filter }: EventWait): boolean =>
  event.name === name && matchesFilter(event, filter);

export class EventWaits {
  /** Keyed by the call's idempotency key. */
  private readonly waits: JournalMap<EventWait>;
  private readonly startedMs = Date.now();

  constructor(
    private readonly events: EventLog,
    access: JournalAccess,
  ) {
    this.waits = new JournalMap(access, { name: EVENT_WAIT_RECORD.name, schema: EventWaitSchema });
    events.added.on((event) => {
      for (const [key, wait] of this.waits) {
        if (!wait.match && matchesWait(event, wait))
          this.waits.set(key, { ...wait, match: buildUnderscoreEnvelope(event) });
      }
    });
  }

  /** Records `wait` until `scope` ends. Returns the event that matched since the call was first sent, if any. */
  track({ key, repeated, sent_ms }: NonNullable<Request['once']>, wait: EventWait, scope: Scope): Envelope | undefined {
    scope.add(() => this.waits.delete(key));
    const previousAttempt = this.waits.get(key);
    if (previousAttempt) return previousAttempt.match;
    this.waits.set(key, wait);
    if (this.waits.size > MAX_WAITS) this.waits.delete(this.waits.keys().next().value as string);
    if (!repeated || sent_ms > this.startedMs) return undefined;
    // The previous server never read the call, so every event of this server is later than the call.
    for (let seq = this.events.oldestSeq; seq <= this.events.lastSeq; seq++) {
      const event = this.events.getEvent(seq);
      if (matchesWait(event, wait)) return buildUnderscoreEnvelope(event);
    }
    return undefined;
  }
}
