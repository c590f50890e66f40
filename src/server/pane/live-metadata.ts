import { type Clock, Timer } from '../../base/clock.ts';
import * as s from '../../base/schema.ts';
import type { Scope } from '../../base/scope.ts';
import { Metadata, type MetadataReport, type SavedMetadata, type VisibleMetadata } from '../../core/metadata.ts';
import { SequenceNumbersSchema } from '../persistence/schemas.ts';

/** Metadata that expires its entries on a timer and calls `onChange` after each change. */
export class LiveMetadata {
  private metadata: Metadata | undefined;
  private readonly expiryTimer: Timer;

  constructor(
    private readonly clock: Clock,
    private readonly onChange: () => void,
    scope?: Scope,
  ) {
    this.expiryTimer = new Timer(clock, () => this.handleExpiry());
    scope?.add(() => this.expiryTimer.cancel());
  }

  applyReport(report: MetadataReport): void {
    this.metadata ??= new Metadata();
    this.metadata.apply(report, this.clock.now());
    this.handleExpiry();
  }

  getVisible(agent?: string, authority?: string): VisibleMetadata | undefined {
    return this.metadata?.getVisible(agent, authority);
  }

  save(): SavedMetadata | undefined {
    return this.metadata?.save(performance.timeOrigin);
  }

  restore(saved: SavedMetadata): void {
    this.metadata = new Metadata();
    this.metadata.restore(saved, performance.timeOrigin);
    this.removeExpired();
  }

  private handleExpiry(): void {
    this.removeExpired();
    this.onChange();
  }

  private removeExpired(): void {
    const nowMs = this.clock.now();
    const nextExpiryMs = this.metadata?.removeExpired(nowMs) ?? Number.POSITIVE_INFINITY;
    if (Number.isFinite(nextExpiryMs)) this.expiryTimer.restart(nextExpiryMs - nowMs);
  }
}

/** Null for an entry that never expires. */
const ExpirySchema = s.transform(
  s.nullable(s.number),
  (expiresMs) => expiresMs ?? Number.POSITIVE_INFINITY,
  (expiresMs) => (Number.isFinite(expiresMs) ? expiresMs : null),
);

const EntrySchema = s.object<SavedMetadata['lists'][number][number]>({
  key: ['key', s.string],
  value: ['value', s.string],
  expiresMs: ['expiresMs', ExpirySchema],
  agent: ['agent', s.optionalString],
  authority: ['authority', s.optionalString],
});

export const MetadataSchema = s.object<SavedMetadata>({
  lists: ['lists', s.array(s.array(EntrySchema))],
  seqs: ['seqs', SequenceNumbersSchema],
});
