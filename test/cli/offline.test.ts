/** Tests the CLI without a running server. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { commands } from '../../src/cli/catalog.ts';
import { toJson } from '../../src/cli/output/print.ts';
import { formatSummary } from '../../src/cli/output/summaries.ts';
import { formatResultTable } from '../../src/cli/output/tables.ts';
import { renderDeclarations } from '../../src/cli/reference/declarations.ts';
import { renderManPage } from '../../src/cli/reference/man.ts';
import { renderMarkdownReference } from '../../src/cli/reference/markdown.ts';
import { buildWireSchema } from '../../src/cli/reference/schema.ts';
import { renderSettingsReference } from '../../src/cli/reference/settings.ts';
import { createCliUser, repositoryRoot } from './support.ts';

test('help exits 0, and bad usage exits 2 with plain text on stderr', async () => {
  const { execCovey, execHerdr } = createCliUser();
  const [helpResult, groupResult, groupTypoResult, subcommandTypoResult] = await Promise.all([
    execCovey('--help'),
    execHerdr('pane'),
    execCovey('pnae list'),
    execCovey('server stpo'),
  ]);
  expect(helpResult).toMatchObject({ code: 0, stdout: expect.stringContaining('workspace') });
  expect(groupResult).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('herdr pane split [PANE]'),
  });
  expect(groupTypoResult).toMatchObject({ code: 2, stderr: expect.stringContaining('did you mean `covey pane`?') });
  expect(subcommandTypoResult).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('did you mean `covey server stop`?'),
  });
});

test("invoked as herdr, the CLI prints Herdr's version and rejects Herdr's installer commands", async () => {
  const { execCovey, execHerdr } = createCliUser();
  const [coveyVersion, herdrVersion, updateResult] = await Promise.all([
    execCovey('--version'),
    execHerdr('-V'),
    execHerdr('channel set preview --x'),
  ]);
  expect(coveyVersion.stdout).toMatch(/^covey \d/);
  expect(herdrVersion.stdout).toBe('herdr 0.9.5\n');
  expect([updateResult.code, JSON.parse(updateResult.stderr).error.code]).toEqual([1, 'feature_disabled']);
});

test('commands with plain-text output print an object with --json', async () => {
  const { execCovey, home } = createCliUser();
  const lines = ['version', 'config check', `skill install --dir ${home}/skills`, `shim install ${home}/shims`];
  const results = await Promise.all(lines.map((line) => execCovey(`${line} --json`)));
  expect(results.map(({ stdout }) => JSON.parse(stdout))).toMatchObject([
    { name: 'covey' },
    { ok: true },
    { paths: [join(home, 'skills/covey/SKILL.md')] },
    { links: { [join(home, 'shims/tmux')]: expect.stringContaining('covey') } },
  ]);
});

test('a query never starts a server, and its error names the selected socket', async () => {
  const { execCovey, home } = createCliUser();
  const [listResult, statusResult, statusLineResult, attachResult] = await Promise.all([
    execCovey('pane list', { env: { COVEY_SESSION: 'work' } }),
    execCovey('status --json'),
    execCovey('status --line'),
    execCovey(''),
  ]);
  expect(listResult).toMatchObject({ code: 1, stdout: '' });
  expect(JSON.parse(listResult.stderr)).toMatchObject({
    id: 'cli:pane:list',
    error: { code: 'server_not_running', message: expect.stringMatching(/work\.sock, chosen by COVEY_SESSION/) },
  });
  expect([statusResult.code, JSON.parse(statusResult.stdout).server.status]).toEqual([0, 'not_running']);
  expect(statusLineResult).toMatchObject({ code: 0, stdout: '\n' });
  expect(JSON.parse(attachResult.stderr).error.code).toBe('not_a_terminal');
  expect(existsSync(join(home, '.local/state/covey/sessions'))).toBe(false);
});

test('config check accepts the default file, and reports the line and closest key for an unknown key', async () => {
  const { execCovey, home } = createCliUser();
  const path = join(home, '.config/covey/config.toml');
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, (await execCovey('--default-config')).stdout);
  expect(await execCovey('config check')).toMatchObject({ code: 0, stdout: 'config: ok\n' });
  writeFileSync(path, '[sidebar]\nwidht = 30\n');
  expect(await execCovey('config check')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/toml:2: .*"width"/),
  });
});

test("installing the skill preserves a user's edits", async () => {
  const { execCovey, home } = createCliUser();
  const [claudeSkillPath, sharedSkillPath] = ['.claude', '.agents'].map((directory) =>
    join(home, directory, 'skills/covey/SKILL.md'),
  );
  await execCovey('skill install');
  expect(readFileSync(sharedSkillPath, 'utf8')).toMatch(/^---\nname: covey\ndescription: /);
  writeFileSync(claudeSkillPath, 'mine');
  expect(await execCovey('skill install')).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect(readFileSync(claudeSkillPath, 'utf8')).toBe('mine');
});

test.each([
  ['docs/reference.md', renderMarkdownReference],
  ['docs/covey.1', renderManPage],
  ['docs/configuration.md', renderSettingsReference],
  ['src/client/package/index.d.cts', renderDeclarations],
])('%s is current; if not, run `npm run docs`', (path, generateContent) => {
  expect(readFileSync(join(repositoryRoot, path), 'utf8') === generateContent(commands)).toBe(true);
});

test('the schema accepts a valid request and rejects an invalid one', () => {
  const validateRequest = new Ajv({ strict: false }).compile(buildWireSchema().schemas.request);
  expect(validateRequest({ id: '1', method: 'pane.read', params: { pane_id: 'w1:p1' } })).toBe(true);
  expect(validateRequest({ id: '1', method: 'pane.read', params: { pane_id: 7 } })).toBe(false);
});

test('control characters from panes are sanitised in tables and escaped in JSON', () => {
  const message = 'a\x1b]0;title\x07\x9b2J\u202e\nb';
  const agent = { pane_id: 'w1:p1', name: '漢字', agent_status: 'blocked', status_since_ms: Date.now(), message };
  const table = formatResultTable({ type: 'agent_list', agents: [agent, { ...agent, name: 'abcd' }] });
  const [, wideRow, narrowRow] = table.split('\n');
  expect(wideRow).toBe(narrowRow.replace('abcd', '漢字'));
  expect(wideRow + toJson(agent)).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(JSON.parse(toJson(agent))).toEqual(agent);
  expect(formatResultTable({ agents: [agent] }, 20).split('\n')[0]).toHaveLength(20);
});

test('the human-readable summary shows the status and the choices of a dialog', () => {
  const dialog = { question: 'Run\x1b[2J it?', choices: [{ label: 'Yes' }, { label: 'No' }] };
  const agent = { pane_id: 'w1:p1', name: 'fixer', agent_status: 'blocked', reason: 'permission', dialog };
  expect(formatSummary({ type: 'agent_prompted', agent }).split('\n')).toEqual([
    'fixer in w1:p1: blocked (permission)',
    expect.stringMatching(/^Run\P{Cc}* it\?$/u),
    '1. Yes',
    '2. No',
  ]);
  expect(formatResultTable({ panes: [{ pane_id: 'w1:p1', parked: 'codex', exit_code: 143 }] })).toMatch(
    /codex +parked/,
  );
});
