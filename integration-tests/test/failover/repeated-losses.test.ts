import { queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import {
  bounce,
  listenForBodies,
  memory,
  newPlainQueue,
  present,
  proxyTo,
  rabbitmq,
  range,
  watchConnection,
} from '../../src/kit';

const eager = { reconnect: { initialDelayMs: 1, maxDelayMs: 50 } };
const repeated = expect.stringContaining('keeps being lost');

test.for(present(rabbitmq))(
  'a message that makes $kind close every connection is reported once, and shows in health()',
  async (broker) => {
    const name = await newPlainQueue(broker);
    await broker.admin.withChannel(async (channel) => {
      const price = { '!': 'decimal', value: { places: 2, digits: 1234 } };
      channel.sendToQueue(name, Buffer.from('a'), { headers: { price } });
      await channel.checkQueue(name);
    });
    const { connection, exceptions, interruptions } = await watchConnection(broker.url, eager);
    await listenForBodies(connection, queue(name));
    await connection.start();
    await expect.poll(() => interruptions.length).toBeGreaterThan(4);
    await connection.stop().catch(() => {});
    await expect
      .poll(() => connection.health())
      .toMatchObject({ live: true, ready: true, reasons: expect.arrayContaining([repeated]) });
    expect(exceptions).toMatchObject([
      { name: 'ConnectionError', message: repeated, condition: 'amqp:internal-error' },
    ]);
  },
);

test('connections that are cut again and again are reported, unless they carry messages', async () => {
  const proxy = await proxyTo(memory);
  const client = await watchConnection(proxy.url, eager);
  const session = await client.connection.createSession();
  for (const n of range(12)) {
    await session.send(memory.queue(), n);
    await bounce(proxy, client);
  }
  expect([client.exceptions, client.connection.health().reasons]).toEqual([[], []]);
  for (const _ of range(12)) await bounce(proxy, client);
  expect([client.exceptions, client.connection.health().reasons]).toMatchObject([[{ message: repeated }], [repeated]]);
});
