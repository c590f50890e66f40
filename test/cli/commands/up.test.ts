import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readWorkspaceFile } from '../../../src/cli/commands/up/file.ts';
import { createScratchDirectory } from '../../support/scratch.ts';
import { createCliUserWithSession, repositoryRoot } from '../support.ts';

test("the manual's example parses identically with a BOM and CRLF, and panes inherit directories and variables", () => {
  const directory = createScratchDirectory();
  mkdirSync(join(directory, 'web'));
  const [, text] = readFileSync(join(repositoryRoot, 'docs/cli.md'), 'utf8').match(/```toml\n([^`]+)```/);
  const workspaceSpec = readWorkspaceFile(join(directory, 'covey.toml'), text);
  expect(workspaceSpec.tabs[0].panes[1]).toEqual({
    agent: 'codex',
    cwd: join(directory, 'web'),
    env: { PORT: '3000' },
  });
  expect(readWorkspaceFile(join(directory, 'covey.toml'), `\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(
    workspaceSpec,
  );
});

test.each([
  ['[[tab]]\n[[tab.pane]]\ncomand = ["a"]', ':3: unknown key "tab[1].pane[1].comand"; did you mean "command"?'],
  ['[[tab]]\n\n[[tab.pane]]\ncwd = "no/such"', ':4: no such directory: /no/such'],
  [
    '[[tab]]\n[[tab.pane]]\nrun = "a"\nagent = "claude"',
    ':2: tab[1].pane[1]: specify only one of run, command and agent',
  ],
  ['[[tab]]\n[[tab.pane]]\nprompt = "a"', 'need an agent'],
  ['version = 2\n[[tab]]', ':1: version must be 1'],
  ['[[tab]]\n'.repeat(201), '200 panes at most'],
])('invalid file %#: the error names the line and cause', (text, message) => {
  expect(() => readWorkspaceFile('/up.toml', text)).toThrow(message);
});

test('up opens the workspace once, and rolls back when a pane fails to open', async () => {
  const { execCovey, fetchResult, home } = await createCliUserWithSession();
  mkdirSync(join(home, 'shop/web'), { recursive: true });
  const fileContent = `env = { WHO = "me" }
    [[tab]]
    label = "main"
    cwd = "web"
    pane = [{ run = 'echo "ran-$WHO"', label = "shell" }, { agent = "claude", prompt = "hello", split = "down" }]
    [[tab]]
    layout = "tiled"
    pane = [{ command = ["true"] }, {}]`;
  writeFileSync(join(home, 'shop/covey.toml'), fileContent);
  expect(await fetchResult('up shop/covey.toml')).toMatchObject({
    created: true,
    workspace: { workspace_id: 'w2', label: 'shop', tab_count: 2 },
    panes: [
      { label: 'shell', cwd: join(home, 'shop/web') },
      { name: 'claude-w2p2' },
      { tab_id: 'w2:t2' },
      { cwd: join(home, 'shop') },
    ],
  });
  await Promise.all([
    fetchResult('pane wait-output w2:p1 --match ran-me'),
    fetchResult('pane wait-output w2:p2 --regex answer:.hello'),
  ]);
  expect(await fetchResult('up', { cwd: join(home, 'shop') })).toMatchObject({
    created: false,
    workspace: { workspace_id: 'w2' },
  });

  writeFileSync(join(home, 'covey.toml'), '[[tab]]\npane = [{}, { command = ["no-such-program"] }]');
  expect(await execCovey('up')).toMatchObject({ code: 1, stderr: expect.stringContaining('no-such-program') });
  expect((await fetchResult('workspace list')).workspaces).toHaveLength(2);
});
