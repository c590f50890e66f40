import { readFileSync } from 'node:fs';
import { Catalog } from '../../../detect/catalog.ts';
import type { Explanation } from '../../../detect/explain.ts';
import { readManifestFiles } from '../../../host/agents/manifest-files.ts';
import { getTextWidth } from '../../../screen/cells.ts';
import { Replay } from './replayer.ts';

const MAX_DIMENSION = 1000;
const MIN_COLS = 40;
const DEBOUNCE_WAIT_MS = 10_000;

/** Evaluates the status of a screen saved as text, with or without SGR styles. The terminal title is empty. */
export function explainFile(path: string, kind: string): Explanation {
  const catalog = new Catalog(readManifestFiles());
  const lines = new TextDecoder()
    .decode(readFileSync(path))
    .trimEnd()
    .split(/\r\n?|\n/)
    .slice(-MAX_DIMENSION);
  const maxLineWidth = Math.max(MIN_COLS, ...lines.map((line) => getTextWidth(line.replace(/\x1b\[[\d;:]*m/g, ''))));
  const manifest = catalog.find(kind);
  // A text file has no cursor position, so the input box must be matched without the `cursor` condition.
  if (manifest) manifest.input = manifest.input.map(({ cursor, ...shape }) => shape);
  const replay = new Replay(catalog, manifest, Math.min(maxLineWidth + 1, MAX_DIMENSION), lines.length);
  replay.write(lines.join('\r\n'));
  replay.clock.advance(DEBOUNCE_WAIT_MS);
  const explanation = replay.monitor.explain();
  return manifest ? explanation : { ...explanation, agent: kind, fallback_reason: 'unknown_agent' };
}
