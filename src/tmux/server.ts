/** One tmux server: the workspaces that belong to a socket name. */
import { homedir } from 'node:os';
import { parseJson, stringifyJson } from '../base/schema.ts';
import type { Client } from '../client/client.ts';
import { callWithRetry } from '../client/retry.ts';
import type { TmuxHost } from '../client/tmux-host.ts';
import { listTmuxConfigPaths } from '../config/tmux-script.ts';
import { resolveTmuxSocket } from '../host/session/shims.ts';
import { ignoreNotFound, isApiError } from '../protocol/errors.ts';
import type { MethodName, Params, Result } from '../protocol/methods.ts';
import type { Snapshot } from '../protocol/records.ts';
import { applyKeyBindings, applySynchronization, applyWindowOptions, takeKeepOpenChanges } from './apply-state.ts';
import { TmuxCommandError } from './arguments.ts';
import { DURABLE_KEY_PREFIX, hasSavedSessions, selectDurableState } from './durable-state.ts';
import { StateSchema } from './formats.ts';
import {
  createState,
  getCurrentPane,
  joinSessions,
  listSessionPanes,
  type Pane,
  type Session,
  type SessionState,
  type State,
} from './model.ts';
import type { Variables } from './variables.ts';

const LOCK = { name: 'tmux' };
const LOCK_WAIT_MS = 60_000;
const STATE_KEY = 'tmux:';
const BUFFERS_KEY_PREFIX = 'buffers-of-';

type ServerSnapshot = [Result<'session.snapshot'>, Result<'client.list'>];
/** `alive` is held by a command that keeps a server without sessions running, and `hooks` by the hook watcher. */
type LockPurpose = 'alive' | 'hooks';

const getLockName = (purpose: LockPurpose, { startedMs }: State): string => `tmux-${purpose}-${startedMs}`;
const staysWhenEmpty = ({ options }: State): boolean => options.server['exit-empty'] === 'off';

export class Server {
  state = createState();
  sessions: Session[] = [];
  /** The pid of the covey server. */
  pid = 0;
  snapshot: Snapshot | undefined;
  /** The id of the pane that an omitted target refers to. */
  currentPaneId: number | undefined;
  /** The id of the pane that the running command opened. */
  createdPaneId: number | undefined;
  exitCode = 0;
  /** Printed on standard error after the commands have run. */
  readonly warnings = new Set<string>();
  /** The session to attach to after the commands have run. */
  attachment: { sessionId: number; readOnly: boolean } | undefined;
  /** Set while a hook runs. */
  hookVariables: Variables | undefined;
  /** False in a configuration file and in an event's hook, whose commands have no terminal and no output. */
  hasClient = true;
  /** The state was read from the durable note, because the machine or the covey server has been restarted. */
  isRestored = false;
  private isAliveWithoutSessions = false;
  private lockClient: Client | undefined;
  private readonly heldLocks = new Map<LockPurpose, { name: string; client: Client }>();
  private savedJson: string | undefined;
  private durableJson: string | undefined;
  private sessionEnded: Promise<void> | undefined;
  private readonly key: string;

  constructor(
    readonly host: TmuxHost,
    readonly socket: string,
  ) {
    this.key = STATE_KEY + socket;
    // Ignore a TMUX_PANE that was set by a real tmux server.
    const isInsideTmuxPane =
      host.server.insidePane && process.env.TMUX && resolveTmuxSocket(undefined, undefined) === socket;
    const [, id] = (isInsideTmuxPane && /^%(\d+)$/.exec(process.env.TMUX_PANE ?? '')) || [];
    this.currentPaneId = id === undefined ? undefined : Number(id);
  }

  get panes(): Pane[] {
    return this.sessions.flatMap(listSessionPanes);
  }

  get markedPane(): Pane | undefined {
    return this.findPaneById(this.state.markedPane);
  }

  get buffersKey(): string {
    return BUFFERS_KEY_PREFIX + this.key;
  }

  get configPaths(): string[] {
    return this.state.configFiles ?? listTmuxConfigPaths(process.env.HOME ?? homedir(), process.env.XDG_CONFIG_HOME);
  }

  get isOpen(): boolean {
    return this.lockClient?.isClosed === false;
  }

  get isRunning(): boolean {
    return this.sessions.length > 0 || this.isAliveWithoutSessions || staysWhenEmpty(this.state);
  }

  findPaneById(id: number | undefined): Pane | undefined {
    return id === undefined ? undefined : this.panes.find(({ state }) => state.id === id);
  }

  getEnvironmentVariable(name: string, session?: SessionState): string | undefined {
    const layers = [session?.env, session?.hiddenEnv, this.state.env, this.state.hiddenEnv, process.env];
    return layers.find((env) => env && Object.hasOwn(env, name))?.[name] ?? undefined;
  }

  call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    return callWithRetry(() => this.host.connect(), method, params);
  }

  print(text: string): void {
    if (this.hasClient) this.host.print(text);
  }

  createNotRunningError(): TmuxCommandError {
    return new TmuxCommandError(
      this.savedJson === undefined
        ? `error connecting to ${this.socket} (No such file or directory)`
        : `no server running on ${this.socket}`,
    );
  }

  /** Starts the covey server if `isRequired`, or if it has saved sessions of this socket. */
  async connect(isRequired: boolean): Promise<void> {
    // A program that calls tmux while its pane is being hung up must not start the server that is stopping.
    const canRestore = (): boolean =>
      !this.host.server.insidePane && hasSavedSessions(this.host, this.key, this.socket);
    if (isRequired || canRestore()) await this.host.start();
  }

  /** Acquires the lock that excludes other tmux commands, and reads the state. */
  async open(): Promise<void> {
    if (this.isOpen) return;
    // If the covey server has restarted since the previous command, save that command's changes first.
    await this.release();
    const [, pong] = await Promise.all([
      this.call('lock.acquire', { ...LOCK, timeout_ms: LOCK_WAIT_MS }),
      this.call('ping', {}),
    ]).catch((error) => Promise.reject(isApiError(error, 'server_not_running') ? this.createNotRunningError() : error));
    const lockClient = await this.host.connect();
    this.pid = pong.server.pid;
    const [{ value }, durableNote, serverSnapshot] = await Promise.all([
      this.call('note.get', { key: this.key }),
      this.call('note.get', { key: DURABLE_KEY_PREFIX + this.key }),
      this.fetchSnapshot(),
    ]);
    const json = value ?? durableNote.value;
    // `lockClient` stays unset if this throws, so that an unreadable note is not overwritten.
    this.state = json ? parseJson(StateSchema, json, `note ${this.key}`) : createState();
    this.lockClient = lockClient;
    this.savedJson = value;
    this.durableJson = durableNote.value;
    this.applySnapshot(serverSnapshot);
    this.isRestored = value === undefined && this.sessions.length > 0;
    this.isAliveWithoutSessions = Boolean(value) && this.sessions.length === 0 && (await this.isLockHeld('alive'));
  }

  /** Replaces the state of a server that is not running with a new one. */
  async start(configFiles: string[] | undefined): Promise<void> {
    await this.deleteEndedServerNotes();
    this.state = { ...createState(), configFiles };
  }

  /** Ends the server even if `exit-empty` is off. Its sessions must have been closed. */
  stop(): void {
    this.state = createState();
    this.isAliveWithoutSessions = false;
  }

  async refresh(): Promise<void> {
    const markedWindow = this.markedPane?.window.state;
    this.applySnapshot(await this.fetchSnapshot());
    // As in tmux, a pane loses the mark when it leaves its window.
    if (this.markedPane?.window.state !== markedWindow) this.state.markedPane = undefined;
  }

  /** Switches `clients` to the current pane of `session`. */
  async showCurrentPane(session: Session, clients = session.clients): Promise<void> {
    const { pane_id } = getCurrentPane(session).info;
    for (const { client_id } of clients) await this.call('client.show', { client_id, pane_id });
  }

  /** Returns whether this process holds the lock now. */
  async tryLock(purpose: LockPurpose, state = this.state): Promise<boolean> {
    const name = getLockName(purpose, state);
    if (this.holdsLock(purpose, name)) return true;
    const isAcquired = await this.acquireLockIfFree(name);
    if (isAcquired) this.heldLocks.set(purpose, { name, client: await this.host.connect() });
    return isAcquired;
  }

  async releaseLock(purpose: LockPurpose): Promise<void> {
    const lock = this.heldLocks.get(purpose);
    this.heldLocks.delete(purpose);
    if (lock && !lock.client.isClosed) await this.call('lock.release', { name: lock.name });
  }

  async isLockHeld(purpose: LockPurpose, state = this.state): Promise<boolean> {
    const name = getLockName(purpose, state);
    if (this.holdsLock(purpose, name) || !(await this.acquireLockIfFree(name))) return true;
    await this.call('lock.release', { name });
    return false;
  }

  /** Lets other tmux commands run while this one waits. They find the server running even if it has no session. */
  async suspend(): Promise<void> {
    if (this.isOpen && this.sessions.length === 0) {
      await this.tryLock('alive');
      this.isAliveWithoutSessions = true;
    }
    await this.release();
  }

  async close(): Promise<void> {
    if (this.heldLocks.has('alive') && this.isOpen) {
      await this.releaseLock('alive');
      this.isAliveWithoutSessions = false;
    }
    await this.release();
  }

  /** Releases the lock and waits until another command changes the state or the last session may have ended. */
  async waitForChange(): Promise<void> {
    await this.release();
    const client = await this.host.connect();
    const waitForNote = (params: Omit<Params<'note.wait'>, 'key'>): Promise<unknown> =>
      client
        .call('note.wait', { key: this.key, ...params })
        .catch((error) => isApiError(error, 'connection_lost') || ignoreNotFound(error));
    const workspace_id = this.sessions[0]?.workspaceId;
    // This note is never set on a workspace, so the wait ends only when the workspace closes.
    if (workspace_id)
      this.sessionEnded ??= waitForNote({ workspace_id }).then(() => {
        this.sessionEnded = undefined;
      });
    await Promise.race([...(this.sessionEnded ? [this.sessionEnded] : []), waitForNote({ value: this.savedJson })]);
  }

  /** Saves the state and releases the lock. New panes stay open until now, as a later command may set remain-on-exit. */
  private async release(): Promise<void> {
    if (!this.lockClient) return;
    const keepOpenChanges = takeKeepOpenChanges(this);
    await applyKeyBindings(this);
    await applyWindowOptions(this);
    await applySynchronization(this);
    await this.save();
    await Promise.all(keepOpenChanges.map((change) => this.call('pane.keep_open', change).catch(ignoreNotFound)));
    if (!this.lockClient.isClosed) this.lockClient.send('lock.release', LOCK);
    this.lockClient = undefined;
  }

  private async save(): Promise<void> {
    const value = this.isRunning ? stringifyJson(StateSchema, this.state) : this.savedJson && '';
    const durableValue =
      this.sessions.length > 0 ? stringifyJson(StateSchema, selectDurableState(this.state)) : undefined;
    await Promise.all([
      value === this.savedJson || this.call('note.set', { key: this.key, value }),
      durableValue === this.durableJson ||
        this.call('note.set', { key: DURABLE_KEY_PREFIX + this.key, value: durableValue, durable: true }),
    ]);
    this.savedJson = value;
    this.durableJson = durableValue;
  }

  private holdsLock(purpose: LockPurpose, name: string): boolean {
    const lock = this.heldLocks.get(purpose);
    return lock?.name === name && !lock.client.isClosed;
  }

  private acquireLockIfFree(name: string): Promise<boolean> {
    return this.call('lock.acquire', { name, timeout_ms: 0 }).then(
      () => true,
      (error) => (isApiError(error, 'timeout') ? false : Promise.reject(error)),
    );
  }

  private fetchSnapshot(): Promise<ServerSnapshot> {
    return Promise.all([this.call('session.snapshot', {}), this.call('client.list', {})]);
  }

  private applySnapshot([{ snapshot }, { clients }]: ServerSnapshot): void {
    this.snapshot = snapshot;
    this.sessions = joinSessions(this.state, snapshot, clients);
  }

  /** Returns false for unparsable `json`, which may belong to a running server of another covey version. */
  private async hasEnded(json: string): Promise<boolean> {
    if (!json) return true;
    let state: State;
    try {
      state = parseJson(StateSchema, json, 'note');
    } catch {
      return false;
    }
    const hasSession = this.snapshot?.workspaces.some(({ workspace_id }) => workspace_id in state.sessions);
    return !hasSession && !staysWhenEmpty(state) && !(await this.isLockHeld('alive', state));
  }

  private async deleteEndedServerNotes(): Promise<void> {
    for (const prefix of [STATE_KEY, DURABLE_KEY_PREFIX + STATE_KEY])
      for (const { key, value } of (await this.call('note.list', { prefix })).notes)
        if (await this.hasEnded(value))
          await Promise.all(
            [key, BUFFERS_KEY_PREFIX + key].map((endedKey) => this.call('note.set', { key: endedKey })),
          );
    this.savedJson = undefined;
    this.durableJson = undefined;
  }
}
