/** Command declarations, which drive parsing, help, completion and the reference. */
import type { CliForm } from '../protocol/method.ts';
import type { MethodName } from '../protocol/methods.ts';
import type { Invocation } from './invocation.ts';

export interface Option {
  /** Defaults to a string. `pairs` collects repeated `NAME=VALUE` arguments into an object. */
  type?: 'boolean' | 'number' | 'integer' | 'json' | 'pairs';
  /** Whether the option may be repeated. */
  list?: boolean;
  choices?: readonly string[];
  required?: boolean;
  /** Needed only if the flag name cannot be derived from the option's key. */
  flag?: string;
  help?: string;
}

/** Options by key. Every option is a flag; those listed in `positional` are also accepted as positional arguments. */
export type Options = Readonly<Record<string, Option>>;
export type Values = Record<string, unknown>;

export interface CommandModule {
  /** Resolves to the exit code, or to undefined for exit code 0. */
  run(invocation: Invocation<never>): Promise<unknown>;
}

export interface Command extends Omit<CliForm, 'command' | 'flags'> {
  name: string;
  summary: string;
  options?: Options;
  /** Omits the command from help, completion and the reference. */
  hidden?: boolean;
  /** Disables argument parsing; the command receives its arguments in `values.args`. */
  raw?: boolean;
  /** The method that is called with the parsed values as its parameters, unless `load` returns a module. */
  method?: MethodName;
  /** Converts `values` to a request if they differ from the method's parameters. */
  toRequest?(values: Values): { method?: MethodName; params: Values };
  /** Imports the command's module. Returns undefined if calling `method` is sufficient for `values`. */
  load?(values: Values): Promise<CommandModule> | undefined;
}

/** Changes to a command derived from the method table. An option set to null is removed. */
export type CommandPatch = Partial<Omit<Command, 'name' | 'options'>> & { options?: Record<string, Option | null> };

/** Applies a `CommandPatch` to the method table's command whose name is `overrides`. */
export type MethodOverride = CommandPatch & { overrides: string };

/** An entry in a group's `commands.ts`. */
export type Declaration = Command | MethodOverride;

/** Builds a `load` for a module that exports several handlers instead of one `run`. */
export const loadHandler =
  <Name extends string>(loadModule: () => Promise<Record<NoInfer<Name>, CommandModule['run']>>, exportName: Name) =>
  async (): Promise<CommandModule> => ({ run: (await loadModule())[exportName] });

export const createSwitch = (help: string): Option => ({ type: 'boolean', help });

export const GLOBAL_OPTIONS: Options = {
  session: { help: 'Use the server of this named session.' },
  socket: { help: 'Use the server at this socket.' },
  remote: { help: 'Use covey on this ssh host, or on a host named in the settings.' },
  via: { help: 'Use covey through this command, such as `docker exec -i NAME`.' },
  json: createSwitch('Print JSON, also on a terminal.'),
  help: createSwitch('Describe the command.'),
};

/** `workspace_id` is `--workspace`, and `timeout_ms` is `--timeout`. */
export const getFlagName = (key: string, option: Option): string =>
  option.flag ?? key.replace(/_(id|ms)$/, '').replaceAll('_', '-');

export const takesNoValue = (option: Option | undefined): boolean => option?.type === 'boolean' && !option.list;

export const getPositionalKey = (positional: string): string => positional.replace(/\.\.\.$/, '');

/** A usage error causes exit code 2; every other error causes exit code 1. */
export const createUsageError = (message: string): Error => Object.assign(new Error(message), { name: 'UsageError' });
