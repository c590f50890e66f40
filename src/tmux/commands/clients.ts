import { type Arguments, TmuxCommandError } from '../arguments.ts';
import type { Commands } from '../command.ts';
import { expandTime } from '../format-functions.ts';
import { type AttachedClient, getCurrentPane, type Pane, setActivePane, setActiveWindow } from '../model.ts';
import { listVariableNames, printRows, renderFormat } from '../render.ts';
import type { Server } from '../server.ts';
import { findSession, findTarget, getDefaultPane, tryFindTarget } from '../targets.ts';
import { getClientName } from '../variables.ts';

const LIST_FORMAT = '#{client_name}: #{session_name} [#{client_width}x#{client_height}]';
const MESSAGE_FORMAT = '[#{session_name}] #{window_index}:#{window_name}, current pane #{pane_index}';

function findClient(server: Server, name: string | undefined): AttachedClient {
  const clients = [getDefaultPane(server).window.session, ...server.sessions].flatMap((session) => session.clients);
  const client = clients.find((other) => name === undefined || getClientName(other) === name);
  if (!client) throw new TmuxCommandError(name === undefined ? 'no current client' : `can't find client: ${name}`);
  return client;
}

function findSwitchTarget(server: Server, args: Arguments, client: AttachedClient): Pane {
  const direction = args.has('l') ? 'last' : args.has('n') ? 'next' : args.has('p') ? 'previous' : undefined;
  if (!direction) return findTarget(server, args.get('t'), 'session');
  const { sessions } = server;
  const index = sessions.findIndex(({ clients }) => clients.includes(client));
  const otherSessions = [...sessions.slice(index + 1), ...sessions.slice(0, index)];
  if (direction === 'last') otherSessions.sort((a, b) => b.state.usedMs - a.state.usedMs);
  const session = otherSessions.at(direction === 'previous' ? -1 : 0);
  if (!session) throw new TmuxCommandError(`can't find ${direction} session`);
  return getCurrentPane(session);
}

export const clientCommands: Commands = {
  'display-message': {
    alias: 'display',
    flags: 'ac:d:F:Npt:',
    unsupportedFlags: 'Iv',
    argCountRange: [0, 1],
    async run(server, args) {
      const pane = tryFindTarget(server, args.get('t'), 'pane');
      if (args.has('a')) {
        const format = listVariableNames().map((name) => `#{?#{n:${name}},${name}=#{${name}}\n,}`);
        return server.print(await renderFormat(server, format.join(''), pane));
      }
      const text = await renderFormat(server, expandTime(args.positionals[0] ?? args.get('F') ?? MESSAGE_FORMAT), pane);
      if (args.has('p')) server.print(`${text}\n`);
      else if (text.trim() && pane?.window.session.clients.length)
        await server.call('notification.show', { title: text });
    },
  },
  'show-messages': {
    alias: 'showmsgs',
    flags: '',
    unsupportedFlags: 'JTt',
    run: (server) => server.print((server.state.messages ?? []).map((message) => `${message}\n`).join('')),
  },
  'list-clients': {
    alias: 'lsc',
    flags: 'F:t:',
    run(server, args) {
      const sessions = args.has('t') ? [findSession(server, args)] : server.sessions;
      const rows = sessions.flatMap((session) =>
        session.clients.map((client) => ({ client, pane: getCurrentPane(session) })),
      );
      return printRows(server, args.get('F') ?? LIST_FORMAT, rows);
    },
  },
  'switch-client': {
    alias: 'switchc',
    flags: 'c:Elnpt:',
    unsupportedFlags: 'rTZ',
    async run(server, args) {
      const client = findClient(server, args.get('c'));
      const pane = findSwitchTarget(server, args, client);
      setActiveWindow(pane.window);
      setActivePane(pane);
      pane.window.session.state.usedMs = Date.now();
      await server.showCurrentPane(pane.window.session, [client]);
      await server.refresh();
    },
  },
  'detach-client': {
    alias: 'detach',
    flags: 's:t:',
    unsupportedFlags: 'aEP',
    async run(server, args) {
      const targetClient = findClient(server, args.get('t'));
      const clients = args.has('s')
        ? findTarget(server, args.get('s'), 'session').window.session.clients
        : [targetClient];
      for (const { client_id } of clients) await server.call('client.detach', { client_id });
      await server.refresh();
    },
  },
  // This is a no-op, because covey redraws its clients automatically.
  'refresh-client': {
    alias: 'refresh',
    flags: 'St:',
    unsupportedFlags: 'ABcCDfFlLRU',
    run: (server, args) => findClient(server, args.get('t')),
  },
};
