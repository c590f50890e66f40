import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseResumeReport } from '../../../src/core/program-resume.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { MOCK_AGENT } from '../../support/session.ts';

const signBody = (body, token = 'token') => `${body}:mac=${hash('sha256', `${body}:${token}`)}`;
const parsePayload = (payload) => parseResumeReport(payload, 'token', 1_000_000);

test('a report is accepted only if it is signed, recent and well formed', () => {
  const body = `pid=7:time=1000:argv=${btoa('vim')},${btoa('a b')}`;
  expect(parsePayload(signBody(`${body}:cwd=${btoa('/a')}`))).toEqual({
    pid: 7,
    time: 1000,
    argv: ['vim', 'a b'],
    cwd: '/a',
  });
  expect(parsePayload(signBody('pid=7:time=1000:clear=1')).argv).toEqual([]);
  const invalidBodies = [
    body.replace('1000', '900'),
    body.replace('pid=7', 'pid=x'),
    `${body},${btoa('\rrm')}`,
    `${body},${btoa('\xff')}`,
    `${body}:cwd=${btoa('relative')}`,
    `${body}:need=env`,
    `pid=7:time=1000:argv=${btoa('./program')}`,
  ];
  for (const payload of [body, signBody(body, 'other'), ...invalidBodies.map((text) => signBody(text))])
    expect(parsePayload(payload), payload).toBeUndefined();
});

test('an agent resumes in the conversation that it signed, without unlisted options', async () => {
  const script = `#!/usr/bin/env node
require('fs').writeFileSync(process.env.HOME + '/args', process.argv.slice(2).join(' '));
for (const [id, token] of [['signed-id', process.env.OSC7577_TOKEN], ['forged-id', 'guess']]) {
  const argv = ['claude', '--resume', id, '--api-key', 'hunter2'].map(btoa);
  const body = 'pid=' + process.pid + ':time=' + Math.floor(Date.now() / 1000) + ':argv=' + argv;
  process.stdout.write('\\x1b]7577;' + body + ':mac=' + require('crypto').hash('sha256', body + ':' + token) + '\\x07');
}
require(${JSON.stringify(MOCK_AGENT)});
`;
  const session = await startReconnectingSession({ files: { 'bin/claude': script } });
  const readFile = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  await session.call('pane.send_input', { pane_id: await session.createPane(), text: 'claude', keys: ['enter'] });
  await expect.poll(() => readFile(`${session.directory}/layout.json`)).toContain('signed-id');
  expect(readFile(`${session.directory}/layout.json`)).not.toMatch(/hunter2|forged-id|OSC7577/);
  await session.simulatePowerLoss();
  await session.startServer();
  await expect.poll(() => readFile(`${session.home}/args`)).toBe('--resume signed-id');
});

test("a hook's resume_argv is saved for a reboot, without unlisted options", async () => {
  const script = `#!/usr/bin/env node\nrequire(${JSON.stringify(MOCK_AGENT)});\n`;
  const session = await startReconnectingSession({ files: { 'bin/claude': script } });
  const pane_id = await session.createPane();
  await session.call('pane.send_input', { pane_id, text: 'claude', keys: ['enter'] });
  await expect.poll(async () => (await session.call('pane.get', { pane_id })).pane.agent).toBe('claude');
  const resume_argv = ['claude', '--resume', 'hook-id', '--api-key', 'hunter2'];
  await session.call('pane.report_agent', { pane_id, source: 'test', agent: 'claude', state: 'idle', resume_argv });
  const readLayout = () => readFileSync(`${session.directory}/layout.json`, 'utf8');
  await expect.poll(readLayout).toContain('hook-id');
  expect(readLayout()).not.toContain('hunter2');
});
