/** Expands formats for a pane. Process and screen data are fetched only if the format uses them. */

import { ignoreNotFound } from '../protocol/errors.ts';
import { TmuxCommandError } from './arguments.ts';
import { expandFormat, type FormatScope, isTrue } from './format.ts';
import { type AttachedClient, getActivePane, getCurrentPane, type Pane } from './model.ts';
import { getOptionValue, isBooleanOption } from './options.ts';
import { PIPE_NOTE } from './pipe.ts';
import type { Server } from './server.ts';
import {
  CLIENT_VARIABLES,
  DETAIL_VARIABLES,
  PANE_VARIABLES,
  type PaneDetails,
  SERVER_VARIABLES,
  SESSION_VARIABLES,
  type Value,
  type Variables,
  WINDOW_VARIABLES,
} from './variables.ts';

/** Libraries such as libtmux ask for the variables of every tmux release at once, and treat a warning as a failure. */
const BULK_VARIABLE_COUNT = 30;
/** An environment variable or a user option may be unset. */
const OPTIONAL_NAME = /^(@.*|[A-Z_][A-Z\d_]*)$/s;
const TABLES = [
  SERVER_VARIABLES,
  SESSION_VARIABLES,
  WINDOW_VARIABLES,
  PANE_VARIABLES,
  DETAIL_VARIABLES,
  CLIENT_VARIABLES,
];

export const listVariableNames = (): string[] => TABLES.flatMap((table) => [...table.keys()]).sort();

interface RenderOptions {
  variables?: Variables;
  client?: AttachedClient;
}

class Rendering {
  readonly usedNames = new Set<string>();
  readonly missingNames = new Set<string>();
  readonly pendingRequests: Promise<unknown>[] = [];
  private readonly replies = new Map<string, unknown>();

  constructor(
    private readonly server: Server,
    private readonly options: RenderOptions,
  ) {}

  createScope(pane: Pane | undefined): FormatScope {
    const { server } = this;
    return {
      lookup: (name, isCondition) => {
        const value = this.getValue(pane, name);
        this.usedNames.add(name);
        // A condition may test for a variable of a later tmux release.
        if (value === null && (!isCondition || TABLES.some((table) => table.has(name)))) this.missingNames.add(name);
        return typeof value === 'boolean' ? String(Number(value)) : value?.toString();
      },
      listScopes: (kind) => {
        const windowPanes = kind === 'W' ? pane?.window.session.windows.map(getActivePane) : pane?.window.panes;
        return (kind === 'S' ? server.sessions.map(getCurrentPane) : (windowPanes ?? [])).map((item) =>
          this.createScope(item),
        );
      },
      readScreenLines: () => {
        const pane_id = pane?.info.pane_id;
        const screen = pane_id && this.getReply(`rows ${pane_id}`, () => server.call('pane.capture', { pane_id }));
        return screen ? screen.rows.map(({ text }) => text.trimEnd()) : [];
      },
    };
  }

  /** Returns undefined, and starts `request`, on the first call for `key`. */
  private getReply<Reply>(key: string, request: () => Promise<Reply>): Reply | undefined {
    if (!this.replies.has(key)) {
      this.replies.set(key, undefined);
      this.pendingRequests.push(request().then((reply) => this.replies.set(key, reply), ignoreNotFound));
    }
    return this.replies.get(key) as Reply | undefined;
  }

  private getDetails({ info: { pane_id } }: Pane): PaneDetails {
    const { server } = this;
    return {
      getProcesses: () =>
        this.getReply(`processes ${pane_id}`, () => server.call('pane.process_info', { pane_id }))?.process_info,
      getScreen: () => this.getReply(`screen ${pane_id}`, () => server.call('pane.capture', { pane_id, to: 0 })),
      isPiped: () =>
        Boolean(this.getReply(`pipe ${pane_id}`, () => server.call('note.get', { pane_id, key: PIPE_NOTE }))?.value),
    };
  }

  private getValue(pane: Pane | undefined, name: string): Value {
    const { server, options } = this;
    const option = getOptionValue(server.state, pane, name);
    if (option !== undefined) return isBooleanOption(name) ? option === 'on' : option;
    const session = pane?.window.session;
    const client = options.client ?? session?.clients[0];
    for (const variables of [options.variables, server.hookVariables])
      if (variables && Object.hasOwn(variables, name)) return variables[name];
    if (SERVER_VARIABLES.has(name)) return SERVER_VARIABLES.get(name)?.(server);
    if (SESSION_VARIABLES.has(name)) return session && SESSION_VARIABLES.get(name)?.(session, server);
    if (WINDOW_VARIABLES.has(name)) return pane && WINDOW_VARIABLES.get(name)?.(pane.window, server);
    if (PANE_VARIABLES.has(name)) return pane && PANE_VARIABLES.get(name)?.(pane, server);
    if (DETAIL_VARIABLES.has(name)) return pane && DETAIL_VARIABLES.get(name)?.(this.getDetails(pane), pane);
    if (CLIENT_VARIABLES.has(name)) return client && session && CLIENT_VARIABLES.get(name)?.(client, session);
    return server.getEnvironmentVariable(name, session?.state) ?? (OPTIONAL_NAME.test(name) ? undefined : null);
  }
}

/** Evaluates a `%if` condition, which has no pane and so needs no request. */
export const evaluateCondition = (server: Server, format: string): boolean =>
  isTrue(expandFormat(format, new Rendering(server, {}).createScope(undefined)));

/** An unknown variable is empty, as in tmux, but causes a warning. If no variable of `format` is known, it throws. */
export async function renderFormat(
  server: Server,
  format: string,
  pane: Pane | undefined,
  options: RenderOptions = {},
): Promise<string> {
  if (!format.includes('#')) return format;
  const rendering = new Rendering(server, options);
  const { pendingRequests, usedNames, missingNames } = rendering;
  let text: string;
  do {
    await Promise.all(pendingRequests.splice(0));
    missingNames.clear();
    text = expandFormat(format, rendering.createScope(pane));
  } while (pendingRequests.length > 0);
  if (missingNames.size === 0 || usedNames.size >= BULK_VARIABLE_COUNT) return text;
  const message = `format variable unknown to covey: ${[...missingNames].join(', ')}`;
  if (missingNames.size === usedNames.size) throw new TmuxCommandError(message);
  server.warnings.add(message);
  return text;
}

/** Prints `format` once for each row that passes `filter`. */
export async function printRows(
  server: Server,
  format: string,
  rows: (RenderOptions & { pane?: Pane })[],
  filter?: string,
): Promise<void> {
  const lines = await Promise.all(
    rows.map(async ({ pane, client, variables }, line) => {
      const options = { client, variables: { line, ...variables } };
      const isListed = filter === undefined || isTrue(await renderFormat(server, filter, pane, options));
      return isListed ? `${await renderFormat(server, format, pane, options)}\n` : '';
    }),
  );
  server.print(lines.join(''));
}

/** `kind` is the type of object that each of `panes` represents. */
export function printPanes(
  server: Server,
  format: string,
  panes: Pane[],
  filter?: string,
  kind = 'pane',
): Promise<void> {
  const variables = { pane_format: false, [`${kind}_format`]: true };
  return printRows(
    server,
    format,
    panes.map((pane) => ({ pane, variables })),
    filter,
  );
}
