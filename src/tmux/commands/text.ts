/** Commands that send keys to panes and capture their text. */

import { applySynchronization } from '../apply-state.ts';
import { type Arguments, parseCellCount, TmuxCommandError } from '../arguments.ts';
import { ANY_ARG_COUNT, type Commands } from '../command.ts';
import { parseKeyArgument } from '../keys.ts';
import type { Pane } from '../model.ts';
import { getOptionValue } from '../options.ts';
import type { Server } from '../server.ts';
import { findPane } from '../targets.ts';
import { storeBuffer } from './buffers.ts';

const MAX_REPEATS = 10_000;

/** Returns the other panes that get the keys of `pane`. As for a user's keys, one at a dialog or under a guard does not. */
async function listSynchronizedPanes(server: Server, pane: Pane): Promise<Pane[]> {
  if (getOptionValue(server.state, pane, 'synchronize-panes') !== 'on' || pane.window.layout.zoomed) return [];
  await applySynchronization(server);
  await server.refresh();
  const source = server.findPaneById(pane.state.id);
  const members =
    source?.window.panes.filter(
      (other) => other !== source && other.info.synchronized && other.info.exit_code === undefined,
    ) ?? [];
  const recipients = members.filter(
    ({ info }) => info.synchronized === 'active' && source?.info.synchronized === 'active',
  );
  for (const { state } of members.filter((member) => !recipients.includes(member)))
    server.warnings.add(`keys not sent to %${state.id}: synchronization is paused by a dialog or a guard`);
  return recipients;
}

async function typeKeys(server: Server, pane_id: string, inputs: ReturnType<typeof parseKeyArgument>[]): Promise<void> {
  // Send text and the following Enter in one call, because a guarded pane accepts only complete lines.
  let text = '';
  const flushText = (): unknown => text && server.call('pane.send_text', { pane_id, text });
  for (const input of inputs) {
    if ('text' in input) text += input.text;
    else {
      await flushText();
      text = '';
      await server.call('pane.send_keys', { pane_id, keys: [input.key] });
    }
  }
  await flushText();
}

async function sendKeys(server: Server, args: Arguments, keys = args.positionals): Promise<void> {
  const pane = findPane(server, args);
  const repeatCount = parseCellCount(args.get('N') ?? '1', 'repeat count');
  if (repeatCount > MAX_REPEATS) throw new TmuxCommandError('repeat count too large');
  if (args.has('R')) await server.call('pane.reset', { pane_id: pane.info.pane_id });
  if (pane.info.exit_code !== undefined) return;
  const keyArgs = Array.from({ length: repeatCount }, () => keys).flat();
  const inputs = keyArgs.map((arg) =>
    args.has('l') ? { text: arg } : parseKeyArgument(args.has('H') ? `0x${arg}` : arg),
  );
  const recipients = [pane, ...(await listSynchronizedPanes(server, pane))];
  // Release the lock, so that a program that reads slowly does not block other commands.
  await server.suspend();
  await Promise.all(recipients.map(({ info }) => typeKeys(server, info.pane_id, inputs)));
}

async function capturePane(server: Server, args: Arguments): Promise<void> {
  const { pane_id, rows: height } = findPane(server, args).info;
  const { history_rows } =
    args.has('S') || args.has('E') ? await server.call('pane.capture', { pane_id, to: 0 }) : { history_rows: 0 };
  const parseRowIndex = (text = '', defaultRow: number): number =>
    /^-?\d+$/.test(text) ? Math.max(-history_rows, Math.min(Number(text), height - 1)) : defaultRow;
  const rowBounds = [
    args.get('S') === '-' ? -history_rows : parseRowIndex(args.get('S'), 0),
    parseRowIndex(args.get('E'), height - 1),
  ];
  const shouldJoinWrapped = args.has('J');
  const keepsSpaces = shouldJoinWrapped || args.has('N');
  const format = args.has('e') ? 'ansi' : 'text';
  const { rows } = await server.call('pane.capture', {
    pane_id,
    from: Math.min(...rowBounds),
    to: Math.max(...rowBounds) + 1,
    format,
    trailing_spaces: keepsSpaces,
  });
  const text = rows
    .map(
      (row, index) =>
        (keepsSpaces ? row.text : row.text.trimEnd()) + (shouldJoinWrapped && rows[index + 1]?.wrapped ? '' : '\n'),
    )
    .join('');
  const output = args.has('C') ? text.replaceAll('\\', '\\\\').replaceAll('\x1b', '\\033') : text;
  if (!args.has('p')) return storeBuffer(server, args, output);
  // Release the lock, because the reader of a pipe may be slow or may be another tmux command.
  await server.suspend();
  server.print(output);
}

export const textCommands: Commands = {
  'send-keys': {
    alias: 'send',
    flags: 'HlN:Rt:',
    unsupportedFlags: 'FMX',
    argCountRange: ANY_ARG_COUNT,
    run: (server, args) => sendKeys(server, args),
  },
  'send-prefix': {
    flags: '2t:',
    run(server, args) {
      const key = getOptionValue(server.state, findPane(server, args), args.has('2') ? 'prefix2' : 'prefix') as string;
      return sendKeys(server, args, key.toLowerCase() === 'none' ? [] : [key]);
    },
  },
  'capture-pane': { alias: 'capturep', flags: 'b:CeE:JNpqS:t:', unsupportedFlags: 'aP', run: capturePane },
  'clear-history': {
    alias: 'clearhist',
    flags: 't:',
    run: (server, args) => server.call('pane.clear_history', { pane_id: findPane(server, args).info.pane_id }),
  },
};
