import fc from 'fast-check';
import { prepareSend, queue, streamBody } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, test } from 'vitest';
import { encodeMessage } from '../../src/codec/encode-message';
import { parseExactly } from '../../src/codec/exact-json';
import { stringifyJson } from '../../src/codec/json-writer';
import { failure, watch } from '../failover/watched';
import { data, hex, labelled, received, refusal, roundTrip } from './wire';

const read = (text) => received(labelled('application/json'), data(text)).body;
const seeded = { seed: 1, numRuns: 300 };

describe('a JSON body', () => {
  test('has an integer past 2^53 as a bigint, and every other number as a number', () => {
    const text =
      '[1234567890123456789,1234567890123456790,-9007199254740992,9007199254740991,1e20,1e2,10000000000000000000.0]';
    expect(read(text)).toEqual([
      1234567890123456789n,
      1234567890123456790n,
      -(2n ** 53n),
      2 ** 53 - 1,
      1e20,
      100,
      1e19,
    ]);
    expect(Object.keys(read('{"__proto__":12345678901234567890}'))).toEqual(['__proto__']);
  });

  test('has a bigint as its digits, and a large float with an exponent', () => {
    const body = { id: 2n ** 70n, small: 7n, mass: 1e20, zero: -0, at: new Date(0), gone: undefined, f() {} };
    expect(roundTrip(body).text()).toBe(
      '{"id":1180591620717411303424,"small":7,"mass":1e+20,"zero":-0,"at":"1970-01-01T00:00:00.000Z"}',
    );
  });

  test('has only the members that an object owns, whatever they are called', () => {
    const body = Object.assign(Object.create({ inherited: Number.NaN }), { constructor: 1, hasOwnProperty: 2n });
    expect(roundTrip(body).text()).toBe('{"constructor":1,"hasOwnProperty":2}');
  });

  test('comes back as it was sent', () => {
    const big = fc.bigInt({ min: 2n ** 53n, max: 2n ** 200n }).chain((n) => fc.constantFrom(n, -n));
    const double = fc.double({ noNaN: true, noDefaultInfinity: true });
    const values = [big, double, fc.constant(-0), fc.string({ unit: 'binary' }), fc.boolean(), fc.constant(null)];
    const property = fc.property(fc.array(fc.anything({ values, maxDepth: 3 })), (body) => {
      expect(roundTrip(body).body).toEqual(body);
    });
    fc.assert(property, seeded);
  });

  test('calls each toJSON once, as JSON.stringify does', () => {
    let calls = 0;
    class Itself {
      a = 1;
      toJSON() {
        calls++;
        return this;
      }
    }
    const body = { itself: new Itself(), keyed: [{ toJSON: (key) => key }], none: { toJSON() {} } };
    expect([stringifyJson(body, 1000), calls]).toEqual([JSON.stringify(body), 1]);
    expect(roundTrip({ id: { toJSON: () => 2n ** 60n } }).body).toEqual({ id: 2n ** 60n });
  });

  test.each([
    [{ at: new Date(Number.NaN) }, 'body.at: the Date is invalid'],
    [{ list: [1, undefined] }, 'body.list[1]: a JSON array cannot hold undefined'],
    [new Array(1), 'body[0]: a JSON array cannot hold undefined'],
    [[() => {}], 'cannot hold a function'],
    [{ kind: Symbol('a') }, 'body.kind: JSON has no symbol'],
    [{ price: { toJSON: () => ({ net: Number.NaN }) } }, 'body.price.net: JSON has no NaN'],
    [{ tags: { toJSON: () => new Set('a') } }, 'an instance of Set'],
    [[10n ** 1000n], 'longer than 1000'],
  ])('is refused if JSON would change it (%#)', (body, reason) => {
    expect(refusal(() => encodeMessage(body, {}))).toContain(reason);
  });

  test.each([
    ['{"card":secret}', 'not valid JSON at position 8'],
    ['{"card":"secret"', 'not valid JSON at position 16'],
    ['secret at position 4111', 'not valid JSON at position 0'],
    ['["secret",1e999]', 'too large for a double at position 10'],
    [`["secret",${'9'.repeat(1001)}]`, 'longer than 1000 characters at position 10'],
  ])('that cannot be read is refused with the position, and is not quoted (%#)', (text, reason) => {
    const message = refusal(() => read(text));
    expect([message.endsWith(reason), message.includes('secret')]).toEqual([true, false]);
  });

  test('is read or refused by the exact parser just as by JSON.parse', () => {
    const outcome = (parse, text) => {
      try {
        return [parse(text)];
      } catch {
        return [];
      }
    };
    const values = [fc.integer(), fc.constantFrom(0.5, 1e-7, null, true, false), fc.string({ unit: 'binary-ascii' })];
    const edit = fc.constantFrom('', ' ', '\n', ...'"\\,:[]{}-+.0\0');
    const property = fc.property(
      fc.anything({ values, maxDepth: 2 }),
      fc.nat(),
      edit,
      fc.nat(1),
      (value, n, put, cut) => {
        const whole = JSON.stringify(value, null, n % 2);
        const at = n % whole.length;
        for (const text of [whole, whole.slice(0, at) + put + whole.slice(at + cut)])
          expect(outcome(parseExactly, text)).toEqual(outcome(JSON.parse, text));
      },
    );
    fc.assert(property, { ...seeded, numRuns: 2000 });
  });
});

describe('what the AMQP types would change is refused', () => {
  const half = '😀'.slice(0, 1);
  test.each([
    [half, {}],
    [new Map([[half, 1]]), {}],
    ['a', { properties: { name: half } }],
    ['a', { groupId: half }],
    [half, { format: 'text', contentEncoding: 'gzip' }],
  ])('half of a surrogate pair (%#)', (body, headers) => {
    expect(refusal(() => encodeMessage(body, headers))).toContain('surrogate');
  });

  test('a text that is not UTF-8', () => {
    expect(refusal(() => received(hex('005377 a1 02 41ff')))).toContain('not UTF-8');
    expect(roundTrip('a\ufffd').body).toBe('a\ufffd');
    expect(roundTrip('\ufffd'.repeat(200)).body).toBe('\ufffd'.repeat(200));
  });

  test('a map whose keys are the int 1 and the long 1', () => {
    expect(
      refusal(() =>
        encodeMessage(
          new Map([
            [1, 'a'],
            [1n, 'b'],
          ]),
          {},
        ),
      ),
    ).toContain('same number');
    expect(refusal(() => received(hex('005377 c1 07 04 5401 40 5501 40')))).toContain('same number');
  });
});

describe('by every way out', () => {
  const orders = queue('orders');
  const body = { id: 1234567890123456789n, mass: 1e20, items: [{ id: 1234567890123456790n }] };

  test('a send and a prepared send have the same numbers, for a consumer, the test broker and toJSON', async () => {
    await using broker = await startTestBroker();
    const { connection } = await watch(broker.url);
    const session = await connection.createSession();
    await session.send(orders, body);
    await session.sendPrepared((await prepareSend(orders, body)).bytes);
    expect(broker.messages('orders').map((waiting) => waiting.body)).toEqual([body, body]);
    await connection.start();
    const message = await (await session.createConsumer(orders)).receive();
    expect(message.body).toEqual(body);
    expect(JSON.parse(JSON.stringify(message)).body.id).toBe('1234567890123456789');
    await connection.close();
  });

  test('a prepared send has a tag that an earlier release refuses, only if that would round it', async () => {
    const prepared = await Promise.all([{ id: 7n, price: 1.5 }, body, [1e20]].map((each) => prepareSend(orders, each)));
    expect(prepared.map(({ bytes }) => bytes.includes('["exact numbers"]'))).toEqual([false, true, true]);
  });

  // Each would take 10 GB, so it must be refused long before it is encoded.
  const shared = 'x'.repeat(100_000);
  const many = (item) => Array.from({ length: 100_000 }, (_, n) => item(n));
  test.each([
    ['JSON', () => [many((id) => ({ id, shared }))]],
    ['toJSON', () => [{ toJSON: () => many(() => shared) }]],
    ['a stream', () => [streamBody(many(() => shared))]],
    ['properties', () => ['a', { properties: Object.fromEntries(many((n) => [`p${n}`, shared])) }]],
  ])('%s that repeats one large string is too large', async (_name, call) => {
    expect(await failure(prepareSend(orders, ...call()))).toMatchObject({ code: 'MESSAGE_TOO_LARGE' });
  });
});
