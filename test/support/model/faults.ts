/** What happens to a session. Each fault leaves a server running, and removes from the model what may be lost. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { readTextIfPresent } from '../../../src/host/fs/files.ts';
import { signalProcess } from '../../../src/host/process/spawn.ts';
import { readLockOwner } from '../../../src/host/session/lock.ts';
import { stopServer } from '../servers.ts';
import { OPERATIONS } from './operations.ts';
import { describeLayout, readModel } from './state.ts';

function forgetProperties({ panes }, ...properties) {
  for (const pane of Object.values(panes)) for (const property of properties) delete pane[property];
}

/** layout.json is written shortly after a change, and only what it contains is promised to survive a power loss. */
async function waitForSavedLayout(run) {
  const label = await OPERATIONS.renameWorkspace(run);
  run.recordState();
  await expect.poll(() => readTextIfPresent(join(run.session.directory, 'layout.json'))).toContain(`"${label}"`);
}

const waitForExit = ({ directory }) => expect.poll(() => readLockOwner(directory)).toBeUndefined();

async function startAfterReboot({ session, model }) {
  await waitForExit(session);
  await session.startServer();
  forgetProperties(model, 'pid', 'note', 'agentStatus');
}

function damageFile({ session, random }, name) {
  const path = join(session.directory, name);
  const bytes = readFileSync(path);
  bytes[random.nextInt(0, bytes.length - 2)] ^= 0x10;
  writeFileSync(path, bytes);
}

/** The server is suspended first, so that it cannot repair the damage. */
async function crashAfterDamage(run, damageFiles) {
  await waitForSavedLayout(run);
  const pid = await run.session.getServerPid();
  process.kill(pid, 'SIGSTOP');
  damageFiles();
  process.kill(pid, 'SIGKILL');
  await run.session.call('ping');
  // The processes and the layout must survive. Notes and statuses may be lost, or be those of an earlier time.
  for (const pane of Object.values(run.model.panes)) {
    await run.session.call('note.set', { pane_id: pane.pane_id, key: 'model' });
    delete pane.note;
    pane.agentStatus &&= 'any';
  }
}

/** A backup is an earlier layout, so the model returns to the state that matches it. */
async function startFromBackup(run, damageLayout) {
  for (let count = 0; count < 2; count++) await waitForSavedLayout(run);
  await stopServer(run.session.socket);
  await waitForExit(run.session);
  damageLayout();
  await startAfterReboot(run);
  expect((await run.session.call('server.health')).problems.join()).toContain('layout');
  const restored = describeLayout(await readModel(run));
  const earlierModel = run.history.findLast((model) => isDeepStrictEqual(describeLayout(model), restored));
  expect(earlierModel, `no earlier state has the layout ${JSON.stringify(restored)}`).toBeDefined();
  run.model = structuredClone(earlierModel);
  forgetProperties(run.model, 'pid', 'note', 'agentStatus');
}

export const FAULTS = {
  killServer: ({ session }) => session.crashServer(),
  async killHolderThenServer({ session }) {
    const { holder_pid } = await session.call('server.health');
    process.kill(holder_pid, 'SIGKILL');
    await expect.poll(async () => (await session.call('server.health')).holder_pid ?? holder_pid).not.toBe(holder_pid);
    await session.crashServer();
  },
  async restartServer({ session }) {
    expect(await session.runCli(['server', 'restart'])).toMatchObject({ code: 0 });
  },
  async stopServer(run) {
    await stopServer(run.session.socket);
    await startAfterReboot(run);
  },
  async terminateServer(run) {
    await run.session.signalServer('SIGTERM');
    await startAfterReboot(run);
  },
  async killPanesThenTerminateServer(run) {
    const { session, random, model } = run;
    const panes = Object.values(model.panes);
    const killedPanes = panes.filter(() => random.nextBoolean(0.7));
    for (const { pid } of killedPanes) signalProcess(pid, random.pickItem(['SIGHUP', 'SIGKILL']));
    const countPanes = async () => (await session.getSnapshot()).panes.length;
    if (random.nextBoolean(0.5)) await expect.poll(countPanes).toBe(panes.length - killedPanes.length);
    if (random.nextBoolean(0.3)) await session.crashServer();
    await FAULTS.terminateServer(run);
  },
  async losePower(run) {
    await waitForSavedLayout(run);
    await run.session.simulatePowerLoss();
    await startAfterReboot(run);
  },
  deleteLiveDirectory: (run) =>
    crashAfterDamage(run, () => rmSync(join(run.session.directory, 'live'), { recursive: true })),
  async deleteOtherFile({ session, random }) {
    const pid = await session.getServerPid();
    process.kill(pid, 'SIGSTOP');
    const name = random.pickItem(['screens', 'marks', 'holder', 'layout.json', 'live/builds', 'live/exits']);
    rmSync(join(session.directory, name), { recursive: true, force: true });
    process.kill(pid, 'SIGKILL');
  },
  damageJournal: (run) => crashAfterDamage(run, () => damageFile(run, 'live/state')),
  deleteLayout: (run) => startFromBackup(run, () => rmSync(join(run.session.directory, 'layout.json'))),
  damageLayout: (run) => startFromBackup(run, () => damageFile(run, 'layout.json')),
};
