import { readFileSync } from 'node:fs';
import { ignoreMissingPath } from './files.ts';

const MAX_BYTES = 1024 * 1024;
/** Matches one assignment, comment or blank line. In an unquoted value, `#` starts a comment only after a space. */
const ENTRY =
  /(?:[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=(?:[ \t]*"((?:[^"\\]|\\[\s\S])*)"|[ \t]*'([^']*)'|(?![ \t]*["'])((?:[ \t]*[^ \t\n#]|#)*)))?[ \t]*(?:#.*)?\n/gy;

const unescapeValue = (quoted: string): string =>
  quoted.replace(/\\([n"\\$])/g, (_, character) => (character === 'n' ? '\n' : character));

/** Avoids `util.parseEnv`, which skips malformed lines without an error. Error messages never include a value. */
export function readEnvFile(path: string): Record<string, string> {
  const bytes = ignoreMissingPath(() => readFileSync(path));
  if (!bytes) throw new Error(`${path}: there is no such file`);
  if (bytes.length > MAX_BYTES) throw new Error(`${path}: the file is larger than 1 MiB`);
  const text = `${new TextDecoder().decode(bytes)}\n`.replace(/\r\n?/g, '\n');
  if (/[\0\ufffd]/.test(text)) throw new Error(`${path}: the file is not UTF-8 text; save it as UTF-8`);
  const entries = [...text.matchAll(ENTRY)];
  const parsedText = entries.map(([entry]) => entry).join('');
  if (parsedText !== text)
    throw new Error(`${path}:${parsedText.split('\n').length}: expected NAME=VALUE, with any quote closed`);
  return Object.fromEntries(
    entries.flatMap(([, name, doubleQuoted, singleQuoted, unquoted]) =>
      name ? [[name, singleQuoted ?? unquoted?.trim() ?? unescapeValue(doubleQuoted ?? '')]] : [],
    ),
  );
}

/** Later files override earlier ones. */
export const readEnvFiles = (paths: readonly string[]): Record<string, string> =>
  Object.assign({}, ...paths.map(readEnvFile));
