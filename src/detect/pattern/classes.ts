/** A character class with Unicode semantics, as in Rust's `regex` crate. */
export type CharSet = (codePoint: number) => boolean;

const createCharSet =
  (characterPattern: RegExp): CharSet =>
  (codePoint) =>
    characterPattern.test(String.fromCodePoint(codePoint));

export const isWordCharacter = createCharSet(/[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]/u);

export const PERL_SETS: Record<string, CharSet> = {
  d: createCharSet(/\p{Nd}/u),
  s: createCharSet(/\p{White_Space}/u),
  w: isWordCharacter,
};

export const POSIX_SETS = new Map(
  Object.entries({
    alnum: /[0-9A-Za-z]/,
    alpha: /[A-Za-z]/,
    ascii: /\p{ASCII}/u,
    blank: /[\t ]/,
    cntrl: /(?=\p{ASCII})\p{Cc}/u,
    digit: /[0-9]/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[\t-\r ]/,
    upper: /[A-Z]/,
    word: /\w/,
    xdigit: /[0-9A-Fa-f]/,
  }).map(([name, characterPattern]) => [name, createCharSet(characterPattern)]),
);

export const negateSet =
  (set: CharSet): CharSet =>
  (codePoint) =>
    !set(codePoint);

export function toCaseInsensitive(set: CharSet): CharSet {
  return (codePoint) => {
    const character = String.fromCodePoint(codePoint);
    const upper = character.toUpperCase();
    return [character, character.toLowerCase(), upper, upper.toLowerCase()].some(
      (variant) => variant.length === character.length && set(variant.codePointAt(0) ?? 0),
    );
  };
}

/** As in Rust, property names are case-insensitive, and the `Script=` prefix is optional. */
export function findPropertySet(name: string): CharSet | undefined {
  const value = name.replace(/^(gc|general_?category|sc|script)\s*[=:]\s*/i, '').replaceAll(' ', '_');
  if (!/^[\w=]+$/.test(value)) return undefined;
  const capitalised = value.toLowerCase().replace(/(^|_)[a-z]/g, (start) => start.toUpperCase());
  for (const spelling of [value, capitalised, `Script=${capitalised}`]) {
    try {
      return createCharSet(new RegExp(`\\p{${spelling}}`, 'u'));
    } catch {
      // RegExp rejects this spelling of the property name; try the next one.
    }
  }
  return undefined;
}
