import { BoundedMap } from '@rhea-jms/flow';
import fc from 'fast-check';
import { expect, test } from 'vitest';

test('a bounded map holds the keys that were set last, each with its last value', () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 5 }),
    fc.array(fc.nat(8), { size: 'medium' }),
    (limit, keys) => {
      const map = new BoundedMap(limit);
      const entries = keys.map((key, index) => [key, index]);
      for (const [key, index] of entries) map.set(key, index);
      expect([...map]).toEqual(entries.filter(([key, index]) => keys.lastIndexOf(key) === index).slice(-limit));
    },
  );
  fc.assert(property, { seed: 1 });
});
