/** Checks of the selected server. */

import { setTimeout as delay } from 'node:timers/promises';
import { UNIT_MS } from '../../../base/duration.ts';
import { SessionFiles } from '../../../host/session/files.ts';
import { readClaimOwner, readLockOwner } from '../../../host/session/lock.ts';
import { listSessions } from '../../../host/session/sessions.ts';
import { isKilledAtLogout, readCgroupKind, readLogoutPolicy } from '../../../host/system/logout.ts';
import { formatDrift } from '../../../protocol/drift.ts';
import { isApiError } from '../../../protocol/errors.ts';
import type { Result } from '../../../protocol/methods.ts';
import { BUILD, describeVersionSkew } from '../../../protocol/version.ts';
import type { Invocation } from '../../invocation.ts';
import { createNote, createOk, createProblem, type Finding } from './finding.ts';

export type ServerInfo = { server: Result<'ping'>['server']; health: Result<'server.health'> };

const RESPONSE_TIMEOUT_MS = 5000;
const INACTIVE_DAYS = 7;
/** Descriptors reserved for connections, file watchers and child processes. */
const RESERVED_DESCRIPTORS = 200;

export async function queryServer(invocation: Invocation): Promise<ServerInfo | 'stopped' | 'unresponsive'> {
  const fetchServerInfo = async (): Promise<ServerInfo | 'stopped'> => {
    try {
      const client = await invocation.connect();
      return { server: (await client.call('ping', {})).server, health: await client.call('server.health', {}) };
    } catch (error) {
      if (isApiError(error, 'server_not_running')) return 'stopped';
      throw error;
    }
  };
  return Promise.race([fetchServerInfo(), delay(RESPONSE_TIMEOUT_MS, 'unresponsive' as const, { ref: false })]);
}

export async function checkServer(
  { server }: Invocation,
  response: ServerInfo | 'stopped' | 'unresponsive',
): Promise<Finding[]> {
  const { socket, session, reason } = server;
  const files = new SessionFiles(session);
  const otherSessions = (await listSessions()).filter((other) => other.running && other.socket_path !== socket);
  const description = `session ${session} at ${socket}, chosen ${reason}`;
  const otherSessionNotes =
    otherSessions.length > 0 ? [createNote(`also running: ${otherSessions.map(({ name }) => name).join(', ')}`)] : [];
  if (typeof response === 'object')
    return [createOk(`${description}; pid ${response.server.pid}`), ...otherSessionNotes];
  const pid = readLockOwner(files.directory);
  if (pid) {
    const remedy = `\`kill -9 ${pid}\` restarts the server; its panes continue to run`;
    return [createProblem(`${description}, has a server that does not respond`, remedy), ...otherSessionNotes];
  }
  if (readClaimOwner(files.holder)) {
    return [
      createProblem(`${description}, has running panes, but its server crashes repeatedly`, `see ${files.log}`),
      ...otherSessionNotes,
    ];
  }
  return [createNote(`${description}, is not running`, '`covey` starts it'), ...otherSessionNotes];
}

export function checkVersions({ server }: ServerInfo): Finding {
  const skew = describeVersionSkew(BUILD, server);
  if (!skew) return createOk(`this command and the server are covey ${BUILD.version}`);
  return (server.wire === BUILD.wire ? createNote : createProblem)(skew.problem, skew.remedy);
}

export function checkRecovery({ health: { holder_pid, problems, log } }: ServerInfo): Finding[] {
  const holderFindings = holder_pid
    ? [createOk(`holder ${holder_pid} preserves the panes if the server crashes; the log is ${log}`)]
    : [];
  return [...holderFindings, ...problems.map((message) => createProblem(message, `see ${log}`))];
}

export const checkUnresumedAgents = ({ health: { panes } }: ServerInfo): Finding[] =>
  panes.flatMap(({ pane_id, unresumed_agent }) =>
    unresumed_agent
      ? createNote(
          `${unresumed_agent} in ${pane_id} has not been resumed`,
          `the pane says why; \`covey pane resume ${pane_id}\` runs it`,
        )
      : [],
  );

export const checkDrift = ({ health: { panes } }: ServerInfo): Finding[] =>
  panes.flatMap(({ pane_id, drift }) =>
    drift
      ? createNote(
          `${pane_id}: ${formatDrift(drift)}`,
          `its status may be wrong; update covey, or see \`covey agent explain ${pane_id}\``,
        )
      : [],
  );

export function checkLogout(pid: number | undefined): Finding {
  if (process.platform === 'darwin')
    return createNote('a logout may terminate the panes', 'see `covey service install`');
  const policy = readLogoutPolicy();
  if (!policy) return createOk('systemd does not manage logins here, so a logout terminates no process');
  const policySummary = `KillUserProcesses is ${policy.killsUserProcesses ? 'on' : 'off'} and lingering ${policy.lingers ? 'on' : 'off'}`;
  const placement = pid ? readCgroupKind(pid) : policy.killsUserProcesses ? 'own' : 'login';
  if (!isKilledAtLogout(placement, policy))
    return createOk(`the server continues to run after logout: ${policySummary}`);
  const remedy = placement === 'own' ? 'run `loginctl enable-linger`' : 'see `covey service install`';
  return createProblem(`systemd will terminate the server and its panes at logout: ${policySummary}`, remedy);
}

export function checkOpenFiles({ health: { open_files_limit: limit, panes } }: ServerInfo): Finding[] {
  if (limit === undefined) return [];
  const usageMessage = `the server may open ${limit} files, and its panes use ${panes.length}`;
  return [
    panes.length + RESERVED_DESCRIPTORS > limit
      ? createProblem(usageMessage, 'raise `ulimit -Hn`, then stop and start the server')
      : createOk(usageMessage),
  ];
}

export function checkInactivePanes({ health: { panes } }: ServerInfo, nowMs = Date.now()): Finding[] {
  const findings = panes.flatMap(({ pane_id, last_output_ms }) => {
    const inactiveDays = Math.floor((nowMs - last_output_ms) / UNIT_MS.d);
    return inactiveDays < INACTIVE_DAYS
      ? []
      : createNote(`${pane_id} has had no output for ${inactiveDays} days`, `covey pane close ${pane_id}`);
  });
  return findings.length > 0 ? findings : [createOk(`no pane has been inactive for ${INACTIVE_DAYS} days`)];
}
