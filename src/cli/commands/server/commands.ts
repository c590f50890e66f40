import { type Declaration, loadHandler } from '../../command.ts';
import { STOP_OPTIONS } from '../shared-options.ts';

const loadHandlers = () => import('./handlers.ts');

export const serverCommands: Declaration[] = [
  { overrides: 'server stop', options: STOP_OPTIONS, load: loadHandler(loadHandlers, 'runServerStop') },
  { name: 'server', summary: 'Run the server in the foreground.', load: loadHandler(loadHandlers, 'runServer') },
  {
    name: 'server start',
    summary: 'Start the server in the background, unless it is running, and restore the saved session.',
    startsServer: true,
    load: loadHandler(loadHandlers, 'runServerStart'),
  },
  {
    name: 'server restart',
    summary: 'Restart with the installed build, after checking that it starts. Panes continue to run.',
    load: loadHandler(loadHandlers, 'runServerRestart'),
  },
];
