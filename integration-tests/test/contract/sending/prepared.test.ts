import {
  byte,
  char,
  DecodedSend,
  double,
  exchange,
  float,
  int,
  long,
  prepareSend,
  queue,
  short,
  streamBody,
  topic,
} from 'rhea-jms';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { eachBroker, memory, newTopic, next, open, proxyTo, uniqueName, unshared } from '../../../src/kit';

const properties = {
  text: 'é\0😀',
  whole: 7,
  fraction: 0.5,
  negativeZero: -0,
  notANumber: Number.NaN,
  big: 2n ** 62n,
  yes: true,
  nothing: null,
  absent: undefined,
  byte: byte(1),
  short: short(2),
  int: int(3),
  long: long(4),
  float: float(5),
  double: double(6),
};

const bodies = [
  'text',
  '',
  Buffer.from([0, 255]),
  { id: 7, at: new Date(0), list: [1, null] },
  { toJSON: () => 'a JSON string' },
  [],
  new Map([
    ['short', short(1)],
    ['char', char('c')],
    ['nested', new Map([[1n, [new Date(5), double(2)]]])],
  ]),
  streamBody([1, 'two', float(3), Buffer.from('4')]),
  null,
  7,
  long(7),
  false,
  new Date(9),
];

const optionSets = [
  { properties },
  { persistent: false, priority: 9, timeToLiveMs: 60_000 },
  { timeToLiveMs: Number.POSITIVE_INFINITY, deliveryDelayMs: 50 },
  { correlationId: 'ID:AMQP_ULONG:5', type: 'order', groupId: 'a\0b', groupSequence: -1 },
  { replyTo: topic('replies', { schema: z.string() }), contentType: 'application/json' },
];

function freezeDate(now = Date.now()) {
  vi.useFakeTimers({ toFake: ['Date'], now });
  onTestFinished(() => void vi.useRealTimers());
}

describe.each(eachBroker)('a prepared send on $name', (target) => {
  test('writes the bytes that send writes', async () => {
    const proxy = await proxyTo(await unshared(target));
    const session = await open(proxy);
    const orders = target.queue();
    await session.send(orders, { first: true }, { properties, groupId: 'kept', priority: 1 });
    const consumer = await session.createConsumer(orders);
    const received = await next(consumer);
    await consumer.close();
    // The client sends messages of its own too, as when it checks the broker's clock.
    const lastPayload = (messageId, from = 0) =>
      proxy.toBroker
        .ofType('transfer')
        .slice(from)
        .findLast(({ payload }) => payload.includes(messageId))
        .payload.toString('latin1');

    const as = (format) => queue(orders.name, { format });

    // Frozen at the present, the clock would agree with the broker's for one send and perhaps not for the next.
    freezeDate(Date.now() + 3_600_000);
    const calls = [
      ...[...bodies, received].map((body) => [orders, body, {}]),
      ...optionSets.map((options) => [orders, 'not JSON', options]),
      [orders, received, { keepHeaders: true, properties: { whole: undefined } }],
      ...['text', 7, null, { id: 7 }, new Date(9), Buffer.from('1'), received].map((body) => [as('json'), body, {}]),
      [as('json'), { id: 7 }, { contentEncoding: 'gzip' }],
      [as('text'), 'é', {}],
      [as('bytes'), 'é', { annotations: { 'x-shard': short(2) }, userId: 'test' }],
      ...(target.family === 'artemis' ? [[orders, 'once', { deduplicationId: uniqueName() }]] : []),
      [newTopic(), 'news', {}],
      ...(target.family === 'rabbitmq' ? [[exchange('amq.topic', uniqueName()), 'routed', {}]] : []),
    ];
    for (const [destination, body, options] of calls) {
      if (destination.kind === 'exchange') await session.createConsumer(topic(destination.routingKey));
      const { bytes, groupId: _, ...promised } = await prepareSend(destination, body, options);
      const { messageId } = promised;
      const direct = await session.send(destination, body, options.keepHeaders ? options : { ...options, messageId });
      const expected = lastPayload(messageId);
      const decoded = new DecodedSend(bytes);
      for (const send of [bytes, decoded, decoded]) {
        const sentBefore = proxy.toBroker.ofType('transfer').length;
        expect([promised, await session.sendPrepared(send)]).toEqual([direct, direct]);
        expect(lastPayload(messageId, sentBefore)).toBe(expected);
      }
    }
  });
});

describe('a prepared send', () => {
  test('keeps the times of its call, and the body as it was', async () => {
    const session = await open(memory);
    const [orders, body] = [memory.queue(), { id: 7 }];
    freezeDate();
    const calledAt = Date.now() - 40_000;
    vi.setSystemTime(calledAt);
    const preparing = prepareSend(orders, body, { timeToLiveMs: 60_000 });
    body.id = 8;
    vi.useRealTimers();
    await session.sendPrepared((await preparing).bytes);
    const message = await next(await session.createConsumer(orders));
    expect(message.toJSON()).toMatchObject({ body: { id: 7 }, timestamp: calledAt, expiration: calledAt + 60_000 });
    expect(message[Symbol.for('rhea-jms.content')].timeToLiveMs).toBeLessThanOrEqual(20_000);
  });

  test.each([
    ['MESSAGE_FORMAT', queue('q'), undefined, {}],
    ['MESSAGE_FORMAT', queue('q'), { at: new Date('never') }, {}],
    ['MESSAGE_FORMAT', queue('q'), 'a', { properties: { record: {} } }],
    ['MESSAGE_FORMAT', queue('q'), {}, { contentType: 'text/xml' }],
    ['INVALID_OPTION', queue('q'), 'a', { priority: 256 }],
    ['INVALID_OPTION', queue('q'), 'a', { ttl: 10 }],
    ['INVALID_OPTION', queue('q'), 'a', { keepHeaders: true }],
    ['INVALID_DESTINATION', 'q', 'a', {}],
    ['INVALID_DESTINATION', queue('q'), 'a', { replyTo: 'q' }],
    ['INVALID_DESTINATION', topic('a.*', { wildcard: true }), 'a', {}],
    ['SCHEMA_MISMATCH', queue('q', { schema: z.number() }), 'a', {}],
    ['SCHEMA_MISMATCH', queue('q', { schema: z.string().refine(async () => false) }), 'a', {}],
    ['ABORTED', queue('q'), 'a', { signal: AbortSignal.abort() }],
  ])('is refused with %s (%#)', async (code, destination, body, options) => {
    await expect(prepareSend(destination, body, options)).rejects.toMatchObject({ code });
  });

  test('that the first release stored is still sent, and one of a later format is refused', async () => {
    const head =
      '{"form":"json","call":{"freshId":"ID:a","calledAt":5,"destination":{"kind":"queue","name":"v1","temporary":false},"options":{"groupId":"g","properties":{"n":["amqp","YQAC"],"b":["bigint","3"]}}}}';
    const text = (value) => Buffer.concat([Buffer.of(0xa1, value.length), Buffer.from(value)]);
    const stored = (version, json = head) => Buffer.concat([Buffer.of(version), text(json), text('{"id":7}')]);
    const session = await open(memory);
    await session.sendPrepared(stored(1));
    expect((await next(await session.createConsumer(queue('v1')))).toJSON()).toMatchObject({
      body: { id: 7 },
      messageId: 'ID:a',
      timestamp: 5,
      groupId: 'g',
      properties: { n: 2, b: 3 },
    });
    await expect(session.sendPrepared(stored(2))).rejects.toThrow('its version is 2');
    await expect(session.sendPrepared(stored(1, head.replace('groupId', 'novelty')))).rejects.toThrow('"novelty"');
    await expect(session.sendPrepared(stored(1).subarray(0, 9))).rejects.toMatchObject({ code: 'MESSAGE_FORMAT' });
    for (const bad of [undefined, stored(1).toString('base64'), stored(1).toJSON()]) {
      expect(() => new DecodedSend(bad)).toThrow('as a Buffer or Uint8Array');
      await expect(session.sendPrepared(bad)).rejects.toThrow('as a Buffer or Uint8Array');
    }
  });
});
