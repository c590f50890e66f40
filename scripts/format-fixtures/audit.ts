import { readFileSync, truncateSync } from 'node:fs';
import { type FixtureSession, waitUntil } from './session.ts';

const OUTPUT_LIMIT_BYTES = 256 * 1024 * 1024;

/** Returns the lines of two audit logs, which together contain every event type. */
export async function recordAuditLines(session: FixtureSession): Promise<string> {
  const { call } = session;
  const pane_id = await session.openPane({});
  await call('pane.run', { pane_id, command: 'true', wait: true });
  const guardPane = async (duration: string): Promise<string> =>
    (await call('pane.guard', { pane_id, for: duration, confirm: 'all' })).pane.guard?.audit_log ?? '';
  const path = await guardPane('1h');
  await call('pane.run', { pane_id, command: 'id' }).catch(() => {});
  const userClient = await session.connect({ origin: 'person' });
  await userClient.call('view.attach', { cols: 100, rows: 30, pane_id });
  const pendingRun = call('pane.run', { pane_id, command: 'echo approved' });
  await session.waitForPane(pane_id, ({ dialog }) => dialog);
  await userClient.call('agent.answer', { target: pane_id, choice: '1' });
  await pendingRun;
  await call('pane.send_keys', { pane_id, keys: ['ctrl+c'] });
  await userClient.call('view.input', { pane_id, data: '\r' });
  await session.waitForFile(path, '"output"');
  await userClient.call('pane.unguard', { pane_id });
  userClient.close();

  // A restored guard reads the log size from the file, so padding the file makes the guard reach the output limit.
  const fullPath = await guardPane('15s');
  truncateSync(fullPath, OUTPUT_LIMIT_BYTES);
  await session.runCli(['server', 'restart']);
  await session.print(pane_id, 'over the limit\n');
  await waitUntil(() => call('pane.get', { pane_id }).then(() => false, Boolean));
  const paddedLog = readFileSync(fullPath);
  return `${readFileSync(path)}${paddedLog.subarray(0, paddedLog.indexOf(0))}${paddedLog.subarray(OUTPUT_LIMIT_BYTES)}`;
}
