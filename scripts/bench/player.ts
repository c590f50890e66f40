/** Writes to the panes' TTYs from the benchmark process, so that the programs in the panes use almost no CPU. */
import { closeSync, constants, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { InputQueue } from '../../src/host/pty/input-queue.ts';
import { repositoryRoot } from './install.ts';
import type { Sandbox } from './sandbox.ts';
import { generateLines } from './workloads.ts';

/** An asciicast event: output, or a marker with the agent's expected status from that time on. */
export type CastEvent = [seconds: number, kind: string, text: string];

export interface Recording {
  agent: string;
  events: CastEvent[];
}

/** Builds the command of a pane that receives a replay. The command reads and discards replies to terminal queries. */
export const buildReplayTargetCommand = (agent = ''): string =>
  `stty raw -echo; tty >$READY_FILE; ${agent && `export COVEY_AGENT=${agent};`} exec cat >/dev/null`;

const RECORDING_NAMES = [
  'claude/shell-approve',
  'codex/shell-approve',
  'claude/edit-long-diff',
  'codex/edit-long-diff',
];

export function loadRecordings(): Recording[] {
  return RECORDING_NAMES.map((name) => {
    const text = gunzipSync(
      readFileSync(join(repositoryRoot, `test/fixtures/recordings/${name}-100x30.cast.gz`)),
    ).toString();
    const [header, ...events] = text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    return { agent: header.agent, events };
  });
}

export const LINES_PER_SECOND = 30;

export const generateFixedRateEvents = (): CastEvent[] =>
  generateLines('plain', 60 * LINES_PER_SECOND).map((line, index) => [
    (index + 1) / LINES_PER_SECOND,
    'o',
    line.replace('\n', '\r\n'),
  ]);

/** Replays `events` in a loop until the sandbox closes, and calls `onEvent` for each one. */
export async function replayEvents(
  sandbox: Sandbox,
  paneIndex: number,
  events: CastEvent[],
  delayMs = 0,
  onEvent?: (event: CastEvent) => void,
): Promise<void> {
  const fd = openSync(
    await sandbox.waitForReadyFile(paneIndex),
    constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK,
  );
  const queue = new InputQueue(fd);
  let startMs = performance.now() + delayMs;
  let index = 0;
  const writeDueEvents = (): void => {
    for (;;) {
      const event = events[index] as CastEvent;
      const waitMs = startMs + event[0] * 1000 - performance.now();
      if (waitMs > 0) {
        timer = setTimeout(writeDueEvents, waitMs);
        return;
      }
      if (event[1] === 'o') queue.write(Buffer.from(event[2]));
      onEvent?.(event);
      index = (index + 1) % events.length;
      if (index === 0) startMs += event[0] * 1000;
    }
  };
  let timer = setTimeout(writeDueEvents);
  sandbox.scope.add(() => {
    clearTimeout(timer);
    queue.clear();
    closeSync(fd);
  });
}
