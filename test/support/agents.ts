import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect } from 'vitest';
import { MOCK_AGENT } from './session.ts';

const readLines = (path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []);

/** Starts the mock agent in a new workspace and waits for its first status. `readReceived` lists its inputs. */
export async function startMock(session, flags = [], params = {}) {
  const logPath = `${session.home}/${randomUUID()}.log`;
  const target = await session.createPane({ command: [MOCK_AGENT, ...flags], env: { MOCK_LOG: logPath }, ...params });
  const waitForStatus = (agent_status) =>
    session.call('events.wait', {
      match_event: { event: 'pane_agent_status_changed', pane_id: target, agent_status },
      timeout_ms: 30_000,
    });
  await waitForStatus(flags.includes('--trust') ? 'blocked' : 'idle');
  return {
    target,
    waitForStatus,
    readReceived: () => readLines(logPath).map((line) => JSON.parse(line)),
    sendPrompt: (text, extraParams = {}) => session.call('agent.prompt', { target, text, ...extraParams }),
    pressKeys: (...keys) => session.call('pane.send_keys', { pane_id: target, keys }),
  };
}

/** Returns the notifications that the session's mock notifier recorded, one per line. */
export const readNotifications = (session) => readLines(`${session.home}/notifications`);

/** Attaches a viewer with the origin 'person' and records the state, frames and alerts that it receives. */
export async function attachUserViewer(session, params = {}) {
  const client = await session.connect({ origin: 'person' });
  const viewer = { client, state: undefined, frames: [], alerts: [] };
  client.onView('view.state', (state) => Object.assign(viewer, { state }));
  client.onView('view.frames', (frames) => viewer.frames.push(frames));
  client.onView('view.alert', (alert) => viewer.alerts.push(alert));
  await client.call('view.attach', { cols: 100, rows: 30, ...params });
  return viewer;
}

const RECORDING_AGENT = resolve(import.meta.dirname, 'recording-agent.cjs');

/** The files with which a session knows the recording agent as the kind `recorder`. */
export const RECORDER_FILES = {
  '.config/covey/manifests/recorder.toml': `id = "recorder"
command = [${JSON.stringify(RECORDING_AGENT)}]
scripts = ["recording-agent.cjs"]
[config_directory]
path = ".recorder"
[conversation]
format = "pi_jsonl"
`,
  '.recorder/settings.json': '{}',
};

/** Starts the mock agent that keeps a transcript. The session needs `RECORDER_FILES`. */
export async function startRecorder(session, params = {}, flags = []) {
  const mock = await startMock(session, flags, { command: [RECORDING_AGENT, ...flags], ...params });
  const getAgent = async () => (await session.call('agent.get', { target: mock.target })).agent;
  await expect.poll(async () => (await getAgent()).agent).toBe('recorder');
  return {
    ...mock,
    getAgent,
    runTurn: async (text) => (await mock.sendPrompt(text, { wait: {} })).agent,
    readText: async (source) => (await session.call('agent.read', { target: mock.target, source })).read,
  };
}
