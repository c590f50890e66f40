import { type Command, loadHandler, type Option } from '../../command.ts';
import { READ_ONLY_OPTION, STOP_OPTIONS } from '../shared-options.ts';

const SESSION_OPTION: Option = { required: true, help: 'The name of a session.' };

const loadHandlers = () => import('./handlers.ts');

export const sessionCommands: Command[] = [
  {
    name: 'session attach',
    summary: 'Attach to a named session, starting it if needed.',
    positional: ['session'],
    options: { session: SESSION_OPTION, read_only: READ_ONLY_OPTION },
    load: () => import('../attach/run.ts'),
  },
  { name: 'session list', summary: 'List sessions.', load: loadHandler(loadHandlers, 'runSessionList') },
  {
    name: 'session stop',
    summary: "Stop a session's server and close its panes.",
    positional: ['session'],
    options: { session: SESSION_OPTION, ...STOP_OPTIONS },
    load: loadHandler(loadHandlers, 'runSessionStop'),
  },
  {
    name: 'session delete',
    summary: "Delete a stopped session's saved state.",
    positional: ['session'],
    options: { session: SESSION_OPTION },
    load: loadHandler(loadHandlers, 'runSessionDelete'),
  },
];
