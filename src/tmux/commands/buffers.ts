/** Paste buffers. */

import { isUtf8 } from 'node:buffer';
import { writeFileSync } from 'node:fs';
import { parseJson, stringifyJson } from '../../base/schema.ts';
import { type Arguments, createUnsupportedError, TmuxCommandError } from '../arguments.ts';
import type { Commands } from '../command.ts';
import { readInput } from '../files.ts';
import { type Buffers, BuffersSchema } from '../formats.ts';
import { getOptionValue } from '../options.ts';
import { escapeControls } from '../quoting.ts';
import { printRows } from '../render.ts';
import type { Server } from '../server.ts';
import { findPane } from '../targets.ts';
import { toSeconds } from '../variables.ts';

const LIST_FORMAT = '#{buffer_name}: #{buffer_size} bytes: "#{buffer_sample}"';
const SAMPLE_LENGTH = 200;

type PasteBuffer = Buffers[number];

const isAutomatic = ({ name, isNamed }: PasteBuffer): boolean => !isNamed && /^buffer\d+$/.test(name);

async function readBuffers(server: Server): Promise<Buffers> {
  const { value = '[]' } = await server.call('note.get', { key: server.buffersKey });
  return parseJson(BuffersSchema, value, `note ${server.buffersKey}`);
}

async function writeBuffers(server: Server, buffers: Buffers): Promise<void> {
  await server.call('note.set', { key: server.buffersKey, value: stringifyJson(BuffersSchema, buffers) });
}

export async function storeBuffer(server: Server, args: Arguments, text: string): Promise<void> {
  if (!text) return;
  if (args.get('b') === '') throw new TmuxCommandError('empty buffer name');
  const buffers = await readBuffers(server);
  const name = args.get('b') ?? `buffer${server.state.next.buffer++}`;
  const existingText = (args.has('a') && buffers.find((buffer) => buffer.name === name)?.text) || '';
  const limit = Number(getOptionValue(server.state, undefined, 'buffer-limit'));
  const evictedBuffers = args.has('b') ? [] : buffers.filter(isAutomatic).slice(Math.max(0, limit - 1));
  await writeBuffers(server, [
    { name, text: existingText + text, createdMs: Date.now(), isNamed: args.has('b') || undefined },
    ...buffers.filter((buffer) => buffer.name !== name && !evictedBuffers.includes(buffer)),
  ]);
}

/** Finds the buffer of `-b`, or else the newest automatic one. */
async function findBuffer(
  server: Server,
  args: Arguments,
  notFoundMessage = 'no buffer',
): Promise<{ buffer?: PasteBuffer; buffers: Buffers }> {
  const buffers = await readBuffers(server);
  const name = args.get('b');
  const buffer = buffers.find((other) => (name === undefined ? isAutomatic(other) : other.name === name));
  if (!buffer && name !== undefined) throw new TmuxCommandError(`${notFoundMessage} ${name}`);
  return { buffer, buffers };
}

/** Deletes the buffer that `args` select or, with `newName`, renames it. */
async function replaceBuffer(server: Server, args: Arguments, newName?: string): Promise<void> {
  const { buffer, buffers } = await findBuffer(server, args, 'unknown buffer:');
  if (!buffer) throw new TmuxCommandError('no buffer');
  if (newName === '') throw new TmuxCommandError('new name is empty');
  const renamedBuffers = newName === undefined ? [] : [{ ...buffer, name: newName, isNamed: true }];
  await writeBuffers(
    server,
    buffers.flatMap((other) => (other === buffer ? renamedBuffers : other.name === newName ? [] : [other])),
  );
}

async function saveBuffer(server: Server, args: Arguments): Promise<void> {
  const { buffer } = await findBuffer(server, args);
  const [path = '-'] = args.positionals;
  if (!buffer) throw new TmuxCommandError('no buffers');
  // Release the lock, because the reader of a pipe may be slow or may be another tmux command.
  await server.suspend();
  if (path === '-') server.print(buffer.text);
  else writeFileSync(path, buffer.text, { flag: args.has('a') ? 'a' : 'w' });
}

function formatSample(text: string): string {
  const escaped = escapeControls(text.slice(0, SAMPLE_LENGTH));
  return text.length > SAMPLE_LENGTH || escaped.length > SAMPLE_LENGTH
    ? `${escaped.slice(0, SAMPLE_LENGTH)}...`
    : escaped;
}

export const bufferCommands: Commands = {
  'set-buffer': {
    alias: 'setb',
    flags: 'ab:n:',
    unsupportedFlags: 'tw',
    argCountRange: [0, 1],
    run(server, args) {
      const [text] = args.positionals;
      if (args.has('n')) return replaceBuffer(server, args, args.get('n'));
      if (text === undefined) throw new TmuxCommandError('no data specified');
      return storeBuffer(server, args, text);
    },
  },
  'load-buffer': {
    alias: 'loadb',
    flags: 'b:',
    unsupportedFlags: 'tw',
    argCountRange: [1, 1],
    async run(server, args, runner) {
      const bytes = await readInput(server, runner, args.positionals[0] as string);
      if (!isUtf8(bytes)) throw createUnsupportedError('a buffer that is not UTF-8 text');
      await storeBuffer(server, args, bytes.toString());
    },
  },
  'paste-buffer': {
    alias: 'pasteb',
    flags: 'b:dprs:t:',
    async run(server, args, runner) {
      const { pane_id } = findPane(server, args).info;
      const { buffer } = await findBuffer(server, args);
      if (!buffer) return;
      const text = buffer.text.split('\n').join(args.get('s') ?? (args.has('r') ? '\n' : '\r'));
      // Release the lock, so that a program that reads slowly does not block other commands.
      await server.suspend();
      await server.call(args.has('p') ? 'pane.send_input' : 'pane.send_text', { pane_id, text });
      if (!args.has('d')) return;
      await runner.open();
      // Another command may have replaced the buffer meanwhile.
      await writeBuffers(
        server,
        (await readBuffers(server)).filter(({ name, text }) => name !== buffer.name || text !== buffer.text),
      );
    },
  },
  'delete-buffer': { alias: 'deleteb', flags: 'b:', run: (server, args) => replaceBuffer(server, args) },
  'show-buffer': { alias: 'showb', flags: 'b:', run: saveBuffer },
  'save-buffer': { alias: 'saveb', flags: 'ab:', argCountRange: [1, 1], run: saveBuffer },
  'list-buffers': {
    alias: 'lsb',
    flags: 'F:f:',
    async run(server, args) {
      const rows = (await readBuffers(server)).map(({ name, text, createdMs }) => ({
        variables: {
          buffer_name: name,
          buffer_size: Buffer.byteLength(text),
          buffer_sample: formatSample(text),
          buffer_created: toSeconds(createdMs) ?? null,
        },
      }));
      await printRows(server, args.get('F') ?? LIST_FORMAT, rows, args.get('f'));
    },
  },
};
