/** The remote side of `--remote` and `--via`. */

import { homedir } from 'node:os';
import { pipeline } from 'node:stream/promises';
import { parseJson, stringifyJson } from '../../../base/schema.ts';
import { getErrorMessage } from '../../../base/text.ts';
import { GREETING_PREFIX, type Greeting, HEARTBEAT_BYTE, HEARTBEAT_INTERVAL_MS } from '../../../protocol/bridge.ts';
import { BridgeRequestSchema, GreetingSchema } from '../../../protocol/bridge-format.ts';
import { ApiError, isApiError } from '../../../protocol/errors.ts';
import { BUILD } from '../../../protocol/version.ts';
import { Invocation } from '../../invocation.ts';
import { assumeTerminals, printSync } from '../../output/print.ts';
import { runCommandLine } from '../../run.ts';
import { prepareView } from './run.ts';

function sendGreeting(extraFields: Partial<Greeting> = {}): void {
  const greeting: Greeting = {
    build: BUILD,
    home: homedir(),
    now_ms: Date.now(),
    ssh_agent: process.env.SSH_AUTH_SOCK,
    ...extraFields,
  };
  printSync(`${GREETING_PREFIX}${stringifyJson(GreetingSchema, greeting)}\n`);
}

export async function run({ program, commands, command, values }: Invocation<{ request: string }>): Promise<number> {
  const request = parseJson(BridgeRequestSchema, values.request, 'request');
  const { words: args, terminals = [], session, socket, start = false, target } = request;
  if (args) {
    assumeTerminals(terminals);
    sendGreeting();
    // Without a terminal, no signal reports that the client has disconnected, but a heartbeat write fails.
    process.stderr.on('error', () => process.exit(1));
    process.stderr.write(HEARTBEAT_BYTE);
    setInterval(() => process.stderr.write(HEARTBEAT_BYTE), HEARTBEAT_INTERVAL_MS).unref();
    return runCommandLine({ ...program, bridged: { session } }, args);
  }
  const invocation = new Invocation(program, commands, command, { session, socket });
  try {
    const pane_id = await prepareView(invocation, target, start);
    const server = await invocation.connector.open();
    sendGreeting({ pane_id });
    process.stdin.pipe(server);
    process.stdin.on('close', () => server.destroy());
    await pipeline(server, process.stdout, { end: false }).catch(() => {});
    process.stdin.destroy();
    return 0;
  } catch (thrown) {
    const error = await invocation.connector.annotateError(thrown);
    sendGreeting({ error: isApiError(error) ? error : new ApiError('internal_error', getErrorMessage(error)) });
    return 1;
  } finally {
    await invocation.close();
  }
}
