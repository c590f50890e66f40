function computeEditDistance(source: string, target: string): number {
  let previousRow = Array.from({ length: target.length + 1 }, (_, index) => index);
  for (let row = 0; row < source.length; row++) {
    const currentRow = [row + 1];
    for (let column = 0; column < target.length; column++) {
      const substitutionCost = (previousRow[column] ?? 0) + (source[row] === target[column] ? 0 : 1);
      currentRow.push(Math.min(substitutionCost, (previousRow[column + 1] ?? 0) + 1, (currentRow[column] ?? 0) + 1));
    }
    previousRow = currentRow;
  }
  return previousRow[target.length] ?? 0;
}

/** Returns the candidate with the smallest edit distance to `input`, or undefined if none is close enough. */
export function findClosestMatch(input: string, candidates: readonly string[]): string | undefined {
  const normalisedInput = input.slice(0, 100).toLowerCase();
  return candidates
    .map((candidate) => ({ candidate, distance: computeEditDistance(normalisedInput, candidate.toLowerCase()) }))
    .filter(({ candidate, distance }) => distance <= Math.max(normalisedInput.length, candidate.length) / 2)
    .sort((a, b) => a.distance - b.distance)[0]?.candidate;
}
