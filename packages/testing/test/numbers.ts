// The tests of every package use these. It imports nothing, so programs that run outside vitest can use it too.

export function range(count: number, from = 0): number[] {
  return Array.from({ length: count }, (_, at) => from + at);
}

export function sorted(numbers: readonly (number | undefined)[]) {
  return numbers.toSorted((a = 0, b = 0) => a - b);
}

/** Gives a whole number from 0 up to, and not including, `bound`. */
export type Random = (bound: number) => number;

/** A xorshift generator, so that a seed always gives the same run. */
export function randomFrom(seed: number): Random {
  let state = seed | 0 || 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % bound;
  };
}
