import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { isShell } from '../../../src/detect/recognise.ts';
import { buildCommandPlan } from '../../../src/server/resume/resume-plan.ts';
import { startReconnectingSession } from '../../support/recovery.ts';
import { MOCK_AGENT } from '../../support/session.ts';

/** Appends its arguments and variables to ~/starts. It exits with 1 on SIGUSR2. */
const MOCK_SCRIPT = `#!/usr/bin/env node
const start = { args: process.argv.slice(2), env: process.env, pid: process.pid };
process.on('SIGUSR2', () => process.exit(1));
require('fs').appendFileSync(process.env.HOME + '/starts', JSON.stringify(start) + '\\n');
require(${JSON.stringify(MOCK_AGENT)});
`;
const files = { 'bin/claude': MOCK_SCRIPT, 'bin/mastracode': MOCK_SCRIPT };
const PRODUCTION = { DATABASE_URL: 'production', DBPASS: 'production' };

const readStarts = ({ home }) =>
  existsSync(`${home}/starts`) ? readFileSync(`${home}/starts`, 'utf8').trim().split('\n').map(JSON.parse) : [];
const readLayouts = ({ directory }) =>
  readdirSync(directory, { recursive: true })
    .filter((name) => name.endsWith('.json'))
    .map((name) => readFileSync(join(directory, name), 'utf8'))
    .join('');
const readVariables = (session, pane, ...names) =>
  session.runCommand(pane, `echo ${names.map((name) => `\${${name}-unset}`).join(' ')}`);
/** The process is recognised before it has run, so this also waits for its first report. */
const waitForAgent = (session, pane, kind = 'claude') =>
  expect.poll(() => session.getPane(pane)).toMatchObject({ agent: kind, state: 'idle' });

async function rebootSession(session, env = PRODUCTION) {
  await session.signalServer('SIGTERM');
  await session.startServer(env);
}

test('only the arguments of listed programs are saved, and only those that are harmless', () => {
  const harmlessLines = [
    'vim +3 src/a.ts',
    'tail -n 50 -f a.log',
    'npm run dev',
    'node /bin/yarn dev',
    'sh x.sh',
    'kubectl get pods',
  ];
  const otherLines = [
    'redis-cli -a X',
    'mysql -p2abc',
    'curl --user=bob:X',
    'sshpass X',
    'npm run db X',
    'make PW=X',
    'sh -c X',
    'python3 a.py X',
    'vim ftp://bob:X@h/a',
    'less -pX a',
    'cargo login X',
    'kubectl --token X',
  ];
  for (const line of [...harmlessLines, ...otherLines]) {
    const argv = line.split(' ');
    const expected = harmlessLines.includes(line) ? argv : [argv[0]];
    expect(buildCommandPlan(argv, ['kubectl']).argv).toEqual(expected);
    expect(buildCommandPlan([line, ''], ['kubectl']).argv).toEqual(expected);
  }
});

test('a program whose name ends in "sh" is not a shell', () => {
  expect(['/bin/sh', '-zsh', 'bash', 'ssh', '/bin/crush', 'mosh'].filter(isShell)).toEqual(['/bin/sh', '-zsh', 'bash']);
});

test("an env file is read again after a reboot, and a withheld variable never gets the server's value", async () => {
  const session = await startReconnectingSession({ env: PRODUCTION });
  session.writeFile('a.env', 'DATABASE_URL=staging-1\nSTAGE=file\n');
  session.writeFile('up.toml', 'env_file = "a.env"\n[[tab]]\n');
  await session.runCli([
    'workspace',
    'create',
    '--env-file',
    'a.env',
    '--env',
    'STAGE=test',
    '--env',
    'DBPASS=hunter2',
  ]);
  await session.runCli(['up', 'up.toml']);
  const queuePane = await session.createPane({ env: { COVEY_VALUE_1: 'hunter2' } });
  session.writeFile('a.env', 'DATABASE_URL=staging-2\nSTAGE=file\n');
  await rebootSession(session);
  expect(readLayouts(session)).not.toMatch(/staging-|hunter2/);
  expect(await readVariables(session, 'w1:p1', 'DATABASE_URL', 'STAGE', 'DBPASS')).toBe('staging-2 test unset');
  expect(await readVariables(session, 'w2:p1', 'DATABASE_URL', 'STAGE')).toBe('staging-2 file');
  expect(await readVariables(session, queuePane, 'COVEY_VALUE_1')).toBe('unset');
  rmSync(join(session.home, 'a.env'));
  await rebootSession(session);
  await session.waitForText('w1:p1', 'env files are unset');
  const { root_pane } = await session.call('tab.create', { workspace_id: 'w1' });
  expect(await readVariables(session, root_pane.pane_id, 'DATABASE_URL', 'STAGE')).toBe('unset test');
});

test("a tmux session's inherited variables are saved only if listed", async () => {
  const session = await startReconnectingSession();
  await session.runCli(['tmux', 'new-session', '-d', '-e', 'STAGE=test'], {
    env: { DATABASE_URL: 'hunter2', TZ: 'Asia/Tokyo' },
  });
  const [{ pane_id }] = (await session.getSnapshot()).panes;
  expect(await readVariables(session, pane_id, 'DATABASE_URL')).toBe('hunter2');
  await rebootSession(session);
  expect(readLayouts(session)).not.toContain('hunter2');
  expect(await readVariables(session, pane_id, 'DATABASE_URL', 'TZ', 'STAGE')).toBe('unset Asia/Tokyo test');
});

test("an agent's unlisted variables stay unset across reboots, unless the start-up files set them", async () => {
  const session = await startReconnectingSession({ files, env: PRODUCTION });
  session.writeFile('.bashrc', 'unset HISTFILE\nexport FROM_RC=yes OVERRIDDEN=production\n');
  const pane_id = await session.createPane();
  const command = 'export DBPASS=hunter2 OVERRIDDEN=hunter2 ANTHROPIC_MODEL=opus; claude --resume talk-1 -xhunter2';
  await session.call('pane.run', { pane_id, command });
  await expect
    .poll(() => readFileSync(`${session.directory}/layout.json`, 'utf8'))
    .toMatch(/^(?!.*FROM_RC).*OVERRIDDEN/);
  for (const startIndex of [1, 2]) {
    await rebootSession(session);
    await expect.poll(() => readStarts(session)[startIndex]).toBeDefined();
    const { DBPASS, OVERRIDDEN, FROM_RC, ANTHROPIC_MODEL } = readStarts(session)[startIndex].env;
    expect([DBPASS, OVERRIDDEN, FROM_RC, ANTHROPIC_MODEL]).toEqual([undefined, undefined, 'yes', 'opus']);
    await waitForAgent(session, pane_id);
    expect(readLayouts(session) + (await session.readText(pane_id))).not.toMatch(/hunter2|"check":"\w/);
  }
});

test('a parked agent gets its unlisted variables back, and they are not shown', async () => {
  const session = await startReconnectingSession({ files, env: PRODUCTION });
  const pane_id = await session.createPane();
  await session.call('pane.run', { pane_id, command: `clear; DBPASS="hunter$((1 + 1)) 'x" claude --resume talk-1` });
  await waitForAgent(session, pane_id);
  await session.call('agent.wait', { target: pane_id, until: ['idle'] });
  await session.call('agent.park', { target: pane_id });
  await session.call('pane.resume', { pane_id });
  expect(readStarts(session)[1].env.DBPASS).toBe("hunter2 'x");
  expect(readLayouts(session) + (await session.readText(pane_id))).not.toContain('hunter2');
});

test.each([false, true])('a conversation stays on offer if the resumed agent exits (crash: %s)', async (hasCrash) => {
  const session = await startReconnectingSession({ files });
  const pane = await session.createPane({ command: ['claude', '--resume', 'talk-1'] });
  await waitForAgent(session, pane);
  await rebootSession(session);
  await expect.poll(() => readStarts(session)).toHaveLength(2);
  await expect.poll(async () => (await session.getPane(pane)).on_offer).toBeUndefined();
  await waitForAgent(session, pane);
  if (hasCrash) await session.crashServer();
  if (hasCrash) await waitForAgent(session, pane);
  process.kill(readStarts(session)[1].pid, 'SIGUSR2');
  await expect.poll(async () => (await session.getPane(pane)).on_offer).toContain('--resume talk-1');
  await rebootSession(session);
  await session.waitForText(pane, 'it exited after');
  await session.call('pane.resume', { pane_id: pane });
  await expect.poll(() => readStarts(session)[2]?.args).toEqual(['--resume', 'talk-1']);
});

test('two agents that would resume the same latest conversation both wait', async () => {
  const session = await startReconnectingSession({ files });
  const panes = [
    await session.createPane({ command: ['mastracode'] }),
    await session.createPane({ command: ['mastracode'] }),
  ];
  for (const pane of panes) await waitForAgent(session, pane, 'mastracode');
  await expect.poll(() => readStarts(session)).toHaveLength(2);
  await rebootSession(session);
  for (const pane of panes) await session.waitForText(pane, 'waits: it resumes');
  expect(readStarts(session)).toHaveLength(2);
});

test('layouts and backups written without the allowlists are scrubbed at start', async () => {
  const session = await startReconnectingSession();
  const panes = [await session.createPane(), await session.createPane()];
  await session.signalServer('SIGTERM');
  const { records } = JSON.parse(readFileSync(`${session.directory}/layout.json`, 'utf8'));
  const [first, second] = Object.keys(records).filter((name) => name.startsWith('reboot/pane/'));
  const check = createHash('sha256').update('salt').update('hunter2').digest('hex').slice(0, 4);
  const agent = {
    env: { SSHPASS: 'hunter2' },
    secrets: { DB_PASSWORD: { check, needed: false } },
    salt: 'salt',
    wrapped: false,
    title: 'Claude Code',
    cwd: '/',
    obstacle: 'test',
  };
  Object.assign(records[first], {
    env: { COVEY_VALUE_1: 'hunter2' },
    comeback: { argv: ['redis-cli', '-a', 'hunter2'], leftOut: [], offer: 'redis-cli -a hunter2' },
  });
  records[second].comeback = {
    argv: ['claude', '--resume', 'talk-1'],
    leftOut: ['-xhunter2'],
    agent,
    offer: 'env SSHPASS=hunter2 claude --resume talk-1',
  };
  records['reboot/workspace/w1'].env = { TMUX: 'x', OTHER: 'hunter2' };
  for (const name of [first, second]) records[name.replace('pane', 'withheld')] = ['DATABASE_URL'];
  const layout = JSON.stringify({ version: 1, checksum: crc32(JSON.stringify(records)), records });
  for (const name of ['layout', 'layout.previous', 'layout.before-exits'])
    writeFileSync(`${session.directory}/${name}.json`, layout);
  await session.startServer(PRODUCTION);
  expect(readLayouts(session)).not.toMatch(new RegExp(`hunter2|"check":"${check}"`));
  const offers = (await session.getSnapshot()).panes.map(({ on_offer }) => on_offer);
  expect(offers).toEqual(expect.arrayContaining(['redis-cli', expect.stringContaining('talk-1')]));
  for (const pane of panes) expect(await readVariables(session, pane, 'DATABASE_URL')).toBe('unset');
});

test('a damaged layout loses its variables and arguments, and keeps its names and directories', async () => {
  const session = await startReconnectingSession({ files });
  const pane = { label: 'my editor', cwd: '/src/app', env: { DBPASS: 'hunter2' } };
  const resumePlan = { argv: ['claude', '--resume', 'abc-1', '--key', 'hunter2'], offer: 'x {"name":"hunter2"}' };
  const text = JSON.stringify({ version: 1, records: { a: { ...pane, comeback: resumePlan }, b: pane } });
  const path = join(session.directory, 'layout.json.damaged-1');
  writeFileSync(path, text.replace('"DBPASS"', 'DBPASS"').slice(0, -6));
  await rebootSession(session);
  const maskedText = readFileSync(path, 'utf8');
  expect(maskedText).not.toContain('hunt');
  expect(maskedText).toContain('"b":{"label":"my editor","cwd":"/src/app"');
  expect(maskedText).toContain('"--resume","abc-1"');
});

test("a backup loses 0.1.0's checksum of an API key", async () => {
  const session = await startReconnectingSession();
  const secrets = { ROBOT_API_KEY: { check: 'c0de', needed: true } };
  const agent = { env: {}, secrets, salt: 'salt', wrapped: false, title: 'Robot', cwd: '/' };
  const records = { 'reboot/pane/term_1': { comeback: { argv: ['robot'], leftOut: [], agent } } };
  const path = join(session.directory, 'layout.before-exits.json');
  writeFileSync(path, JSON.stringify({ version: 1, checksum: crc32(JSON.stringify(records)), records }));
  await rebootSession(session);
  expect(readFileSync(path, 'utf8')).toContain('"ROBOT_API_KEY":{"check":"","needed":true}');
});
