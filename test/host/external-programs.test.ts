/** Behaviour of other programs that covey must allow for, reproduced by mocks. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildHookCommand } from '../../src/cli/commands/integration/hook-events.ts';
import { dialBridge } from '../../src/client/remote/dial.ts';
import { buildResumeArgv } from '../../src/detect/resume.ts';
import { buildSystemdRunCommand } from '../../src/host/system/logout.ts';
import { notifyDesktop } from '../../src/host/system/notifier.ts';
import { GREETING_PREFIX } from '../../src/protocol/bridge.ts';
import { BUILD } from '../../src/protocol/version.ts';
import { catalog } from '../detect/support.ts';
import { createScratchHome } from '../support/session.ts';

/** Puts a shell script named `name` first on PATH. */
function mockProgram(name, script) {
  const { home, env, writeFile } = createScratchHome();
  writeFile(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  vi.stubEnv('HOME', home).stubEnv('PATH', env.PATH);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  const readOutput = () => (existsSync(`${home}/output`) ? readFileSync(`${home}/output`, 'utf8') : '');
  return { env, writeFile, readOutput };
}

test.each([
  ['accepts', 'exit 0', true],
  ['rejects', 'case "$*" in *OOMPolicy*) exit 1; esac', false],
])('a scope sets OOMPolicy only if systemd takes it: it %s the property', (_, script, expected) => {
  mockProgram('systemd-run', script);
  const argv = buildSystemdRunCommand('default', ['server']);
  expect([argv.includes('--property=OOMPolicy=continue'), argv.at(-1)]).toEqual([expected, 'server']);
});

test('a disconnect terminates ssh but not the ProxyCommand in its process group', async () => {
  const { writeFile, readOutput } = mockProgram(
    'ssh',
    `mkfifo ~/fifo; (read line <~/fifo; echo "$line" >~/output) >/dev/null 2>&1 &\ncat ~/greeting; exec sleep 600`,
  );
  writeFile('greeting', `${GREETING_PREFIX}${JSON.stringify({ build: BUILD })}\n`);
  const { child, disconnect } = await dialBridge({ name: 'box' }, {}, {});
  disconnect();
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
  execFileSync('/bin/sh', ['-c', 'echo running >~/fifo'], { timeout: 20_000 });
  await expect.poll(readOutput).toBe('running\n');
});

test.runIf(process.platform === 'linux')('an older notify-send is run again without the boolean hint', async () => {
  const { env, readOutput } = mockProgram(
    'notify-send',
    'case "$*" in *boolean*) echo "Invalid hint type" >&2; exit 1; esac; echo "$*" >~/output',
  );
  expect(await notifyDesktop({ title: 'title', body: 'body', env }).shown).toBe(true);
  await expect.poll(readOutput).toBe('--app-name=covey --urgency=normal -- title body\n');
});

test('a hook reports after its agent substitutes a PATH with parentheses as text', async () => {
  const { env: scratchEnv, readOutput } = mockProgram('covey', 'echo "$1 $2 $3 $4 $(cat)" >~/output');
  const env = { ...scratchEnv, PATH: `${scratchEnv.PATH}:/mnt/c/Program Files (x86)/Git`, COVEY_PANE_ID: 'w1:p1' };
  const command = buildHookCommand('gemini', 'BeforeAgent').replace(
    /\$(?:(\w+)|\{([^}]+)\})/g,
    (match, bare, braced) => env[bare ?? braced] ?? match,
  );
  execFileSync('/bin/sh', ['-c', command], { env, input: '{}' });
  await expect.poll(readOutput).toBe('integration report gemini BeforeAgent {}\n');
});

test("Cursor's `agent` launcher is recognised, and a resume keeps its read-only mode", () => {
  const script = '/home/user/.local/share/cursor-agent/versions/2026.12.01/index.js';
  const { manifest, args } = catalog.recogniseAgent([
    { name: 'node', argv: ['/home/user/.local/bin/agent', '--use-system-ca', script, '--mode', 'ask', '--plan'] },
  ]);
  expect(manifest.id).toBe('cursor');
  expect(buildResumeArgv(manifest, args, { agent: 'cursor', kind: 'id', value: 'ID' }).argv.slice(1).join(' ')).toBe(
    '--resume ID --mode ask --plan',
  );
  expect(catalog.recogniseAgent([{ name: 'agent', argv: ['agent'] }])).toBeUndefined();
});
