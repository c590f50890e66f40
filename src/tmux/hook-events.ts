/** Finds the events that hooks run on, by comparing the sessions with how the previous command left them. */
import { findHookLevel } from './hook-names.ts';
import { getActivePane, getCurrentPane, type Pane } from './model.ts';
import { getBaseName, getOptionValue } from './options.ts';
import type { Server } from './server.ts';
import { getClientName, getWindowLayout, type Variables } from './variables.ts';

export interface HookEvent {
  name: string;
  /** The pane whose hooks apply and in which they run. Undefined if the event's subject is gone. */
  paneId?: number;
  variables: Variables;
}

/** For each kind of observed value, the hooks for when it appears, changes and disappears. */
const HOOKS_BY_KIND: Record<string, { added?: string[]; changed?: string[]; removed?: string[] }> = {
  pane: { added: ['pane-died'], changed: ['pane-died'], removed: ['pane-exited'] },
  layout: { changed: ['window-layout-changed'] },
  size: { changed: ['window-resized'] },
  activePane: { changed: ['window-pane-changed'] },
  windowName: { changed: ['window-renamed'] },
  link: { added: ['window-linked'], removed: ['window-unlinked'] },
  activeWindow: { changed: ['session-window-changed'] },
  session: { added: ['session-created'], changed: ['session-renamed'], removed: ['session-closed'] },
  client: {
    added: ['client-session-changed', 'client-attached'],
    changed: ['client-session-changed'],
    removed: ['client-detached'],
  },
  clientSize: { changed: ['client-resized'] },
};

export function hasEventHooks({ state, sessions, panes }: Server): boolean {
  const owners = [...sessions.flatMap((session) => [session, ...session.windows]), ...panes];
  return [state.options.session, state.options.window, ...owners.map((owner) => owner.state.options)].some((options) =>
    Object.keys(options).some(
      (key) => key.endsWith(']') && !key.startsWith('after-') && findHookLevel(getBaseName(key)),
    ),
  );
}

/** A new pane stays open until its command line ends, but is dead only if `remain-on-exit` keeps it. */
function isDead({ state }: Server, pane: Pane): boolean {
  const mode = getOptionValue(state, pane, 'remain-on-exit');
  return pane.info.exit_code !== undefined && (mode === 'on' || (mode === 'failed' && pane.info.exit_code !== 0));
}

/** Each key is a kind followed by the ids of its subject, such as `link $0 @1`. */
function observeSessions(server: Server): Map<string, { value: string; pane: Pane }> {
  const observations = new Map<string, { value: string; pane: Pane }>();
  const record = (key: string, value: unknown, pane: Pane): unknown =>
    observations.set(key, { value: String(value), pane });
  for (const session of server.sessions) {
    const sessionId = `$${session.state.id}`;
    const currentPane = getCurrentPane(session);
    record(`session ${sessionId}`, session.state.name, currentPane);
    record(`activeWindow ${sessionId}`, session.state.recent[0], currentPane);
    for (const client of session.clients) {
      record(`client ${getClientName(client)}`, sessionId, currentPane);
      record(`clientSize ${getClientName(client)}`, [client.cols, client.rows], currentPane);
    }
    for (const window of session.windows) {
      const { state, tab, layout, panes } = window;
      const activePane = getActivePane(window);
      record(`link ${sessionId} @${state.id}`, '', activePane);
      record(`windowName @${state.id}`, tab.named ? tab.label : '', activePane);
      record(`layout @${state.id}`, [getWindowLayout(window), layout.zoomed], activePane);
      record(`size @${state.id}`, [layout.area.width, layout.area.height], activePane);
      record(`activePane @${state.id}`, state.recent[0], activePane);
      for (const pane of panes) record(`pane %${pane.state.id}`, isDead(server, pane), pane);
    }
  }
  return observations;
}

/** Returns the events since the previous call by any process, so that each event is returned once. */
export function takeHookEvents(server: Server): HookEvent[] {
  const { state } = server;
  const previousValues = state.observed;
  const isObserving = hasEventHooks(server);
  if (!isObserving && !previousValues) return [];
  const observations = observeSessions(server);
  const values = Object.fromEntries(Array.from(observations, ([key, { value }]) => [key, value]));
  state.observed = isObserving ? values : undefined;
  if (!previousValues) return [];
  const allValues = { ...previousValues, ...values };
  const changedKeys = Object.keys(allValues).filter((key) => previousValues[key] !== values[key]);
  return Object.entries(HOOKS_BY_KIND).flatMap(([kind, { added, changed, removed }]) =>
    changedKeys.flatMap((key) => {
      const [keyKind, ...ids] = key.split(' ');
      // Starting a pane and closing a dead one are no events.
      const isIgnored = kind === 'pane' && (key in values ? values[key] === 'false' : previousValues[key] === 'true');
      if (keyKind !== kind || isIgnored) return [];
      const findId = (prefix: string): string | undefined => ids.find((id) => id.startsWith(prefix));
      const variables = {
        hook_client: findId('client'),
        hook_session: findId('$'),
        hook_session_name: allValues[`session ${findId('$')}`],
        hook_window: findId('@'),
        hook_window_name: allValues[`windowName @${findId('@')?.slice(1)}`],
        hook_pane: findId('%'),
      };
      const sessionId = kind === 'client' ? allValues[key] : findId('$');
      const { pane } = observations.get(key) ?? observations.get(`session ${sessionId}`) ?? {};
      const names = key in previousValues ? (key in values ? changed : removed) : added;
      return (names ?? []).map((name) => ({ name, paneId: pane?.state.id, variables }));
    }),
  );
}
