/** The background process of one `lab run`: runs the mock server until the agent exits, then cleans up. */
import { appendFileSync, closeSync, readdirSync, readlinkSync, rmSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadAgent, loadProtocol } from './catalog.ts';
import { MOCK_PORT, type MockProcessSettings } from './launch.ts';
import { createMockServer } from './mock-server.ts';
import type { MockEvent } from './types.ts';

const POLL_INTERVAL_MS = 300;
const GRACE_PERIOD_MS = 1000;

const [settingsJson = '', agentPid] = process.argv.slice(2);
const { agentName, cwd, runDirectory, logFile, parentNamespace }: MockProcessSettings = JSON.parse(settingsJson);

/** For operations on a process or a log directory that may no longer exist. */
function ignoreErrors<Result>(operation: () => Result): Result | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

const readNamespace = (pid: number) => ignoreErrors(() => readlinkSync(`/proc/${pid}/ns/net`));
const namespace = readNamespace(process.pid);
// The cleanup signals every process in this namespace, so it must be private to the run.
if (!namespace || !parentNamespace || namespace === parentNamespace) {
  throw new Error(`expected a new network namespace, but got ${namespace} with parent ${parentNamespace}`);
}

const listOrphanPids = () =>
  readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && pid !== process.pid && readNamespace(pid) === namespace);

function logEvent(event: MockEvent): void {
  if (logFile) ignoreErrors(() => appendFileSync(logFile, `${JSON.stringify({ at: Date.now(), ...event })}\n`));
}

const agent = await loadAgent(agentName);
const protocol = await loadProtocol(agent.protocol);
createMockServer({ agent, protocol, cwd, logEvent }).listen(MOCK_PORT, '127.0.0.1', () => {
  writeSync(1, 'ready');
  closeSync(1);
});

while (ignoreErrors(() => process.kill(Number(agentPid), 0))) await sleep(POLL_INTERVAL_MS);
for (const signal of ['SIGTERM', 'SIGKILL']) {
  await sleep(GRACE_PERIOD_MS);
  for (const pid of listOrphanPids()) ignoreErrors(() => process.kill(pid, signal));
}
rmSync(runDirectory, { recursive: true, force: true, maxRetries: 5 });
process.exit();
