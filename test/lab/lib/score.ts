/** Scores recordings with the scorer of the status tests. */
import { mkdtempDisposableSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { buildSync } from 'esbuild';

const TEST_DIRECTORY = resolve(import.meta.dirname, '../../detect');

/** Node cannot run covey's source without a compiler. */
function loadScorer() {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'lab-score-'));
  const outfile = join(directory.path, 'scorer.cjs');
  buildSync({
    stdin: { contents: "export * from './score.ts'; export * from './support.ts';", resolveDir: TEST_DIRECTORY },
    define: { 'import.meta.dirname': JSON.stringify(TEST_DIRECTORY) },
    bundle: true,
    platform: 'node',
    outfile,
  });
  return createRequire(import.meta.url)(outfile);
}

/** `files` end in `.cast.gz`. Each is scored with its status reports and without them. */
export function scoreFiles(files: string[]): { lines: string[]; isCorrect: boolean } {
  const { aggregateScores, loadRecording, scoreRecording } = loadScorer();
  const names = files.map((file) => basename(file, '.cast.gz'));
  const recordings = files.map((file, index) => loadRecording(names[index], dirname(file)));
  const lines: string[] = [];
  let isCorrect = true;
  for (const screenOnly of [false, true]) {
    const results: { errors: string[] }[] = recordings.map((recording) => scoreRecording(recording, { screenOnly }));
    const { correctSpans, spans, missed, blockers, falseAlerts } = aggregateScores(results);
    const errors = results.flatMap(({ errors }, index) => errors.map((error) => `  ${names[index]}: ${error}`));
    const counts = `${correctSpans}/${spans} spans correct, ${missed}/${blockers} blockers missed, ${falseAlerts} false alerts`;
    lines.push(`${screenOnly ? 'screen only' : 'with reports'}: ${counts}`, ...errors);
    isCorrect &&= errors.length === 0;
  }
  return { lines, isCorrect };
}
