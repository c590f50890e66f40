import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { aggregateScores, scoreRecording } from './score.ts';
import { catalog, listRecordings, loadRecording, RECORDING_DIRECTORY } from './support.ts';

const recordingNames = listRecordings(RECORDING_DIRECTORY);
const statusDocument = readFileSync(new URL('../../docs/status.md', import.meta.url), 'utf8');
const hasReports = ({ events }) => events.some(([, , data]) => data.includes('\x1b]7501;state'));
const readAgentVersion = (name) =>
  JSON.parse(
    gunzipSync(readFileSync(`${RECORDING_DIRECTORY}/${name}.cast.gz`))
      .toString()
      .split('\n', 1)[0],
  ).agent_version;

test('some recordings have status reports, so that scoring with reports has input', () => {
  expect(recordingNames.some((name) => hasReports(loadRecording(name)))).toBe(true);
});

test.each(readdirSync(RECORDING_DIRECTORY))(
  'every span of %s is classified correctly, with and without its reports',
  (agent) => {
    const agentRecordings = recordingNames
      .filter((name) => name.startsWith(`${agent}/`))
      .map((name) => ({ name, ...loadRecording(name) }));
    const scoreRecordings = (selectedRecordings, screenOnly) =>
      selectedRecordings.map((agentRecording) => ({
        name: agentRecording.name,
        ...scoreRecording(agentRecording, { screenOnly }),
      }));
    const [screenOnlyScores, scoresWithReports] = [
      scoreRecordings(agentRecordings, true),
      scoreRecordings(agentRecordings.filter(hasReports), false),
    ];
    for (const results of [screenOnlyScores, scoresWithReports]) {
      expect(results.flatMap(({ name, errors }) => errors.map((error) => `${name}: ${error}`))).toEqual([]);
      // Delays are measured on the recording's clock, so they are independent of the machine's speed.
      expect(aggregateScores(results).blockedP95Ms).toBeLessThanOrEqual(100);
      expect(aggregateScores(results).idleP95Ms).toBeLessThanOrEqual(500);
    }
    const { recordings, spans, correctSpans, blockers, missed, blockedP95Ms, idleP95Ms } =
      aggregateScores(screenOnlyScores);
    const { title } = catalog.find(agent);
    const versions = [...new Set(agentRecordings.map(({ name }) => readAgentVersion(name)))].sort().join(', ');
    const delays = [blockedP95Ms, idleP95Ms].map((ms) => (ms ? `${ms} ms` : '-'));
    const row = `| ${[title, versions, recordings, `${correctSpans}/${spans}`, `${blockers - missed}/${blockers}`, ...delays].join(' | ')} |`;
    const documentedRow = statusDocument.split('\n').find((line) => line.startsWith(`| ${title} |`));
    expect(documentedRow, `docs/status.md should say ${row}`).toBe(row);
  },
);
