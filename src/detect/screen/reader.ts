/** Classifies a screen by its structure and its changes, refined by the manifest's rules. */
import type { State } from '../../protocol/status.ts';
import { type Activity, ActivityTracker } from '../activity.ts';
import type { Rule } from '../manifest/schema.ts';
import { isLimitMessage } from '../usage/limit-message.ts';
import { type DialogDescription, describeDialog } from './dialog.ts';
import { Excerpt, findEvidence, matchesGate } from './gates.ts';
import { findDialogAboveBox, findOverlayDialog, isDialogCue } from './live-dialog.ts';
import { findReviewPage, type Menu } from './menu.ts';
import { isDescribedBox, type ScreenScan } from './screen-scan.ts';
import {
  type DialogShape,
  findDialogShape,
  findErrorNotice,
  findLimitNotice,
  findOpenMenu,
  findPasswordPrompt,
  findQuestion,
  findReviewShape,
  formatNotice,
} from './shapes.ts';
import { PROGRESS_LABEL, SPINNER_GLYPH } from './wording.ts';

export interface ScreenReading extends Partial<DialogDescription> {
  /** `keep` means that a menu or viewer hides the state, so the previous state is retained. */
  state: State | 'keep';
  rule?: Rule;
  /** `scan` is set for an overlay, and shows nothing else. */
  shape?: { id: string; rows: number[]; scan?: ScreenScan };
  menu?: Menu;
  /** Whether the state is idle only because no rule matched. */
  isFallback?: boolean;
  /** The agent is still loading and has no input box, so typed text would be lost. */
  isStarting?: boolean;
}

export interface ReadContext {
  previousState: State;
  nowMs: number;
  isReportedBlocked: boolean;
  hasSeenBox: boolean;
  /** Whether a menu on the screen would be one that the user opened. */
  isMenuExpected: boolean;
}

/** How long after a row that could belong to a dialog appears the search for one is repeated, as it may be half drawn. */
const DIALOG_SEARCH_MS = 100;
/** How long a screen must be still before a question on it counts as a dialog. */
const QUESTION_STILL_MS = 300;

/** The program sets its title separately, so a rule that reads the title can lag behind the screen. */
const isTitleRule = (rule: Rule): boolean => rule.region?.startsWith('osc_') ?? false;

export class ScreenReader {
  /**
   * The time at which a matched `changed_within_ms` rule expires; the screen must then be read again even without
   * output.
   */
  expiresMs: number | undefined;
  private readonly lastChangeByRule = new WeakMap<Rule, { text: string; atMs: number }>();

  readonly activity = new ActivityTracker();
  private dialogSearchEndMs = -Infinity;
  private lastNewLineMs = -Infinity;
  /** A `working` rule has matched in this turn, on a screen whose box the manifest describes. */
  isTurnDescribed = false;
  private keepsBoxDuringWork = false;
  private lastActivity: Activity | undefined;

  read(scan: ScreenScan, context: ReadContext): ScreenReading {
    const { previousState, nowMs, isReportedBlocked } = context;
    this.expiresMs = undefined;
    const passwordPromptText = scan.box ? undefined : findPasswordPrompt(scan);
    if (passwordPromptText)
      return {
        state: 'blocked',
        reason: 'auth',
        message: passwordPromptText,
        shape: createCursorShape(scan, 'password'),
      };
    if (!scan.manifest) {
      // Any program may show a menu; it counts as a dialog only if the program reports that it is blocked.
      const menu = isReportedBlocked ? findOpenMenu(scan) : undefined;
      return menu ? buildBlockedReading(scan, menu) : { state: 'unknown' };
    }
    const { rules } = scan.manifest;
    const ruleApplies = (rule: Rule): boolean => this.ruleApplies(rule, scan, previousState, nowMs);
    const rule = rules.find(ruleApplies);
    if (rule?.state !== 'blocked') this.observe(scan, rule, nowMs);
    if (rule?.skip_state_update) return { state: 'keep', rule };
    if (rule?.state === 'blocked') {
      scan.isDialogInBox = rule.region === 'input';
      return { ...buildBlockedReading(scan, findOpenMenu(scan) ?? findReviewPage(scan), rule), rule };
    }
    const isWeakMatch = !rule || isTitleRule(rule);
    const dialog = this.findDialog(scan, isWeakMatch, context);
    if (dialog && scan.box && context.isMenuExpected) return { state: 'keep', shape: dialog };
    if (dialog && !rules.some((other) => other.skip_state_update && ruleApplies(other)))
      return readDialog(scan, dialog);
    const limitMessage = isWeakMatch || rule.state === 'idle' ? findLimitNotice(scan) : undefined;
    if (limitMessage)
      return { state: 'idle', reason: 'limit', message: limitMessage, shape: { id: 'usage-limit', rows: [] } };
    if (rule?.state === 'unknown' && rule.only_after === 'unknown') {
      return { state: 'unknown', rule, isStarting: !scan.box };
    }
    if (rule?.state === 'working') {
      this.lastActivity = undefined;
      this.isTurnDescribed = isDescribedBox(scan);
      if (scan.box?.structure) this.activity.recordOtherEvidence(nowMs);
      const message = rule.reason && formatNotice([findEvidence(rule, new Excerpt(scan, rule))[0]?.text ?? '']);
      return { state: 'working', rule, message };
    }
    const activity = this.findActivity(scan, context);
    // A spinner can go on beside a dialog, but an agent that works with its box open has a reason to remove it.
    const question = !activity || this.keepsBoxDuringWork ? this.findQuestion(scan, context) : undefined;
    if (question && !rule) return readDialog(scan, question);
    this.keepsBoxDuringWork ||= activity?.isRunning === true && scan.box !== undefined;
    if (activity) return { state: 'working', shape: activity };
    if (rule) return { state: rule.state ?? 'unknown', rule, ...readTurnResult(scan, rule) };
    return scan.inMenu ? { state: 'keep' } : this.readStillScreen(scan, context);
  }

  /** Whether the turn was recognised only by an animation, which has disappeared rather than stood still. */
  isEndInferred(nowMs: number): boolean {
    return !this.isTurnDescribed && nowMs < (this.lastActivity?.expiresMs ?? Infinity);
  }

  isSearchingDialog(nowMs: number): boolean {
    return nowMs < this.dialogSearchEndMs;
  }

  private observe(scan: ScreenScan, rule: Rule | undefined, nowMs: number): void {
    const { activity } = this;
    // Unless the manifest describes the box, its rules may stop matching in mid-turn, so indicators are followed.
    if (rule?.state === 'working' && !scan.box?.structure) activity.observeDuringWork(scan, nowMs);
    else activity.observe(scan, nowMs);
    if (activity.newLines.length > 0) this.lastNewLineMs = nowMs;
    if (activity.newLines.some((line) => isDialogCue(line) && !activity.isEcho(line)))
      this.dialogSearchEndMs = Math.max(this.dialogSearchEndMs, nowMs + DIALOG_SEARCH_MS);
  }

  private findDialog(
    scan: ScreenScan,
    isWeakMatch: boolean,
    { previousState, nowMs }: ReadContext,
  ): DialogShape | undefined {
    if (!scan.box && this.dialogSearchEndMs === Infinity) this.dialogSearchEndMs = nowMs + DIALOG_SEARCH_MS;
    if (!scan.box) return isWeakMatch && !scan.inMenu ? (findOverlayDialog(scan) ?? findDialogShape(scan)) : undefined;
    if (!this.isSearchingDialog(nowMs)) return undefined;
    // Between turns, choices above the box are an offer, such as a survey, for which the agent does not wait.
    const mayBlock = previousState !== 'idle' || this.activity.isTurnStarting(nowMs);
    const dialog =
      findOverlayDialog(scan) ??
      (mayBlock ? findDialogAboveBox(scan) : undefined) ??
      (previousState === 'blocked' ? findReviewShape(scan) : undefined);
    if (dialog) this.dialogSearchEndMs = Infinity;
    else if (this.dialogSearchEndMs === Infinity) this.dialogSearchEndMs = nowMs + DIALOG_SEARCH_MS;
    return dialog;
  }

  private findActivity(scan: ScreenScan, { previousState, nowMs, isMenuExpected }: ReadContext): Activity | undefined {
    if (scan.inMenu) return undefined;
    // An animation that fades out after a short turn starts no other turn.
    if (previousState === 'idle' && this.activity.isTurnStarting(nowMs) && !this.activity.hasRuleShownWork)
      this.isTurnDescribed = false;
    const animation = this.activity.findAnimation(scan, previousState, isMenuExpected || this.isTurnDescribed, nowMs);
    if (animation) this.activity.recordOtherEvidence(nowMs);
    const activity = animation ?? (isMenuExpected ? undefined : this.activity.findGrowth(previousState, nowMs));
    if (activity) this.expiresMs = activity.expiresMs;
    this.lastActivity = activity ?? this.lastActivity;
    return activity;
  }

  /** Finds a question that has replaced the input box during a turn, once the text around it stands still. */
  private findQuestion(scan: ScreenScan, { previousState, nowMs, hasSeenBox }: ReadContext): DialogShape | undefined {
    const isInTurn = previousState === 'working' || previousState === 'blocked' || this.activity.isTurnStarting(nowMs);
    const question = !scan.box && !scan.inMenu && hasSeenBox && isInTurn ? findQuestion(scan) : undefined;
    const stillAtMs = previousState === 'blocked' ? nowMs : this.lastNewLineMs + QUESTION_STILL_MS;
    if (!question || nowMs >= stillAtMs) return question;
    this.expiresMs = Math.min(this.expiresMs ?? Infinity, stillAtMs);
    return undefined;
  }

  /** Reads a screen on which no rule matches and nothing indicates work. */
  private readStillScreen(scan: ScreenScan, { hasSeenBox }: ReadContext): ScreenReading {
    if (scan.box)
      return { state: 'idle', shape: { id: 'input-box', rows: [scan.box.first] }, ...readTurnResult(scan, undefined) };
    if (!hasSeenBox && [SPINNER_GLYPH, PROGRESS_LABEL].some((pattern) => pattern.test(scan.getLine(scan.end - 1))))
      return { state: 'unknown', isStarting: true };
    return scan.manifest?.fallsBackToIdle ? { state: 'idle', isFallback: true } : { state: 'unknown' };
  }

  ruleApplies(rule: Rule, scan: ScreenScan, previousState: State, nowMs: number): boolean {
    if (rule.only_after !== undefined && rule.only_after !== previousState) return false;
    // A rule that times a region depends on the layout that its manifest describes.
    if (rule.changed_within_ms && rule.state === 'working' && scan.box?.structure && scan.manifest?.input.length)
      return false;
    const excerpt = new Excerpt(scan, rule);
    if (!matchesGate(rule, excerpt)) return false;
    if (rule.changed_within_ms === undefined) return true;
    const lastChange = this.lastChangeByRule.get(rule);
    const changedAtMs = lastChange?.text === excerpt.text ? lastChange.atMs : nowMs;
    this.lastChangeByRule.set(rule, { text: excerpt.text, atMs: changedAtMs });
    if (nowMs >= changedAtMs + rule.changed_within_ms) return false;
    this.expiresMs = changedAtMs + rule.changed_within_ms;
    return true;
  }
}

const createCursorShape = (scan: ScreenScan, id: string): ScreenReading['shape'] => ({ id, rows: [scan.cursor.y] });

const buildBlockedReading = (scan: ScreenScan, menu: Menu | undefined, rule?: Rule): ScreenReading => ({
  state: 'blocked',
  menu,
  ...describeDialog(scan, menu, rule?.reason),
});

const readDialog = (scan: ScreenScan, shape: DialogShape): ScreenReading => ({
  ...buildBlockedReading(shape.scan ?? scan, shape.menu),
  shape,
});

/** Returns the reason that the turn ended, with the screen text from the matched row onwards as the message. */
function readTurnResult(scan: ScreenScan, rule: Rule | undefined): Partial<DialogDescription> {
  if (!rule?.reason) {
    const notice = scan.box && (rule?.state ?? 'idle') === 'idle' ? findErrorNotice(scan) : undefined;
    return notice ? { reason: isLimitMessage(notice) ? 'limit' : 'error', message: notice } : {};
  }
  const excerpt = new Excerpt(scan, rule);
  const start = excerpt.lines.indexOf(findEvidence(rule, excerpt)[0]?.text ?? '');
  const message = formatNotice(excerpt.lines.slice(Math.max(start, 0)));
  return { reason: rule.reason === 'error' && isLimitMessage(message) ? 'limit' : rule.reason, message };
}
