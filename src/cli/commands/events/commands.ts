import { EVENT_NAMES } from '../../../protocol/events.ts';
import { STATUSES } from '../../../protocol/status.ts';
import type { Command } from '../../command.ts';

export const eventsCommands: Command[] = [
  {
    name: 'events',
    summary: 'Stream numbered events as JSON lines.',
    positional: ['type...'],
    options: {
      type: { list: true, choices: EVENT_NAMES, help: 'By default, all.' },
      after_seq: { type: 'integer', flag: 'after', help: 'Resume: first print the events after this number.' },
      pane_id: { help: "Only this pane's events." },
      agent_status: { flag: 'status', choices: STATUSES, help: 'Only events that carry this status.' },
      count: { type: 'integer', help: 'Exit after this many events.' },
    },
    load: () => import('./run.ts'),
  },
];
