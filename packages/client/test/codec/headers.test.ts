import rhea from 'rhea';
import { describe, expect, test } from 'vitest';
import { isOneMessage, peekDelivery, peekGroupId } from '../../src/codec/decode-message';
import { encodeMessage } from '../../src/codec/encode-message';
import { byte, described, long, symbol, timestamp, ubyte, uint, ulong, uuid } from '../../src/message/typed';
import {
  annotations,
  codesAndValues,
  data,
  deliveryAnnotations,
  fields,
  header,
  hex,
  properties,
  received,
  refusal,
  roundTrip,
  sectionsByRhea,
  sectionWithLongKey,
  value,
} from './wire';

const ascii = (text) => Buffer.from(text).toString('hex');

test("a message has Qpid JMS's bytes", () => {
  const headers = { durable: true, priority: 7, timeToLiveMs: 16, timestamp: 256, messageId: 'ID:1' };
  expect(encodeMessage('hi', { ...headers, to: 'q', toKind: 'topic', properties: { n: 1 } })).toEqual(
    hex(`
      005370 c00603 41 5007 5210
      005372 c12904 a312${ascii('x-opt-jms-msg-type')} 5105 a30e${ascii('x-opt-jms-dest')} 5101
      005373 c0220a a104${ascii('ID:1')} 40 a10171 40 40 40 40 40 830000000000000110 830000000000000100
      005374 c10602 a1016e 5401
      005377 a102${ascii('hi')}`),
  );
});

describe('headers', () => {
  test('are left out where they are the default', () => {
    const headers = { timeToLiveMs: 0, to: undefined, properties: { a: undefined } };
    expect([...sectionsByRhea(encodeMessage('a', headers)).keys()]).toEqual([0x72, 0x77]);
  });

  test('say so if the message is not durable, which RabbitMQ 4.1 would not assume', () => {
    expect(rhea.message.decode(encodeMessage('a', { durable: false })).durable).toBe(false);
  });

  test('are undefined when absent', () => {
    const read = received(value('a'));
    const names =
      `durable priority timeToLiveMs absoluteExpiryTime timestamp deliveryTime failedDeliveries firstAcquirer
      messageId correlationId to toKind replyTo replyToKind subject groupId groupSequence replyToGroupId userId
      contentType contentEncoding`.split(/\s+/);
    expect(names.filter((name) => !(name in read) || read[name] !== undefined)).toEqual([]);
    expect([read.properties, read.annotation('a'), read.propertyType('a')]).toEqual([{}, undefined, undefined]);
  });

  test('give a time to live too long for the header as an expiry alone', () => {
    const read = roundTrip(null, { timeToLiveMs: 2 ** 32 - 1, timestamp: 1 });
    expect([read.timeToLiveMs, read.absoluteExpiryTime]).toEqual([undefined, 2 ** 32]);
    expect(roundTrip(null, { timeToLiveMs: Infinity }).absoluteExpiryTime).toBeUndefined();
  });

  test('count the expiry from now when there is no timestamp', () => {
    const before = Date.now();
    const { absoluteExpiryTime } = roundTrip(null, { timeToLiveMs: 5000 });
    expect(absoluteExpiryTime).toBeGreaterThanOrEqual(before + 5000);
    expect(absoluteExpiryTime).toBeLessThanOrEqual(Date.now() + 5000);
  });

  test('send the delivery time as a long, and annotations under symbols', () => {
    const given = { 'x-opt-jms-msg-type': byte(1), 'x-mine': 'a', 'x-unset': undefined };
    const sent = sectionsByRhea(encodeMessage(null, { deliveryTime: 1000, annotations: given })).get(0x72);
    expect(sent.value.filter((_, index) => index % 2 === 0).map((key) => key.type.name)).toEqual(Array(3).fill('Sym8'));
    expect(codesAndValues(sent)).toEqual({
      'x-opt-delivery-time': [0x81, 1000],
      'x-opt-jms-msg-type': [0x51, 1],
      'x-mine': [0xa1, 'a'],
    });
  });

  test('are read in the forms that other senders use', () => {
    const read = received(
      header(null, ubyte(200), null, true, uint(3), 'a later field'),
      annotations({
        'x-opt-delivery-time': timestamp(1234),
        'x-opt-jms-dest': uint(0),
        'x-opt-to-type': 'topic',
        'x-opt-reply-type': 'temporary,topic',
      }),
      fields(null, Buffer.from('zoë'), symbol('q'), null, null, null, 'text/plain', null, timestamp(0)),
    );
    expect(read).toMatchObject({ priority: 9, firstAcquirer: true, failedDeliveries: 3, deliveryTime: 1234 });
    expect(read).toMatchObject({ toKind: 'queue', replyToKind: 'temporary-topic', userId: 'zoë', to: 'q' });
    expect([read.contentType, read.absoluteExpiryTime]).toEqual(['text/plain', undefined]);
  });

  test.each([
    [{ priority: 256 }, 'priority: it must be a whole number from 0 to 255, not 256'],
    [{ timeToLiveMs: -1 }, 'timeToLiveMs: it must be a whole number'],
    [{ timestamp: new Date() }, 'timestamp: it must be a whole number'],
    [{ groupSequence: 2 ** 32 }, 'groupSequence'],
    [{ subject: 7 }, 'subject: it must be a string, not a number'],
    [{ replyToKind: 'exchange' }, 'replyToKind: it must be one of queue'],
    [{ contentType: 'tëxt' }, 'contentType: it must be printable ASCII'],
    [{ correlationId: 7 }, 'correlationId: it must be a string, not a number'],
    [{ messageId: 'ID:AMQP_UUID:nope' }, 'messageId: An AMQP uuid must be'],
    [{ messageId: 'ID:AMQP_ULONG:-1' }, 'decimal digits'],
    [{ messageId: 'ID:AMQP_ULONG:18446744073709551616' }, 'from 0 to 18446744073709551615'],
    [{ messageId: 'ID:AMQP_BINARY:ABC' }, 'pairs of hexadecimal digits'],
    [{ messageId: 'ID:AMQP_BINARY:ABZZ' }, 'pairs of hexadecimal digits'],
    [{ annotations: { 'x-a': {} } }, 'annotations["x-a"]: AMQP has no type'],
  ])('are refused as %j', (headers, reason) => {
    expect(refusal(() => encodeMessage(null, headers))).toContain(reason);
  });

  test.each([
    [header('yes'), 'durable is not a boolean'],
    [header(null, null, 1.5), 'ttl is not a whole number'],
    [fields([1]), 'message-id has a type'],
    [fields(null, null, 7), 'to has a type'],
    [hex('005370 a10161'), 'not the list'],
  ])('of the wrong type make a message undecodable (%#)', (bytes, reason) => {
    expect(refusal(() => received(bytes))).toContain(reason);
  });
});

describe('an id', () => {
  const text = '0f8fad5b-d9cb-469f-a165-70867728950e';

  test.each([
    ['ID:a', 'ID:a', 'ID:a'],
    ['a', 'ID:AMQP_NO_PREFIX:a', 'a'],
    ['', 'ID:AMQP_NO_PREFIX:', ''],
    ['ID:AMQP_ULONG:x', 'ID:AMQP_STRING:ID:AMQP_ULONG:x', 'ID:AMQP_STRING:ID:AMQP_ULONG:x'],
    [uuid(text), `ID:AMQP_UUID:${text}`, `ID:AMQP_UUID:${text}`],
    [ulong(0), 'ID:AMQP_ULONG:0', 'ID:AMQP_ULONG:0'],
    [ulong(2n ** 64n - 1n), 'ID:AMQP_ULONG:18446744073709551615', 'ID:AMQP_ULONG:18446744073709551615'],
    [Buffer.of(0xab, 1), 'ID:AMQP_BINARY:AB01', 'ID:AMQP_BINARY:AB01'],
  ])('is shown as Qpid JMS shows it, and goes out again as it came (%#)', (id, messageId, correlationId) => {
    const both = fields(id, null, null, null, null, id);
    expect(received(both)).toMatchObject({ messageId, correlationId });
    expect(encodeMessage(null, { messageId, correlationId }).includes(both)).toBe(true);
    expect(encodeMessage(null, { messageId, correlationId: messageId }).includes(both)).toBe(true);
  });

  test('may be given as a uuid or as bytes', () => {
    const read = roundTrip(null, { messageId: uuid(text), correlationId: Uint8Array.of(1) });
    expect([read.messageId, read.correlationId]).toEqual([`ID:AMQP_UUID:${text}`, 'ID:AMQP_BINARY:01']);
  });
});

describe('peekDelivery', () => {
  const envelope = Buffer.concat([
    header(true, null, null, null, uint(2)),
    deliveryAnnotations({ 'x-hop': 'a', 'x-both': 'delivery' }),
    annotations({ 'x-stream-offset': long(41), 'x-both': 'message' }),
  ]);

  test('reads the header and annotations, and nothing of the bare message', () => {
    const peek = peekDelivery(Buffer.concat([envelope, hex('005373 ff')]));
    expect([peek.failedDeliveries, peek.bareOffset]).toEqual([2, envelope.length]);
    for (const read of [peek, received(envelope)]) {
      const found = ['x-stream-offset', 'x-hop', 'x-both', 'x-none'].map((key) => read.annotation(key));
      expect(found).toEqual([41, 'a', 'message', undefined]);
    }
  });

  test('finds an annotation behind a key that is over the limit, which decoding refuses', () => {
    const bytes = sectionWithLongKey(0x72, 'x-count', 3);
    expect(peekDelivery(bytes).annotation('x-count')).toBe(3);
    expect(refusal(() => received(bytes))).toMatch(/a key is longer/);
    expect(received(sectionWithLongKey(0x71, 'x-count', 3)).annotation('x-count')).toBe(3);
  });

  test('gives what it could read of a broken message', () => {
    const peek = peekDelivery(envelope.subarray(0, -1));
    expect([peek.failedDeliveries, peek.annotation('x-both')]).toEqual([2, 'delivery']);
    expect(peekDelivery(hex('ff'))).toMatchObject({ failedDeliveries: 0, bareOffset: 0 });
  });
});

describe('peekGroupId', () => {
  const grouped = (group) =>
    fields(uuid(crypto.randomUUID()), null, 'to', null, null, ulong(1), ...Array(4).fill(null), group);

  test.each([
    ['after an envelope', [header(true), annotations({ 'x-a': [1, 2] }), grouped('g'), value(1)], 'g'],
    ['after the sections that should follow it', [properties(['a', 1]), value([1, 'b']), grouped('g')], 'g'],
    ['after a described body', [value(described(1, described('a:b', [1]))), grouped('g')], 'g'],
    ['as a symbol', [data('x'), grouped(symbol('g'))], 'g'],
    ['as null', [grouped(null), value(1)], undefined],
    ['with fewer fields', [fields('id'), value('g')], undefined],
    ['with no fields', [header(true), value('g')], undefined],
  ])('finds what decoding finds, %s', (_, sections, group) => {
    expect([peekGroupId(Buffer.concat(sections)), received(...sections).groupId]).toEqual([group, group]);
  });

  test('needs nothing after the fields, and finds no group in fields that are cut short', () => {
    expect(peekGroupId(Buffer.concat([grouped('g'), hex('005377 ff')]))).toBe('g');
    expect(peekGroupId(grouped('g').subarray(0, -1))).toBeUndefined();
  });
});

test.each([
  ['every section', [header(true), deliveryAnnotations({}), annotations({}), fields('id'), value(1)], true],
  ['several data sections', [header(true), data('a'), data('b')], true],
  ['no body', [header(true)], true],
  ['a body that only decoding refuses', [hex('005377 a101ff')], true],
  ['nothing', [], false],
  ['two messages', [header(true), data('a'), header(true), data('b')], false],
  ['two messages, of which the first is only a body', [data('a'), header(true), data('b')], false],
  ['two values', [value(1), value(2)], false],
  ['a section that is cut short', [header(true), data('abc').subarray(0, -1)], false],
  ['bytes after the last section', [value(1), hex('40')], false],
])('isOneMessage judges %s', (_, sections, expected) => {
  expect(isOneMessage(Buffer.concat(sections))).toBe(expected);
});
