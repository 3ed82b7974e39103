import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { decodeMessage } from '../../src/codec/decode-message';
import { encodeMessage } from '../../src/codec/encode-message';
import { streamBody } from '../../src/message/body';
import { described, int, symbol } from '../../src/message/typed';
import {
  codesAndValues,
  data,
  hex,
  jmsType,
  labelled,
  received,
  refusal,
  roundTrip,
  section,
  sectionsByRhea,
  sequence,
  value,
} from './wire';

const [DATA, SEQUENCE, VALUE] = [0x75, 0x76, 0x77];
const map = new Map([['n', 2n ** 60n]]);

class Order {
  id = 7;
}

describe('a body that is sent', () => {
  test.each([
    ['text', 'héllo 🌍', 'héllo 🌍', 5, VALUE, undefined],
    ['text', '', '', 5, VALUE, undefined],
    ['bytes', Uint8Array.of(9, 1, 2).subarray(1), Buffer.of(1, 2), 3, DATA, 'application/octet-stream'],
    ['bytes', Buffer.alloc(0), Buffer.alloc(0), 3, DATA, 'application/octet-stream'],
    ['json', { id: 7, tags: ['é'] }, { id: 7, tags: ['é'] }, 5, DATA, 'application/json'],
    ['json', [], [], 5, DATA, 'application/json'],
    ['json', new Order(), { id: 7 }, 5, DATA, 'application/json'],
    ['json', { at: new Date(0), no: undefined }, { at: '1970-01-01T00:00:00.000Z' }, 5, DATA, 'application/json'],
    ['map', map, map, 2, VALUE, undefined],
    ['map', new Map(), new Map(), 2, VALUE, undefined],
    ['map', new Map([[1, 2]]), new Map([[1, 2]]), 1, VALUE, undefined],
    ['stream', streamBody([1, 'two', null]), [1, 'two', null], 4, SEQUENCE, undefined],
    ['stream', streamBody([]), [], 4, SEQUENCE, undefined],
    ['empty', null, null, 0, VALUE, undefined],
    ['value', 42, 42, 1, VALUE, undefined],
    ['value', false, false, 1, VALUE, undefined],
    ['value', new Date(5), new Date(5), 1, VALUE, undefined],
    ['value', symbol('a'), 'a', 1, VALUE, undefined],
    ['value', described(0x31, []), described(0x31, []), 1, VALUE, undefined],
  ])('comes back as %s (%#)', (kind, sent, body, type, bodySection, contentType) => {
    const read = roundTrip(sent);
    expect([read.kind, read.body, read.contentType]).toEqual([kind, body, contentType]);
    const sections = sectionsByRhea(encodeMessage(sent, {}));
    expect(codesAndValues(sections.get(0x72))).toEqual({ 'x-opt-jms-msg-type': [0x51, type] });
    expect([...sections.keys()].at(-1)).toBe(bodySection);
  });

  test('keeps its kind whatever its content type', () => {
    const contentType = 'application/json';
    expect(roundTrip('{"a":', { contentType })).toMatchObject({ kind: 'text', body: '{"a":', contentType });
    expect(roundTrip(Buffer.from('{}'), { contentType }).kind).toBe('bytes');
    expect(roundTrip({ a: 1 }, { contentType: 'application/problem+json; charset=UTF-8' }).body).toEqual({ a: 1 });
  });

  test('may come from another realm, as in a Jest test', () => {
    const bodies = runInNewContext('[new Uint8Array(1), new Map(), { a: [{}] }, []]');
    expect([...bodies].map((body) => roundTrip(body).kind)).toEqual(['bytes', 'map', 'json', 'json']);
  });

  test('is not changed by what happens to it afterwards', () => {
    const body = Buffer.alloc(200_000, 1);
    const encoded = encodeMessage(body, {});
    body.fill(2);
    expect(decodeMessage(encoded, 'auto').body.equals(Buffer.alloc(200_000, 1))).toBe(true);
  });

  test('may be large', () => {
    const text = 'é'.repeat(2 ** 20);
    expect(roundTrip(text).body === text).toBe(true);
    expect(roundTrip({ text }).body.text === text).toBe(true);
    expect(roundTrip(new Map([['k', [text]]])).body.get('k')[0] === text).toBe(true);
  });

  const loop = { name: 'a' };
  loop.self = loop;
  const ring = new Map();
  ring.set('self', ring);
  const throwing = {
    get total() {
      throw new Error('not loaded');
    },
  };

  test.each([
    [undefined, 'body: it is undefined; send null'],
    [Promise.resolve(1), 'await it first'],
    [new ArrayBuffer(1), 'wrap its bytes in a Uint8Array'],
    [new Float64Array(1), 'wrap its bytes in a Uint8Array'],
    [new Set([1]), 'an instance of Set cannot be sent'],
    [new Error('x'), 'an instance of Error cannot be sent'],
    [() => 1, 'no type for a function'],
    [{ order: { at: new Date('never') } }, 'body.order.at: the Date is invalid'],
    [{ totals: [1, Number.NaN] }, 'body.totals[1]: JSON has no NaN'],
    [{ 'a b': new Map() }, 'body["a b"]: JSON cannot hold an instance of Map'],
    [{ file: Buffer.of(1) }, 'body.file: JSON cannot hold an instance of Buffer'],
    [{ n: int(1) }, 'body.n: JSON cannot hold'],
    [{ toJSON: () => undefined }, 'toJSON returned nothing'],
    [throwing, 'body.total: not loaded'],
    [loop, 'contains itself'],
    [ring, 'contains itself'],
    [new Map([['order', { id: 1 }]]), 'body.order: AMQP has no type for an object'],
    [new Map([['n', 2n ** 64n]]), 'does not fit a 64-bit long'],
    [streamBody([1, undefined]), 'body[1]: AMQP has no type for undefined'],
    [new Date(Number.NaN), 'the Date is invalid'],
  ])('is refused if it cannot come back the same (%#)', (body, reason) => {
    expect(refusal(() => encodeMessage(body, {}))).toContain(reason);
  });

  test.each([{ contentType: 'text/xml' }, { contentEncoding: 'gzip' }, { contentType: 'application/json;charset=l2' }])(
    'is refused as JSON under %j',
    (headers) => expect(refusal(() => encodeMessage({}, headers))).toContain('is sent as JSON in UTF-8'),
  );

  test('is refused as a stream unless it is one array', () => {
    expect(refusal(() => streamBody(1, 2))).toContain('takes one array');
  });
});

describe("another sender's body", () => {
  const json = labelled('application/json');
  const zipped = gzipSync('{}');

  test.each([
    ['no sections', [], 'empty', null],
    ['a null value', [value(null)], 'empty', null],
    ['a string', [value('a')], 'text', 'a'],
    ['a binary value', [json, value(Buffer.from('a'))], 'bytes', Buffer.from('a')],
    ['a map', [value(map)], 'map', map],
    ['a list', [value([1])], 'value', [1]],
    ['bare data', [data('a')], 'bytes', Buffer.from('a')],
    ['null data', [section(DATA, null)], 'bytes', Buffer.alloc(0)],
    ['several data sections', [json, data('[1,'), data(''), data('2]'), data('')], 'json', [1, 2]],
    ['several sequences', [sequence(1), sequence(), sequence(2, 3)], 'stream', [1, 2, 3]],
    ['a footer', [value('a'), section(0x78, new Map([[symbol('k'), 1]]))], 'text', 'a'],
    ['a symbolic descriptor', [section('amqp:amqp-value:*', 'a')], 'text', 'a'],
    ['XML', [labelled('Application/Atom+XML'), data('<a/>')], 'text', '<a/>'],
    ['Latin-1', [labelled('text/plain; charset="ISO-8859-1"'), data([0xe9, 0x80])], 'text', 'é\x80'],
    ["Java's UTF-16", [labelled('text/plain;charset=UTF-16'), data(hex('feff 00e9'))], 'text', 'é'],
    ['little-endian UTF-16', [labelled('text/plain;charset=UTF-16'), data(hex('fffe e900'))], 'text', 'é'],
    ['an unknown charset', [labelled('text/plain;charset=nope'), data('a')], 'bytes', Buffer.from('a')],
    ['text that is not UTF-8', [labelled('text/plain'), data([0xe9])], 'bytes', Buffer.of(0xe9)],
    ['a real replacement character', [labelled('text/plain'), data('\ufffd')], 'text', '\ufffd'],
    ['JSON with a byte order mark', [json, data('\ufeff{"a":1}')], 'json', { a: 1 }],
    ['a charset as content-encoding', [labelled('application/json', 'UTF8'), data('[1]')], 'json', [1]],
    ['compressed JSON', [labelled('application/json', 'gzip'), data(zipped)], 'bytes', zipped],
    ['JSON of no bytes', [json, data('')], 'empty', null],
    ['a Java object', [jmsType(1), labelled('application/x-java-serialized-object'), data([0xac])], 'bytes', hex('ac')],
    ['a Message', [jmsType(0)], 'empty', null],
    ['a Message that has a body after all', [jmsType(0), value('a')], 'text', 'a'],
    ['a null MapMessage', [jmsType(2), value(null)], 'map', new Map()],
    ['a BytesMessage with no body', [jmsType(3)], 'bytes', Buffer.alloc(0)],
    ['a StreamMessage with no body', [jmsType(4)], 'stream', []],
    ['a StreamMessage as a list', [jmsType(4), value([1])], 'stream', [1]],
    ['a null TextMessage', [jmsType(5), value(null)], 'text', null],
    ['a TextMessage as data', [jmsType(5), data('é')], 'text', 'é'],
    ['an unknown JMS type', [jmsType(77), value('a')], 'text', 'a'],
  ])('is read from %s', (_, sections, kind, body) => {
    const read = received(...sections);
    expect([read.kind, read.body]).toEqual([kind, body]);
  });

  test.each([
    [[json, data('{"password":hunter2}')], 'not valid JSON'],
    [[json, data([0x22, 0xe9, 0x22])], 'it is not utf-8'],
    [[value(1), value(2)], 'more than one body'],
    [[data('a'), sequence(1)], 'more than one body'],
    [[data('a'), json, data('b')], 'more than one body'],
    [[section(DATA, 'a')], 'a data section is not binary'],
    [[section(SEQUENCE, 'a')], 'is not a list'],
    [[json, json], 'a section comes twice'],
    [[section(0x79, null)], 'not that of a message section'],
    [[value('a'), hex('40')], 'has no descriptor'],
  ])('is refused at once, and not quoted, if it cannot be read (%#)', (sections, reason) => {
    const message = refusal(() => received(...sections));
    expect(message).toContain(reason);
    expect(message).not.toContain('hunter2');
  });
});

describe('text() and bytes()', () => {
  test.each([
    ['é', 'é'],
    [Buffer.from('é'), 'é'],
    [{ a: 1 }, '{"a":1}'],
    [null, ''],
  ])('read %j', (body, text) => {
    expect([roundTrip(body).text(), roundTrip(body).bytes()]).toEqual([text, Buffer.from(text)]);
  });

  test('give the digits that JSON.parse rounds', () => {
    expect(received(labelled('application/json'), data('[9007199254740993]')).text()).toBe('[9007199254740993]');
  });

  test('refuse what has no such form', () => {
    expect(refusal(() => roundTrip(map).text())).toContain('text() cannot read a map message');
    expect(refusal(() => roundTrip(streamBody([])).bytes())).toContain('bytes() cannot read a stream message');
    expect(refusal(() => roundTrip(Buffer.of(0xff)).text())).toContain('use bytes()');
  });
});

test.each([4, 2 ** 20])('a change to a body of %d bytes leaves the encoded message as it was', (size) => {
  for (const body of [Buffer.alloc(size, 1), { text: 'a'.repeat(size) }]) {
    const encoded = encodeMessage(body, {});
    const before = Buffer.from(encoded);
    decodeMessage(encoded, 'auto').bytes().fill(2);
    expect(encoded.equals(before)).toBe(true);
  }
});
