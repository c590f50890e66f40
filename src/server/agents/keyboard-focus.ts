/** Decides whether typed text would reach an agent's input box. */

import { basename } from 'node:path';
import type { Explanation } from '../../detect/explain.ts';
import { PROGRAM_SOURCE } from '../../detect/reports/program-status.ts';
import { readForegroundGroup, readProcessEnvironment } from '../../host/process/foreground-job.ts';
import { readStandardInputPath } from '../../host/process/proc.ts';
import { ApiError } from '../../protocol/errors.ts';
import type { Pane } from '../pane/pane.ts';

/** What the pane's current agent has been seen to do, and is therefore expected to do again. */
interface Observations {
  hasShownBox?: boolean;
  hasShownCursorInBox?: boolean;
  hasEchoed?: boolean;
}

const EDITOR_OR_PAGER = /^(n?vim?|vim\.\w+|view|nano|pico|micro|emacs.*|hx|helix|kak|joe|mcedit|ed|less|more|most)$/;
/** After this time in the idle state, a missing box is attributed to a manifest that does not describe it. */
const FIRST_PAINT_TIMEOUT_MS = 10_000;
export const REPAINT_TIMEOUT_MS = 2000;

const observationsByPane = new WeakMap<Pane, Observations>();

export const getObservations = (pane: Pane): Observations => observationsByPane.getOrInsert(pane, {});

const isCursorInBox = ({ emulator }: Pane, box: NonNullable<Explanation['input_box']>): boolean =>
  emulator.screen.cursor.y + 1 >= box.first_row && emulator.screen.cursor.y < box.last_row;

function observeScreen(pane: Pane): Explanation {
  const explanation = pane.status.monitor.explain();
  if (explanation.input_box) {
    const observations = getObservations(pane);
    observations.hasShownBox = true;
    observations.hasShownCursorInBox ||=
      pane.emulator.screen.cursor.visible && isCursorInBox(pane, explanation.input_box);
  }
  return explanation;
}

export function trackKeyboardFocus(pane: Pane): void {
  pane.status.updated.on(({ hasAgentExited }) => {
    const { agent, state } = pane.status.detectedStatus;
    if (hasAgentExited) observationsByPane.delete(pane);
    else if (agent && state === 'idle' && !getObservations(pane).hasShownBox) observeScreen(pane);
  });
}

/** An agent runs an editor in its own process group. The tools that it runs for the model do not read the terminal. */
export function findEditor({ foreground, pty }: Pane): string | undefined {
  return foreground.job?.processes.slice(1).find(({ pid, name }) => {
    const inputPath = readStandardInputPath(pid);
    if (inputPath !== undefined && inputPath !== pty?.tty && inputPath !== '/dev/tty') return false;
    const { VISUAL, EDITOR } = readProcessEnvironment(pid) ?? {};
    return (
      EDITOR_OR_PAGER.test(name) ||
      [VISUAL, EDITOR].some((command) => command && basename(command.split(' ', 1)[0] ?? '') === name)
    );
  })?.name;
}

/** A program that reports its own state and has never drawn a box may read lines without echoing them. */
function isSelfReportingLineReader(pane: Pane, { reports }: Explanation): boolean {
  const { cursor, alternateScreen } = pane.emulator.screen;
  const isReporting = reports.some(({ source, in_force }) => in_force && source === PROGRAM_SOURCE);
  return isReporting && cursor.visible && !alternateScreen;
}

export function isEchoExpected(pane: Pane): boolean {
  const explanation = observeScreen(pane);
  const { hasShownBox, hasEchoed } = getObservations(pane);
  if (hasShownBox || hasEchoed) return true;
  return !!pane.status.monitor.manifest?.rules.length && !isSelfReportingLineReader(pane, explanation);
}

/** Some agents do not draw their box again after `fg` or an editor until they get input. */
export const mayNeedRepaint = (pane: Pane): boolean =>
  getObservations(pane).hasShownBox === true &&
  !pane.jobControl.mayBeSuspended &&
  pane.status.monitor.readDraft() === undefined &&
  !findEditor(pane);

/** How long a prompt waits for a focus error to clear. */
export function getFocusTimeoutMs(pane: Pane): number {
  if (pane.jobControl.isSuspended) return 0;
  return (getObservations(pane).hasShownBox ? 0 : FIRST_PAINT_TIMEOUT_MS) + REPAINT_TIMEOUT_MS;
}

/** Whether the terminal's foreground process group differs, at this moment, from the one that was last examined. */
export function hasForegroundChanged({ pty, foreground }: Pane): boolean {
  const groupId = pty && readForegroundGroup(pty.pid);
  return groupId !== undefined && groupId !== foreground.job?.groupId;
}

function describeScreenProblem(pane: Pane, explanation: Explanation): string | undefined {
  const { input_box: box, decided_by, skip_state_update } = explanation;
  const { hasShownBox, hasShownCursorInBox } = getObservations(pane);
  const { monitor, persisted } = pane.status;
  if (box) {
    // A menu that is drawn over the screen leaves the box visible, but takes the cursor.
    const isCursorElsewhere = hasShownCursorInBox && pane.emulator.screen.cursor.visible && !isCursorInBox(pane, box);
    return isCursorElsewhere || skip_state_update ? 'a menu has the keyboard' : undefined;
  }
  if (hasShownBox || decided_by === 'menu' || skip_state_update)
    return 'the input box is not on the screen; a menu, a viewer or an editor may be open';
  const isBoxExpected = monitor.manifest?.rules.some((rule) => rule.input_box === true);
  const isStarting = pane.status.turns.count === 0 && Date.now() - persisted.sinceMs < FIRST_PAINT_TIMEOUT_MS;
  return isBoxExpected && isStarting && !isSelfReportingLineReader(pane, explanation)
    ? 'the input box has not been drawn yet'
    : undefined;
}

/**
 * Returns the error for input that would not reach the input box. `outcome` says what has been written so far.
 * `mayHideBox` is set if the text that has been pasted can push the box's border off the screen.
 */
export function findFocusError(pane: Pane, outcome: string, mayHideBox = false): ApiError | undefined {
  const createError = (problem: string, hint = 'read the pane, or use --queue'): ApiError =>
    new ApiError('agent_not_ready', `${problem}; ${outcome}`, hint);
  if (pane.jobControl.mayBeSuspended) return createError('the agent is suspended', 'resume it with `fg` in its pane');
  if (hasForegroundChanged(pane)) return createError('another program has the terminal');
  const editor = findEditor(pane);
  if (editor) return createError(`${editor} has the keyboard`, 'close it, or use --queue');
  const explanation = observeScreen(pane);
  // The program's own report counts even if the screen rules have overruled it.
  const isReportedBlocked = explanation.reports.some(
    ({ source, state }) => source === PROGRAM_SOURCE && state === 'blocked',
  );
  if (explanation.pending_state === 'blocked' || isReportedBlocked)
    return new ApiError('agent_blocked', `the agent has a dialog open; ${outcome}`, 'read the pane, or use --queue');
  const problem = mayHideBox && !explanation.input_box ? undefined : describeScreenProblem(pane, explanation);
  return problem === undefined ? undefined : createError(problem);
}
