/** The formats of the notes that persist a tmux server's state and paste buffers between commands. */
import * as s from '../base/schema.ts';
import type { PaneState, SessionState, State, WindowState } from './model.ts';

/** Paste buffers, newest first. */
export type Buffers = { name: string; text: string; createdMs?: number; isNamed?: boolean }[];

export const BuffersSchema = s.array(
  s.object<Buffers[number]>({
    name: ['name', s.string],
    text: ['text', s.string],
    createdMs: ['createdMs', s.optionalNumber],
    isNamed: ['named', s.optionalBoolean],
  }),
);

const OptionsSchema = s.dictionary(s.string);
const EnvironmentSchema = s.dictionary(s.nullable(s.string));

const SessionSchema = s.object<SessionState>({
  id: ['id', s.number],
  options: ['options', OptionsSchema],
  name: ['name', s.string],
  cwd: ['cwd', s.string],
  createdMs: ['createdMs', s.number],
  usedMs: ['usedMs', s.number],
  env: ['env', EnvironmentSchema],
  hiddenEnv: ['hiddenEnv', s.optional(EnvironmentSchema)],
  recent: ['recent', s.numbers],
  isUserWorkspace: ['borrowed', s.optional(s.literal(true))],
  boundKeys: ['boundKeys', s.optionalString],
});

const WindowSchema = s.object<WindowState>({
  id: ['id', s.number],
  options: ['options', OptionsSchema],
  index: ['index', s.number],
  recent: ['recent', s.numbers],
  order: ['order', s.numbers],
  activations: ['activations', s.optional(s.numbers)],
  preset: ['preset', s.optionalString],
  previousLayout: ['previousLayout', s.optionalString],
  pinnedTabId: ['pinnedTab', s.optionalString],
});

const TitleSchema = s.object<NonNullable<PaneState['title']>>({
  text: ['text', s.string],
  replacedTitle: ['over', s.optionalString],
});

const PaneSchema = s.object<PaneState>({
  id: ['id', s.number],
  options: ['options', OptionsSchema],
  isTmuxOwned: ['own', s.optional(s.literal(true))],
  command: ['command', s.optional(s.strings)],
  startDirectory: ['startDirectory', s.optionalString],
  isSynchronized: ['synchronized', s.optional(s.literal(true))],
  keepOpenMode: ['keptOpen', s.optionalString],
  title: ['title', s.optional(TitleSchema)],
});

const ChannelSchema = s.object<State['channels'][number]>({
  name: ['name', s.string],
  signals: ['signals', s.number],
  awaited: ['awaited', s.optionalBoolean],
  woken: ['woken', s.optionalBoolean],
  locked: ['locked', s.optionalBoolean],
});

const NextIdsSchema = s.object<State['next']>({
  session: ['session', s.number],
  window: ['window', s.number],
  pane: ['pane', s.number],
  buffer: ['buffer', s.number],
});

const GlobalOptionsSchema = s.object<State['options']>({
  server: ['server', OptionsSchema],
  session: ['session', OptionsSchema],
  window: ['window', OptionsSchema],
});

export const StateSchema = s.object<State>({
  version: ['version', s.version(1)],
  startedMs: ['startedMs', s.number],
  next: ['next', NextIdsSchema],
  env: ['env', EnvironmentSchema],
  options: ['options', GlobalOptionsSchema],
  sessions: ['sessions', s.dictionary(SessionSchema)],
  windows: ['windows', s.dictionary(WindowSchema)],
  panes: ['panes', s.dictionary(PaneSchema)],
  keys: ['keys', s.optional(s.dictionary(s.strings))],
  channels: ['channels', s.array(ChannelSchema)],
  hiddenEnv: ['hiddenEnv', s.optional(EnvironmentSchema)],
  markedPane: ['markedPane', s.optionalNumber],
  configFiles: ['configFiles', s.optional(s.strings)],
  messages: ['messages', s.optional(s.strings)],
  observed: ['observed', s.optional(OptionsSchema)],
});
