/** Creates a seeded generator (xorshift32), so that a failing property test is reproducible. */
export function createSeededRandom(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const nextFloat = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  /** Returns an integer from `min` to `max`, inclusive. */
  const nextInt = (min: number, max: number) => min + Math.floor(nextFloat() * (max - min + 1));
  return {
    nextFloat,
    nextInt,
    nextBoolean: (probability: number) => nextFloat() < probability,
    pickItem: <T>(items: readonly T[]): T => items[nextInt(0, items.length - 1)] as T,
  };
}
