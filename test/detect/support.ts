import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readRecording } from '../../src/cli/commands/agent/recording.ts';
import { Replay } from '../../src/cli/commands/agent/replayer.ts';
import { Catalog } from '../../src/detect/catalog.ts';
import { readManifestDirectory } from '../../src/host/agents/manifest-files.ts';

export const MANIFEST_DIRECTORY = resolve(import.meta.dirname, '../../manifests');
export const RECORDING_DIRECTORY = resolve(import.meta.dirname, '../fixtures/recordings');
export const builtInManifestFiles = readManifestDirectory(MANIFEST_DIRECTORY, true);
export const catalog = new Catalog(builtInManifestFiles);

export const createUserManifestFile = (text, path = 'mine.toml') => ({ path, builtIn: false, text });
export const createCatalog = (...texts) =>
  new Catalog([...builtInManifestFiles, ...texts.map((text, index) => createUserManifestFile(text, `${index}.toml`))]);

/** Lists the recording names in `directory`, such as `claude/trust-100x30`. */
export const listRecordings = (directory) =>
  readdirSync(directory, { recursive: true })
    .filter((name) => name.endsWith('.cast.gz'))
    .map((name) => name.replace('.cast.gz', ''))
    .sort();

export const loadRecording = (name, directory = RECORDING_DIRECTORY) =>
  readRecording(join(directory, `${name}.cast.gz`));

/** `prepare` is called with the replay before the first event. */
export function replayRecording(
  { header, events },
  { until = Infinity, hidden = false, manifest = catalog.find(header.agent), prepare } = {},
) {
  const replay = new Replay(catalog, hidden ? undefined : manifest, header.width, header.height);
  prepare?.(replay);
  replay.play(events.filter(([timeSeconds]) => timeSeconds <= until));
  if (until < Infinity) replay.clock.advanceTo(until * 1000);
  return replay;
}

/** Returns the labelled time spans of a recording. */
export function getLabelledSpans({ events }) {
  const markers = events.filter(([, kind]) => kind === 'm');
  return markers.map(([start, , label], index) => ({ start, end: (markers[index + 1] ?? events.at(-1))[0], label }));
}

/**
 * Creates a pane without a process. `drawScreen` replaces the screen and advances the clock so that the status is
 * debounced.
 */
export function createFakePane(kind, { cols = 80, rows = 24, agents = catalog } = {}) {
  const replay = new Replay(agents, kind && agents.find(kind), cols, rows);
  const getStatus = () => replay.changes.at(-1) ?? { state: 'unknown' };
  const advanceClock = (ms) => {
    replay.clock.advance(ms);
    return getStatus();
  };
  return {
    monitor: replay.monitor,
    changes: replay.changes,
    getStates: () =>
      replay.changes
        .map(({ state }) => state)
        .filter((state, index, allStates) => state !== (allStates[index - 1] ?? 'unknown')),
    getStatus,
    advanceClock,
    write: (text) => replay.write(text),
    drawScreen(lines, ms = 500) {
      replay.write(`\x1b[H\x1b[2J${lines.join('\r\n')}`);
      return advanceClock(ms);
    },
    setTitle: (text) => replay.write(`\x1b]0;${text}\x07`),
    sendOscReport(fields) {
      replay.write(`\x1b]7501;${fields}\x1b\\`);
      return getStatus();
    },
    sendHookReport(state, overrides = {}) {
      replay.monitor.reportState({ source: 'script', agent: kind ?? 'robot', state, ...overrides });
      return getStatus();
    },
  };
}

export const HORIZONTAL_RULE = '─'.repeat(40);
export const buildClaudeInputBox = (text = '', footer = ['  ? for shortcuts']) => [
  HORIZONTAL_RULE,
  `❯ ${text}`,
  HORIZONTAL_RULE,
  ...footer,
];
export const CLAUDE_IDLE = buildClaudeInputBox();
export const CLAUDE_BUSY = ['✻ Musing… (3s)', '', ...buildClaudeInputBox('', ['  esc to interrupt'])];
export const CLAUDE_PERMISSION_DIALOG = [
  HORIZONTAL_RULE,
  ' Bash command',
  ' rm -r build',
  ' Do you want to proceed?',
  ' ❯ 1. Yes',
  '   2. No',
];
