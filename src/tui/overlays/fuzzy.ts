const isWordStart = (text: string, index: number): boolean =>
  index === 0 || !/[\p{L}\p{N}]/u.test(text[index - 1] ?? '');

const MAX_ABBREVIATED_WORDS = 4;

/** Whether `letters` is the word at `start` with at most half of its letters omitted, or prefixes of the words from there. */
function isAbbreviation(letters: string, words: string[], start: number): boolean {
  const matchesPrefixes = (offset: number, index: number): boolean => {
    const word = index < start + MAX_ABBREVIATED_WORDS ? (words[index] ?? '') : '';
    for (let length = 0; length < word.length && word[length] === letters[offset + length]; length++)
      if (offset + length + 1 === letters.length || matchesPrefixes(offset + length + 1, index + 1)) return true;
    return false;
  };
  const firstWord = words[start] ?? '';
  if (firstWord[0] !== letters[0]) return false;
  let matchedCount = 0;
  for (const letter of firstWord) if (letter === letters[matchedCount]) matchedCount++;
  return (matchedCount === letters.length && 2 * matchedCount >= firstWord.length) || matchesPrefixes(0, start);
}

/** Substring matches score higher than abbreviations. Matches at a word start or a low index score higher too. */
function scoreWord(word: string, text: string): number | undefined {
  let substringScore: number | undefined;
  for (let index = text.indexOf(word); index >= 0; index = text.indexOf(word, index + 1)) {
    substringScore = Math.max(substringScore ?? 0, (isWordStart(text, index) ? 200 : 150) - Math.min(index, 40));
  }
  if (substringScore !== undefined) return substringScore;
  const textWords = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const letters = word.replace(/[^\p{L}\p{N}]/gu, '');
  const index = letters ? textWords.findIndex((_, start) => isAbbreviation(letters, textWords, start)) : -1;
  return index < 0 ? undefined : 50 - Math.min(index, 40);
}

/** Returns the items that match every word of `query`, sorted by descending score; ties keep their order. */
export function rankItems<T>(items: readonly T[], query: string, getText: (item: T) => string): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return items
    .map((item) => {
      const text = getText(item).toLowerCase();
      return { item, score: words.reduce((sum, word) => sum + (scoreWord(word, text) ?? Number.NaN), 0) };
    })
    .filter(({ score }) => !Number.isNaN(score))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
