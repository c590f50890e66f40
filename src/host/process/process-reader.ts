/** The queries about processes that Linux and macOS answer differently. */

export interface JobProcess {
  pid: number;
  name: string;
  argv: string[];
  /** True if `argv` was split at spaces, so its argument boundaries may be wrong. */
  isArgvSplit?: boolean;
  /** True if `argv` may lack arguments from the first one of the form `NAME=value` onwards. */
  isArgvTruncated?: boolean;
  cwd?: string;
  /** The agent kind from COVEY_AGENT or HERDR_AGENT in the process's environment. */
  agentHint?: string;
}

export interface Job {
  groupId: number;
  /** The process group leader is first. */
  processes: JobProcess[];
}

export interface Ancestor {
  pid: number;
  parent: number;
  group: number;
  name: string;
  argv: string[];
  /** The session id, which only Linux reports. */
  session?: number;
  /** COVEY_TERMINAL_ID in the initial environment. */
  terminalId?: string;
  paneMark?: number;
  /** Set only where there is no pane mark: the process is this user's, and no variable shows what started it. */
  hasUnknownOrigin?: boolean;
}

export interface ProcessRow {
  pid: number;
  parent: number;
  /** The session id. On macOS, where `ps` does not report it, the process group id. */
  session: number;
  name: string;
  /** The start time. Together with `pid` it identifies a process uniquely, even if the pid is reused. */
  started: string;
  ageMs: number;
  cpuMs: number;
  memoryBytes: number;
}

/** The pane in which a process, or an ancestor of it, was started. */
export interface ProcessOrigin {
  socket?: string;
  terminalId?: string;
  paneId?: string;
}

export interface Listener {
  pid: number;
  port: number;
}

export type Environment = Record<string, string>;

export interface ProcessReader {
  /** The level and name of the socket option whose value starts with the peer's pid. */
  peerPidOption: [level: number, name: number];
  /** False if `readEnvironment` may omit variables that the process has. */
  isEnvironmentComplete: boolean;
  /** Reads the rows of `pids`, or of all processes if `pids` is undefined. */
  readProcesses(pids?: number[]): Promise<ProcessRow[]>;
  /** Returns at least the rows of `rootPid` and its descendants. */
  readTreeRowsSync(rootPid: number): ProcessRow[];
  /** Returns at least the rows of `rootPids` and their descendants, as a promise if reading them needs a subprocess. */
  readTreeRows(rootPids: number[]): ProcessRow[] | Promise<ProcessRow[]>;
  /** Distinguishes the process from others with the same `pid`. Undefined if it has exited or is a zombie. */
  readStartTime(pid: number): string | undefined;
  /** Returns at least the working directories of `pids`. */
  readWorkingDirectories(pids: number[]): Promise<[pid: number, string | undefined][]>;
  /** Returns at least the listening TCP sockets of `pids`. */
  readListeners(pids: number[]): Promise<Listener[]>;
  /** Returns those of `pids` that have a connection, or hold a PTY's master side as a terminal multiplexer does. */
  findConnectedPids(pids: number[]): Promise<Set<number>>;
  /** Returns bash commands that set the `paneMark` of the shell and its descendants. */
  buildPaneMarkCommands(terminalId: string | undefined): string[];
  readEnvironments(pids: number[]): Promise<[pid: number, Environment | undefined][]>;
  /** Returns the initial environment of `pid`, or undefined if it cannot be read. */
  readEnvironment(pid: number): Environment | undefined;
  readCommandLine(pid: number): string;
  /** Returns the foreground process group of the terminal of `pid`, or undefined if reading it needs a subprocess. */
  readForegroundGroup(pid: number): number | undefined;
  readForegroundJob(pid: number): Promise<Job | undefined>;
  /** The returned function may answer from a snapshot, so use it for one traversal only. */
  createAncestorReader(): (pid: number) => Ancestor | undefined;
}

export const getAgentHint = (env: Environment | undefined): string | undefined =>
  env?.COVEY_AGENT || env?.HERDR_AGENT || undefined;
