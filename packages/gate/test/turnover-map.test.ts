import { expect, test } from 'vitest';
import { TurnoverMap } from '../src/turnover-map';

test('entries that stay keep their order while thousands of others come and go', () => {
  const map = new TurnoverMap<number, number>();
  for (let n = 0; n < 5000; n++) {
    map.set(n, n);
    if (n % 1000 !== 0) expect([map.delete(n), map.delete(n)]).toEqual([true, false]);
  }
  expect(map.values()).toEqual([0, 1000, 2000, 3000, 4000]);
  expect([map.size, map.get(3000), map.get(3001)]).toEqual([5, 3000, undefined]);
});
