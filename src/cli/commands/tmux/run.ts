import type { Invocation } from '../../invocation.ts';
import { isTerminal, printSync } from '../../output/print.ts';
import { attach } from '../attach/run.ts';

export function run(invocation: Invocation<{ args: string[] }>): Promise<number> {
  const { command, values, program, server } = invocation;
  return program.runTmux(command.name === 'tmux' ? 'command' : 'shim', values.args, {
    launcher: program.launcher,
    server,
    print: printSync,
    hasTerminal: () => isTerminal(0) && isTerminal(1),
    start: () => invocation.connect({ start: true }),
    connect: () => invocation.reconnect(),
    attach: (pane_id, read_only) => attach(invocation, { pane_id, read_only, untilWorkspaceCloses: true }),
  });
}
