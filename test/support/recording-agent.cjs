#!/usr/bin/env node
// A mock agent that keeps a transcript in Pi's format, and shows less than it records. It logs inputs to $MOCK_LOG.
// Prompts: `script N` asks to run N lines and shows the first two; `select`; `limit SECONDS`; `fail`; `hold` (until
// Escape); `echo TEXT` answers with TEXT; any other prompt gets a short answer.
// Flags: --unknown-format writes records that covey cannot parse; --full-screen uses the alternate screen.
const { appendFileSync, mkdirSync } = require('node:fs');

const directory = `${process.env.HOME}/.recorder/sessions/--${process.cwd().slice(1).replaceAll('/', '-')}--`;
const writeOutput = (text) => process.stdout.write(text.replaceAll('\n', '\r\n'));
const reportStatus = (fields) => writeOutput(`\x1b]7501;app=recorder:state=${fields}\x1b\\`);
const appendLog = (entry) => process.env.MOCK_LOG && appendFileSync(process.env.MOCK_LOG, `${JSON.stringify(entry)}\n`);
const USAGE = { totalTokens: 1200, cost: { total: 0.25 } };
let [line, recordCount, isHolding] = ['', 0, false];
let dialog;

function appendRecord(message) {
  const key = process.argv.includes('--unknown-format') ? 'entry' : 'message';
  const record = { id: `r${++recordCount}`, timestamp: new Date().toISOString(), [key]: message };
  mkdirSync(directory, { recursive: true });
  appendFileSync(`${directory}/now_conversation-${process.pid}.jsonl`, `${JSON.stringify(record)}\n`);
}

function finishTurn(text, fields = { stopReason: 'stop' }) {
  appendRecord({ role: 'assistant', model: 'mock-1', usage: USAGE, content: [{ type: 'text', text }], ...fields });
  writeOutput(`\x1b[2J\x1b[H${text.slice(0, 30)}\n`);
  setTimeout(reportStatus, 20, 'done');
}

function renderDialog() {
  const { body, labels, selected, checked } = dialog;
  const rows = labels.map((label, index) => {
    const checkbox = checked ? `[${checked.has(index) ? 'x' : ' '}] ` : '';
    return `${index === selected ? '❯' : ' '} ${index + 1}. ${checkbox}${label}`;
  });
  const hints = checked ? 'Space to toggle · Enter to submit' : 'Enter to confirm';
  writeOutput(`\x1b[2J\x1b[H${'─'.repeat(40)}\n${body}\n\n${rows.join('\n')}\n\n${hints} · Esc to cancel`);
}

function openDialog(kind, call, fields) {
  dialog = { callId: `call${recordCount}`, selected: 0, ...fields };
  appendRecord({ role: 'assistant', content: [{ type: 'toolCall', id: dialog.callId, ...call }] });
  renderDialog();
  reportStatus(`blocked:kind=${kind}`);
}

function handleDialogKey(key) {
  const { callId, labels, checked, selected } = dialog;
  const step = { '\x1b[B': 1, '\x1b[A': labels.length - 1 }[key];
  if (step) dialog.selected = (selected + step) % labels.length;
  if (key === ' ' && !checked.delete(selected)) checked.add(selected);
  if (key !== '\r') return renderDialog();
  const answer = checked ? labels.filter((_, index) => checked.has(index)).join() : labels[selected];
  const isError = answer === 'No';
  appendLog({ answer });
  appendRecord({ role: 'toolResult', toolCallId: callId, isError, content: isError ? 'Denied by user' : answer });
  dialog = undefined;
  reportStatus('working');
  finishTurn(`chose ${answer}`);
}

function handlePrompt(prompt) {
  const [, keyword, argument] = /^(\S*) ?(.*)$/s.exec(prompt);
  appendLog(prompt);
  appendRecord({ role: 'user', content: prompt });
  reportStatus('working');
  if (keyword === 'script') {
    const lines = Array.from({ length: argument - 1 }, (_, index) => `echo "this is step ${index + 1}"`);
    const command = [...lines, 'rm -rf precious'].join('\n');
    const body = `Run this command?\n\n$ ${command.split('\n', 2).join('\n')}`;
    openDialog('permission', { name: 'bash', arguments: { command } }, { body, labels: ['Yes', 'No'] });
  } else if (keyword === 'select') {
    const [body, labels] = ['Which platforms?', ['Linux', 'macOS', 'FreeBSD']];
    const options = labels.map((label) => ({ label, description: `Builds for ${label}` }));
    const call = { name: 'question', arguments: { questions: [{ question: body, options }] } };
    openDialog('question', call, { body, labels, checked: new Set() });
  } else if (keyword === 'limit' || keyword === 'fail') {
    const errorMessage =
      keyword === 'fail' ? '500 overloaded' : `Usage limit reached. Try again in ${argument} seconds.`;
    finishTurn('', { stopReason: 'error', errorMessage });
  } else if (keyword === 'hold') isHolding = true;
  else finishTurn(keyword === 'echo' ? argument : `answer ${recordCount}`);
}

function handleKey(key) {
  if (dialog) handleDialogKey(key);
  else if (key === '\x1b' && isHolding) {
    isHolding = false;
    finishTurn('', { stopReason: 'aborted' });
  } else if (key === '\r') {
    handlePrompt(line);
    line = '';
  } else if (key !== '\x1b') line += key.replace(/\x1b\[20[01]~/g, '').replaceAll('\r', '\n');
}

let pendingInput = '';
process.stdin.setRawMode(true);
process.stdin.setEncoding('utf8').on('data', (chunk) => {
  pendingInput += chunk;
  if (pendingInput.lastIndexOf('\x1b[200~') > pendingInput.lastIndexOf('\x1b[201~')) return;
  for (const key of pendingInput.match(/\x1b\[200~.*?\x1b\[201~|\x1b\[.|./gs)) handleKey(key);
  pendingInput = '';
});
writeOutput(process.argv.includes('--full-screen') ? '\x1b[?2004h\x1b[?1049h' : '\x1b[?2004h');
reportStatus('idle');
