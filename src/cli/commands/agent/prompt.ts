import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { ApiError } from '../../../protocol/errors.ts';
import type { Status } from '../../../protocol/status.ts';
import { MAX_REQUEST_BYTES } from '../../../protocol/wire.ts';
import { createUsageError } from '../../command.ts';
import type { Invocation } from '../../invocation.ts';
import { isTerminal } from '../../output/print.ts';

interface PromptOptions {
  target: string;
  text?: string;
  file?: string;
  queue?: boolean;
  wait?: boolean;
  until?: Status[];
  timeout_ms?: number;
}

async function readPrompt(source: Readable, name: string): Promise<string> {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of source) {
    chunks.push(chunk);
    byteCount += chunk.length;
    if (byteCount > MAX_REQUEST_BYTES) throw new ApiError('request_too_large', `${name} is larger than 8 MiB`);
  }
  const content = Buffer.concat(chunks);
  if (content.includes(0) || !isUtf8(content)) throw new ApiError('invalid_params', `${name} is not UTF-8 text`);
  // A final line break would leave an empty line in the agent's input box.
  return new TextDecoder().decode(content).replace(/\r\n?/g, '\n').trimEnd();
}

function resolvePrompt({ text, file }: PromptOptions): string | Promise<string> {
  if (text !== undefined && file !== undefined) throw createUsageError('specify TEXT or --file, not both');
  if (text !== undefined && text !== '-') return text;
  if (file !== undefined && file !== '-') return readPrompt(createReadStream(file), file);
  if (!text && !file && isTerminal(0)) throw createUsageError('specify TEXT, --file or standard input');
  return readPrompt(process.stdin, 'standard input');
}

export async function run(invocation: Invocation<PromptOptions>): Promise<void> {
  const { target, queue, wait, until, timeout_ms } = invocation.values;
  if (!wait && (until || timeout_ms !== undefined)) throw createUsageError('--until and --timeout need --wait');
  const params = {
    target,
    text: await resolvePrompt(invocation.values),
    queue,
    wait: wait ? { until, timeout_ms } : undefined,
  };
  await invocation.printResult(await invocation.call('agent.prompt', params));
}
