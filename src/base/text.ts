/**
 * Sanitises untrusted `text` for one line: removes control and bidi characters, collapses whitespace and truncates to
 * `maxLength`.
 */
export function toSingleLine(text: string, maxLength: number): string {
  const sanitised = text
    .slice(0, maxLength * 16)
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ')
    .trim();
  const characters = [...sanitised];
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join('')}…` : sanitised;
}

export function quoteShellArg(arg: string): string {
  if (/^(?!%self$)[\w@%+:,./-]+$/.test(arg)) return arg;
  // A backslash goes outside the quotes, because fish treats it as an escape inside them.
  return `'${arg.replace(/['\\]+/g, (characters) => `'${characters.replace(/./g, '\\$&')}'`)}'`;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const formatCount = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

// JSON.stringify does not escape DEL, the C1 controls or bidirectional overrides, which terminals interpret.
const UNSAFE_IN_JSON = /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    UNSAFE_IN_JSON,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const toSlug = (text: string, length: number): string =>
  (
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  )
    .join('-')
    .slice(0, length)
    .replace(/-$/, '');
/** Returns the first line of `text`, followed by the number of other lines. */
export function summariseLines(text: string, maxLength: number): string {
  const [firstLine = '', ...otherLines] = text.trim().split('\n');
  const suffix = otherLines.length > 0 ? ` (+${formatCount(otherLines.length, 'line')})` : '';
  return toSingleLine(firstLine, maxLength - suffix.length) + suffix;
}
