/** The servers that this client is connected to, and which of them is displayed. */
import { Emitter } from '../base/emitter.ts';
import { toSingleLine } from '../base/text.ts';
import type { Route } from '../client/remote/route.ts';
import type { App } from './app.ts';
import { ServerConnection } from './connection.ts';
import { createRemoteDialer, type Dialer } from './dialer.ts';

const DESKTOP_VARIABLE =
  /^(DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|SSH_AUTH_SOCK)$/;

const getDesktopEnvironment = (): Record<string, string> =>
  Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value && DESKTOP_VARIABLE.test(name) ? [[name, value]] : [],
    ),
  );

export class Hosts {
  /** The server that the client attached to. The client exits when this connection ends. */
  readonly main: ServerConnection;
  current: ServerConnection;
  /** Emitted when `current` changes. */
  readonly switched = new Emitter();
  /** The hosts from the settings, keyed by the JSON of their entry. */
  private extraConnections = new Map<string, ServerConnection>();
  private readonly connectionListeners: ((connection: ServerConnection) => void)[] = [];

  constructor(private readonly app: App) {
    const { server, readOnly = false } = app.options;
    this.main =
      'route' in server
        ? this.createConnection(server.route.name, createRemoteDialer(server, readOnly), false)
        : this.createConnection(undefined, async () => ({ stream: await server.connect() }), false);
    this.current = this.main;
    app.scope.add(() => {
      for (const connection of this.connections) connection.close();
    });
  }

  get connections(): ServerConnection[] {
    return [this.main, ...this.extraConnections.values()];
  }

  /** Returns an empty string if the local server is the only host. */
  getName(connection: ServerConnection): string {
    return connection.host === undefined && this.extraConnections.size === 0
      ? ''
      : toSingleLine(connection.host ?? 'local', 40);
  }

  /** Calls `listener` for every current and future connection. */
  forEachConnection(listener: (connection: ServerConnection) => void): void {
    this.connectionListeners.push(listener);
    for (const connection of this.connections) listener(connection);
  }

  /** Connects to the hosts in the settings, unless the client is attached to a remote server or a single pane. */
  applySettings(): void {
    const { options, settings } = this.app;
    const previousConnections = this.extraConnections;
    const routes = options.single || this.main.host !== undefined ? [] : settings.config.hosts;
    this.extraConnections = new Map(
      routes.map((route) => [
        JSON.stringify(route),
        previousConnections.get(JSON.stringify(route)) ?? this.connectToRoute(route),
      ]),
    );
    if (!this.connections.includes(this.current)) this.switchTo(this.main);
    for (const [entry, connection] of previousConnections) if (!this.extraConnections.has(entry)) connection.close();
    this.app.display.redraw();
  }

  async show(connection: ServerConnection, paneId?: string): Promise<void> {
    this.switchTo(connection);
    // Called even without `paneId`, so that the next key waits for the host's layout.
    if (!connection.isStale) await connection.call('view.update', { pane_id: paneId });
  }

  /** Reconnects with the terminal released, so that ssh can prompt for a password or a host key confirmation. */
  signIn(connection: ServerConnection): void {
    if (!this.app.isTerminalReleased) void this.app.runWithTerminalReleased(() => connection.reconnect(true));
  }

  private switchTo(connection: ServerConnection): void {
    if (connection === this.current || !this.connections.includes(connection)) return;
    this.current.updateView({ overview: true, previews: [] });
    this.current = connection;
    const { width: cols, height: rows } = this.app.regions.paneArea;
    connection.updateView({ overview: false, cols, rows });
    connection.send('view.update', { active: true });
    this.switched.emit();
  }

  private connectToRoute(route: Route): ServerConnection {
    const dialer = createRemoteDialer(
      { route, request: { session: route.session } },
      this.app.options.readOnly ?? false,
    );
    const connection = this.createConnection(route.name, dialer, true);
    for (const listener of this.connectionListeners) listener(connection);
    void connection.reconnect();
    return connection;
  }

  private createConnection(host: string | undefined, dialer: Dialer, isExtra: boolean): ServerConnection {
    const { options, regions, terminal, clock } = this.app;
    const { paneId, single, readOnly = false } = options;
    const view = {
      cols: regions.paneArea.width,
      rows: regions.paneArea.height,
      sizing: !readOnly,
      overview: isExtra,
      ...(isExtra
        ? { resumed: true }
        : { pane_id: paneId, single, until_workspace_closes: options.untilWorkspaceCloses }),
      ...(host === undefined ? { remote: terminal.traits.isRemote, env: getDesktopEnvironment() } : { remote: true }),
    };
    return new ServerConnection({ host, dialer, isExtra, clock, readOnly, view });
  }
}
