import { ManualClock } from '../../../base/clock.ts';
import type { Catalog, Manifest } from '../../../detect/catalog.ts';
import { type DetectedStatus, StatusMonitor } from '../../../detect/monitor.ts';
import { ApiError } from '../../../protocol/errors.ts';
import { Emulator, type TerminalEvent } from '../../../terminal/emulator.ts';
import { parseSize, type Recording } from './recording.ts';

export interface StatusChange extends DetectedStatus {
  /** The time in seconds since the start of the recording. */
  t: number;
}

export function requireManifest(catalog: Catalog, kind: string): Manifest {
  const manifest = catalog.find(kind);
  if (manifest) return manifest;
  const kinds = catalog.manifests.map(({ id }) => id).join(', ');
  throw new ApiError('unsupported_agent_kind', `no manifest describes "${kind}"`, `supported kinds: ${kinds}`);
}

/** A terminal emulator and status monitor that run on a manual clock, without a child process. */
export class Replay {
  readonly clock = new ManualClock();
  readonly changes: StatusChange[] = [];
  readonly emulator: Emulator;
  readonly monitor: StatusMonitor;

  constructor(catalog: Catalog, manifest: Manifest | undefined, cols: number, rows: number) {
    const { clock } = this;
    this.emulator = new Emulator({ cols, rows, clock, historyLines: 1000, onEvent: (event) => this.onEvent(event) });
    this.monitor = new StatusMonitor({
      clock,
      screen: this.emulator.screen,
      getCatalog: () => catalog,
      onChange: (detectedStatus) => this.changes.push({ t: Math.round(clock.now()) / 1000, ...detectedStatus }),
    });
    this.monitor.setProcess(manifest, 'program');
  }

  write(text: string): void {
    this.emulator.write(Buffer.from(text));
    this.monitor.recordOutput(this.emulator.inFrame);
  }

  play(events: Recording['events']): void {
    for (const [seconds, kind, data] of events) {
      this.clock.advanceTo(seconds * 1000);
      if (kind === 'o') this.write(data);
      else if (kind === 'i') this.monitor.recordInput(data);
      else if (kind === 'r') {
        this.emulator.resize(...parseSize(data));
        this.monitor.recordResize();
      }
    }
  }

  private onEvent(event: TerminalEvent): void {
    if (event.type === 'program-status') this.monitor.recordProgramStatus(event.payload);
    else if (event.type === 'frame-end') this.monitor.recordOutput(false);
    else if (event.type === 'reset') this.monitor.recordReset();
    else if (event.type === 'shell-mark' && event.mark === 'A') this.monitor.recordShellPrompt();
  }
}
