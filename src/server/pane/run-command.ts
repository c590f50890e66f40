/** Runs a command line in a pane's shell between two OSC marks, which delimit its output and carry its exit code. */

import { randomBytes } from 'node:crypto';
import type { Scope } from '../../base/scope.ts';
import { runInSlices, runSynchronously, type Steps } from '../../base/steps.ts';
import { quoteShellArg } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { getRowText, sliceRow } from '../../screen/cells.ts';
import type { Emulator } from '../../terminal/emulator.ts';
import { createOutcomeUnknownError, type Progress } from '../rpc/idempotency.ts';
import { createWait, sleep } from '../session/waiting.ts';
import { type CommandRun, registerRun } from './command-marks.ts';
import type { InputSource } from './input.ts';
import type { Pane } from './pane.ts';
import { joinWrappedRows, readRows } from './reading.ts';
import { SHELL_WRAPPER, sendInput } from './typing.ts';

type Mark = ReturnType<Emulator['createMark']>;
type CommandFinishedResult = Extract<Result<'pane.run'>, { type: 'command_finished' }>;

const SHELL_TIMEOUT_MS = 3000;
const SHELL_POLL_INTERVAL_MS = 25;
const PROMPT_DEBOUNCE_MS = 300;
const START_UNKNOWN_MESSAGE = 'the command may have been typed, but was not seen to start';
const START_MISSING_MESSAGE =
  'the line ended without its start mark, so the shell may have run it as part of other text';
const EXIT_CODE_LOST_MESSAGE = 'the command was typed once and has ended, but its exit code is lost';
const SIGINT_EXIT_CODE = 130;

/**
 * Waits up to `SHELL_TIMEOUT_MS` for a foreground shell and returns its name. Throws `busyCode` if another program is
 * running.
 */
export async function waitForShell(pane: Pane, scope: Scope, busyCode: string, allowWrapper = false): Promise<string> {
  const { foreground, clock } = pane;
  for (const deadlineMs = clock.now() + SHELL_TIMEOUT_MS; ; await sleep(clock, scope, SHELL_POLL_INTERVAL_MS)) {
    await foreground.refresh();
    if (foreground.shellName) return foreground.shellName.replace(/^-/, '');
    if (allowWrapper && SHELL_WRAPPER.test(foreground.command ?? '')) return 'unseen';
    if (!pane.pty || pane.status.isAgent || clock.now() > deadlineMs) {
      const programName = pane.status.detectedStatus.agent ?? foreground.command ?? 'nothing';
      throw new ApiError(busyCode, `the pane is not at a shell prompt: it runs ${programName}; nothing was typed`);
    }
  }
}

function buildMarkedCommandLine(shell: string, command: string, id: string): string {
  const buildMarkCommand = (payload: string): string => `printf '\\033]7502;${id}${payload}\\007'`;
  if (shell === 'fish')
    return ` ${buildMarkCommand('')}; eval '${command.replace(/['\\]/g, '\\$&')}'; ${buildMarkCommand(';%d')} $status`;
  if (/^(t?csh|nu|elvish|xonsh|pwsh)$/.test(shell)) {
    throw new ApiError(
      'unsupported_shell',
      `waiting for a command needs a POSIX shell or fish, and the pane runs ${shell}`,
    );
  }
  // Without `command`, a POSIX shell drops the rest of the line on a syntax error.
  const evalCommand = /^(sh|dash|ash|m?ksh)$/.test(shell) ? 'command eval' : 'eval';
  return ` ${buildMarkCommand('')}; ${evalCommand} ${quoteShellArg(command)}; ${buildMarkCommand(';%d')} $?`;
}

function* readCommandResult(
  emulator: Emulator,
  exit_code: number,
  start: Mark | undefined,
  end: Mark,
): Steps<CommandFinishedResult> {
  const startLine = start?.line ?? end.line;
  const truncated = startLine < emulator.firstLine;
  const rows = yield* readRows(emulator, startLine, end.line + (end.column > 0 ? 1 : 0));
  // The first and last rows may also contain a shell prompt.
  const trimRow = (index: number, line: number): void => {
    const [styledLine] = emulator.readLines(line, line + 1);
    const columns = [line === start?.line ? start.column : 0, line === end.line ? end.column : emulator.cols] as const;
    if (styledLine && rows[index])
      rows[index] = { text: getRowText(sliceRow(styledLine.row, ...columns)), wrapped: styledLine.wrapped };
  };
  if (start?.column && !truncated) trimRow(0, startLine);
  if (end.column > 0) trimRow(rows.length - 1, end.line);
  const output = joinWrappedRows(rows).join('\n') + (rows.length > 0 && end.column === 0 ? '\n' : '');
  return { type: 'command_finished', exit_code, output, truncated };
}

function waitForCommand(
  pane: Pane,
  parentScope: Scope,
  id: string,
  previousRun?: CommandRun,
): Promise<CommandFinishedResult> {
  const { emulator, input, foreground, clock } = pane;
  return createWait<CommandFinishedResult>(parentScope, ({ scope, resolve, reject }) => {
    const listenerScope = scope.createChild();
    const { interruptCount } = input;
    const createMark = (position?: CommandRun['start']): Mark => {
      const mark = emulator.createMark(position);
      scope.add(() => mark.dispose());
      return mark;
    };
    let start = previousRun?.start && createMark(previousRun.start);
    const finishCommand = (code: number, end = createMark()): void => {
      listenerScope.dispose();
      // Deferred until the emulator has processed the rest of the current chunk.
      Promise.resolve(readCommandResult(emulator, code, start, end))
        .then(runInSlices)
        .then((result) => resolve(previousRun && pane.lostOutput ? { ...result, truncated: true } : result), reject);
    };
    if (previousRun?.end) return finishCommand(previousRun.code as number, createMark(previousRun.end));
    // After an interrupt, the shell skips the end mark and returns to its prompt.
    const checkInterrupted = async (): Promise<void> => {
      const isAtPrompt = (): boolean =>
        input.interruptCount > interruptCount || (!!start && emulator.modes.bracketedPaste);
      if (!isAtPrompt()) return;
      await foreground.refresh();
      if (listenerScope.disposed || !foreground.isShell || !isAtPrompt()) return;
      if (previousRun && input.interruptCount === interruptCount)
        return reject(createOutcomeUnknownError(EXIT_CODE_LOST_MESSAGE));
      const { line } = createMark();
      finishCommand(SIGINT_EXIT_CODE, { line, column: 0, dispose: () => {} });
    };
    let cancelCheck = (): void => {};
    if (previousRun) {
      const checkResumedRun = (): unknown =>
        start ? checkInterrupted() : reject(createOutcomeUnknownError(START_UNKNOWN_MESSAGE));
      listenerScope.add(clock.after(SHELL_TIMEOUT_MS, checkResumedRun));
    }
    listenerScope.add(
      pane.output.on(() => {
        cancelCheck();
        cancelCheck = listenerScope.add(clock.after(PROMPT_DEBOUNCE_MS, () => void checkInterrupted()));
      }),
    );
    listenerScope.add(
      pane.terminalEvents.on((event) => {
        const [markId, code] = event.type === 'command-mark' ? event.payload.split(';') : [];
        if (markId !== id) return;
        if (code === undefined) start = createMark();
        else if (start || previousRun) finishCommand(Number(code));
        else reject(createOutcomeUnknownError(START_MISSING_MESSAGE));
      }),
    );
    listenerScope.add(
      pane.ending.on((code) => resolve(runSynchronously(readCommandResult(emulator, code, start, createMark())))),
    );
  });
}

export function runCommand(
  pane: Pane,
  scope: Scope,
  command: string,
  progress: Progress<string>,
  source?: InputSource,
): Promise<CommandFinishedResult> {
  const previousRun = pane.persisted.runs.find(({ id }) => id === progress.checkpoint);
  if (progress.checkpoint && !previousRun) return Promise.reject(createOutcomeUnknownError(EXIT_CODE_LOST_MESSAGE));
  if (previousRun) return pane.input.prompts.run(() => waitForCommand(pane, scope, previousRun.id, previousRun));
  return pane.input.prompts.run(async () => {
    const shell = await waitForShell(pane, scope, 'pane_busy', true);
    if (scope.disposed) throw new ApiError('cancelled', 'the caller has disconnected');
    const id = randomBytes(4).toString('hex');
    const text = buildMarkedCommandLine(shell, command, id);
    registerRun(pane, id);
    progress.saveCheckpoint(id);
    const [result] = await Promise.all([
      waitForCommand(pane, scope, id),
      sendInput(pane, { text, asPaste: true, keys: ['enter'], isCommand: true }, source),
    ]);
    return result;
  });
}
