import type { Steps } from '../../base/steps.ts';
import type { PaneRead } from '../../protocol/records.ts';

const CHUNK_LENGTH = 128 * 1024;

export const isLongRead = (result: object): result is { read: PaneRead } =>
  ((result as { read?: PaneRead }).read?.text.length ?? 0) > CHUNK_LENGTH;

/** Encodes the reply line in chunks, because serialising megabytes of text in one call would block every pane. */
export function* encodeLongRead(
  id: string,
  { read: { text, ...read }, ...result }: { read: PaneRead },
): Steps<Buffer[]> {
  const suffix = '"}}}';
  const jsonWithoutText = JSON.stringify({ id, result: { ...result, read: { ...read, text: '' } } });
  const chunks = [Buffer.from(jsonWithoutText.slice(0, -suffix.length))];
  for (let offset = 0; offset < text.length;) {
    // A chunk never ends inside a surrogate pair.
    const end = offset + CHUNK_LENGTH + Number((text.codePointAt(offset + CHUNK_LENGTH - 1) ?? 0) > 0xffff);
    chunks.push(Buffer.from(JSON.stringify(text.slice(offset, end)).slice(1, -1)));
    offset = end;
    yield;
  }
  return [...chunks, Buffer.from(`${suffix}\n`)];
}
