import { setTimeout as delay } from 'node:timers/promises';
import { Pty } from '../../../src/host/pty/pty.ts';
import type { Measurement } from '../measurement.ts';
import { collectSamples, computeMedian, measureDuration } from '../statistics.ts';
import { COLS, ROWS } from '../terminal.ts';
import { generateFlood, type TextKind } from '../workloads.ts';

const RUN_COUNT = 5;

const FLOODS: [kind: TextKind, description: string, factor: number][] = [
  ['coloured', 'coloured text', 0.5],
  ['wide', 'CJK and emoji', 0.25],
  ['redraws', 'full-screen redraws', 0.5],
  ['plain', 'plain text', 1],
];

export const floodMeasurements: Measurement[] = FLOODS.map(([kind, description, factor]) => ({
  name: `flood-${kind}`,
  table: 'peers',
  rows: [{ label: `\`cat\` 12 MiB of ${description}, visible`, unit: 's', target: [factor, 'tmux'] }],
  async run(sandbox, multiplexer) {
    const file = sandbox.writeFile('flood', generateFlood(kind));
    await sandbox.startMultiplexer(multiplexer, {
      visible: [`n=0; while echo "DONE-$n."; read _; do cat ${file}; n=$((n + 1)); done`],
    });
    await sandbox.terminal.waitForText('DONE-0.');
    const durationsMs = await collectSamples(RUN_COUNT, async (runIndex) => {
      await delay(100);
      return sandbox.terminal.measureLatency('\r', `DONE-${runIndex + 1}.`);
    });
    return [computeMedian(durationsMs) / 1000];
  },
}));

export const ceilingMeasurement: Measurement = {
  name: 'flood-ceiling',
  table: 'own',
  rows: FLOODS.map(([, description]) => ({
    label: `The PTY's ceiling: read and discard 12 MiB of ${description}`,
    unit: 's',
  })),
  run: (sandbox) =>
    collectSamples(FLOODS.length, async (index) => {
      const argv = ['cat', sandbox.writeFile('flood', generateFlood(FLOODS[index]?.[0] as TextKind))];
      const durationsMs = await collectSamples(RUN_COUNT, () => {
        const pty = Pty.spawn({ argv, cwd: '/', env: sandbox.env, cols: COLS, rows: ROWS });
        return measureDuration(() => new Promise((resolve) => pty.exited.on(resolve)));
      });
      return computeMedian(durationsMs) / 1000;
    }),
};

export const interruptMeasurement: Measurement = {
  name: 'flood-interrupt',
  table: 'peers',
  rows: [{ label: 'Ctrl-C in a flood, until its end shows (worst of 10)', unit: 'ms', target: 100 }],
  async run(sandbox, multiplexer) {
    const file = sandbox.writeFile('flood', generateFlood('plain'));
    // Without `noflsh`, the kernel's TTY flush on Ctrl-C can discard the DONE line.
    const command = `stty noflsh; trap : INT; n=0; while echo "DONE-$n."; read _; do cat ${`${file} `.repeat(20)}; n=$((n + 1)); done`;
    await sandbox.startMultiplexer(multiplexer, { visible: [command] });
    await sandbox.terminal.waitForText('DONE-0.');
    const durationsMs = await collectSamples(10, async (runIndex) => {
      sandbox.terminal.sendKeys('\r');
      await delay(200);
      return sandbox.terminal.measureLatency('\x03', `DONE-${runIndex + 1}.`);
    });
    return [Math.max(...durationsMs)];
  },
};
