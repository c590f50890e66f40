/** Recovers an agent's arguments on a system that reports only their concatenation. */
import type { Manifest } from '../../detect/catalog.ts';
import type { JobProcess } from '../../host/process/foreground-job.ts';
import { splitCommand } from '../../host/process/ps.ts';
import type { Pane } from '../pane/pane.ts';
import { getResumeState } from './state.ts';

/** Call before typing `argv` at the shell of `pane`. */
export function recordTypedCommand(pane: Pane, argv: string[]): void {
  getResumeState(pane).typedArgv = argv;
}

/**
 * Recovers the boundaries of `splitArgs`, which were split at spaces, from a command that covey ran in `pane`. Returns
 * undefined if no command matches: a word of a prompt cannot be distinguished from a flag.
 */
export function findExactArgs(
  pane: Pane,
  { pid, argv: processArgv, isArgvTruncated }: JobProcess,
  { resume }: Manifest,
  splitArgs: string[],
): string[] | undefined {
  const state = getResumeState(pane);
  if (state.exactArgs?.pid === pid) return state.exactArgs.args;
  const { typedArgv, resumePlan } = state;
  state.typedArgv = undefined;
  // Flags that take no value cannot be parts of one argument, which the agent would reject as an unknown option.
  const hasOnlyFlags = splitArgs.every((arg) => resume?.flags.includes(arg));
  if (hasOnlyFlags && !isArgvTruncated && processArgv.length > 1) return splitArgs;
  // The plan may be that of an earlier process, whose arguments differed only in the truncated part.
  const exactArgs = [typedArgv, pane.launch.command, isArgvTruncated ? undefined : resumePlan?.argv]
    .map((argv) => argv?.slice(1))
    .find(
      (args) =>
        args?.length &&
        splitCommand(`agent ${args.join(' ')}`)
          .argv.slice(1)
          .join(' ') === splitArgs.join(' '),
    );
  state.exactArgs = exactArgs && { pid, args: exactArgs };
  return exactArgs;
}
