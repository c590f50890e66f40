import { Catalog } from '../../../detect/catalog.ts';
import { readManifestFiles } from '../../../host/agents/manifest-files.ts';
import type { Invocation } from '../../invocation.ts';
import { printJson, printLine } from '../../output/print.ts';
import { formatExplanation } from './explanation.ts';
import { readRecording } from './recording.ts';
import { Replay, requireManifest, type StatusChange } from './replayer.ts';

/** The time to advance after the last event, so that a pending status change is emitted. */
const FINAL_DELAY_MS = 1000;

function formatChange({ t, state, reason, message, dialog }: StatusChange): string {
  const choices = dialog && `[${dialog.choices.map(({ label }) => label).join(' | ')}]`;
  const details = [reason && `(${reason})`, message, choices].filter(Boolean).join(' ');
  return `${t.toFixed(3).padStart(9)}  ${state.padEnd(7)}  ${details}`.trimEnd();
}

export async function run(invocation: Invocation<{ file: string; agent?: string; at?: number }>): Promise<void> {
  const { file, agent, at: atSeconds } = invocation.values;
  const { header, events } = readRecording(file);
  const catalog = new Catalog(readManifestFiles());
  for (const problem of catalog.problems) console.error(`covey: ${problem}`);
  const kind = agent ?? header.agent;
  const replay = new Replay(catalog, kind ? requireManifest(catalog, kind) : undefined, header.width, header.height);
  replay.play(events.filter(([seconds]) => seconds <= (atSeconds ?? Infinity)));
  if (atSeconds !== undefined) {
    replay.clock.advanceTo(atSeconds * 1000);
    const explanation = replay.monitor.explain();
    return invocation.isHumanReadable ? printLine(formatExplanation(explanation, true)) : printJson(explanation);
  }
  replay.clock.advance(FINAL_DELAY_MS);
  const changes = replay.changes.filter(({ state, dialog }, index) => {
    const previous = replay.changes[index - 1];
    return state !== (previous?.state ?? 'unknown') || (dialog && previous?.dialog && dialog.id !== previous.dialog.id);
  });
  for (const change of changes) {
    if (invocation.isHumanReadable) printLine(formatChange(change));
    else printJson(change);
  }
}
