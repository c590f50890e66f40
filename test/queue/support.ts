import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { readTextIfPresent } from '../../src/host/fs/files.ts';
import { signalProcess } from '../../src/host/process/spawn.ts';
import { readLockOwner } from '../../src/host/session/lock.ts';
import { startReconnectingSession } from '../support/recovery.ts';

const AGENT_PATH = resolve(import.meta.dirname, 'agent.cjs');
const ROLES = ['plain', 'down', 'limited', 'picky', 'never', 'planner'];
export const AGENTS_TOML = `agents = { ${ROLES.map((role) => `${role} = { command = ["${AGENT_PATH}", "${role}"] }`).join(', ')} }`;

export const pollValue = (getValue) => expect.poll(getValue, { timeout: 60_000, interval: 20 });

/** Creates test helpers for the queue of `tasks.toml` in `cwd`. */
export function createQueueFixture(session, cwd = session.home) {
  const queueDirectory = `${cwd}/.covey-queue/tasks.toml`;
  const readLines = (path) => (readTextIfPresent(resolve(cwd, path)) ?? '').split('\n').slice(0, -1);
  const runQueue = (...args) => session.runCli(['queue', ...args], { cwd });
  const readJournal = () => readLines(`${queueDirectory}/journal.jsonl`).map((line) => JSON.parse(line));
  const killRunner = async () => {
    const pid = readLockOwner(queueDirectory);
    if (pid) signalProcess(pid, 'SIGKILL');
    await pollValue(() => pid !== undefined && readLockOwner(queueDirectory) === pid).toBe(false);
    return pid !== undefined;
  };
  onTestFinished(killRunner);
  const listPanes = async () => (await session.call('pane.list')).panes;
  return {
    readLines,
    runQueue,
    readJournal,
    killRunner,
    listPanes,
    listDoneIds: () => readJournal().flatMap(({ type, id }) => (type === 'done' ? id : [])),
    getTasksById: async () =>
      Object.fromEntries(JSON.parse((await runQueue('status', '--json')).stdout).tasks.map((task) => [task.id, task])),
    async waitForDialog(id) {
      const findDialogPane = async () =>
        (await listPanes()).find((pane) => pane.label?.startsWith(`${id}-`) && pane.dialog);
      await pollValue(findDialogPane).toBeDefined();
      return findDialogPane();
    },
  };
}

export async function startQueue(settingsToml, tasks, options = {}) {
  const session = await startReconnectingSession(options);
  const tables = tasks.map((task) =>
    ['[[task]]', ...Object.entries(task).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join('\n'),
  );
  session.writeFile(
    'tasks.toml',
    [AGENTS_TOML, 'agent = "plain"\nbackoff = "10ms"', settingsToml, ...tables].join('\n'),
  );
  const fixture = createQueueFixture(session);
  return { ...session, ...fixture, readPrompts: () => fixture.readLines('prompts').map((line) => JSON.parse(line)) };
}

/** Kills the runner or the server `killCount` times at random during a run, and asserts that each task ran once. */
export async function runWithRandomKills(taskCount, killCount, random) {
  const ids = Array.from({ length: taskCount }, (_, index) => `t${index}`);
  const tasks = ids.map((id, index) => ({
    id,
    ...(index % 4 === 3 ? { prompt: 'do:work 100' } : { command: `echo ${id} >>ran; sleep 0.1` }),
    ...(index % 5 === 4 && { after: ids[Math.floor(random() * index)], check: 'true' }),
  }));
  const session = await startQueue('workers = 3', [...tasks, { id: 'last', command: 'true', approve: true }]);
  for (let killIndex = 0; killIndex < killCount; killIndex++) {
    const startResult = await session.runQueue('run', '--detach');
    expect(startResult.code, startResult.stderr).toBe(0);
    await pollValue(() => session.listDoneIds().length).toBeGreaterThanOrEqual(
      Math.floor((killIndex * taskCount) / (killCount + 1)),
    );
    await delay(random() * 200);
    const choice = killIndex < 2 ? killIndex / 2 : random();
    if (choice > 0.4) await session.crashServer();
    if (choice < 0.4 || choice > 0.8) expect(await session.killRunner()).toBe(true);
  }
  await session.runQueue('approve', 'last');
  const finalRun = await session.runQueue('run');
  expect(finalRun.code, finalRun.stdout + finalRun.stderr).toBe(0);
  expect([...session.readLines('ran'), ...session.readPrompts().map(({ task }) => task)].sort()).toEqual(
    [...ids].sort(),
  );
  expect(session.listDoneIds().sort()).toEqual([...ids, 'last'].sort());
  await pollValue(session.listPanes).toEqual([]);
}
