import { expect, test } from 'vitest';
import { selectorKey } from '../../src/selector';

test.each([
  ["kind='a'", "kind = 'a'"],
  ['a in(1,2)and not b', ' a IN (1, 2)\nAND NOT b '],
  [undefined, ' '],
])('%j is the same selector as %j', (one, other) => {
  expect(selectorKey(one)).toBe(selectorKey(other));
});

test.each([
  ["kind = 'a b'", "kind = 'a  b'"],
  ["kind = 'and'", "kind = 'AND'"],
  ['kind = 1', 'Kind = 1'],
  ['kind = a', "kind = 'a'"],
  ['a = 1', "a = '1'"],
  ['hyphenated_props:a-b = 1', 'hyphenated_props:a - b = 1'],
])('%j is another selector than %j', (one, other) => {
  expect(selectorKey(one)).not.toBe(selectorKey(other));
});
