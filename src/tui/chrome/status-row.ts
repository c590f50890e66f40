/** The visibility and the configured text of the bottom row. */
import { hostname } from 'node:os';
import { UNIT_MS } from '../../base/duration.ts';
import { FIELD_PATTERN, type StatusRowField, TOKEN_PREFIX } from '../../config/status-fields.ts';
import { getPaneDirectory } from '../../protocol/naming.ts';
import type { App } from '../app.ts';
import { createSpan, type Span } from '../draw/spans.ts';
import { abbreviatePath } from '../labels.ts';

const MIN_ROWS = { auto: 30, always: 5, never: Number.POSITIVE_INFINITY };

function readLocalTime({ display }: App): Date {
  display.scheduleTick(Date.now() + UNIT_MS.m - (Date.now() % UNIT_MS.m));
  return new Date();
}

const FIELDS: Record<StatusRowField, (app: App) => string | undefined> = {
  session: ({ connection }) => connection.state.session,
  host: ({ connection, hosts }) => (connection.host ? hosts.getName(connection) : hostname()),
  workspace: ({ connection }) => connection.workspace?.label,
  directory: ({ connection }) => abbreviatePath(connection, getPaneDirectory(connection.focusedPane)),
  branch: ({ connection }) => connection.focusedPane?.branch,
  program: ({ connection }) => connection.focusedPane?.command,
  time: (app) => readLocalTime(app).toTimeString().slice(0, 5),
  date: (app) => {
    const now = readLocalTime(app);
    return new Date(now.getTime() - now.getTimezoneOffset() * UNIT_MS.m).toISOString().slice(0, 10);
  },
};

export class StatusRow {
  /** Set by the user's toggle, until the settings are reloaded. */
  private override: keyof typeof MIN_ROWS | undefined;

  constructor(private readonly app: App) {
    app.settings.reloaded.on(() => {
      this.override = undefined;
    });
  }

  get isShown(): boolean {
    return this.app.terminal.rows >= MIN_ROWS[this.override ?? this.app.settings.config.status_row.show];
  }

  toggle(): void {
    this.override = this.isShown ? 'never' : 'always';
  }

  /** Returns undefined if `side` is not configured. */
  buildSpans(side: 'left' | 'right'): Span[] | undefined {
    const { app } = this;
    const tokens = new Map(
      Object.entries({ ...app.connection.workspace?.tokens, ...app.connection.focusedPane?.tokens }),
    );
    const text = app.settings.config.status_row[side]?.replace(
      FIELD_PATTERN,
      (_, name: string) =>
        (name.startsWith(TOKEN_PREFIX)
          ? tokens.get(name.slice(TOKEN_PREFIX.length))
          : FIELDS[name as StatusRowField](app)) ?? '',
    );
    return text === undefined ? undefined : [createSpan(` ${text} `)];
  }
}
