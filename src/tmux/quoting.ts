const CONTROL_ESCAPES: Record<string, string> = {
  '\\': '\\',
  '\n': 'n',
  '\t': 't',
  '\r': 'r',
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\v': 'v',
};

/** Escapes backslashes and control characters as in a C string. */
export const escapeControls = (text: string): string =>
  text.replace(
    /[\\\p{Cc}]/gu,
    (character) => `\\${CONTROL_ESCAPES[character] ?? character.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );

/** Quotes `value` as tmux does in its output. */
export function quoteValue(value: string): string {
  const escaped = escapeControls(value);
  if (/^[#';${}%"~]$/.test(value)) return `\\${value}`;
  if (/[ #';${}%]/.test(value)) return `"${escaped.replace(/^~|"|\$(?=[A-Za-z_{])/g, '\\$&')}"`;
  return value === '' || value.includes('"') ? `'${escaped}'` : escaped.replace(/^~/, '\\~');
}

/** Returns a script that is parsed back to exactly `commands`, which the output of `quoteValue` is not always. */
export const serializeCommands = (commands: string[][]): string =>
  commands.map((argv) => argv.map((arg) => `"${escapeControls(arg).replace(/["$~]/g, '\\$&')}"`).join(' ')).join(' ; ');
