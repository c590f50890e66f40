/** Matches like fnmatch. The running time is O(pattern length * text length) for every `pattern`. */
export function matchesGlob(pattern: string, text: string): boolean {
  const characters = [...text];
  let matchedPrefixes = [true, ...characters.map(() => false)];
  for (const [token, negated, set] of pattern.matchAll(/\[([!^]?)(.[^\]]*)\]|\\.|./gsu)) {
    const isInSet = (character: string): boolean =>
      [...(set ?? '').matchAll(/(.)(?:-(.))?/gsu)].some(
        ([, low = '', high = low]) => character >= low && character <= high,
      );
    const matchesToken = (character: string): boolean =>
      set ? isInSet(character) !== Boolean(negated) : token === '?' || token.replace(/^\\/, '') === character;
    const firstMatchIndex = matchedPrefixes.indexOf(true);
    if (firstMatchIndex < 0) return false;
    matchedPrefixes =
      token === '*'
        ? matchedPrefixes.map((_, index) => index >= firstMatchIndex)
        : [false, ...characters.map((character, index) => matchedPrefixes[index] === true && matchesToken(character))];
  }
  return matchedPrefixes.at(-1) === true;
}
