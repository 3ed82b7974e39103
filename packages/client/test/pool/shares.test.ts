import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sharesOf } from '../../src/pool/shared-rate';

const bids = fc.array(fc.record({ demand: fc.integer({ min: -1, max: 40 }), waited: fc.nat(3) }), { maxLength: 8 });

test('every replica divides a limit alike, in full, and by what each can use', () => {
  const property = fc.property(fc.integer({ min: 1, max: 60 }), bids, (max, given) => {
    const bidders = given.map((bid, index) => ({ ...bid, id: String(index) }));
    const active = bidders.filter(({ demand }) => demand >= 0);
    const shares = sharesOf(max, bidders);
    expect(sharesOf(max, bidders.toReversed())).toEqual(shares);
    expect(active.reduce((sum, { id }) => sum + shares.get(id), 0)).toBe(active.length > 0 ? max : 0);
    for (const short of active.filter(({ id, demand }) => shares.get(id) < demand)) {
      for (const { id, demand } of active)
        expect(shares.get(id)).toBeLessThanOrEqual(Math.min(demand, shares.get(short.id) + 1));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
