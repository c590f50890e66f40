import { Emitter } from '../../base/emitter.ts';
import type { EventName, Events, NumberedEvent } from '../../protocol/events.ts';

const MAX_RETAINED_EVENTS = 10_000;

/** Assigns sequence numbers to events and retains the latest, for subscribers that resume or lag. */
export class EventLog {
  readonly added = new Emitter<NumberedEvent>();
  private readonly ringBuffer: NumberedEvent[] = [];
  private currentSeq: number;

  /** Sequence numbers continue from `startSeq`, so that a session never reuses one. */
  constructor(private readonly startSeq = 0) {
    this.currentSeq = startSeq;
  }

  get lastSeq(): number {
    return this.currentSeq;
  }

  get oldestSeq(): number {
    return Math.max(this.startSeq, this.currentSeq - MAX_RETAINED_EVENTS) + 1;
  }

  getEvent(seq: number): NumberedEvent {
    return this.ringBuffer[(seq - this.startSeq - 1) % MAX_RETAINED_EVENTS] as NumberedEvent;
  }

  add<Name extends EventName>(name: Name, data: Events[Name]): void {
    const event = { seq: ++this.currentSeq, name, data } as NumberedEvent;
    this.ringBuffer[(event.seq - this.startSeq - 1) % MAX_RETAINED_EVENTS] = event;
    this.added.emit(event);
  }
}
