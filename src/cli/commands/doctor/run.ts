import { getErrorMessage, toSingleLine } from '../../../base/text.ts';
import type { Invocation } from '../../invocation.ts';
import { createProblem, type Finding } from './finding.ts';
import * as machine from './machine.ts';
import * as server from './server.ts';

type Check = () => Finding | Finding[] | Promise<Finding[]>;

const NAME_WIDTH = 15;
const LEVEL_WIDTH = 9;

function formatFinding({ level, check, message, remedy }: Finding & { check: string }): string {
  const remedyLine = remedy ? `\n${' '.repeat(LEVEL_WIDTH + NAME_WIDTH)}→ ${remedy}` : '';
  return `${level.padEnd(LEVEL_WIDTH)}${check.padEnd(NAME_WIDTH)}${toSingleLine(message, 1000)}${remedyLine}`;
}

/** Returns exit code 1 if any finding has level `problem`. */
export async function run(invocation: Invocation): Promise<number> {
  const pendingQuery = server.queryServer(invocation);
  const serverInfo = await pendingQuery
    .then((response) => (typeof response === 'object' ? response : undefined))
    .catch(() => undefined);
  const checks: Record<string, Check> = {
    server: async () => server.checkServer(invocation, await pendingQuery),
    sockets: machine.checkSockets,
    versions: () => (serverInfo ? server.checkVersions(serverInfo) : []),
    recovery: () => (serverInfo ? server.checkRecovery(serverInfo) : []),
    agents: () => (serverInfo ? server.checkUnresumedAgents(serverInfo) : []),
    drift: () => (serverInfo ? server.checkDrift(serverInfo) : []),
    node: machine.checkNode,
    'native module': machine.checkNativeModule,
    settings: machine.checkSettings,
    manifests: machine.checkManifests,
    notifications: machine.checkNotifications,
    logout: () => server.checkLogout(serverInfo?.server.pid),
    limits: () => [...machine.checkSystemLimits(), ...(serverInfo ? server.checkOpenFiles(serverInfo) : [])],
    panes: () => (serverInfo ? server.checkInactivePanes(serverInfo) : []),
  };
  const findings: (Finding & { check: string })[] = [];
  for (const [check, runCheck] of Object.entries(checks)) {
    const result = await Promise.resolve()
      .then(runCheck)
      .catch((error) => createProblem(getErrorMessage(error)));
    findings.push(...[result].flat().map((finding) => ({ check, ...finding })));
  }
  invocation.printTextOrJson(findings.map(formatFinding).join('\n'), { findings });
  return findings.some(({ level }) => level === 'problem') ? 1 : 0;
}
