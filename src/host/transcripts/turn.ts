/** Builds one turn from its events. */
import { stripVTControlCharacters } from 'node:util';
import { type Action, formatAction } from '../../detect/request/action.ts';
import type { ConversationEntry, ConversationTurn } from '../../protocol/conversation.ts';
import type { Outcome } from '../../protocol/status.ts';
import type { TranscriptEvent } from './events.ts';

export interface TurnEnding {
  outcome: Outcome;
  message?: string;
}

export interface PendingAction {
  id: string;
  action: Action;
}

export class Turn {
  /** The time of the prompt, or 0 if the turn began before the records that were read. */
  startMs = 0;
  lastEventMs = 0;
  private end: TurnEnding | undefined;
  private readonly entries = new Map<string, ConversationEntry>();
  private readonly pendingCalls = new Map<string, Action[]>();
  private lastCallId = '';

  /** Without `retainsCalls`, tool calls keep no text, so that a long turn costs little memory. */
  constructor(private readonly retainsCalls: boolean) {}

  /** Undefined while the turn runs. A turn whose last call was denied has not succeeded, whatever the agent then said. */
  get ending(): TurnEnding | undefined {
    const isDenied = this.entries.get(this.lastCallId)?.status === 'denied';
    const hasFailed = this.end?.outcome === 'error' || this.end?.outcome === 'limit';
    return this.end && isDenied && !hasFailed ? { outcome: 'denied' } : this.end;
  }

  get lastAnswer(): string | undefined {
    return [...this.entries.values()].findLast(({ role }) => role === 'assistant')?.text;
  }

  /** The actions that have no result yet, oldest first. */
  listPendingActions(): PendingAction[] {
    return [...this.pendingCalls].flatMap(([id, actions]) =>
      actions.map((action, index) => ({ id: `${id}/${index}`, action })),
    );
  }

  applyEvent(event: TranscriptEvent): void {
    const { timeMs: time_ms } = event;
    // A record of an earlier turn has been written again.
    if (time_ms < this.startMs && event.type !== 'result') return;
    if (event.type === 'prompt') {
      this.startMs = time_ms;
      this.entries.set(`prompt/${event.id}`, { role: 'user', text: event.text, time_ms });
    } else if (event.type === 'text' || event.type === 'plan') {
      if (!event.text.trim()) return;
      this.entries.set(`text/${event.id}`, { role: 'assistant', text: event.text, time_ms });
      if (event.type === 'plan') this.pendingCalls.set(event.id, [{ kind: 'plan', text: event.text }]);
      this.end = undefined;
    } else if (event.type === 'call') {
      if (this.entries.has(event.id)) return;
      const text = this.retainsCalls ? event.actions.map(formatAction).join('\n') : '';
      this.entries.set(event.id, { role: 'tool', text, time_ms });
      this.pendingCalls.set(event.id, event.actions);
      this.lastCallId = event.id;
      this.end = undefined;
    } else if (event.type === 'result') {
      const entry = this.entries.get(event.id ?? this.lastCallId);
      if (event.id) this.pendingCalls.delete(event.id);
      if (entry && entry.status !== 'denied') entry.status = event.status;
      if (entry && this.retainsCalls) entry.output = stripVTControlCharacters(event.text) || undefined;
    } else if (event.type === 'end') this.end = { outcome: event.outcome, message: event.message };
    else return;
    this.lastEventMs = Math.max(this.lastEventMs, time_ms);
  }

  describe(number: number): ConversationTurn {
    return { number, entries: [...this.entries.values()], ...this.ending };
  }
}
