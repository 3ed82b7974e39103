import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Chain, type Place } from '../src/chain';

const isOdd = (item) => item % 2 === 1;

test('a chain behaves as a Set does', () => {
  const step = fc.oneof(fc.constant('add'), fc.constant('add'), fc.nat(), fc.nat(), fc.constant('clear'));
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const [chain, model, places] = [new Chain<number>(), new Set<number>(), [] as Place<number>[]];
      for (const each of steps) {
        if (each === 'add') model.add(places.push(chain.add(places.length)) - 1);
        else if (each === 'clear') expect(chain.removeAll()).toEqual([...model].filter((item) => model.delete(item)));
        else expect(chain.remove(places[each % places.length])).toBe(model.delete(each % places.length));
        expect([chain.size, chain.toArray()]).toEqual([model.size, [...model]]);
        expect([chain.find(isOdd), chain.findLast(isOdd)]).toEqual([
          [...model].find(isOdd),
          [...model].findLast(isOdd),
        ]);
      }
    }),
  );
});

test("a chain leaves another's places alone", () => {
  const [one, other] = [new Chain<string>(), new Chain<string>()];
  expect(other.remove(one.add('a'))).toBe(false);
  expect([one.toArray(), other.size]).toEqual([['a'], 0]);
});
