/** Resolves `-t` targets. */
import { type Arguments, TmuxCommandError } from './arguments.ts';
import { matchesGlob } from './glob.ts';
import { getActivePane, getActiveWindow, getCurrentPane, type Pane, type Session, type Window } from './model.ts';
import { getOptionValue } from './options.ts';
import { type Direction, findAdjacentPane, findPaneAtPosition } from './positions.ts';
import type { Server } from './server.ts';
import { getWindowName } from './variables.ts';

type TargetKind = 'session' | 'window' | 'pane';

function throwNotFound(kind: TargetKind, name: string): never {
  throw new TmuxCommandError(`can't find ${kind}: ${name.replace(/^=/, '')}`);
}

/** Matches by exact name, then by prefix, then by glob. The first rule that matches must match exactly one item. */
function findByName<Item>(items: Item[], getName: (item: Item) => string, pattern: string): Item | undefined {
  const predicates = pattern.startsWith('=')
    ? [(name: string) => name === pattern.slice(1)]
    : [
        (name: string) => name === pattern,
        (name: string) => name.startsWith(pattern),
        (name: string) => matchesGlob(pattern, name),
      ];
  const matches = predicates
    .map((predicate) => items.filter((item) => predicate(getName(item))))
    .find((candidates) => candidates.length > 0);
  return matches?.length === 1 ? matches[0] : undefined;
}

function findByOffset<Item>(items: Item[], origin: Item, offsetText: string): Item | undefined {
  const [, sign, distance] = /^([+-])(\d*)$/.exec(offsetText.replace('{next}', '+').replace('{previous}', '-')) ?? [];
  return sign ? items.at((items.indexOf(origin) + Number(sign + (distance || 1))) % items.length) : undefined;
}

const findSessionByName = ({ sessions }: Server, name: string): Session | undefined =>
  name.startsWith('$')
    ? sessions.find(({ state }) => `$${state.id}` === name)
    : findByName(sessions, ({ state }) => state.name, name);

function findSessionWindow(session: Session, name: string): Window | undefined {
  const { windows } = session;
  if (name.startsWith('@')) return windows.find(({ state }) => `@${state.id}` === name);
  if (name === '!' || name === '{last}') return windows.find(({ state }) => state.id === session.state.recent[1]);
  if (name === '^' || name === '{start}') return windows[0];
  if (name === '$' || name === '{end}') return windows.at(-1);
  const indexMatch = windows.find(({ state }) => String(state.index) === name.replace(/^=/, ''));
  return (
    findByOffset(windows, getActiveWindow(session), name) ?? indexMatch ?? findByName(windows, getWindowName, name)
  );
}

function findWindowPane(server: Server, window: Window, name: string): Pane | undefined {
  const { panes } = window;
  if (name.startsWith('%')) return panes.find(({ state }) => `%${state.id}` === name);
  if (name === '!' || name === '{last}') return panes.find(({ state }) => state.id === window.state.recent[1]);
  const position = name.replace(/^\{(.*)\}$/, '$1').toLowerCase();
  if (/^((top|bottom)(-left|-right)?|left|right)$/.test(position)) return findPaneAtPosition(window, position);
  const [, direction] = /^\{(up|down|left|right)-of\}$/.exec(name) ?? [];
  if (direction) return findAdjacentPane(getActivePane(window), direction as Direction);
  const baseIndex = Number(getOptionValue(server.state, panes[0], 'pane-base-index'));
  return /^\d+$/.test(name) ? panes[Number(name) - baseIndex] : findByOffset(panes, getActivePane(window), name);
}

export function getDefaultPane(server: Server): Pane {
  const { panes, currentPaneId, sessions, host } = server;
  const callerPane =
    panes.find(({ state }) => state.id === currentPaneId) ??
    panes.find(({ info }) => info.pane_id === host.server.caller);
  const [latestSession] = sessions.toSorted((a, b) => b.state.usedMs - a.state.usedMs);
  if (!latestSession) throw new TmuxCommandError('no current target');
  return callerPane ?? getCurrentPane(latestSession);
}

function findServerWindow(server: Server, name: string, canBeSession: boolean): Window | undefined {
  if (name.startsWith('@')) return server.sessions.flatMap((session) => findSessionWindow(session, name) ?? [])[0];
  const session = canBeSession ? findSessionByName(server, name) : undefined;
  return findSessionWindow(getDefaultPane(server).window.session, name) ?? (session && getActiveWindow(session));
}

function parseTarget(target: string, kind: TargetKind): Partial<Record<TargetKind, string>> {
  if (!/[:.]/.test(target))
    return { [({ $: 'session', '@': 'window', '%': 'pane' } as const)[target[0] as string] ?? kind]: target };
  const [, session, window, pane] = /^(?:([^:]*):)?([^.]*)(?:\.(.*))?$/s.exec(target) ?? [];
  return { session, window, pane };
}

/** Resolves `target` to a pane. An omitted window or pane defaults to the active one. */
export function findTarget(server: Server, target: string | undefined, kind: TargetKind): Pane {
  if (target === '=' || target === '{mouse}') throw new TmuxCommandError('no mouse target');
  if (target === '~' || target === '{marked}') {
    if (!server.markedPane) throw new TmuxCommandError('no marked target');
    return server.markedPane;
  }
  const parts = parseTarget(target ?? '', kind);
  const session = parts.session
    ? (findSessionByName(server, parts.session) ?? throwNotFound('session', parts.session))
    : undefined;
  let window = session && getActiveWindow(session);
  if (parts.window) {
    window = session
      ? findSessionWindow(session, parts.window)
      : findServerWindow(server, parts.window, !target?.includes(':'));
    if (!window) throwNotFound('window', parts.window);
  }
  const name = parts.pane;
  if (!name) return window ? getActivePane(window) : getDefaultPane(server);
  if (name.startsWith('%') && !parts.window) {
    return (
      server.panes.find((pane) => `%${pane.state.id}` === name && (!session || pane.window.session === session)) ??
      throwNotFound('pane', name)
    );
  }
  const pane = findWindowPane(server, window ?? getDefaultPane(server).window, name);
  const fallbackWindow =
    pane || target !== name || name.startsWith('=') ? undefined : findServerWindow(server, name, true);
  if (!pane && !fallbackWindow) throw new TmuxCommandError(`can't find pane: ${name}`);
  return pane ?? getActivePane(fallbackWindow as Window);
}

export function tryFindTarget(server: Server, target: string | undefined, kind: TargetKind): Pane | undefined {
  try {
    return findTarget(server, target, kind);
  } catch {
    return undefined;
  }
}

/** Resolves `-t`, with the error message of the option and environment commands. */
export function requireTarget(server: Server, args: Arguments, kind: TargetKind): Pane {
  const pane = tryFindTarget(server, args.get('t'), kind);
  if (!pane) throw new TmuxCommandError(args.has('t') ? `no such ${kind}: ${args.get('t')}` : `no current ${kind}`);
  return pane;
}

export const findPane = (server: Server, args: Arguments, flag = 't'): Pane =>
  findTarget(server, args.get(flag), 'pane');
export const findWindow = (server: Server, args: Arguments, flag = 't'): Window =>
  findTarget(server, args.get(flag), 'window').window;
export const findSession = (server: Server, args: Arguments): Session =>
  findTarget(server, args.get('t'), 'session').window.session;

/** Resolves `-s`, which defaults to the marked pane. */
export const findSource = (server: Server, args: Arguments, kind: TargetKind): Pane =>
  (!args.has('s') && server.markedPane) || findTarget(server, args.get('s'), kind);

/** Returns the session and index for a new window. An undefined `index` means the first free index. */
export function resolveWindowLocation(server: Server, target = ''): { session: Session; index?: number } {
  const parts = parseTarget(target, 'window');
  if (parts.pane) throw new TmuxCommandError("can't specify pane here");
  const { session } = findTarget(server, `${parts.session ?? ''}:`, 'session').window;
  if (!parts.window) return { session };
  if (/^\d{1,9}$/.test(parts.window)) return { session, index: Number(parts.window) };
  const [, sign, distance] = /^([+-])(\d{0,9})$/.exec(parts.window) ?? [];
  if (sign) {
    const index = getActiveWindow(session).state.index + Number(sign + (distance || 1));
    return { session, index: index < 0 ? throwNotFound('window', parts.window) : index };
  }
  const { window } = findTarget(server, target, 'window');
  const isWindowTarget = parts.window.startsWith('@') || findSessionWindow(session, parts.window);
  return { session: window.session, index: isWindowTarget ? window.state.index : undefined };
}
