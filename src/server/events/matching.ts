import type { NumberedEvent } from '../../protocol/events.ts';

export type EventFilter = Partial<
  Record<'workspace_id' | 'tab_id' | 'pane_id' | 'label' | 'agent' | 'agent_status', string>
>;

const FILTER_FIELDS = ['workspace_id', 'tab_id', 'pane_id', 'label', 'agent', 'agent_status'] as const;

/** The subject's ids are either top-level fields of `data` or fields of the record nested in `data`. */
export function getEventSubject({ data }: NumberedEvent): EventFilter {
  const { pane, tab, workspace, layout } = data as Partial<Record<string, EventFilter>>;
  return { ...(pane ?? tab ?? workspace ?? layout), ...data };
}

export function matchesFilter(event: NumberedEvent, filter: EventFilter): boolean {
  const filteredFields = FILTER_FIELDS.filter((field) => filter[field] !== undefined);
  if (filteredFields.length === 0) return true;
  const subject = getEventSubject(event);
  return filteredFields.every((field) => subject[field] === filter[field]);
}
