import type { Invocation } from '../../invocation.ts';

export function run(invocation: Invocation): Promise<unknown> {
  const { program, command, values, json, server } = invocation;
  const call = invocation.call.bind(invocation);
  return program.runQueue(command.name.slice('queue '.length), {
    values,
    json,
    server,
    launcher: program.launcher,
    call,
  });
}
