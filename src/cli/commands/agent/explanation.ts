import type { Explanation } from '../../../detect/explain.ts';
import { type Drift, formatDrift } from '../../../protocol/drift.ts';

/** A server adds what it knows of the pane. */
type PaneExplanation = Explanation & {
  suspended?: boolean;
  drift?: Drift | null;
  transcript?: { path: string; problem?: string } | null;
};

const DECISION_SOURCE_LABELS: Record<Explanation['decided_by'], string> = {
  report: 'a report',
  rule: "a rule of the agent's manifest",
  shape: 'the shape of the screen',
  menu: 'the state before a menu was opened',
  fallback: "no rule matched, so a manifest in Herdr's format defaults to idle",
  nothing: 'no evidence',
};

function formatRule({ id, state, priority, region }: NonNullable<Explanation['matched_rule']>): string {
  return `${id} (${state}, priority ${priority}, in ${region})`;
}

export function formatExplanation(explanation: PaneExplanation, verbose: boolean): string {
  const { matched_rule, matched_rows, manifest_source, manifest_version, input_box, dialog, pending_state } =
    explanation;
  const fields: [string, string | null | undefined][] = [
    ['agent', explanation.agent ?? 'none'],
    ['state', explanation.state + (pending_state ? ` (about to become ${pending_state})` : '')],
    ['reason', explanation.reason],
    ['message', explanation.message],
    ['choices', dialog?.choices.map(({ label, selected }) => (selected ? `[${label}]` : label)).join(' | ')],
    ['decided by', explanation.suspended ? 'the agent is suspended' : DECISION_SOURCE_LABELS[explanation.decided_by]],
    ['manifest', manifest_source ? `${manifest_source} ${manifest_version ?? ''}`.trim() : 'none'],
    ['rule', matched_rule ? formatRule(matched_rule) : 'none'],
    ['shape', explanation.matched_shape],
    ...matched_rows.map(({ row, text }): [string, string] => [row === null ? '  matched' : `  row ${row}`, text]),
    ...explanation.reports.map(({ source, state, stale, in_force }): [string, string] => [
      'report',
      `${state} from ${source} (${in_force ? 'active' : stale ? 'stale: the screen has changed' : 'overridden'})`,
    ]),
    ['input box', manifest_source && (input_box ? `rows ${input_box.first_row} to ${input_box.last_row}` : 'none')],
    ['title', explanation.title],
    ['transcript', explanation.transcript?.path],
    ['  not used', explanation.transcript?.problem],
    ['drift', explanation.drift && formatDrift(explanation.drift)],
    ['warning', explanation.warning],
  ];
  const rules = explanation.evaluated_rules.map((rule) => `  ${rule.matched ? 'yes' : 'no '} ${formatRule(rule)}`);
  const lines = fields.flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []));
  return [...lines, ...(verbose && rules.length > 0 ? ['rules that match:', ...rules] : [])].join('\n');
}
