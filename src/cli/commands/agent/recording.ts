/** Reads asciicast v2 files, plain or gzipped. */
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { getErrorMessage } from '../../../base/text.ts';

const Dimension = z.int().min(1).max(1000);
const Header = z.object({ version: z.literal(2), width: Dimension, height: Dimension, agent: z.string().nullish() });
const Event = z.tuple([z.number().min(0), z.string(), z.string()]);
const Size = z.tuple([Dimension, Dimension]);

export interface Recording {
  header: z.infer<typeof Header>;
  /** Each event has a time in seconds, a kind (`o` output, `i` input, `r` resize, `m` marker) and data. */
  events: z.infer<typeof Event>[];
}

const MAX_DECOMPRESSED_BYTES = 500 * 1024 * 1024;

export const parseSize = (data: string): [number, number] => Size.parse(data.split('x').map(Number));

function readText(path: string): string {
  const bytes = readFileSync(path);
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  return new TextDecoder().decode(isGzip ? gunzipSync(bytes, { maxOutputLength: MAX_DECOMPRESSED_BYTES }) : bytes);
}

function parseEvent(json: unknown): Recording['events'][number] {
  const event = Event.parse(json);
  if (event[1] === 'r') parseSize(event[2]);
  return event;
}

export function readRecording(path: string): Recording {
  const lines = readText(path).split('\n');
  const [headerIndex = 0, ...eventIndexes] = lines.flatMap((line, index) => (line.trim() ? [index] : []));
  const parseLine = <T>(index: number, parse: (json: unknown) => T, expected: string): T => {
    try {
      return parse(JSON.parse(lines[index] ?? ''));
    } catch (error) {
      const cause = error instanceof SyntaxError ? ` (${getErrorMessage(error)})` : '';
      throw new Error(`${path}:${index + 1}: expected ${expected}${cause}`);
    }
  };
  return {
    header: parseLine(
      headerIndex,
      Header.parse,
      'an asciicast header with version 2, and a width and height up to 1000',
    ),
    events: eventIndexes.map((index) =>
      parseLine(index, parseEvent, 'an event such as [1.5, "o", "text"] or [2, "r", "80x24"]'),
    ),
  };
}
