#!/usr/bin/env node
// A mock agent that is detectable only by its OSC 7501 reports. It appends each prompt to $MOCK_LOG as a JSON line.
// Prompts: `work MS` and `hold` (until Escape) keep it working; `ask` and `question` open a dialog; `notify`; `noop`;
// `fail`; `quit`.
// Flags: --no-paste, --line-mode, --ignore-enter, --trust (starts with a dialog open).
const { appendFileSync } = require('node:fs');

const hasFlag = (flag) => process.argv.includes(flag);
const writeOutput = (text) => process.stdout.write(text.replaceAll('\n', '\r\n'));
const reportStatus = (fields) => writeOutput(`\x1b]7501;app=mock:${fields}\x1b\\`);
const appendLog = (entry) => process.env.MOCK_LOG && appendFileSync(process.env.MOCK_LOG, `${JSON.stringify(entry)}\n`);
const CHOICES = ['Yes', 'Yes, always', 'No'];
let line = '';
let dialog;
let isHolding = false;
let dialogCount = 0;

function finishTurn(text) {
  writeOutput(`${text}\n`);
  reportStatus('state=done');
}

function renderDialog() {
  const rows = CHOICES.map((label, index) => `${index === dialog.selected ? '❯' : ' '} ${index + 1}. ${label}`);
  writeOutput(`\x1b[2J\x1b[H${dialog.question}\n\n${rows.join('\n')}\n\nEnter to confirm · Esc to cancel`);
}

function openDialog(kind, question) {
  dialog = { question, selected: 0 };
  renderDialog();
  reportStatus(`state=blocked:kind=${kind}:msg=${Buffer.from(question).toString('base64')}`);
}

function handleDialogKey(key) {
  if (key === '\x1b[B' || key === '\x1b[A') {
    dialog.selected = (dialog.selected + (key === '\x1b[B' ? 1 : 2)) % 3;
    return renderDialog();
  }
  const choice = key === '\r' ? CHOICES[dialog.selected] : CHOICES[Number(key) - 1];
  appendLog({ inDialog: choice ?? key });
  if (!choice) return;
  dialog = undefined;
  writeOutput('\x1b[2J\x1b[H');
  reportStatus('state=working');
  setTimeout(finishTurn, 30, `chose ${choice}`);
}

function handlePrompt(prompt) {
  appendLog(prompt);
  writeOutput('\n');
  if (prompt === 'noop') return;
  reportStatus('state=working');
  if (prompt === 'quit') process.exit(3);
  if (prompt === 'notify') writeOutput('\x1b]9;all done here\x07');
  if (prompt === 'ask') openDialog('permission', `Do you want to run command ${++dialogCount}?`);
  else if (prompt === 'question') openDialog('question', 'Which way do you want to go?');
  else if (prompt === 'fail') reportStatus(`state=error:msg=${Buffer.from('it broke').toString('base64')}`);
  else if (prompt === 'hold') isHolding = true;
  else
    setTimeout(
      finishTurn,
      Number(/^work (\d+)/.exec(prompt)?.[1] ?? 0),
      `answer: ${prompt.slice(0, 60)} (${prompt.length})`,
    );
}

function handleKey(key) {
  if (key === '\x1b[200~' || key === '\x1b[201~') return;
  if (dialog) return handleDialogKey(key);
  if (key === '\x1b' && isHolding) {
    isHolding = false;
    finishTurn('released');
  } else if (key === '\x15') {
    line = '';
  } else if (key === (hasFlag('--line-mode') ? '\n' : '\r')) {
    if (hasFlag('--ignore-enter')) return;
    const prompt = line;
    line = '';
    handlePrompt(prompt);
  } else {
    line += key;
  }
}

if (!hasFlag('--line-mode')) process.stdin.setRawMode(true);
if (!hasFlag('--no-paste') && !hasFlag('--line-mode')) writeOutput('\x1b[?2004h');
let partialSequence = '';
process.stdin.setEncoding('utf8').on('data', (chunk) => {
  const text = partialSequence + chunk;
  partialSequence = /\x1b\[\d*$/.exec(text)?.[0] ?? '';
  for (const key of text.slice(0, text.length - partialSequence.length).match(/\x1b\[\d*.|[^\x1b\r\n\x15]+|./gs) ?? [])
    handleKey(key);
});
if (hasFlag('--trust')) openDialog('permission', 'Do you trust this folder?');
else reportStatus('state=idle');
