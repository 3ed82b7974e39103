import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeMessage } from '../../src/codec/decode-message';
import { encodeMessage } from '../../src/codec/encode-message';
import { contentOf } from '../../src/message/content';
import { byte, char, double, float, long, short, uint } from '../../src/message/typed';
import { body, headers, seeded } from './arbitraries';
import { data, labelled, properties, received, refusal, roundTrip, sectionsByRhea, value } from './wire';

describe('a property', () => {
  test.each([
    ['string', 'é', 'é'],
    ['boolean', false, false],
    ['null', null, null],
    ['int', 200, 200],
    ['int', -5, -5],
    ['long', 2 ** 31, 2 ** 31],
    ['long', 5n, 5],
    ['long', 2n ** 53n + 1n, 2n ** 53n + 1n],
    ['double', 1.5, 1.5],
    ['double', 1e30, 1e30],
    ['double', Number.NaN, Number.NaN],
    ['double', double(1), 1],
    ['float', float(0.5), 0.5],
    ['byte', byte(1), 1],
    ['short', short(1), 1],
    ['long', long(1), 1],
    ['timestamp', new Date(5), new Date(5)],
    ['binary', Buffer.of(1), Buffer.of(1)],
    ['char', char('a'), 'a'],
    ['list', ['a'], ['a']],
    ['map', new Map([['a', 1]]), new Map([['a', 1]])],
  ])('goes as %s (%#)', (type, sent, read) => {
    const message = roundTrip(null, { properties: { p: sent } });
    expect([message.propertyType('p'), message.properties]).toStrictEqual([type, { p: read }]);
  });

  test("is a bigint under longs: 'bigint' if it is a long, as is a map's value", () => {
    const read = roundTrip(new Map([['n', long(2)]]), { properties: { a: long(1), b: 1 } }, 'bigint');
    expect([read.properties, read.body.get('n')]).toEqual([{ a: 1n, b: 1 }, 2n]);
  });

  test('cannot be changed on a received message', () => {
    expect(Object.isFrozen(roundTrip(null, { properties: { a: 1 } }).properties)).toBe(true);
    expect(Object.isFrozen(roundTrip(null).properties)).toBe(true);
  });

  test('keeps its name among many that are nearly the same', () => {
    const given = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`p${n}${'eé'[n % 2]}`, n]));
    expect(roundTrip(null, { properties: given }).properties).toEqual(given);
    expect(roundTrip(null, { properties: given }).properties).toEqual(given);
  });

  test.each([
    [{ address: { zip: 1 } }, 'properties.address: AMQP has no type for an object'],
    [{ f: () => 1 }, 'properties.f: AMQP has no type for a function'],
    [{ n: 2n ** 64n }, 'properties.n: 18446744073709551616 does not fit'],
    [new Map([['a', 1]]), 'properties: they must be a plain object, not an instance of Map'],
    [['a'], 'they must be a plain object'],
  ])('is refused if AMQP has no type for it (%#)', (given, reason) => {
    expect(refusal(() => encodeMessage(null, { properties: given }))).toContain(reason);
  });

  test('needs a string for a name', () => {
    expect(refusal(() => received(properties([1, 'a'])))).toContain('a property name is not a string');
  });
});

describe('__proto__ stays data', () => {
  test('as a property', () => {
    const inner = new Map([['admin', true]]);
    const read = received(properties(['__proto__', 'first'], ['__proto__', inner], ['constructor', 1]));
    expect(Object.getPrototypeOf(read.properties)).toBe(Object.prototype);
    expect(Object.entries(read.properties)).toEqual([
      ['__proto__', inner],
      ['constructor', 1],
    ]);
    expect([read.propertyType('__proto__'), read.propertyType('toString')]).toEqual(['map', undefined]);
    const sent = roundTrip(null, { properties: JSON.parse('{"__proto__":"a"}') });
    expect(Object.entries(sent.properties)).toEqual([['__proto__', 'a']]);
  });

  test('in a body or an annotation', () => {
    const json = roundTrip(JSON.parse('{"__proto__":{"admin":true}}')).body;
    expect([json.admin, Object.keys(json)]).toEqual([undefined, ['__proto__']]);
    expect([...roundTrip(new Map([['__proto__', 1]])).body]).toEqual([['__proto__', 1]]);
    expect(roundTrip(null, { annotations: JSON.parse('{"__proto__":1}') }).annotation('__proto__')).toBe(1);
  });
});

describe('a received message that is sent', () => {
  const asMessage = (content) => ({ [contentOf]: content });

  test('has the same body and properties, with their wire types', () => {
    fc.assert(
      fc.property(body, headers, (sent, given) => {
        const first = encodeMessage(sent, given);
        const forwarded = encodeMessage(asMessage(decodeMessage(first, 'auto')), {});
        expect(forwarded.equals(encodeMessage(sent, { properties: given.properties }))).toBe(true);
      }),
      seeded(400),
    );
  });

  test('takes the given properties over its own, and drops one that is given as undefined', () => {
    const first = received(properties(['a', uint(1)], ['b', 1], ['c', 1], ['d', Buffer.of(1)]), value('x'));
    const encoded = encodeMessage(asMessage(first), { properties: { b: 'new', c: undefined, e: 2 } });
    const read = decodeMessage(encoded, 'auto');
    expect([read.properties, read.propertyType('a')]).toEqual([{ a: 1, b: 'new', d: Buffer.of(1), e: 2 }, 'uint']);
    expect(sectionsByRhea(encoded).get(0x74).value).toHaveLength(8);
  });

  test('keeps its content type and encoding, unless others are given', () => {
    const first = asMessage(received(labelled('text/csv', 'gzip'), data('a'), data('b')));
    expect(roundTrip(first)).toMatchObject({ contentType: 'text/csv', contentEncoding: 'gzip', kind: 'bytes' });
    expect(roundTrip(first).body).toEqual(Buffer.from('ab'));
    expect(roundTrip(first, { contentType: 'text/plain' }).contentType).toBe('text/plain');
  });

  test('gets a body section if it had none', () => {
    const forwarded = encodeMessage(asMessage(received()), {});
    expect(forwarded).toEqual(encodeMessage(null, {}));
  });

  test('is refused if it was never received', () => {
    expect(refusal(() => encodeMessage(asMessage({ body: 'a' }), {}))).toContain('not a message that was received');
  });
});
