import { createHash } from 'node:crypto';
import rhea from 'rhea';
import { byte, char, double, float, int, long, MessageFormatError, queue, short, streamBody } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  eachBroker,
  newTopic,
  next,
  open,
  sendPlain,
  type Target,
  take,
  targets,
  terminus,
  uniqueName,
  withActiveMq,
  withConnection,
} from '../../../src/kit';

const sendForeign = ({ port, family }: Target, name: string, messages: rhea.Message[]) =>
  withConnection({ host: '127.0.0.1', port }, (connection) =>
    sendPlain(connection, terminus({ kind: family }, name), messages),
  );

async function setUp(target: Target, options = {}) {
  const [orders, session] = [target.queue(), await open(target, options)];
  const consumer = await session.createConsumer(orders);
  const trip = (body: unknown, sendOptions = {}) => session.send(orders, body, sendOptions).then(() => next(consumer));
  return { orders, session, consumer, trip };
}

describe.each(withActiveMq(targets))('$name', (target) => {
  test('every kind of body keeps its kind and content, null and empty included', async () => {
    const { trip } = await setUp(target);
    const values = [1, 'ü', null, 2n ** 60n, Buffer.of(1)];
    const map = new Map(values.map((value, at) => [`key ${at}`, value]));
    const cases: [kind: string, sent: unknown, received?: unknown][] = [
      ['text', 'héllo 😀'],
      ['text', ''],
      ['bytes', Uint8Array.of(0, 255), Buffer.of(0, 255)],
      ['bytes', Buffer.alloc(0)],
      ['json', { a: [1, null, 'ü'] }],
      ['json', []],
      ['map', map],
      ['map', new Map()],
      ['stream', streamBody([...values, char('é')]), [...values, 'é']],
      ['stream', streamBody([]), []],
      ['empty', null],
      ['value', 7],
      ['value', false],
      ['value', new Date(86_400_000)],
    ];
    for (const [kind, sent, received = sent] of cases) {
      const message = await trip(sent);
      const forwarded = await trip(message);
      expect([message.kind, message.body, forwarded.kind, forwarded.body]).toEqual([kind, received, kind, received]);
    }
  });

  test('properties keep their values, and other types are a format error', async () => {
    const { trip } = await setUp(target, { longs: 'bigint' });
    const plain = {
      yes: true,
      no: false,
      whole: -5,
      fraction: 1.5,
      text: 'ü',
      empty: '',
      huge: -(2n ** 63n),
      none: null,
    };
    const wrapped = { b: byte(-1), s: short(300), i: int(7), l: long(7), f: float(0.5), d: double(1) };
    const { properties } = await trip('a', { properties: { ...plain, ...wrapped, wide: 2 ** 31, absent: undefined } });
    expect({ ...properties }).toEqual({ ...plain, b: -1, s: 300, i: 7, l: 7n, f: 0.5, d: 1, wide: 2n ** 31n });
    const beyondJms = { time: new Date(5), raw: Buffer.of(1), hash: 2n ** 64n - 1n };
    expect((await trip('a', { properties: beyondJms })).properties).toEqual(beyondJms);
    for (const compound of [['a'], new Map([['a', 1]])]) {
      const carried = trip('a', { properties: { compound } });
      if (target.family === 'broker-j') await expect(carried).rejects.toThrow('an array or a Map');
      else expect((await carried).properties).toEqual({ compound });
    }
    for (const bad of [{}, new Set(), 2n ** 64n, () => {}]) {
      await expect(trip('a', { properties: { bad } })).rejects.toThrow(MessageFormatError);
    }
  });

  test('correlation id, type, reply-to, group and content type survive the trip', async () => {
    const { trip } = await setUp(target);
    const headers = { correlationId: 'c ü', type: 'order', groupId: 'g', groupSequence: 3, contentType: 'text/csv' };
    for (const replyTo of [queue(uniqueName('a b/c')), newTopic('a b/c')]) {
      const message = await trip('a', { ...headers, replyTo });
      expect(message).toMatchObject({ ...headers, replyTo });
    }
    expect(await trip('a')).toMatchObject({
      correlationId: undefined,
      type: undefined,
      replyTo: undefined,
      groupId: undefined,
    });
  });

  test('a message of many frames arrives whole', async () => {
    const { trip } = await setUp(target);
    const bytes = createHash('shake256', { outputLength: 3_000_001 }).digest();
    expect((await trip(bytes)).bytes().equals(bytes)).toBe(true);
    const text = bytes.toString('latin1', 0, 400_000);
    expect((await trip(text)).body === text).toBe(true);
  });
});

describe.each(eachBroker)('$name', (target) => {
  test('a message with no JMS type is classified by its section and content type', async () => {
    const { orders, consumer } = await setUp(target);
    const data = (text: string, content_type?: string) => ({
      body: rhea.message.data_section(Buffer.from(text, 'latin1')),
      content_type,
    });
    const cases: [rhea.Message, string, unknown][] = [
      [data('ab'), 'bytes', Buffer.from('ab')],
      [data('é', 'text/plain; charset=iso-8859-1'), 'text', 'é'],
      [data('<a/>', 'application/xml'), 'text', '<a/>'],
      [data('{"a":1}', 'application/json'), 'json', { a: 1 }],
      [data('ab', 'application/x-java-serialized-object'), 'bytes', Buffer.from('ab')],
      [{ body: 'ab' }, 'text', 'ab'],
      [{ body: Buffer.from('ab') }, 'bytes', Buffer.from('ab')],
      [{ body: { a: 1 } }, 'map', new Map([['a', 1]])],
      [{ body: [1, 'a'] }, 'value', [1, 'a']],
      [{ body: rhea.message.sequence_section([1, 'a']) }, 'stream', [1, 'a']],
      [{ body: null }, 'empty', null],
    ];
    await sendForeign(
      target,
      orders.name,
      cases.map(([message]) => message),
    );
    const messages = await take(consumer, cases.length);
    expect(messages.map(({ kind, body }) => [kind, body])).toEqual(cases.map(([, ...expected]) => expected));
  });

  test('properties are a plain record with any names, and no header among them', async () => {
    const { trip } = await setUp(target);
    const given = JSON.parse('{ "x-trace.id": "7", "a b": 1, "NULL": true, "é": 2, "__proto__": 3 }');
    const { properties } = await trip('a', { properties: given, groupId: 'g', type: 't' });
    expect(Object.entries(properties)).toEqual(Object.entries(given));
    expect(properties.missing).toBeUndefined();
  });

  test('a message cannot be changed, and a redelivery shows what was sent', async () => {
    const { trip, session, consumer } = await setUp(target, { acknowledge: 'individual' });
    const first = await trip({ items: [1] }, { properties: { a: 1 } });
    expect(() => Object.assign(first, { body: 'other' })).toThrow(TypeError);
    expect(() => Object.assign(first.properties, { a: 2 })).toThrow(TypeError);
    (first.body as { items: number[] }).items.push(2);
    await session.recover();
    const second = await next(consumer);
    expect(second.body).toEqual({ items: [1] });
    (second.body as { items: number[] }).items.push(3);
    await second.retry();
    expect((await next(consumer)).body).toEqual({ items: [1] });
  });

  test('a redelivery shows the bytes that were sent, whatever was written into them', async () => {
    const { trip, session, consumer } = await setUp(target, { acknowledge: 'client' });
    (await trip(Buffer.of(1, 2))).bytes().fill(0);
    await session.recover();
    expect((await next(consumer)).body).toEqual(Buffer.of(1, 2));
  });

  test('a message id goes back as a correlation id in its own AMQP type', async () => {
    const { orders, session, consumer } = await setUp(target);
    const { wrap_binary, wrap_ulong, wrap_uuid } = rhea.types;
    const ids = [
      'plain',
      'ID:prefixed',
      'ID:AMQP_ULONG:7',
      wrap_ulong(7),
      wrap_uuid(Buffer.alloc(16, 1)),
      wrap_binary(Buffer.of(1, 255)),
    ];
    await sendForeign(
      target,
      orders.name,
      ids.map((id) => ({ body: 'a', message_id: id as string })),
    );
    const replies = target.queue();
    for (const { messageId } of await take(consumer, ids.length))
      await session.send(replies, 'b', { correlationId: messageId });
    const echoed = await take(await session.createConsumer(replies), ids.length);
    expect(echoed.map(({ correlationId }) => correlationId)).toEqual([
      'plain',
      'ID:prefixed',
      'ID:AMQP_STRING:ID:AMQP_ULONG:7',
      'ID:AMQP_ULONG:7',
      'ID:AMQP_UUID:01010101-0101-0101-0101-010101010101',
      'ID:AMQP_BINARY:01FF',
    ]);
  });

  test('an undecodable message is reported and passed over, and the consumer goes on', async () => {
    const { orders, session, consumer } = await setUp(target);
    const errors: unknown[] = [];
    session.connection.setExceptionListener((error) => errors.push(error));
    const broken = { body: rhea.message.data_section(Buffer.from('{')), content_type: 'application/json' };
    await sendForeign(target, orders.name, [broken, { body: 'next' }]);
    expect((await next(consumer)).body).toBe('next');
    await expect.poll(() => errors).toEqual([expect.any(MessageFormatError)]);
    await consumer.close();
    await expect.poll(() => target.admin.depth(`${orders.name}.dead`)).toBe(1);
  });
});
