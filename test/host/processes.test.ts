import { expect, test } from 'vitest';
import { readForegroundGroup, readForegroundJob } from '../../src/host/process/foreground-job.ts';
import { macosProcessReader } from '../../src/host/process/macos.ts';
import { findSystemProgram } from '../../src/host/process/spawn.ts';
import { startSession } from '../support/session.ts';

async function startShellWithCommand(line) {
  const { call, createPane, home, waitForText } = await startSession();
  const pane_id = await createPane();
  await call('pane.send_input', { pane_id, text: `echo $((6*7)); ${line}`, keys: ['enter'] });
  await waitForText(pane_id, '42');
  const { process_info } = await call('pane.process_info', { pane_id });
  return { pid: process_info.shell_pid, home };
}

const listCommandLines = (job) => job?.processes.map(({ argv }) => argv.join(' '));

test.skipIf(process.platform !== 'linux')(
  'a pipeline is found after its leader exits, and excludes background jobs (Linux)',
  async () => {
    const { pid, home } = await startShellWithCommand(`sleep 100 & true | COVEY_AGENT=pi sh -c 'sleep 200; :'`);
    await expect
      .poll(async () => listCommandLines(await readForegroundJob(pid)))
      .toEqual(['sh -c sleep 200; :', 'sleep 200']);
    const { groupId, processes } = await readForegroundJob(pid);
    expect(processes[0]).toMatchObject({ name: 'sh', cwd: home, agentHint: 'pi' });
    expect([readForegroundGroup(pid), await readForegroundJob(2 ** 22 + 1)]).toEqual([groupId, undefined]);
  },
);

test.skipIf(!findSystemProgram('ps'))('ps finds the job too, leader first (needs ps)', async () => {
  const { pid } = await startShellWithCommand('sleep 100 | sleep 200');
  await expect
    .poll(async () => listCommandLines(await macosProcessReader.readForegroundJob(pid)))
    .toEqual(['sleep 100', 'sleep 200']);
});

test('a Node program has its program name in a pipeline of a nested shell whose leader has exited', async () => {
  const command = `true | ${process.execPath} -e "setInterval(Date, 1e5); console.log(7 * 7)"; :`;
  const { pid } = await startShellWithCommand(`bash --norc -ic '${command}'`);
  await expect.poll(async () => (await readForegroundJob(pid))?.processes.map(({ name }) => name)).toEqual(['node']);
});

test('the working directory keeps its path after it is deleted and created again', async () => {
  const { pid, home } = await startShellWithCommand('mkdir d; cd d; rmdir ../d; mkdir "$PWD"; sleep 100');
  await expect
    .poll(async () => (await readForegroundJob(pid))?.processes[0])
    .toMatchObject({ name: 'sleep', cwd: `${home}/d` });
});
