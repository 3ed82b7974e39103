// The peer plays what RabbitMQ 4.3 does, since the brokers of `npm test` are older.

import { once } from 'node:events';
import rhea from 'rhea';
import { queue } from 'rhea-jms';
import { describe, expect, test, vi } from 'vitest';
import { consumerTimeoutFor } from '../../src/brokers/rabbitmq/consumer-timeout';
import { adminPortOf } from '../../src/connection/admin-port-key';
import { uint } from '../../src/message/typed';
import { isPauseStored } from '../../src/pool/stored-pause';
import { freeze, watch } from '../failover/watched';
import { startRabbitMq43 } from './rabbitmq-4.3-peer';

const orders = queue('orders');
const MINUTE = 60_000;

/** `open` makes the reader. The peer delivers a message with the id and body `name`, whose group ends at a dot. */
async function reading(open, options = {}, given = {}) {
  const peer = await startRabbitMq43({ orders: given, 'orders.dead': {} });
  const client = await watch(peer.url, { prefetch: 5, ...options });
  await open(client.connection);
  const link = await peer.link(({ source }) => source?.address === '/queues/orders');
  await client.connection.start();
  const returns = new Map<string, number>();
  const deliver = async (name: string) => {
    await expect.poll(() => link.credit).toBeGreaterThan(0);
    const count = returns.get(name) ?? 0;
    returns.set(name, count + 1);
    const marks = count > 0 && { first_acquirer: false, message_annotations: { 'x-acquired-count': count } };
    const group_id = /(.*)\./.exec(name)?.[1];
    return link.deliver(rhea.message.encode({ body: name, message_id: name, group_id, ...marks }));
  };
  const dispositions = () => peer.received.ofType('disposition').filter(({ role }) => role === 'receiver');
  const takeBack = async (first: number, last = first) => {
    link.wire.send({ type: 'disposition', role: 'sender', first, last, settled: false, state: { type: 'released' } });
    await expect.poll(() => dispositions().some((each) => (each.last ?? each.first) === last)).toBe(true);
  };
  const stats = () => client.connection.stats().consumers[0] ?? client.connection.stats().pools[0];
  return { peer, link, ...client, deliver, takeBack, dispositions, stats };
}

const consumerOn = async (connection, destination = orders) =>
  (await connection.createSession()).createConsumer(destination);
const poolWith = (options) => (connection) => connection.createListenerPool(orders, options);

describe('a consumer timeout', () => {
  const twice = { redelivery: { maxAttempts: 2 } };
  const untilAborted =
    (begun) =>
    (input, { signal }) => {
      begun.push([input].flat().map(({ body }) => body));
      return once(signal, 'abort');
    };
  const readers = {
    listener: (begun) => async (connection) => (await consumerOn(connection)).setMessageListener(untilAborted(begun)),
    pool: (begun) => poolWith({ onMessage: untilAborted(begun) }),
    batch: (begun) => poolWith({ onBatch: untilAborted(begun), batch: { size: 1 } }),
    loop: (begun) => async (connection) => {
      const consumer = await consumerOn(connection);
      void (async () => {
        for await (const { body } of consumer.messages()) {
          begun.push([body]);
          await expect.poll(() => connection.stats().consumers[0].unacknowledged).toBe(0);
        }
      })();
    },
  };

  test.each(Object.keys(readers))('is an attempt of a slow %s', async (reader) => {
    const begun = [];
    const { deliver, takeBack, stats, exceptions } = await reading(readers[reader](begun), twice);
    for (const attempt of [1, 2]) {
      await expect.poll(() => stats().running).toBe(0);
      const id = await deliver('slow');
      await expect.poll(() => begun.length).toBe(attempt);
      vi.restoreAllMocks();
      freeze(attempt * MINUTE);
      await takeBack(id);
    }
    await deliver('slow');
    await expect
      .poll(() => exceptions.map(({ code }) => code))
      .toEqual(['STALE_DELIVERY', 'STALE_DELIVERY', 'ATTEMPTS_EXHAUSTED']);
    expect([begun.length, stats().deadLettered]).toEqual([2, 1]);
  });

  test("aborts no other listener's signal", async () => {
    const [signals, ends] = [[], []];
    const onMessage = (_, { signal }) => signals.push(signal) && new Promise((resolve) => ends.push(resolve));
    const { deliver, takeBack } = await reading(poolWith({ onMessage, maxSession: 2 }));
    const first = await deliver('slow');
    await deliver('other');
    await expect.poll(() => signals.length).toBe(2);
    await takeBack(first);
    expect(signals.map(({ reason }) => reason?.code)).toEqual(['STALE_DELIVERY', undefined]);
    for (const end of ends) end();
  });

  test('of a batch is no attempt, and its messages are then tried alone', async () => {
    const begun = [];
    const open = poolWith({ onBatch: untilAborted(begun), batch: { size: 2, waitMs: MINUTE }, maxSession: 2 });
    const { deliver, takeBack } = await reading(open, { redelivery: { maxAttempts: 1 } });
    const ids = [await deliver('a'), await deliver('b')];
    await expect.poll(() => begun).toEqual([['a', 'b']]);
    await takeBack(...ids);
    const again = [await deliver('a'), await deliver('b')];
    await expect.poll(() => begun).toEqual([['a', 'b'], ['a'], ['b']]);
    await takeBack(...again);
  });

  test('is no attempt if the message spent the time in the buffer', async () => {
    let consumer: object;
    const open = async (connection) => (consumer = await consumerOn(connection));
    const { deliver, takeBack, stats } = await reading(open, { redelivery: { maxAttempts: 1 } });
    const id = await deliver('late');
    await expect.poll(() => stats().buffered).toBe(1);
    freeze(MINUTE);
    const begun = [];
    consumer.setMessageListener((message, context) => (begun.length > 0 ? 0 : untilAborted(begun)(message, context)));
    await expect.poll(() => begun.length).toBe(1);
    await takeBack(id);
    await deliver('late');
    await expect.poll(stats).toMatchObject({ acknowledged: 1, deadLettered: 0, failed: 0 });
  });

  test('does not end a back-off, and lets no message of the group pass', async () => {
    const begun = [];
    const onMessage = (message) => begun.push(message.body) === 1 && message.retry({ delayMs: MINUTE });
    const { deliver, takeBack, stats, dispositions } = await reading(poolWith({ onMessage }));
    const [first, second] = [await deliver('g.0'), await deliver('g.1')];
    await expect.poll(stats).toMatchObject({ backingOff: 1, buffered: 1 });
    await takeBack(first);
    expect(dispositions().map((each) => each.first)).toEqual([second, first]);
    const again = [await deliver('g.0'), await deliver('g.1')];
    await expect.poll(stats).toMatchObject({ backingOff: 1, buffered: 1 });
    expect(begun).toEqual(['g.0']);
    freeze(MINUTE);
    await takeBack(...again);
    for (const name of ['g.0', 'g.1']) await deliver(name);
    await expect.poll(() => begun).toEqual(['g.0', 'g.0', 'g.1']);
  });

  test.each([
    ['nothing is known', undefined, 5000, undefined, undefined],
    ["the listener's limit fits in the default", MINUTE, 5000, undefined, undefined],
    ["the listener's limit fits in the declared one", MINUTE, 5000, 2 * MINUTE, undefined],
    ['nothing waits here', undefined, 0, MINUTE, undefined],
    ["the listener's limit is over the default", 60 * MINUTE, 5000, undefined, 60 * MINUTE + 5000],
    ['a back-off would use up part of the declared one', undefined, 5000, MINUTE, MINUTE + 5000],
  ])('that is asked for where %s', (_name, listenerMs, backOffMs, declared, asked) => {
    expect(consumerTimeoutFor({ holding: { listenerMs, backOffMs } }, declared)).toBe(asked);
  });

  test('is asked for in the attach', async () => {
    const declared = queue('orders', { declare: { arguments: { 'x-consumer-timeout': 1000 } } });
    const { link } = await reading((connection) => consumerOn(connection, declared), twice);
    expect(link.attach.properties).toEqual({ 'rabbitmq:consumer-timeout': uint(1100) });
  });
});

describe('a stop', () => {
  async function stopped(given) {
    const client = await reading(consumerOn, {}, given);
    await client.deliver('unseen');
    await expect.poll(() => client.stats().buffered).toBe(1);
    await client.connection.stop();
    await expect.poll(() => client.dispositions().length).toBe(1);
    return client.dispositions()[0].state;
  }

  test("overrides the queue's delayed retry, and ends when the messages are due", async () => {
    const before = Date.now();
    const { type, deliveryFailed, messageAnnotations } = await stopped({ 'x-delayed-retry-type': 'all' });
    const dueAt = Number(messageAnnotations['x-opt-delivery-time'].value);
    expect([type, deliveryFailed, dueAt > before, dueAt < Date.now()]).toEqual(['modified', false, true, true]);
  });

  test('delays nothing on another queue', async () => {
    expect((await stopped({ 'x-delayed-retry-type': 'disabled' })).messageAnnotations).toBeUndefined();
  });
});

describe('a user who may send, and may look no queue up', () => {
  async function sender(...names: string[]) {
    const peer = await startRabbitMq43(Object.fromEntries(names.map((name) => [name, {}])), true);
    const { connection } = await watch(peer.url);
    const sent = () => peer.received.ofType('transfer').filter(({ payload }) => payload.includes('the body')).length;
    return { connection, session: await connection.createSession(), sent };
  }

  test('sends with declare: true to a queue that exists, and only to such a one', async () => {
    const { session, sent } = await sender('orders');
    await session.send(queue('orders', { declare: true }), 'the body');
    const missing = session.send(queue('missing', { declare: true }), 'the body');
    await expect(missing).rejects.toMatchObject({ code: 'SECURITY' });
    expect(sent()).toBe(1);
  });

  test('sends to partitions only with their real number', async () => {
    const { session, sent } = await sender('ledger', 'ledger.partition.0', 'ledger.partition.1');
    await session.send(queue('ledger', { partitions: 2 }), 'the body');
    await expect(session.send(queue('ledger', { partitions: 3 }), 'the body')).rejects.toThrow('has 2 partitions');
    expect(sent()).toBe(1);
  });

  test('reads a stored pause', async () => {
    const { connection } = await sender('rhea-jms.paused.billing');
    const { dialect } = connection[adminPortOf].runtime.failover;
    expect([await isPauseStored(dialect, 'billing'), await isPauseStored(dialect, 'other')]).toEqual([true, false]);
  });
});
