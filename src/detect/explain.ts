/** The evidence for a detected status, in the format of Herdr's explain object with additional covey fields. */
import type { State } from '../protocol/status.ts';
import type { DetectedStatus } from './detected-status.ts';
import type { Rule } from './manifest/schema.ts';
import { Excerpt, findEvidence } from './screen/gates.ts';
import { isDescribedBox } from './screen/screen-scan.ts';
import type { Evaluation } from './status-evaluator.ts';

export interface RuleSummary {
  id: string;
  priority: number;
  region: string;
  state: State;
}

export type Explanation = {
  agent: string | null;
  state: State;
  reason: string | null;
  message: string | null;
  dialog: DetectedStatus['dialog'] | null;
  /** A state change that is still being debounced. */
  pending_state: State | null;
  decided_by: 'report' | 'rule' | 'shape' | 'menu' | 'fallback' | 'nothing';
  manifest_source: string | null;
  manifest_version: string | null;
  matched_rule: RuleSummary | null;
  matched_shape: string | null;
  /** Row numbers are 1-based; `row` is null for a match in the title. */
  matched_rows: { row: number | null; text: string }[];
  reports: { source: string; state: State; stale: boolean; in_force: boolean }[];
  input_box: { first_row: number; last_row: number; found_by: 'manifest' | 'structure' } | null;
  title: string;
  visible_idle: boolean;
  visible_blocker: boolean;
  visible_working: boolean;
  skip_state_update: boolean;
  skipped_update_reason: string | null;
  fallback_reason: string | null;
  screen_detection_skipped: boolean;
  warning: string | null;
  evaluated_rules: (RuleSummary & { matched: boolean; evidence: string[] })[];
};

const summariseRule = ({ id, priority, region = 'whole_recent', state = 'unknown' }: Rule): RuleSummary => ({
  id,
  priority,
  region,
  state,
});

function getDecisionSource({ reading, activeReport }: Evaluation): Explanation['decided_by'] {
  if (activeReport) return 'report';
  if (reading.shape) return 'shape';
  if (reading.rule) return 'rule';
  if (reading.state === 'keep') return 'menu';
  return reading.isFallback ? 'fallback' : 'nothing';
}

export function buildExplanation(
  detectedStatus: DetectedStatus,
  evaluation: Evaluation,
  context: { ruleApplies(rule: Rule): boolean; screenSkipped: boolean; problems: string[] },
): Explanation {
  const { scan, reading, reports, activeReport, nextStatus } = evaluation;
  const { manifest, box } = scan;
  const { rule, shape } = reading;
  const getEvidenceRows = (matchedRule: Rule): ReturnType<typeof findEvidence> =>
    findEvidence(matchedRule, new Excerpt(scan, matchedRule));
  const rows = rule ? getEvidenceRows(rule) : (shape?.rows.map((row) => ({ row, text: scan.getLine(row) })) ?? []);
  const unknownAgentReason = !manifest && detectedStatus.agent ? 'unknown_agent' : null;
  return {
    agent: detectedStatus.agent ?? null,
    state: detectedStatus.state,
    reason: detectedStatus.reason ?? null,
    message: detectedStatus.message ?? null,
    dialog: detectedStatus.dialog ?? null,
    pending_state: nextStatus.state === detectedStatus.state ? null : nextStatus.state,
    decided_by: getDecisionSource(evaluation),
    manifest_source: manifest ? (manifest.builtIn ? 'bundled' : manifest.path) : null,
    manifest_version: manifest?.version ?? null,
    matched_rule: rule ? summariseRule(rule) : null,
    matched_shape: shape?.id ?? null,
    matched_rows: rows.map(({ row, text }) => ({ row: row === undefined ? null : row + 1, text })),
    reports: reports.map((report) => ({
      source: report.source,
      state: report.state,
      stale: report.stale ?? false,
      in_force: report === activeReport,
    })),
    input_box: box
      ? { first_row: box.first + 1, last_row: box.end, found_by: isDescribedBox(scan) ? 'manifest' : 'structure' }
      : null,
    title: scan.screen.title,
    visible_idle: reading.state === 'idle' && rule?.visible_idle === true,
    visible_blocker: reading.state === 'blocked' && (shape !== undefined || rule?.visible_blocker === true),
    visible_working: reading.state === 'working' && rule?.visible_working === true,
    skip_state_update: reading.state === 'keep',
    skipped_update_reason: reading.state === 'keep' ? (rule ? `matched_rule:${rule.id}` : 'menu_opened_by_user') : null,
    fallback_reason: reading.isFallback ? 'default_known_agent_idle_fallback' : unknownAgentReason,
    screen_detection_skipped: context.screenSkipped,
    warning: context.problems.join('\n') || null,
    evaluated_rules: (manifest?.rules ?? []).map((candidate) => {
      const matched = context.ruleApplies(candidate);
      return {
        ...summariseRule(candidate),
        matched,
        evidence: matched ? getEvidenceRows(candidate).map(({ text }) => text) : [],
      };
    }),
  };
}
