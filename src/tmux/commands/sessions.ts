import { ignoreNotFound } from '../../protocol/errors.ts';
import { type Arguments, createUnsupportedError, parseCellCount, TmuxCommandError } from '../arguments.ts';
import { ANY_ARG_COUNT, type Commands } from '../command.ts';
import {
  buildLaunchParams,
  buildTmuxEnvironment,
  finishPaneCommand,
  loadInheritedEnvironment,
  parseEnvironmentFlags,
  registerPane,
  resolveStartDirectory,
} from '../launch.ts';
import {
  getBaseIndex,
  getCurrentPane,
  listSessionPanes,
  type Session,
  type SessionState,
  setActivePane,
  setActiveWindow,
} from '../model.ts';
import { printPanes, renderFormat } from '../render.ts';
import type { Server } from '../server.ts';
import { findSession, findTarget } from '../targets.ts';
import { registerWindow } from '../window-indexes.ts';

const LIST_FORMAT =
  '#{session_name}: #{session_windows} windows (created #{t:session_created})#{?session_attached, (attached),}';

function normaliseSessionName(name: string): string {
  if (!name) throw new TmuxCommandError('invalid session: ');
  return name.replace(/[.:]/g, '_');
}

function checkCanAttach({ host }: Server): void {
  if (!host.hasTerminal()) throw new TmuxCommandError('open terminal failed: not a terminal');
  if (host.server.caller) throw createUnsupportedError('attaching from inside a pane (use switch-client)');
}

function scheduleAttach(server: Server, session: Session, readOnly = false): void {
  if (!server.hasClient) return;
  checkCanAttach(server);
  session.state.usedMs = Date.now();
  server.attachment = { sessionId: session.state.id, readOnly };
}

async function detachClients(server: Server, { clients }: Session): Promise<void> {
  for (const { client_id } of clients) await server.call('client.detach', { client_id });
}

/** Closes `sessions`. In a user's own workspace, only the panes that tmux commands opened are closed. */
async function killSessions(server: Server, sessions: Session[]): Promise<void> {
  // Send all requests concurrently, because this process may be running in one of the sessions.
  await Promise.all(
    sessions.flatMap((session) => {
      delete server.state.sessions[session.workspaceId];
      if (!session.state.isUserWorkspace)
        return server.call('workspace.close', { workspace_id: session.workspaceId }).catch(ignoreNotFound);
      const tmuxOwnedPanes = listSessionPanes(session).filter(({ state }) => state.isTmuxOwned);
      return [
        server.call('workspace.bind_keys', { workspace_id: session.workspaceId, keys: {} }).catch(ignoreNotFound),
        ...tmuxOwnedPanes.map(({ info }) => server.call('pane.close', { pane_id: info.pane_id }).catch(ignoreNotFound)),
      ];
    }),
  );
  await server.refresh();
}

export function createSessionState({ state }: Server, name: string, cwd: string): SessionState {
  const createdMs = Date.now();
  return {
    id: state.next.session,
    name,
    cwd,
    createdMs,
    usedMs: createdMs,
    env: {},
    options: {},
    recent: [],
  };
}

async function createSession(server: Server, args: Arguments): Promise<void> {
  const { state } = server;
  const findByName = (name: string): Session | undefined =>
    server.sessions.find((session) => session.state.name === name);
  while (!args.has('s') && findByName(String(state.next.session))) state.next.session++;
  const name = normaliseSessionName(await renderFormat(server, args.get('s') ?? String(state.next.session), undefined));
  const existingSession = findByName(name);
  if (existingSession && args.has('A')) {
    scheduleAttach(server, existingSession);
    return args.has('D') ? detachClients(server, existingSession) : undefined;
  }
  if (existingSession) throw new TmuxCommandError(`duplicate session: ${name}`);
  if (!args.has('d') && server.hasClient) checkCanAttach(server);
  const [cols = '80', rows = '24'] = state.options.session['default-size']?.split('x') ?? [];
  const parseSize = (flag: string, name: 'width' | 'height', defaultSize: string): number => {
    const text = args.get(flag) ?? defaultSize;
    if (text !== '-') return parseCellCount(text, name);
    return process.stdout[name === 'width' ? 'columns' : 'rows'] ?? Number(defaultSize);
  };
  const size = { cols: parseSize('x', 'width', cols), rows: parseSize('y', 'height', rows) };
  const session = {
    ...createSessionState(server, name, await resolveStartDirectory(server, args)),
    env: parseEnvironmentFlags(args),
  };
  if (args.has('x') || args.has('y')) session.options['default-size'] = `${size.cols}x${size.rows}`;
  const { env, ...launch } = buildLaunchParams(server, session, args);
  const { root_pane, tab } = await server.call('workspace.create', {
    ...launch,
    cwd: session.cwd,
    captured_env: await loadInheritedEnvironment(),
    env: buildTmuxEnvironment(server, session.id),
    pane_env: env,
    label: name,
    size,
  });
  state.sessions[tab.workspace_id] = session;
  state.next.session++;
  registerPane(server, root_pane, args);
  const label = args.get('n');
  registerWindow(server, tab.tab_id, getBaseIndex(state, session), label !== undefined);
  if (label)
    await server.call('tab.rename', { tab_id: tab.tab_id, label: await renderFormat(server, label, undefined) });
  const pane = await finishPaneCommand(server, root_pane, args, '#{session_name}:', 'both');
  if (!args.has('d')) scheduleAttach(server, pane.window.session);
}

export const sessionCommands: Commands = {
  'new-session': {
    alias: 'new',
    flags: 'Ac:dDEe:F:n:Ps:x:y:',
    unsupportedFlags: 'ftX',
    argCountRange: ANY_ARG_COUNT,
    startsServer: true,
    run: createSession,
  },
  'start-server': { alias: 'start', flags: '', startsServer: true, run: () => {} },
  'has-session': { alias: 'has', flags: 't:', run: findSession },
  'list-sessions': {
    alias: 'ls',
    flags: 'F:f:',
    run: (server, args) =>
      printPanes(server, args.get('F') ?? LIST_FORMAT, server.sessions.map(getCurrentPane), args.get('f'), 'session'),
  },
  'attach-session': {
    alias: 'attach',
    flags: 'c:dErt:',
    unsupportedFlags: 'fx',
    startsServer: true,
    async run(server, args) {
      if (server.sessions.length === 0) throw new TmuxCommandError('no sessions');
      const pane = findTarget(server, args.get('t'), 'session');
      const { session } = pane.window;
      scheduleAttach(server, session, args.has('r'));
      if (args.has('c')) session.state.cwd = await resolveStartDirectory(server, args, pane);
      setActiveWindow(pane.window);
      setActivePane(pane);
      if (args.has('d')) await detachClients(server, session);
    },
  },
  'rename-session': {
    alias: 'rename',
    flags: 't:',
    argCountRange: [1, 1],
    async run(server, args) {
      const session = findSession(server, args);
      const name = normaliseSessionName(
        await renderFormat(server, args.positionals[0] as string, getCurrentPane(session)),
      );
      if (server.sessions.some((other) => other !== session && other.state.name === name))
        throw new TmuxCommandError(`duplicate session: ${name}`);
      await server.call('workspace.rename', { workspace_id: session.workspaceId, label: name });
      session.state.name = name;
      await server.refresh();
    },
  },
  'kill-session': {
    flags: 'at:',
    unsupportedFlags: 'C',
    run(server, args) {
      const target = findSession(server, args);
      return killSessions(
        server,
        server.sessions.filter((session) => (session === target) !== args.has('a')),
      );
    },
  },
  'kill-server': {
    flags: '',
    async run(server) {
      await killSessions(server, server.sessions);
      server.stop();
    },
  },
};
