import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UnseenIds } from '../src/unseen-ids';

const within = (ranges, id) => ranges.some(([from, to]) => from <= id && id <= to);

test('each row is seen once, in whatever order the rows commit', () => {
  const commits = fc.array(fc.array(fc.integer({ min: 1, max: 60 })));
  const property = fc.property(commits, fc.integer({ min: 1, max: 10 }), (batches, most) => {
    const [unseen, table, seen] = [new UnseenIds(), new Set<number>(), []];
    const look = () => {
      const ranges = unseen.ranges(0);
      const ids = [...table].sort((a, b) => a - b).filter((id) => within(ranges, id));
      unseen.see(ids.slice(0, most), 0);
      seen.push(...ids.slice(0, most));
      return ids.length > most;
    };
    for (const batch of batches) {
      for (const id of batch) table.add(id);
      look();
    }
    while (look());
    expect(seen.sort()).toEqual([...table].sort());
  });
  fc.assert(property, { seed: 1 });
});

test('gaps are few, and do not last', () => {
  const unseen = new UnseenIds();
  unseen.see(
    Array.from({ length: 1000 }, (_, n) => 2 * n),
    0,
  );
  expect(unseen.ranges(0)).toHaveLength(257);
  expect(unseen.ranges(30_000)).toEqual([[1999, Number.MAX_SAFE_INTEGER]]);
});
