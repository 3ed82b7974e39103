// The one method of every case. docs/performance.md describes it.
export const ROUNDS = 5;

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) / 2;
  return (sorted[Math.floor(at)] + sorted[Math.ceil(at)]) / 2;
}

/** Gives each contender's samples. They take turns at going first, so that a slow minute of the machine meets them all. */
export async function inRounds(contenders, sample) {
  const samples = new Map(contenders.map((contender) => [contender, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (let turn = 0; turn < contenders.length; turn++) {
      const contender = contenders[(round + turn) % contenders.length];
      samples.get(contender).push(await sample(contender));
    }
  }
  return samples;
}
