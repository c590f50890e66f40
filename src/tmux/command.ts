import type { Arguments } from './arguments.ts';
import type { Server } from './server.ts';

export interface ParsedCommand {
  name: string;
  command: Command;
  args: Arguments;
}

/** What a command needs to handle other commands. */
export interface ScriptRunner {
  /** Acquires the lock again after `Server.suspend`. */
  open(): Promise<void>;
  /** Splits `script` into the argv of each command. */
  splitScript(script: string): string[][];
  /** Resolves aliases. Throws if a command is invalid or unsupported. */
  parseCommands(commands: string[][]): ParsedCommand[];
  /** `path` names the file that `script` came from. With `isDryRun`, the commands are only checked. */
  runScript(script: string, path?: string, isDryRun?: boolean): Promise<void>;
  runHook(name: string, paneId: number | undefined): Promise<void>;
}

export interface Command {
  alias?: string;
  /** The supported flags, as a getopt string. */
  flags: string;
  /** Flags that tmux supports and covey does not. */
  unsupportedFlags?: string;
  /** The minimum and maximum number of positional arguments. Defaults to [0, 0]. */
  argCountRange?: [number, number];
  startsServer?: true;
  run(server: Server, args: Arguments, runner: ScriptRunner): unknown;
}

export type Commands = Record<string, Command>;

export const ANY_ARG_COUNT: [number, number] = [0, Number.POSITIVE_INFINITY];
