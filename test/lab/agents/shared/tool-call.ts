import type { ToolCall } from '../../lib/types.ts';

/** Parses the `NAME JSON` that follows the `call-tool` keyword. */
export function parseToolCall(argument: string): ToolCall {
  const [name = '', ...jsonParts] = argument.split(' ');
  return { name, input: JSON.parse(jsonParts.join(' ')) };
}
