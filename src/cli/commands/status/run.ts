import { isInInbox } from '../../../protocol/attention.ts';
import { isApiError } from '../../../protocol/errors.ts';
import { formatAttentionCount } from '../../../protocol/naming.ts';
import { HERDR_PROTOCOL, HERDR_VERSION, VERSION, WIRE_VERSION } from '../../../protocol/version.ts';
import type { Invocation } from '../../invocation.ts';
import { printJson, printLine } from '../../output/print.ts';

type StatusInvocation = Invocation<{ part?: 'server' | 'client'; line?: boolean }>;

function ignoreServerNotRunning(error: unknown): undefined {
  if (!isApiError(error, 'server_not_running')) throw error;
  return undefined;
}

/** Prints an empty line if no agent needs attention, so that a status bar shows nothing. */
async function printWaitingCount(invocation: StatusInvocation): Promise<void> {
  const agentList = await invocation.call('agent.list', {}).catch(ignoreServerNotRunning);
  const waitingCount = agentList?.agents.filter(isInInbox).length ?? 0;
  printLine(waitingCount === 0 ? '' : formatAttentionCount(waitingCount));
}

async function describeServer(invocation: StatusInvocation): Promise<object> {
  const { socket, session, reason } = invocation.server;
  const pong = await invocation.call('ping', {}).catch(ignoreServerNotRunning);
  return {
    status: pong ? 'running' : 'not_running',
    running: Boolean(pong),
    session: pong?.server.session ?? session,
    socket,
    chosen: reason,
    pid: pong?.server.pid ?? null,
    covey_version: pong?.server.version ?? null,
    version: pong?.version ?? null,
    protocol: pong?.protocol ?? null,
    capabilities: pong?.capabilities ?? null,
    compatible: pong ? pong.server.wire === WIRE_VERSION : null,
    restart_needed: pong ? pong.server.version !== VERSION : false,
  };
}

const DISPLAY_KEYS: Record<string, string> = {
  version: 'herdr_api',
  protocol: 'herdr_protocol',
  covey_version: 'version',
};

function formatFields(part: object, isHumanReadable: boolean): string[] {
  return Object.entries(part)
    .filter(([key, value]) => key !== 'running' && typeof value !== 'object')
    .map(
      ([key, value]) =>
        `${(isHumanReadable && DISPLAY_KEYS[key]) || key}: ${key === 'status' ? value.replace('_', ' ') : value}`,
    );
}

export async function run(invocation: StatusInvocation): Promise<void> {
  const { part, line } = invocation.values;
  const { isHumanReadable } = invocation;
  if (line) return printWaitingCount(invocation);
  const client = {
    covey_version: VERSION,
    version: HERDR_VERSION,
    protocol: HERDR_PROTOCOL,
    binary: invocation.program.launcher,
  };
  const parts = { client, server: part === 'client' ? {} : await describeServer(invocation) };
  if (invocation.json) {
    const update = { restart_needed: 'restart_needed' in parts.server && parts.server.restart_needed };
    return printJson(part ? parts[part] : { ...parts, update });
  }
  const sections = Object.entries(parts).map(([name, fields]) =>
    [`${name}:`, ...formatFields(fields, isHumanReadable)].join('\n  '),
  );
  printLine((part ? formatFields(parts[part], isHumanReadable) : sections).join('\n'));
}
