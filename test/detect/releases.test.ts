/** Tests that status does not depend on a manifest that describes the running version. */
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { createSeededRandom } from '../support/random.ts';
import { MUTATIONS, mutateScreen } from './mutations.ts';
import { aggregateScores, scoreRecording } from './score.ts';
import {
  catalog,
  getLabelledSpans,
  listRecordings,
  loadRecording,
  RECORDING_DIRECTORY,
  replayRecording,
} from './support.ts';

const UNKNOWN_AGENT_DIRECTORY = resolve(import.meta.dirname, '../fixtures/recordings-without-manifest');
/** `MUTATION_ROUNDS=N` scores every recording N times instead of a sample. */
const ROUND_COUNT = Number(process.env.MUTATION_ROUNDS ?? 0);
const recordings = listRecordings(RECORDING_DIRECTORY).map((name) => ({ name, ...loadRecording(name) }));
const unknownAgentRecordings = listRecordings(UNKNOWN_AGENT_DIRECTORY).map((name) => ({
  name,
  ...loadRecording(name, UNKNOWN_AGENT_DIRECTORY),
}));
const listErrors = (results) => results.flatMap(({ name, errors }) => errors.map((error) => `${name}: ${error}`));
const scoreAll = (selectedRecordings, getOptions = () => ({})) =>
  selectedRecordings.map((recording) => ({
    name: recording.name,
    ...scoreRecording(recording, { screenOnly: true, ...getOptions(recording) }),
  }));

test('every span of the agents without a manifest is classified correctly', () => {
  expect(listErrors(scoreAll(unknownAgentRecordings))).toEqual([]);
});

test('known agents are classified with the generic manifest in place of their own', () => {
  const results = scoreAll(recordings, () => ({ manifest: catalog.find('generic') }));
  const { spans, correctSpans, missed, falseAlerts, blockedP95Ms } = aggregateScores(results);
  expect(correctSpans / spans, listErrors(results).join('\n')).toBeGreaterThanOrEqual(0.995);
  expect(missed).toBe(0);
  expect(falseAlerts).toBeLessThanOrEqual(1);
  expect(blockedP95Ms).toBeLessThanOrEqual(50);
});

test.each([...Object.keys(MUTATIONS), 'everything'])(
  'a release that changes its %s is classified correctly',
  (kind) => {
    const random = createSeededRandom(kind.length);
    const candidates = recordings.filter(({ name }) => /shell-|question-|refused|trust|interrupt|plan-/.test(name));
    const sample = ROUND_COUNT
      ? Array.from({ length: ROUND_COUNT }, () => recordings).flat()
      : Array.from({ length: 12 }, () => random.pickItem(candidates));
    const createMutations = kind === 'everything' ? Object.values(MUTATIONS) : [MUTATIONS[kind]];
    const results = scoreAll(sample, () => ({
      prepare: ({ emulator }) =>
        mutateScreen(
          emulator.screen,
          createMutations.map((createMutation) => createMutation(random)),
        ),
    }));
    expect(listErrors(results), JSON.stringify(aggregateScores(results))).toEqual([]);
  },
);

test.each(['cn/shell-arrows-100x30', 'nanocoder/shell-arrows-80x24'])(
  '%s is recognised with no configuration',
  (name) => {
    const recording = unknownAgentRecordings.find((candidate) => candidate.name === name);
    const spans = getLabelledSpans(recording).filter(({ label }) => label !== 'any');
    const { changes } = replayRecording(recording, { hidden: true, until: spans.at(-1).end });
    expect(changes.at(-1).agent).toBe('generic');
    expect(
      changes
        .map(({ state }) => state)
        .filter((state, index, states) => state !== 'unknown' && state !== states[index - 1]),
    ).toEqual(spans.map(({ label }) => label));
  },
);
