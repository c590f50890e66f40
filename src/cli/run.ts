/** Runs a command line. Exit codes match Herdr's: 1 for a failure, 2 for a usage error. */
import { getErrorMessage } from '../base/text.ts';
import { describeTruncation } from '../client/truncation.ts';
import { isApiError } from '../protocol/errors.ts';
import type { MethodName } from '../protocol/methods.ts';
import type { PaneRead } from '../protocol/records.ts';
import { type CommandMatch, findCommand, listGroupCommands } from './args/find-command.ts';
import { parseValues } from './args/parse.ts';
import { commands } from './catalog.ts';
import type { Command } from './command.ts';
import { getReplyId, Invocation, type Program } from './invocation.ts';
import { isTerminal, printError, printLine, printSync, toJson } from './output/print.ts';

const getProgramName = ({ asHerdr }: Program): string => (asHerdr ? 'herdr' : 'covey');

async function callMethod(invocation: Invocation): Promise<void> {
  const { command, values, program } = invocation;
  const { method = command.method, params } = command.toRequest?.(values) ?? { params: values };
  if (program.asHerdr && method === 'pane.move') params.focus ??= true;
  const result = await invocation.call(method as MethodName, params);
  if (invocation.json || !command.prints) await invocation.printResult(result);
  else if (command.prints === 'text') {
    const { read } = result as { read: PaneRead };
    printSync(read.text);
    const message = describeTruncation(read, params.lines as number | undefined);
    if (message) printError({ message });
  }
  const { incomplete_pane_ids, incomplete_conversation_ids } = result as Partial<
    Record<`incomplete_${string}`, string[]>
  >;
  if (incomplete_conversation_ids)
    printError({ message: `incomplete: only a part of ${incomplete_conversation_ids.join(', ')} could be searched` });
  if (incomplete_pane_ids)
    printError({
      message: `incomplete: the oldest lines of ${incomplete_pane_ids.join(', ')} were evicted from history`,
    });
}

async function reportFailure(error: unknown, program: Program, command: Command, json: boolean): Promise<number> {
  if (error instanceof Error && error.name === 'UsageError') {
    const { formatUsage } = await import('./reference/help.ts');
    printError({ message: error.message, hint: `usage: ${formatUsage(getProgramName(program), command)}` });
    return 2;
  }
  if (!isApiError(error)) printError({ message: getErrorMessage(error) });
  else if (!json && !program.asHerdr && isTerminal(2)) printError(error);
  else process.stderr.write(`${toJson({ id: getReplyId(command), error })}\n`);
  return 1;
}

async function printHelp(program: Program, name: string): Promise<number> {
  printLine((await import('./reference/help.ts')).formatHelp(getProgramName(program), commands, name));
  return 0;
}

async function printGroupHelp(
  program: Program,
  { name, nextArg, remainingArgs }: CommandMatch,
  isHelpRequested: boolean,
): Promise<number> {
  const { formatHelp, formatUnknownCommand } = await import('./reference/help.ts');
  if (nextArg !== undefined)
    printError({ message: formatUnknownCommand(getProgramName(program), commands, name, nextArg) });
  else if (isHelpRequested || remainingArgs.includes('--help') || remainingArgs.includes('-h'))
    return printHelp(program, name);
  else process.stderr.write(`${formatHelp(getProgramName(program), commands, name)}\n`);
  return 2;
}

export async function runCommandLine(program: Program, args: readonly string[]): Promise<number> {
  const isHelpRequested = args[0] === 'help';
  const match = findCommand(commands, isHelpRequested ? args.slice(1) : args);
  const { name, nextArg, remainingArgs } = match;
  const command = name || nextArg !== undefined ? match.command : commands.find((other) => other.name === 'attach');
  const isMistypedSubcommand =
    nextArg !== undefined && listGroupCommands(commands, name).length > 1 && !command?.positional;
  if (!command || isHelpRequested || isMistypedSubcommand) return printGroupHelp(program, match, isHelpRequested);

  let invocation: Invocation | undefined;
  try {
    const { remote, via, ...values } = parseValues(command, remainingArgs, program.asHerdr);
    if (values.help) return await printHelp(program, name);
    if ((remote ?? via) !== undefined && !program.bridged) {
      return await (await import('./remote/run.ts')).runRemotely(program, command, { remote, via, ...values }, args);
    }
    if (values.socket === undefined) values.session ??= program.bridged?.session;
    invocation = new Invocation(program, commands, command, values);
    const module = await command.load?.(values);
    const result = await (module ? module.run(invocation as never) : callMethod(invocation));
    return typeof result === 'number' ? result : 0;
  } catch (error) {
    const annotatedError = invocation ? await invocation.connector.annotateError(error) : error;
    return await reportFailure(annotatedError, program, command, invocation?.json ?? false);
  } finally {
    await invocation?.end();
  }
}
