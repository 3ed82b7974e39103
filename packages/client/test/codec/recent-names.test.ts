import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { nameOf } from '../../src/codec/recent-names';

const read = (name) => nameOf(Buffer.from(`..${name}.`), 2, 2 + Buffer.byteLength(name));

test('a name is read as it is, whichever came before', () => {
  const alike = fc.stringMatching(/^a[a-cé]{0,3}z$/);
  const names = fc.array(fc.oneof(alike, fc.string({ unit: 'grapheme', maxLength: 70 })), { maxLength: 50 });
  fc.assert(
    fc.property(names, (each) => void expect(each.map(read)).toEqual(each)),
    { seed: 1, numRuns: 200 },
  );
});

test('a few names with one hash are decoded only once', () => {
  const names = ['a1-_z', 'a2-_z', 'a3-_z', 'a4-_z'];
  for (const name of names) read(name);
  const decode = vi.spyOn(Buffer.prototype, 'toString');
  const again = names.map(read);
  const decoded = decode.mock.calls.length;
  decode.mockRestore();
  expect([again, decoded]).toEqual([names, 0]);
});
