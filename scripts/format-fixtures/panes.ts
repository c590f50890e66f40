/** Populates every stored field of sessions, workspaces, tabs, panes and screens. */
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { type FixtureSession, HOME, runProgram, SESSION_DIRECTORY, waitUntil, writeHomeFile } from './session.ts';

/** A program with no input or output, so that its screen contains only what `session.print` writes. */
const SILENT_PROGRAM = ['sh', '-c', 'stty raw -echo; exec sleep 3600'];
const INPUT_BOX = `\x1b[2J\x1b[H${'─'.repeat(30)}\n❯ \n${'─'.repeat(30)}\n  ? for shortcuts\x1b[2;3H`;
// A contradicted report of `working` goes stale after 2 s, which no API field shows.
const STALE_REPORT_MS = 3000;

const formatTitle = (title: string): string => `\x1b]2;${title}\x07`;
const formatReport = (fields: string): string => `\x1b]7501;${fields}\x1b\\`;

/** Two consecutive failed exits make the server write `layout.before-exits.json`. */
async function addExitedPanes(session: FixtureSession): Promise<void> {
  await session.openPane({ label: 'first', command: SILENT_PROGRAM });
  await session.waitForFile(`${SESSION_DIRECTORY}/layout.json`, 'first');
  const script = `read -r _; printf '%s' '${formatReport('app=build:state=error:msg=YnJva2U=')}'; exit 7`;
  const launchParams = { command: ['sh', '-c', script], keep_open: true };
  const firstPaneId = await session.openPane({ label: 'exited', ...launchParams });
  const { pane } = await session.call('pane.split', { target_pane_id: firstPaneId, ...launchParams });
  await session.call('pane.keep_open', { pane_id: pane.pane_id, when: 'failed' });
  for (const pane_id of [firstPaneId, pane.pane_id]) {
    await session.call('pane.send_keys', { pane_id, keys: ['enter'] });
    await session.waitForPane(pane_id, ({ exit_code }) => exit_code === 7);
  }
}

async function addLayout(session: FixtureSession): Promise<void> {
  const { call } = session;
  const env = { FLAVOUR: 'mint', DB_PASSWORD: 'hunter2', PAGER: null };
  const pane_id = await session.openPane({ label: 'api', env, profile: 'work', memory_budget_mb: 4096 });
  const { workspace_id, tab_id } = (await call('pane.get', { pane_id })).pane;
  const splitPane = async (params: object): Promise<string> =>
    (await call('pane.split', { target_pane_id: pane_id, ...params })).pane.pane_id;
  const serverPaneId = await splitPane({ direction: 'down', ratio: 0.3, label: 'server', env: { PORT: '8080' } });
  await call('pane.stack', { pane_id: await splitPane({ command: SILENT_PROGRAM }) });
  await call('pane.run', { pane_id: serverPaneId, command: 'sleep 12345' });
  await call('tab.rename', { tab_id, label: 'main' });
  await call('pane.zoom', { pane_id: serverPaneId, mode: 'on' });
  const movedPaneId = await session.openPane({ command: SILENT_PROGRAM });
  await call('pane.move', { pane_id: movedPaneId, destination: { type: 'new_tab', workspace_id, label: 'logs' } });
  await call('pane.mute', { pane_id: serverPaneId });
  await call('pane.mute', { pane_id, unless_blocked: true });
  await call('workspace.bind_keys', { workspace_id, keys: { 'prefix+g': ['echo', 'bound'] } });
  await call('workspace.report_metadata', { workspace_id, source: 'ci', seq: 3, tokens: { build: 'green' } });
  for (const [key, owner] of Object.entries({ session: {}, workspace: { workspace_id }, tab: { tab_id } })) {
    await call('note.set', { ...owner, key, value: `note of the ${key}` });
  }
  await call('note.set', { pane_id, key: 'pane', value: 'note of the pane' });
  await call('pane.run', { pane_id, command: 'echo ran; (exit 3)', wait: true }, 'run');
  await session.print(pane_id, `\x1b]7;file://localhost${HOME}\x07`);
  await call('pane.close', { pane_id: 'w9:p9' }, 'error').catch(() => {});
}

async function addWorktree(session: FixtureSession): Promise<void> {
  writeHomeFile('shop/list.txt', 'one\ntwo\n');
  const cwd = `${HOME}/shop`;
  for (const args of ['init -q -b main', 'add .', 'commit -qm first']) await runProgram('git', args.split(' '), cwd);
  const path = `${HOME}/shop-fix`;
  const { workspace, root_pane } = await session.call('worktree.create', { cwd, branch: 'fix', path });
  writeHomeFile('shop-fix/list.txt', 'one\nthree\nfour\n');
  await session.call('pane.run', { pane_id: root_pane.pane_id, command: 'true' });
  const { workspace_id } = workspace;
  await waitUntil(async () => (await session.call('workspace.get', { workspace_id })).workspace.changed_lines?.added);
}

async function addMockAgents(session: FixtureSession): Promise<void> {
  const { call } = session;
  const startAgent = async (name: string, params: object): Promise<string> => {
    const pane_id = await session.openPane({ label: name, ...params });
    await session.waitForPane(pane_id, ({ state }) => state === 'idle');
    await call('agent.rename', { target: pane_id, name });
    return pane_id;
  };
  const env = { ANTHROPIC_API_KEY: 'sk-ant-fixture-123456', CLAUDE_THEME: 'dark' };
  const parkedPaneId = await startAgent('parked', { command: ['claude', '--model', 'opus', '--debug'], env });
  const identity = { pane_id: parkedPaneId, source: 'herdr:claude', agent: 'claude' };
  await call('pane.report_agent_session', { ...identity, seq: 5, agent_session_id: 'talk-1' });
  await call('agent.park', { target: parkedPaneId });

  const finishedPaneId = await startAgent('finished', { command: ['claude'] });
  await call('agent.prompt', { target: finishedPaneId, text: 'work 10', wait: {} }, 'prompt');
  await call('pane.send_text', { pane_id: finishedPaneId, text: 'a draft' });
  const metadata = { title: 'Review', display_agent: 'Reviewer', state_labels: { idle: 'resting' } };
  await call('pane.report_metadata', {
    pane_id: finishedPaneId,
    source: 'script',
    seq: 9,
    agent: 'claude',
    ...metadata,
  });
  await call('pane.report_metadata', {
    pane_id: finishedPaneId,
    source: 'ttl',
    ttl_ms: 3_600_000,
    tokens: { cost: '$2' },
  });

  const { workspace_id } = (await call('pane.get', { pane_id: finishedPaneId })).pane;
  const startParams = { name: 'blocked', argv: ['mock-agent'], workspace_id, prompt: 'ask' };
  const blockedPaneId = (await call('agent.start', startParams, 'start')).agent.pane_id;
  await session.waitForPane(blockedPaneId, ({ dialog }) => dialog);
  await call('agent.read', { target: blockedPaneId });
  const paneClient = await session.connect({}, finishedPaneId);
  await paneClient.call('agent.read', { target: blockedPaneId });
  paneClient.close();
}

/** Adds an agent detected only from its screen. The screen first confirms and then contradicts the hook's report. */
async function addReports(session: FixtureSession): Promise<void> {
  const { call } = session;
  const pane_id = await session.openPane({ label: 'hooks', command: SILENT_PROGRAM });
  await session.waitForPane(pane_id, ({ command }) => command === 'sleep');
  await session.print(pane_id, INPUT_BOX + formatTitle('◐ Claude Code'));
  await session.waitForPane(pane_id, ({ agent, state }) => agent === 'claude' && state === 'working');
  const identity = { pane_id, source: 'covey:claude', agent: 'claude', agent_session_id: 'talk-2' };
  await call('pane.report_agent', { ...identity, seq: '1800000000000000001', state: 'working', message: 'thinking' });
  await call('pane.report_metadata', { pane_id, source: 'hook', applies_to_source: 'covey:claude', title: 'Hooked' });
  await session.print(pane_id, formatTitle('✳ Claude Code'));
  await delay(STALE_REPORT_MS);

  const reportsPaneId = await session.openPane({ label: 'reports', command: SILENT_PROGRAM });
  await session.waitForPane(reportsPaneId, ({ command }) => command === 'sleep');
  await session.print(
    reportsPaneId,
    formatReport('app=deploy:state=working') + formatReport('id=db:state=blocked:kind=question'),
  );
  await session.waitForPane(reportsPaneId, ({ state }) => state === 'blocked');
  // The text exceeds the TTY input buffer, so the remainder is handed over as unwritten input.
  await call('pane.send_text', { pane_id: reportsPaneId, text: 'x'.repeat(24_000) });
}

async function addScreen(session: FixtureSession): Promise<void> {
  const pane_id = await session.openPane({ label: 'screen', command: SILENT_PROGRAM });
  await session.waitForPane(pane_id, ({ command }) => command === 'sleep');
  const history = Array.from({ length: 700 }, (_, index) => `line ${index} ${'.'.repeat(40)}\n`).join('');
  const styledText =
    '\x1b[1;31;44mred\x1b[m 漢字 e\u0301 \x1b[4:3;38;2;1;2;3m\x1b]8;;https://example.com\x07link\x1b]8;;\x07\x1b[m';
  const modes = '\x1b[?1;1002;1004;1006;2004h\x1b[?25l\x1b=\x1b[5 q\x1b[>4;2m\x1b[>3u\x1b]9;4;1;50\x07';
  const alternateScreenOutput = `\x1b[>1u\x1b[?1049h\x1b[H${styledText}\x1b[3;4H\x1b7\x1b[2;9r${modes}\x1b[5;7Halternate`;
  await session.print(
    pane_id,
    `${styledText}\n${history}${'wrapped '.repeat(30)}\n${formatTitle('Editor')}${alternateScreenOutput}`,
  );
  await session.call('pane.wait_for_output', { pane_id, match: { type: 'substring', value: 'alternate' } });
}

async function addTmuxState(session: FixtureSession): Promise<void> {
  const commands = [
    'new-session -d -s build -n make -e STAGE=test cat',
    'set-option -g history-limit 500',
    'set-option -s escape-time 5',
    'set-option -gw remain-on-exit on',
    'set-option -t build @owner ci',
    'set-option -w -t build @window 1',
    'set-option -p -t build @pane 2',
    'set-environment -g REGION north',
    'set-environment -t build -r PAGER',
    'bind-key -n F5 new-window',
    'set-buffer -b clip copied',
    'wait-for -S ready',
    'wait-for -L mutex',
  ];
  const runTmux = (command: string): Promise<string> =>
    session.runCli(['tmux', '-S', 'fixture', ...command.split(' ')]);
  for (const command of commands) await runTmux(command);
  const pane_id = (await session.call('pane.list', {})).panes.at(-1)?.pane_id ?? '';
  await session.print(pane_id, formatTitle('own title'));
  await session.waitForPane(pane_id, ({ terminal_title }) => terminal_title);
  await runTmux('select-pane -t build -T compile');
  const shellPaneId = await session.openPane({ label: 'borrowed' });
  await session.call('pane.run', { pane_id: shellPaneId, command: 'covey tmux-shim -- true', wait: true });
}

export async function populateSession(session: FixtureSession, mockAgentPath: string): Promise<void> {
  for (const name of ['claude', 'mock-agent']) writeHomeFile(`bin/${name}`, readFileSync(mockAgentPath, 'utf8'));
  await addExitedPanes(session);
  const userClient = await session.connect({ origin: 'person' });
  const colours = { foreground: '#101010', background: '#fafafa', palette: { 1: '#aa0000' } };
  await userClient.call('view.attach', { cols: 100, rows: 30, colours, env: { DISPLAY: ':7' } });
  await addWorktree(session);
  userClient.close();
  for (const addFixture of [addLayout, addMockAgents, addReports, addScreen, addTmuxState]) await addFixture(session);
  const guardedPaneId = await session.openPane({ label: 'guarded' });
  await session.call('pane.guard', { pane_id: guardedPaneId, for: '1h', confirm: 'destructive' });
  await session.call('pane.focus', { pane_id: guardedPaneId });
  await session.waitForFile(`${SESSION_DIRECTORY}/layout.json`, 'guarded');
}
