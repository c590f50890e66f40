#!/usr/bin/env node
// A mock agent with an input box. It appends each submitted text, and each input outside the box, to $MOCK_LOG.
// Keys: ctrl+g runs `vi` from PATH, ctrl+o toggles a viewer, ctrl+p toggles a menu over the box, ctrl+z suspends.
// Prompts: `/clear` starts no turn, `/exit` exits, and `/hang` stops reading input and exits on SIGUSR2.
// Flags: --late (draws no box until SIGUSR2), --deaf (discards pastes), --exit-on-paste.
const { spawnSync } = require('node:child_process');
const { appendFileSync } = require('node:fs');

const hasFlag = (flag) => process.argv.includes(flag);
const writeOutput = (text) => process.stdout.write(text.replaceAll('\n', '\r\n'));
const reportState = (state) => writeOutput(`\x1b]7501;app=boxed:state=${state}\x1b\\`);
const appendLog = (entry) => appendFileSync(process.env.MOCK_LOG, `${JSON.stringify(entry)}\n`);
const BORDER = '─'.repeat(30);
let draft = '';
let view = hasFlag('--late') ? 'loading' : 'box';

function renderScreen() {
  writeOutput('\x1b[2J\x1b[H');
  if (view === 'loading' || view === 'viewer') return writeOutput(`\x1b[?25l${view}`);
  const shownText = draft.includes('\n') ? `[Pasted ${draft.split('\n').length} lines]` : draft;
  writeOutput(`\n\n${BORDER}\n> ${shownText}\n${BORDER}\x1b[?25h`);
  writeOutput(view === 'menu' ? '\x1b[HSearch: ' : `\x1b[4;${shownText.length + 3}H`);
}

function setRawMode(isRaw) {
  process.stdin.setRawMode(isRaw);
  writeOutput(isRaw ? '\x1b[?2004h' : '\x1b[?2004l\n');
  if (isRaw) renderScreen();
}

function submitDraft() {
  const text = draft;
  draft = '';
  appendLog(text);
  if (text === '/exit') process.exit();
  if (text === '/hang') process.once('SIGUSR2', () => process.exit()).stdin.pause();
  if (text.startsWith('/')) return;
  reportState('working');
  setTimeout(reportState, 30, 'done');
}

function handleInput(input) {
  const menuView = { '\x0f': 'viewer', '\x10': 'menu' }[input];
  if (menuView) view = view === menuView ? 'box' : menuView;
  else if (view !== 'box') appendLog({ [view]: input });
  else if (input === '\x07') {
    setRawMode(false);
    spawnSync('vi', { stdio: 'inherit' });
    setRawMode(true);
  } else if (input === '\x1a') {
    setRawMode(false);
    return process.kill(0, 'SIGTSTP');
  } else if (input === '\r') submitDraft();
  else if (input === '\x7f') draft = draft.slice(0, -1);
  else if (hasFlag('--exit-on-paste')) process.exit();
  else if (!hasFlag('--deaf')) draft += input.replace(/\x1b\[20[01]~/g, '').replaceAll('\r', '\n');
  renderScreen();
}

process.on('exit', () => setRawMode(false));
process.on('SIGCONT', () => setRawMode(true));
process.on('SIGUSR2', () => {
  view = 'box';
  renderScreen();
});
setInterval(() => {}, 60_000);
process.stdin.setEncoding('utf8').on('data', handleInput);
setRawMode(true);
reportState('idle');
