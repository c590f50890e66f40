/** The part of the state that survives a reboot. It is stored in a readable file, so it holds no free text but names. */
import { readFileSync } from 'node:fs';
import type { TmuxHost } from '../client/tmux-host.ts';
import { ignoreMissingPath } from '../host/fs/files.ts';
import { SessionFiles } from '../host/session/files.ts';
import { OPTION_CHOICES } from './default-options.ts';
import type { Environment, Options, State } from './model.ts';
import { getDefaultValue } from './options.ts';

export const DURABLE_KEY_PREFIX = 'durable-';

/** True for an option whose value is a number, a size, a fixed word or the path of the shell. */
function isDurableOption([name, value]: [string, string]): boolean {
  if (name === 'default-shell' || OPTION_CHOICES.has(name)) return true;
  return [value, getDefaultValue(name) ?? ''].every((text) => /^(on|off|\d{1,7}(%|x\d+)?)$/.test(text));
}

const selectOptions = (options: Options): Options =>
  Object.fromEntries(Object.entries(options).filter(isDurableOption));

/** A variable that was removed must stay out of new panes. */
const selectRemovals = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([, value]) => value === null));

const mapValues = <Value>(record: Record<string, Value>, convert: (value: Value) => Value): Record<string, Value> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]));

/** Each property is copied by name, so that a new one is not saved by default. */
export const selectDurableState = (state: State): State => ({
  version: state.version,
  startedMs: state.startedMs,
  next: { ...state.next, buffer: 0 },
  env: selectRemovals(state.env),
  options: mapValues(state.options, selectOptions) as State['options'],
  sessions: mapValues(
    state.sessions,
    ({ id, name, cwd, createdMs, usedMs, recent, isUserWorkspace, env, options }) => ({
      id,
      name,
      cwd,
      createdMs,
      usedMs,
      recent,
      isUserWorkspace,
      env: selectRemovals(env),
      options: selectOptions(options),
    }),
  ),
  windows: mapValues(state.windows, ({ id, index, recent, order, options }) => ({
    id,
    index,
    recent,
    order,
    options: selectOptions(options),
  })),
  panes: mapValues(state.panes, ({ id, isTmuxOwned, options }) => ({
    id,
    isTmuxOwned,
    options: selectOptions(options),
  })),
  channels: [],
  configFiles: state.configFiles,
});

/** Whether the stopped covey server would restore a session of `socket`, whose state has the note `key`. */
export function hasSavedSessions({ server }: TmuxHost, key: string, socket: string): boolean {
  const layout = ignoreMissingPath(() => readFileSync(new SessionFiles(server.session).layout, 'utf8')) ?? '';
  // The note outlasts the last session, but the `TMUX` variable of a saved pane does not.
  return (
    layout.includes(JSON.stringify(DURABLE_KEY_PREFIX + key)) &&
    layout.includes(JSON.stringify(`${socket},`).slice(1, -1))
  );
}
