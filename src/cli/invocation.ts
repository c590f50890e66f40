import type { Duplex } from 'node:stream';
import { withCallerDefaults } from '../client/caller-defaults.ts';
import type { Client } from '../client/client.ts';
import type { BridgeProcess } from '../client/remote/dial.ts';
import type { Route } from '../client/remote/route.ts';
import { callWithRetry } from '../client/retry.ts';
import type { TmuxHost } from '../client/tmux-host.ts';
import type { KeyImport } from '../config/key-import.ts';
import { chooseServer, type ServerChoice } from '../host/session/server-choice.ts';
import type { SessionAddress } from '../host/session/sessions.ts';
import type { WebOptions } from '../host/session/web-tokens.ts';
import type { BridgeRequest } from '../protocol/bridge.ts';
import type { MethodName, Params, Result } from '../protocol/methods.ts';
import { CALLING_PANE } from './args/parse.ts';
import { type Command, createUsageError, type Values } from './command.ts';
import { type ConnectOptions, Connector } from './connection.ts';
import { isTerminal, printLine, printSync, toJson } from './output/print.ts';

/** Provided by `main.ts`: the program's identity, and entry points of the layers that the CLI may not import. */
export interface Program {
  launcher: string;
  asHerdr: boolean;
  /** Set if the command line came from another machine. `session` is the session named in that machine's settings. */
  bridged?: { session?: string };
  attach(options: {
    server: { connect(): Promise<Duplex> } | { route: Route; request: BridgeRequest; first: BridgeProcess };
    paneId?: string;
    single?: boolean;
    readOnly?: boolean;
    untilWorkspaceCloses?: boolean;
    serverEnv?: NodeJS.ProcessEnv;
  }): Promise<number>;
  runTmux(mode: 'command' | 'shim', args: string[], host: TmuxHost): Promise<number>;
  readTmuxKeys(paths: string[]): Promise<KeyImport>;
  runQueue(
    subcommand: string,
    request: Pick<Invocation, 'values' | 'json' | 'server' | 'call'> & { launcher: string },
  ): Promise<unknown>;
  runServer(address: SessionAddress): Promise<void>;
  /** Resolves to the port once the web server is listening. */
  serveWeb(options: WebOptions): Promise<number>;
  serveMcp(server: Pick<Connector, 'connect' | 'annotateError'>): Promise<void>;
}

export const getReplyId = (command: Command): string => `cli:${command.name.replaceAll(' ', ':')}`;

/** One run of a command. `OptionValues` is the type of its parsed options. */
export class Invocation<OptionValues = Values> {
  readonly values: OptionValues;
  readonly server: ServerChoice;
  readonly connector: Connector;
  /** Whether --json was given. */
  readonly json: boolean;
  private connectOptions: ConnectOptions | undefined;
  private client: Promise<Client> | undefined;
  private hasEnded = false;

  constructor(
    readonly program: Program,
    readonly commands: readonly Command[],
    readonly command: Command,
    { session, socket, json, ...values }: Values,
  ) {
    this.server = chooseServer({ session: session as string, socket: socket as string, asHerdr: program.asHerdr });
    this.connector = new Connector(this.server, program.launcher);
    this.json = json === true;
    for (const key of Object.keys(values).filter((key) => values[key] === CALLING_PANE)) {
      // Outside a pane, an optional pane parameter defaults to the focused pane, as in Herdr.
      if (!this.server.caller && (this.server.insidePane || command.options?.[key]?.required)) {
        throw createUsageError(`--current works only inside a pane of session ${this.server.session}`);
      }
      values[key] = this.server.caller;
    }
    this.values = values as OptionValues;
  }

  /** Whether to format output for a user: standard output is a terminal, and neither --json nor Herdr mode is set. */
  get isHumanReadable(): boolean {
    return !this.json && !this.program.asHerdr && isTerminal(1);
  }

  /**
   * Returns the command's shared connection, which closes when the command ends. Only the first call's `options` apply.
   */
  connect(options: ConnectOptions = {}): Promise<Client> {
    this.connectOptions ??= { start: this.command.startsServer, ...options };
    this.client ??= this.connector.connect(this.connectOptions);
    return this.client;
  }

  async call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    return callWithRetry(() => this.reconnect(), method, withCallerDefaults(method, params) as Params<Name>);
  }

  /** Like `connect`, but replaces a closed connection. Reconnecting never starts a server. */
  async reconnect(): Promise<Client> {
    // A call that is still pending would otherwise be retried, and keep the process alive.
    if (this.hasEnded) throw new Error('cannot reconnect: the command has ended');
    const currentClient = this.connect();
    if ((await currentClient).isClosed && this.client === currentClient) {
      this.client = this.connector.connect({ ...this.connectOptions, start: false });
    }
    return this.connect();
  }

  /**
   * Prints the reply envelope or, if `isHumanReadable`, a summary, a table or indented JSON. `get` commands print the
   * full record.
   */
  async printResult(result: object): Promise<void> {
    if (!this.isHumanReadable) return printSync(`${toJson({ id: getReplyId(this.command), result })}\n`);
    if ('type' in result && result.type === 'ok') return;
    const [{ formatResultTable }, { formatSummary }] = await Promise.all([
      import('./output/tables.ts'),
      import('./output/summaries.ts'),
    ]);
    const summary = this.command.name.endsWith(' get') ? undefined : formatSummary(result);
    printLine(summary ?? formatResultTable(result, process.stdout.columns || undefined) ?? toJson(result, 2));
  }

  /** Prints `text`, or `fields` as JSON if --json is set. */
  printTextOrJson(text: string, fields: object): void {
    printLine(this.json ? toJson(fields) : text);
  }

  /** Closes the connection and prevents reconnection. */
  end(): Promise<void> {
    this.hasEnded = true;
    return this.close();
  }

  async close(): Promise<void> {
    (await this.client?.catch(() => undefined))?.close();
  }
}
