import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkInactivePanes } from '../../src/cli/commands/doctor/server.ts';
import { findSystemProgram } from '../../src/host/process/spawn.ts';
import { isKilledAtLogout, needsDedicatedScope, parseCgroupKind } from '../../src/host/system/logout.ts';
import { buildService } from '../../src/host/system/service.ts';
import { createCliUser, createCliUserWithSession } from '../cli/support.ts';
import { killServers } from '../support/servers.ts';

const systemdAnalyzePath = findSystemProgram('systemd-analyze');

test.skipIf(!systemdAnalyzePath)(
  'systemd accepts a unit whose paths and variables contain special characters',
  async () => {
    const user = createCliUser();
    const env = { XDG_CONFIG_HOME: `${user.home}/odd "100%" $HOME`, XDG_RUNTIME_DIR: user.home };
    const { path } = JSON.parse((await user.execCovey('--session work service install --json', { env })).stdout);
    const unit = user.write('covey-work.service', readFileSync(path));
    const verifyResult = spawnSync(systemdAnalyzePath, ['verify', '--user', unit], {
      env: { ...user.env, XDG_RUNTIME_DIR: user.home },
    });
    expect([verifyResult.status, `${verifyResult.stdout}${verifyResult.stderr}`]).toEqual([0, '']);
  },
);

test('installing explains lingering, and does not overwrite an edited unit', async () => {
  const user = createCliUser();
  const { stdout } = await user.execCovey('service install');
  expect(stdout).toContain(process.platform === 'darwin' ? 'launchctl' : 'loginctl enable-linger');
  user.write(/^Wrote (.*)\. To/.exec(stdout)[1].slice(user.home.length), 'mine');
  expect((await user.execCovey('service install')).stderr).toContain('service_exists');
  expect(await user.execCovey('service install --force')).toMatchObject({ code: 0 });
});

test('the launchd property list escapes XML characters', () => {
  const { text } = buildService(
    { session: 'default', coveyArgv: ['/a & <b>/covey'], env: { PATH: '</string>' } },
    'darwin',
  );
  expect(text).toContain('<string>/a &amp; &lt;b&gt;/covey</string><string>server</string><string>start</string>');
  expect(text).toContain('<string>&lt;/string&gt;</string>');
});

test.each([
  ['0::/user.slice/user-1000.slice/session-3.scope', true, true],
  ['0::/user.slice/user-1000.slice/session-3.scope', false, false],
  ['1:name=systemd:/user.slice/user-1000.slice/session-c1.scope', true, true],
  ['0::/user.slice/user-1000.slice/user@1000.service/app.slice/vte-spawn-1.scope', false, true],
  ['0::/user.slice/user-1000.slice/user@1000.service/app.slice/covey.service', true, false],
  ['0::/system.slice/cron.service', true, false],
])('in %s, with KillUserProcesses %s, a scope is needed: %s', (cgroup, killsLogins, isScopeNeeded) => {
  const policy = { killsUserProcesses: killsLogins, lingers: true };
  expect(needsDedicatedScope(parseCgroupKind(`${cgroup}\n`), () => policy)).toBe(isScopeNeeded);
  expect(isKilledAtLogout(parseCgroupKind(cgroup), policy)).toBe(isScopeNeeded);
});

test('doctor reports the selected server and the reason, an invalid file, a stale socket and a long-idle pane', async () => {
  const user = await createCliUserWithSession();
  const runDoctor = async () => {
    const { code, stdout } = await user.execCovey('doctor --json');
    const lines = JSON.parse(stdout).findings.map(({ level, check, message }) => `${level} ${check}: ${message}`);
    return { code, text: lines.join('\n') };
  };
  expect((await runDoctor()).text).toMatch(
    /^ok server: session default .* chosen by default; pid \d+.*ok recovery: holder/s,
  );
  await killServers(user.home);
  user.write('.config/covey/config.toml', '[terminal]\nshel = "zsh"\n');
  user.write('.config/covey/manifests/mine.toml', 'id = \n');
  const { code, text } = await runDoctor();
  expect(code).toBe(1);
  for (const expectedPattern of [
    /not running/,
    /default.sock is stale/,
    /problem settings: .*toml:2/,
    /problem manifests: .*mine/,
  ]) {
    expect(text).toMatch(expectedPattern);
  }
  const health = { panes: [{ pane_id: 'w1:p1', last_output_ms: 0 }] };
  expect(checkInactivePanes({ health }, 9 * 86_400_000)).toMatchObject([
    { message: 'w1:p1 has had no output for 9 days' },
  ]);
});
