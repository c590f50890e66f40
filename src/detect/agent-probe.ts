/** Recognises an agent that no manifest describes, by what its screen shows and does. */
import type { ActivityTracker } from './activity.ts';
import { isDecoration, listRowRange, type ScreenScan } from './screen/screen-scan.ts';

/** The id of the manifest that such an agent gets. */
export const GENERIC_AGENT_ID = 'generic';

const TURN_START_TIMEOUT_MS = 10_000;
const MIN_PROMPT_WORDS = 3;
const MIN_CUE_COUNT = 2;
const CUE_ROW_DISTANCE = 4;
const MATCH_COUNT = /^\W*\d+\/\d+(?: \(\d+\))?(?: [+-]\w)?\W*$/;
/** What agents print in and around their input box, and what finders, editors and REPLs do not. */
const CUES = [
  /\/ ?(for |to \w+ )?(slash )?commands\b|\bctrl\+p commands\b|\? for shortcuts|\bfor shell mode\b|! bash\b/i,
  /@ ?(for|to|path)\b.{0,12}(files?|context|mention)/i,
  /\bask (\w+ to do )?anything\b|\btype (your|a) message\b|\b(what|how) (can|would|may) \w+ .{0,20}\b(help|do|build)\b/i,
  /\b(plan|normal|auto|manual|yolo|act|build) mode\b|\bauto-(approve|accept)\b|\baccept edits\b|\bshift ?\+ ?tab\b/i,
  /\b(sonnet|opus|gpt|llama|deepseek|glm|mistral)[- ]?v?\d|\bmodel:? [\w.]+-[\w.]+/i,
  /\d[\d.,]*k? tokens\b|\bcontext( left| used)?:? \d|\d% (context|left)\b|%\/\d+k\b/i,
];

/** A fuzzy finder counts its matches beside its query, and its list may hold any text. */
function isFinder(scan: ScreenScan): boolean {
  const { box } = scan;
  return !!box && listRowRange(box.top - 1, box.bottom + 1).some((y) => MATCH_COUNT.test(scan.getLine(y)));
}

/** Whether the screen shows an empty, framed input box with the caret in it, among an agent's hints. */
export function looksLikeAgent(scan: ScreenScan): boolean {
  const { box } = scan;
  if (!box?.structure?.caret || box.structure.frame === 'none' || scan.readDraft() !== '' || isFinder(scan))
    return false;
  const rowsAbove = listRowRange(0, box.first).filter((y) => !isDecoration(scan.getLine(y)));
  const rows = [...rowsAbove.slice(-CUE_ROW_DISTANCE), ...listRowRange(box.first, scan.end)];
  const text = rows.map((y) => scan.getLine(y)).join('\n');
  return CUES.filter((pattern) => pattern.test(text)).length >= MIN_CUE_COUNT;
}

/** Watches what a program does after text is submitted from its input box. */
export class AgentProbe {
  private submit: { atMs: number; text: string; isSentence: boolean } | undefined;

  recordSubmit(text: string, nowMs: number): void {
    this.submit = {
      atMs: nowMs,
      text,
      isSentence: (text.match(/\p{L}+(?=[\s.,?]|$)/gu)?.length ?? 0) >= MIN_PROMPT_WORDS,
    };
  }

  isWatching(nowMs: number): boolean {
    return this.submit !== undefined && nowMs - this.submit.atMs < TURN_START_TIMEOUT_MS;
  }

  reset(): void {
    this.submit = undefined;
  }

  /**
   * An agent animates an indicator and keeps its box open for the next prompt. An installer's field is gone once it is
   * submitted, a REPL shows no prompt while it runs, and a finder keeps its query.
   */
  isTurnRunning(scan: ScreenScan, activity: ActivityTracker, nowMs: number): boolean {
    activity.observe(scan, nowMs);
    const animation = activity.findAnimation(scan, 'working', false, nowMs);
    if (!animation?.isRunning || isFinder(scan)) return false;
    const structure = scan.box?.structure;
    if (!structure?.caret) return !scan.box && this.submit?.isSentence === true && animation.hasInterruptHint === true;
    const isFramed = structure.frame !== 'none';
    return (
      scan.readDraft() !== this.submit?.text &&
      (animation.hasInterruptHint || isFramed || this.submit?.isSentence === true)
    );
  }
}
