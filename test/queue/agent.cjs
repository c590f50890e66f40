#!/usr/bin/env node
// A mock worker that reports its status by OSC 7501. It logs each prompt to ~/prompts, then runs the prompt's `do:`
// directives. argv[2] is its role: `down` fails while ~/outage exists; `picky` rejects a result until it contains
// "fixed"; `never` always rejects; `limited` waits in a dialog about its usage limit.
const { execFileSync } = require('node:child_process');
const { appendFileSync, existsSync, writeFileSync } = require('node:fs');

const { HOME, COVEY_TASK } = process.env;
const role = process.argv[2];
const printLine = (text) => process.stdout.write(`${text}\n`.replaceAll('\n', '\r\n'));
const reportStatus = (fields) => process.stdout.write(`\x1b]7501;app=mock:${fields}\x1b\\`);
const finishTurn = (text, state = 'done') => {
  printLine(text);
  reportStatus(`state=${state}`);
};
let inputBuffer = '';
let isDialogOpen = false;

function handlePrompt(prompt) {
  appendFileSync(`${HOME}/prompts`, `${JSON.stringify({ role, task: COVEY_TASK, prompt })}\n`);
  const isFirstAttempt = !prompt.includes('An earlier attempt');
  if (role === 'down' && existsSync(`${HOME}/outage`)) return finishTurn('got half way', 'error');
  if (role === 'limited') {
    printLine('Usage limit reached. Try again in 2 hours.\n\n❯ 1. Keep trying\n  2. Stop\n');
    return reportStatus('state=blocked');
  }
  if (role === 'picky' && /reported:\nfixed/.test(prompt)) return finishTurn('VERDICT: PASS');
  if (role === 'picky' || role === 'never') return finishTurn('too sloppy\n**VERDICT: REJECT**');
  if (prompt.startsWith('Fix this')) {
    writeFileSync(`fixed-${COVEY_TASK}`, '');
    return finishTurn('fixed');
  }
  if (role === 'planner') {
    writeFileSync(/write them to (\S+)\./.exec(prompt)[1], '[[task]]\nid = "a"\ncommand = "true"\nconfidence = 0.2\n');
  }
  const conflictingBranch = /conflicts with (\S+) in/.exec(prompt)?.[1];
  if (conflictingBranch) execFileSync('git', ['merge', '-Xtheirs', conflictingBranch]);
  if (prompt.includes('do:crash') && isFirstAttempt) process.exit(3);
  if (prompt.includes('do:stall') && isFirstAttempt) return;
  if (prompt.includes('do:ask')) {
    isDialogOpen = true;
    printLine('May I?\n\n❯ 1. Yes\n  2. No\n');
    return reportStatus('state=blocked:kind=permission');
  }
  if (prompt.includes('do:flood')) printLine('line\n'.repeat(11_000));
  const lesson = prompt.includes('do:learn') ? '\nLESSON: mind the gap' : '';
  setTimeout(finishTurn, Number(/do:work (\d+)/.exec(prompt)?.[1] ?? 0), `result of ${COVEY_TASK}${lesson}`);
}

process.stdin.setRawMode(true);
process.stdout.write('\x1b[?2004h');
process.stdin.setEncoding('utf8').on('data', (chunk) => {
  if (isDialogOpen) {
    isDialogOpen = false;
    reportStatus('state=working');
    return finishTurn('allowed');
  }
  inputBuffer += chunk;
  const prompt = /\x1b\[200~(.*)\x1b\[201~\r$/s.exec(inputBuffer)?.[1];
  if (prompt === undefined) return;
  inputBuffer = '';
  reportStatus('state=working');
  handlePrompt(prompt.replaceAll('\r', '\n'));
});
reportStatus('state=idle');
