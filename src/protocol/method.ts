import * as z from 'zod';

/** The mapping from a method to a CLI command. Each parameter is also a flag: `workspace_id` is `--workspace`. */
export interface CliForm {
  /** Defaults to the method's name: `pane.send_text` is `pane send-text`. */
  command?: string;
  /**
   * Positional parameters in order. If the last name ends in `...`, it takes the remaining arguments: joined for a
   * string parameter, unchanged for a list.
   */
  positional?: readonly string[];
  /** The last argument is typed into a pane, so values in it that resemble flags are treated as text. */
  verbatim?: true;
  /** The list parameter that takes the arguments after `--`. */
  trailing?: string;
  /** Flag names by parameter, for flags that are not derived from the parameter name. */
  flags?: Readonly<Record<string, string>>;
  /** What the command prints. By default it prints the reply. */
  prints?: 'text' | 'nothing';
  /** The command starts a server if none is running. */
  startsServer?: true;
}

export interface Method<Params extends z.ZodObject = z.ZodObject, Result extends z.ZodType = z.ZodType>
  extends ClientPolicy {
  summary: string;
  /** A `read` method changes nothing, so it is safe to retry and is available to read-only clients. */
  effect: 'read' | 'write';
  params: Params;
  result: Result;
  cli?: CliForm | false;
  /** The method is exposed as an MCP tool. */
  tool?: true;
  /** The handler saves its progress before acting, so a call that is repeated after a crash continues. */
  resumable?: WaitCondition;
  /** Where the method opens a pane. A call from a script is rejected while that workspace is low on memory. */
  opensPane?: 'new-workspace' | 'target-workspace';
  /** Served to a client of any version, because it is needed to resolve a version mismatch. */
  versionIndependent?: true;
}

/** With `if-waiting`, a policy applies only to calls that set the parameter `wait`. */
export type WaitCondition = true | 'if-waiting';

/** The policies that clients apply. */
export interface ClientPolicy {
  /** The call may span any number of server restarts, so the client retries it without limit. */
  longRunning?: WaitCondition;
  /** `timeout_ms` has a minimum, so a repeated call gets the whole timeout again. */
  restartsTimeout?: true;
  /** Without a target workspace, tab or pane, `cwd` defaults to the caller's working directory. */
  usesCallerCwd?: true;
}

export function method<Params extends z.ZodObject, Result extends z.ZodType>(
  entry: Method<Params, Result>,
): Method<Params, Result> {
  return entry;
}

export function reply<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

export const Ok = reply('ok', {});
export const NoParams = z.object({});

export const WorkspaceRef = z.string().describe('A workspace id, such as w1, or its label.');
export const TabRef = z.string().describe('A tab id, such as w1:t1, or its label.');
export const PaneRef = z.string().describe("A pane id, such as w1:p1, its label or its agent's name.");
export const OptionalPaneRef = z
  .string()
  .optional()
  .describe('A pane id; by default the calling pane, else the focused one.');
export const AgentRef = z.string().describe("An agent's name or pane id, or a kind that only one pane runs.");
export const Label = z.string().max(1000);
export const TimeoutMs = z.int().min(0).optional().describe('The timeout in milliseconds.');
export const Focus = z.boolean().optional().describe("Move the user's focus there.");
export const Argv = z.array(z.string()).max(10_000);
export const Size = z.int().min(1).max(2000);
export const TabSize = z
  .object({ cols: Size, rows: Size })
  .optional()
  .describe('The size of the tab while no client views it.');

/**
 * Hooks send nanosecond timestamps, which JSON.parse rounds, so the connection passes such numbers as digit strings.
 */
export const Seq = z
  .union([z.number().min(0), z.string().regex(/^\d{1,20}$/)])
  .optional()
  .describe('A sequence number. The report is ignored unless it exceeds the previous one from the same source.');

/** Parameters of the program that a new pane runs. */
export const launchParams = {
  cwd: z.string().optional().describe('The working directory.'),
  env: z
    .record(z.string(), z.string().nullable())
    .optional()
    .describe('Environment variables to set; null, or a name alone on the command line, unsets one.'),
  command: Argv.optional().describe('A program and its arguments, run directly instead of a shell.'),
  keep_open: z.boolean().optional().describe('Keep the pane open after its program exits.'),
};
export type LaunchParams = z.infer<z.ZodObject<typeof launchParams>>;

export const memoryParams = {
  wait_for_memory_ms: z
    .int()
    .min(0)
    .optional()
    .describe('If memory is low, wait up to this many milliseconds for free memory.'),
};

export const metadataParams = {
  source: z.string().describe('The name of the reporting source.'),
  seq: Seq,
  ttl_ms: z.int().optional().describe('Expire the report after this many milliseconds.'),
};
export const Tokens = z.record(z.string(), z.string().nullable()).describe('Texts to show; null or blank deletes one.');

export const RecipientId = z
  .string()
  .optional()
  .describe(
    "Fail unless the pane's program and dialog are still those that the text was written for. The web page sets it.",
  );
