/** Scores the detector against a recording's labels; docs/status.md gives the method. */
import { getLabelledSpans, replayRecording } from './support.ts';

const GRACE_SECONDS = 1;
const REPORT_PATTERN = /\x1b\]7501;[^\x07\x1b]*(?:\x07|\x1b\\)/g;

export function scoreRecording(recording, { screenOnly, ...replayOptions }) {
  const events = recording.events
    .filter(([, kind]) => kind !== 'm')
    .map(([timeSeconds, kind, data]) => [timeSeconds, kind, screenOnly ? data.replace(REPORT_PATTERN, '') : data]);
  const replay = replayRecording(
    { header: recording.header, events },
    { ...replayOptions, until: recording.events.at(-1)[0] },
  );
  const changes = [{ t: 0, state: 'unknown' }, ...replay.changes].filter(
    ({ state }, index, allChanges) => state !== allChanges[index - 1]?.state,
  );
  const spans = getLabelledSpans(recording);
  const result = {
    spans: 0,
    correctSpans: 0,
    blockers: 0,
    missed: 0,
    falseAlerts: 0,
    blocked: [],
    idle: [],
    errors: [],
  };
  for (const [index, { start, end, label }] of spans.entries()) {
    const isLabelled = (span) => span.label !== 'any';
    const adjacentLabels = [
      spans.slice(0, index + 1).findLast(isLabelled)?.label,
      spans.slice(index).find(isLabelled)?.label,
    ];
    for (const { t, state } of changes) {
      const isAlert = t >= start && t < end && (state === 'idle' || state === 'blocked');
      if (!isAlert || adjacentLabels.includes(undefined) || adjacentLabels.includes(state)) continue;
      result.falseAlerts++;
      result.errors.push(`false ${state} at ${t} s`);
    }
    if (label === 'any' || end - start <= GRACE_SECONDS) continue;
    const changeAfterGrace = changes.findLast(({ t }) => t <= start + GRACE_SECONDS);
    const isCorrect =
      changeAfterGrace.state === label && !changes.some(({ t }) => t > start + GRACE_SECONDS && t < end);
    result.spans++;
    result.correctSpans += isCorrect;
    result.blockers += label === 'blocked';
    result.missed += label === 'blocked' && !isCorrect;
    if (isCorrect) result[label]?.push(Math.max(0, changeAfterGrace.t - start) * 1000);
    else result.errors.push(`${label} from ${start} s is misread`);
  }
  return result;
}

export function aggregateScores(results) {
  const sumField = (key) => results.reduce((subtotal, result) => subtotal + result[key], 0);
  const computeP95 = (key) => {
    const delays = results.flatMap((result) => result[key]).sort((a, b) => a - b);
    return Math.round(delays[Math.floor(delays.length * 0.95)] ?? 0);
  };
  const counts = Object.fromEntries(
    ['spans', 'correctSpans', 'blockers', 'missed', 'falseAlerts'].map((key) => [key, sumField(key)]),
  );
  return { recordings: results.length, ...counts, blockedP95Ms: computeP95('blocked'), idleP95Ms: computeP95('idle') };
}
