import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  classic,
  failure,
  fill,
  listenForBodies,
  present,
  proxyTo,
  range,
  realTargets,
  watchConnection,
} from '../../src/kit';

/** Sends five messages, and cuts the connection when the broker has stored them and no outcome has come back. */
async function sendTwice(target, options?) {
  const proxy = await proxyTo(target);
  const { connection } = await watchConnection(proxy.url, options);
  const orders = target.queue();
  const session = await connection.createSession();
  const producer = await session.createProducer(orders);
  await producer.send('opens the way');
  proxy.blackHole('toClient');
  const sends = range(5).map((n) => producer.send({ n }));
  await expect.poll(() => target.admin.depth(orders.name)).toBe(6);
  proxy.cut();
  proxy.heal();
  const ids = (await Promise.all(sends)).map(({ messageId }) => messageId);
  await producer.send('last');

  const consumer = await session.createConsumer(orders);
  await connection.start();
  const stored = [];
  for (let message = await consumer.receive(); message.body !== 'last'; message = await consumer.receive()) {
    stored.push(message.messageId);
  }
  return { ids, stored: stored.slice(1) };
}

test.for(realTargets)('$name stores a repeated send twice, with one message id', async (target) => {
  const { ids, stored } = await sendTwice(target);
  expect(stored).toEqual([...ids, ...ids]);
});

test.for(present(classic))('$name refuses duplicateDetection', async ({ url }) => {
  expect(await failure(watchConnection(url, { duplicateDetection: true }))).toMatchObject({
    name: 'UnsupportedFeatureError',
  });
});

describe.each(present(artemisTarget))('$name', (target) => {
  const kibibytes = Buffer.alloc(8192);

  async function sendUntilRefused(producer) {
    for (let confirmed = 0; confirmed < 5000; confirmed++) {
      const error = await producer.send(kibibytes).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (error) return { confirmed, error };
    }
    throw new Error('The address never filled');
  }

  test('with duplicateDetection a repeated send is stored once', async () => {
    const { ids, stored } = await sendTwice(target, { duplicateDetection: true });
    expect(stored).toEqual(ids);
  });

  test('a full address that rejects is named, its drain is answered, and all goes on once there is room', async () => {
    const proxy = await proxyTo(target);
    const { connection, exceptions } = await watchConnection(proxy.url);
    const full = target.queue('full');
    const producer = await (await connection.createSession()).createProducer(full);
    const { confirmed, error } = await sendUntilRefused(producer);
    expect(error).toMatchObject({ name: 'ResourceAllocationError', message: expect.stringContaining('full') });
    await proxy.toClient.waitFor('flow', ({ drain }) => drain);
    await proxy.toBroker.waitFor('flow', ({ drain, linkCredit }) => drain && linkCredit === 0);

    const { bodies } = await listenForBodies(connection, full);
    await connection.start();
    await expect.poll(() => bodies.length).toBe(confirmed);
    await producer.send('room again');
    expect(exceptions).toEqual([]);
  });

  test('a full address that blocks ends in a timeout that names it, and holds up nothing else', async () => {
    const { connection } = await watchConnection(target.url, { sendTimeoutMs: 3000 });
    const [blocking, other] = [target.queue('block'), target.queue()];
    const session = await connection.createSession();
    await fill(target, blocking, 1);
    const filler = await session.createProducer(blocking);
    await Promise.all(range(30).map(() => filler.send(kibibytes)));
    const producer = await session.createProducer(blocking);
    const blocked = failure(producer.send('blocked'));
    await (await session.createProducer(other)).send('passes');
    expect(await blocked).toMatchObject({ code: 'TIMEOUT', message: expect.stringMatching(/address .* full/) });

    const { bodies } = await listenForBodies(connection, blocking);
    await connection.start();
    await expect.poll(() => bodies.length).toBe(31);
    await producer.send('room again');
    await expect.poll(() => bodies.slice(31)).toEqual(['room again']);
  });
});
