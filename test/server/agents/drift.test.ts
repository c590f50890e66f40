import { mkdirSync, mkdtempDisposableSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ManualClock } from '../../../src/base/clock.ts';
import { formatExplanation } from '../../../src/cli/commands/agent/explanation.ts';
import { checkDrift } from '../../../src/cli/commands/doctor/server.ts';
import { readVersionOfFile } from '../../../src/host/agents/installed-version.ts';
import { DRIFT_THRESHOLD_MS, findDrift, trackDrift } from '../../../src/server/agents/drift.ts';
import { Pane } from '../../../src/server/pane/pane.ts';
import { CLAUDE_IDLE, catalog } from '../../detect/support.ts';

function createFiles(files) {
  const directory = mkdtempDisposableSync(join(tmpdir(), 'covey-drift-'));
  onTestFinished(() => directory.remove());
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory.path, path)), { recursive: true });
    writeFileSync(join(directory.path, path), text);
  }
  return directory.path;
}

test('a screen that has matched no rule for a while is reported with both versions', async () => {
  const packagePath = 'node_modules/@anthropic-ai/claude-code';
  const directory = createFiles({
    [`${packagePath}/package.json`]: '{"version":"9.1.0"}',
    [`${packagePath}/cli.js`]: '',
  });
  const createdAtMs = Date.now();
  await expect.poll(Date.now).toBeGreaterThan(createdAtMs + 1);
  const clock = new ManualClock();
  const settings = { catalog, config: { terminal: { history_lines: 100 } } };
  const pane = new Pane('term', { cwd: '/', env: {}, keepOpen: false }, { cols: 80, rows: 24 }, clock, settings);
  onTestFinished(() => pane.scope.dispose());
  trackDrift(pane);
  pane.foreground.job = {
    groupId: 0,
    processes: [{ pid: 0, name: 'node', argv: ['node', `${directory}/${packagePath}/cli.js`] }],
  };
  pane.status.recogniseAgent();
  const showScreen = (lines, durationMs) => {
    pane.emulator.write(Buffer.from(`\x1b[H\x1b[2J\x1b]0;✳ Claude Code\x07${lines.join('\r\n')}`));
    pane.damaged.emit();
    clock.advance(durationMs);
    return findDrift(pane);
  };

  expect(showScreen(CLAUDE_IDLE, 2 * DRIFT_THRESHOLD_MS)).toBeUndefined();
  expect(showScreen(['a new layout'], DRIFT_THRESHOLD_MS / 2)).toBeUndefined();
  const drift = showScreen(['a new layout, repainted'], DRIFT_THRESHOLD_MS);
  const message = `matched no rule for 28s; claude 9.1.0 is running, and its manifest was written for ${catalog.find('claude').version}`;
  expect(formatExplanation({ ...pane.status.monitor.explain(), drift }, false)).toContain(message);
  expect(checkDrift({ health: { panes: [{ pane_id: 'w1:p1', drift }, { pane_id: 'w1:p2' }] } })).toMatchObject([
    { level: 'note', message: `w1:p1: the screen has ${message}` },
  ]);
  expect(showScreen(CLAUDE_IDLE, 0)).toBeUndefined();
});

test("a version comes from the program's package or its installer's directory, and from no other package", () => {
  const directory = createFiles({
    'lib/node_modules/agent/package.json': '{"version":"1.2.3-beta.1-linux-x64"}',
    'lib/node_modules/agent/dist/cli.js': '',
    'lib/node_modules/escapes/package.json': '{"version":"1.2\\u001b[2J"}',
    'lib/node_modules/escapes/cli.js': '',
    'share/agent/versions/2.1.361': '',
    'Caskroom/agent/0.182.0/agent': '',
    'versions/26.1.0/bin/node': '',
    'project/package.json': '{"version":"7.0.0"}',
    'project/bin/agent': '',
  });
  symlinkSync('lib/node_modules/agent/dist/cli.js', `${directory}/agent`);
  const readVersion = (path, startTimeMs = Infinity) => readVersionOfFile(`${directory}/${path}`, startTimeMs);
  const knownPaths = ['agent', 'share/agent/versions/2.1.361', 'Caskroom/agent/0.182.0/agent'];
  expect(knownPaths.map((path) => readVersion(path))).toEqual(['1.2.3-beta.1', '2.1.361', '0.182.0']);
  for (const path of ['lib/node_modules/escapes/cli.js', 'versions/26.1.0/bin/node', 'project/bin/agent', 'missing'])
    expect(readVersion(path), path).toBeUndefined();
  // The package was updated after the program had started.
  expect(readVersion('agent', 0)).toBeUndefined();
});
