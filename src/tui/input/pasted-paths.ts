import { fileURLToPath } from 'node:url';

/** A longer paste is text. */
const MAX_PASTE_LENGTH = 16 * 1024;
const SHELL_WORD = /(?:'[^']*'|"[^"]*"|\\.|[^ \t\r\n])+/g;
const QUOTED_PART = /'([^']*)'|"([^"]*)"|\\(.)/g;

function toAbsolutePath(word: string): string | undefined {
  if (!word.startsWith('file://')) return word.startsWith('/') ? word : undefined;
  try {
    return fileURLToPath(word);
  } catch {
    return undefined;
  }
}

/**
 * Returns each reading of `text` as a list of absolute paths. Terminals drop files as plain lines, as shell words or as
 * `file:` URLs.
 */
export function parsePastedPaths(text: string): string[][] {
  if (text.length > MAX_PASTE_LENGTH || !/^\s*['"]?(\/|file:\/\/)/.test(text)) return [];
  const lines = text.trim().split(/\s*[\r\n]\s*/);
  const words = (text.match(SHELL_WORD) ?? []).map((word) => word.replace(QUOTED_PART, '$1$2$3'));
  return [lines, words]
    .map((candidates) => candidates.map(toAbsolutePath))
    .filter((paths) => paths.every((path) => path !== undefined));
}
