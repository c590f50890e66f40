import { open } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { ManualClock } from '../../src/base/clock.ts';
import { parseSize } from '../../src/cli/commands/agent/recording.ts';
import { Emulator } from '../../src/terminal/emulator.ts';
import { listRecordings, loadRecording, RECORDING_DIRECTORY } from '../detect/support.ts';
import { startTuiFixture } from '../tui/fixture.ts';

const TOP_BAR_ROWS = 2;
const MIN_ROWS_FOR_KEY_BAR = 30;
// Notification sequences are stripped, because the TUI would draw them in a corner of the pane.
const NOTIFICATION_PATTERN = /\x1b\](9|99|777);[^\x07\x1b]*(\x07|\x1b\\)/g;

const readRows = (emulator, top, rowCount) =>
  emulator.readLines(emulator.screenTop + top, emulator.screenTop + top + rowCount).map(({ row }) => row);

test('at every marker of every recording, the outer screen matches an emulator fed the same bytes directly', async () => {
  const fixture = await startTuiFixture();
  fixture.writeFile('.config/covey/config.toml', '[sidebar]\nshown = false\n');
  const { paneId } = await fixture.startInputRecorder();
  const terminal = await fixture.attachTerminal();
  await terminal.waitForText('listening');
  const tty = await open((await fixture.call('pane.process_info', { pane_id: paneId })).process_info.tty, 'w');
  onTestFinished(() => tty.close());

  for (const name of listRecordings(RECORDING_DIRECTORY)) {
    const { header, events } = loadRecording(name);
    const referenceEmulator = new Emulator({
      cols: 2,
      rows: 1,
      clock: new ManualClock(),
      historyLines: 10_000,
      onEvent() {},
    });
    const resizeScreens = async (cols, rows) => {
      referenceEmulator.resize(cols, rows);
      terminal.resize(cols, rows + TOP_BAR_ROWS + Number(rows + TOP_BAR_ROWS >= MIN_ROWS_FOR_KEY_BAR));
      await expect.poll(() => fixture.getPane(paneId), { interval: 5 }).toMatchObject({ cols, rows });
    };
    let pendingOutput = '\x1bc\x1b[3J';
    const compareScreens = async (timeSeconds) => {
      const bytes = Buffer.from(pendingOutput.replace(NOTIFICATION_PATTERN, ''));
      pendingOutput = '';
      referenceEmulator.write(bytes);
      await tty.writeFile(bytes);
      if (referenceEmulator.inFrame) return;
      await expect
        .poll(() => readRows(terminal.emulator, TOP_BAR_ROWS, referenceEmulator.rows), {
          interval: 5,
          message: `${name} at ${timeSeconds} s`,
        })
        .toEqual(readRows(referenceEmulator, 0, referenceEmulator.rows));
    };
    await resizeScreens(header.width, header.height);
    for (const [timeSeconds, kind, data] of events) {
      if (kind === 'o') pendingOutput += data;
      if (kind === 'm' || kind === 'r') await compareScreens(timeSeconds);
      if (kind === 'r') await resizeScreens(...parseSize(data));
    }
  }
});
