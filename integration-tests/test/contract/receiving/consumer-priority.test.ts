import { ConfigurationError, stream, UnsupportedFeatureError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  bounce,
  brokerJTarget,
  classics,
  eagerly,
  listenForBodies,
  memory,
  newTopic,
  next,
  open,
  present,
  proxyTo,
  quorums,
  range,
  roundTrip,
  startedSession,
  takeBodies,
  uniqueName,
  watchConnection,
} from '../../../src/kit';

describe.each(present(...classics, ...quorums, artemisTarget))('$name', (target) => {
  test('the consumer with the higher priority gets all that it has room for, and the other the rest', async () => {
    const [orders, { connection, session }] = [target.queue(), await startedSession(target)];
    const standby = await session.createConsumer(orders, { ...eagerly, consumerPriority: -1 });
    const preferred = await session.createConsumer(orders, { prefetch: 6 });
    await roundTrip(connection);
    for (const n of range(8)) await session.send(orders, n);
    expect([await takeBodies(standby, 2), await takeBodies(preferred, 6)]).toEqual([[6, 7], range(6)]);
  });

  test('a pool has a priority too, also after a reconnect', async () => {
    const [orders, proxy, bodies] = [target.queue(), await proxyTo(target), [] as unknown[]];
    const client = await watchConnection(proxy.url);
    const { connection } = client;
    const standby = await listenForBodies(connection, orders, eagerly);
    await connection.createListenerPool(orders, { consumerPriority: 1, onMessage: ({ body }) => bodies.push(body) });
    await connection.start();
    await bounce(proxy, client);
    const stats = () => [...connection.stats().consumers, ...connection.stats().pools];
    await expect.poll(() => stats().filter(({ credit }) => credit > 0)).toHaveLength(2);
    const session = await connection.createSession();
    for (const n of range(8)) await session.send(orders, n);
    await expect.poll(() => bodies.length + standby.bodies.length).toBe(8);
    expect(bodies).toEqual(range(8));
  });
});

describe.each(present(...classics, artemisTarget))('$name', (target) => {
  test('the consumers of a shared subscription have priorities', async () => {
    const [news, name, { connection, session }] = [newTopic(), uniqueName(), await startedSession(target)];
    await session.createSharedConsumer(news, name, eagerly);
    const preferred = await session.createSharedConsumer(news, name, { ...eagerly, consumerPriority: 5 });
    await roundTrip(connection);
    for (const n of range(4)) await session.send(news, n);
    for (const n of range(4)) expect((await next(preferred)).body).toBe(n);
  });

  test.each([0.5, '1', 2 ** 31])('the priority %j is refused', async (consumerPriority) => {
    const creating = (await open(target)).createConsumer(target.queue(), { consumerPriority: consumerPriority as 1 });
    await expect(creating).rejects.toThrow(ConfigurationError);
  });
});

test.for(classics)('a stream has no consumer priorities, on $name', async (target) => {
  const creating = (await open(target)).createConsumer(stream(uniqueName(), { declare: true }), {
    consumerPriority: 1,
  });
  await expect(creating).rejects.toThrow(UnsupportedFeatureError);
});

describe.each(present(memory, brokerJTarget))('$name', (target) => {
  test('consumerPriority is refused', async () => {
    const creating = (await open(target)).createConsumer(target.queue(), { consumerPriority: 1 });
    await expect(creating).rejects.toThrow(UnsupportedFeatureError);
  });
});
