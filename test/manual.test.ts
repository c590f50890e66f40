/** Runs every covey command in the manual verbatim, with stubs for the other programs that the commands invoke. */
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createCliUser, repositoryRoot } from './cli/support.ts';
import { MOCK_AGENT, runCovey } from './support/session.ts';
import { openTerminal } from './support/terminal.ts';

const pages = ['README.md', ...readdirSync(join(repositoryRoot, 'docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);
const readPage = (page) => readFileSync(join(repositoryRoot, page), 'utf8');
const extractCommands = (page) =>
  [...readPage(page).matchAll(/^```sh\n(.*?)^```/gms)]
    .flatMap(([, block]) => block.split('\n'))
    .map((line) => line.replace(/ +# .*/, ''))
    .filter((line) => /^(\w+=\S+ )*covey( |$)/.test(line));

const STUB_SCRIPTS = {
  npm: 'true',
  python: 'exec cat',
  docker: 'shift 3; exec "$@"',
  ssh: 'while [ "$1" != build ]; do shift; done; shift; exec sh -c "$*"',
  '../orchestrate.sh': 'tmux new-session -d cat',
};
const OPEN_WORKSPACE_COMMAND = 'covey workspace create && covey pane split w1:p1';
const COMMIT_COMMAND =
  'git init -q -b main && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm first';
/** Setup commands for the state that a page assumes, keyed by a pattern for the start of the command that needs it. */
const SETUP_COMMANDS = {
  'covey agent start reviewer': OPEN_WORKSPACE_COMMAND,
  'covey agent start helper': OPEN_WORKSPACE_COMMAND,
  'covey pane guard': OPEN_WORKSPACE_COMMAND,
  'covey server restart': OPEN_WORKSPACE_COMMAND,
  'covey web$': OPEN_WORKSPACE_COMMAND,
  'covey plugin log': OPEN_WORKSPACE_COMMAND,
  'covey agent explain': 'covey workspace create && covey agent start claude --pane w1:p1',
  'covey agent start fixer': `echo '*' >.gitignore && git init -q -b main && git add -f task.md && ${COMMIT_COMMAND} && git update-ref refs/remotes/origin/main HEAD && ${OPEN_WORKSPACE_COMMAND}`,
  'covey worktree create': 'covey worktree remove --branch fix/login && git branch -D fix/login',
  'covey plugin install': `git config --global url."$HOME/hub/".insteadOf https://github.com/ && mkdir -p hub/OWNER && cp -r examples/plugins/waiting-log hub/OWNER/REPO.git && cd hub/OWNER/REPO.git && ${COMMIT_COMMAND}`,
  'covey queue plan': `rm tasks.toml bin/claude && printf '#!/bin/sh\\nexec ${repositoryRoot}/test/queue/agent.cjs planner' >bin/claude && chmod +x bin/claude`,
};
/** For each interactive command: the text to wait for, the keys that end the command, and its exit code if not 0. */
const INTERACTIVE_COMMANDS = {
  'covey --remote build$': ['ctrl+b', '\x02d'],
  'covey web$': ['http://127.0.0.1', '\x03', 130],
  'covey pane record': ['ecording', '\x03'],
  'covey plugin install': ['Install it?', 'y\r'],
  CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: ['', 'quit\r', 3],
};
const findEntry = (table, line) =>
  Object.entries(table).find(([prefixPattern]) => new RegExp(`^${prefixPattern}`).test(line))?.[1];

const pagesWithCommands = pages.filter((page) => extractCommands(page).length > 0);

test('commands are found in the manual', () => expect(pagesWithCommands).toContain('README.md'));

test.each(pagesWithCommands)('the commands in %s work', async (page) => {
  const { home, env, write } = createCliUser();
  symlinkSync(MOCK_AGENT, join(home, 'bin/codex'));
  for (const [name, script] of Object.entries(STUB_SCRIPTS)) write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  cpSync(join(repositoryRoot, 'examples'), join(home, 'examples'), { recursive: true });
  write('task.md', 'Do it');
  write('staging.env', 'STAGE=1\n');
  write('files.txt', 'a.ts\n');
  write('tasks.toml', '[[task]]\nid = "one"\ncommand = "true"\n');
  write('.claude/settings.json', '{}');
  write('.tmux.conf', 'set -g prefix C-a\n');
  write('.config/herdr/config.toml', '[keys]\nprefix = "ctrl+a"\n');
  for (const line of extractCommands(page)) {
    execFileSync('sh', ['-c', findEntry(SETUP_COMMANDS, line) ?? ''], { env, cwd: home, stdio: 'pipe' });
    const interaction = findEntry(INTERACTIVE_COMMANDS, line);
    if (interaction) {
      const terminal = openTerminal(['sh', '-c', `exec env ${line.replace(/^covey web$/, '$& --port 0')}`], { env });
      await (interaction[0] ? terminal.waitForText(interaction[0]) : expect.poll(terminal.getOutput).toContain('7501'));
      terminal.type(interaction[1]);
      expect([line, await terminal.exited], terminal.getText()).toEqual([line, interaction[2] ?? 0]);
    } else {
      const { code, stdout, stderr } = await runCovey(env, ['-c', line], { command: 'sh' });
      expect([line, code], stdout + stderr).toEqual([line, 0]);
    }
  }
});

test.each(pages)('the links in %s resolve', (page) => {
  const listAnchors = (path) =>
    [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const brokenLinks = [...readPage(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(repositoryRoot, dirname(page), file) : join(repositoryRoot, page);
    return !existsSync(path) || (anchor && !listAnchors(path).includes(anchor));
  });
  expect(brokenLinks.map(([link]) => link)).toEqual([]);
});
