// What RabbitMQ 4.3 has changed. Set RHEA_JMS_RABBITMQ_VERSION to run it on that version.
import { once } from 'node:events';
import rhea from 'rhea';
import { queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect as connectRhea } from '../../../packages/gate/test/libraries';
import {
  connect,
  errorsOf,
  fill,
  latch,
  newVhost,
  rabbitmq,
  rabbitSites,
  range,
  startedSession,
  statsOf,
  uniqueName,
  withConnection,
} from '../../src/kit';

const version = rabbitmq && (await withConnection(rabbitmq, async ({ properties }) => properties.version));
const isNew = String(version ?? 0).localeCompare('4.3', 'en', { numeric: true }) >= 0;

async function quorumQueue(count: number, given: object, optionsOf?) {
  const destination = queue(uniqueName(), { declare: { type: 'quorum', arguments: given } });
  const dead = `${destination.name}.dead`;
  for (const name of [destination.name, dead]) onTestFinished(() => rabbitmq.admin.deleteQueue(name));
  await fill(rabbitmq, destination, count, { optionsOf });
  return { destination, deadLetters: () => rabbitmq.admin.depth(dead).catch(() => 0) };
}

describe.runIf(rabbitmq)('a user who may send, and has no permission for the queue', () => {
  const permissions = ['^$', '^amq\\.default$', '^$'];

  test('sends with declare: true if it exists, and is told of the permission if not', async () => {
    const vhost = await newVhost({ permissions });
    await vhost.admin.createQueue('orders');
    const { session } = await startedSession(vhost.limited);
    await session.send(queue('orders', { declare: true }), 'a');
    expect(await vhost.admin.depth('orders')).toBe(1);
    const refusal = { code: 'SECURITY', message: expect.stringContaining('configure') };
    await expect(session.send(queue('missing', { declare: true }), 'a')).rejects.toMatchObject(refusal);
  });

  test('sends to its partitions, but only with their real number', async () => {
    const vhost = await newVhost({ permissions });
    await fill(vhost, queue('ledger', { partitions: 2, declare: { type: 'classic' } }), 0);
    const { session } = await startedSession(vhost.limited);
    await session.send(queue('ledger', { partitions: 2 }), 'a', { groupId: 'a' });
    expect(await vhost.admin.depth('ledger.partition.1')).toBe(1);
    const other = await startedSession(vhost.limited);
    await expect(other.session.send(queue('ledger', { partitions: 3 }), 'a')).rejects.toThrow('has 2 partitions');
  });
});

describe.runIf(rabbitmq)('a user whose permissions are for one queue', () => {
  const permissions = ['^$', '^amq\\.default$', '^orders$'];

  test('moves a message to a dead-letter queue that exists, and counts the queue', async () => {
    const vhost = await newVhost({ permissions });
    await vhost.admin.createQueue('orders.dead');
    await fill(vhost, queue('orders', { declare: true }), 1);
    const connection = await connect(vhost.limited);
    const counts = await (await createAdmin(connection)).info(queue('orders'));
    expect(counts).toEqual({ depth: 1, waiting: 0, consumers: 0, ...(isNew && { waitingIsUnknown: true }) });
    errorsOf(connection);
    await connection.createListenerPool(queue('orders'), { onMessage: (message) => message.reject('no') });
    await connection.start();
    await expect.poll(() => vhost.admin.depth('orders.dead')).toBe(1);
  });
});

describe.runIf(rabbitmq && isNew)('a consumer timeout', () => {
  const timeout = { 'x-consumer-timeout': 500 };
  const options = { redelivery: { maxAttempts: 2 } };
  const listenerOn = (attempts) => (input, context) => {
    attempts.push([input].flat().map(({ body }) => body.n));
    return once(context.signal, 'abort');
  };
  const readers = {
    listener: async (connection, destination, attempts) =>
      (await (await connection.createSession()).createConsumer(destination)).setMessageListener(listenerOn(attempts)),
    pool: (connection, destination, attempts) =>
      connection.createListenerPool(destination, { onMessage: listenerOn(attempts) }),
    batch: (connection, destination, attempts) =>
      connection.createListenerPool(destination, { onBatch: listenerOn(attempts), batch: { waitMs: 1 } }),
    async loop(connection, destination, attempts, errors) {
      const consumer = await (await connection.createSession()).createConsumer(destination);
      void (async () => {
        for await (const { body } of consumer.messages()) {
          const attempt = attempts.push([body.n]);
          await expect.poll(() => errors.length).toBeGreaterThanOrEqual(attempt);
        }
      })();
    },
  };

  test.each(Object.keys(readers))('is an attempt of a slow %s', async (reader) => {
    const { destination, deadLetters } = await quorumQueue(1, timeout);
    const connection = await connect(rabbitmq, options);
    const errors = errorsOf(connection);
    const attempts = [];
    // With no declaration, the client knows as little of the timeout as of a policy's.
    await readers[reader](connection, queue(destination.name), attempts, errors);
    await connection.start();
    await expect.poll(deadLetters).toBe(1);
    expect(attempts).toEqual([[0], [0]]);
    await expect
      .poll(() => errors.map(({ code }) => code))
      .toEqual(['STALE_DELIVERY', 'STALE_DELIVERY', 'ATTEMPTS_EXHAUSTED']);
  });

  test('that is declared leaves room for a back-off', async () => {
    const { destination } = await quorumQueue(1, timeout);
    const connection = await connect(rabbitmq, { redelivery: { maxAttempts: 2, initialDelayMs: 1000 } });
    errorsOf(connection);
    const pool = await connection.createListenerPool(destination, {
      onMessage: (message) => statsOf(connection).delivered === 1 && message.retry(),
    });
    await connection.start();
    await expect.poll(() => pool.stats()).toMatchObject({ received: 1, delivered: 2, acknowledged: 1 });
  });

  test('during a back-off costs no attempt, and keeps the order of the group', async () => {
    const { destination } = await quorumQueue(3, timeout, () => ({ groupId: 'g' }));
    const connection = await connect(rabbitmq, { redelivery: { maxAttempts: 2, initialDelayMs: 1250 } });
    const begun = [];
    await connection.createListenerPool(queue(destination.name), {
      onMessage: (message) => begun.push(message.body.n) === 1 && message.retry(),
    });
    await connection.start();
    await expect.poll(() => begun).toEqual([0, 0, 1, 2]);
    expect(statsOf(connection).received).toBeGreaterThan(4);
  });

  test('makes the gate drop what it has buffered', async () => {
    const [site] = rabbitSites;
    const { address, depth } = await site.queue(3, { 'x-queue-type': 'quorum', ...timeout });
    const gate = createGate();
    const receiver = gate.openReceiver(await connectRhea(rhea, site), { source: address, credit_window: 3 });
    const slow = latch();
    const begun = [];
    gate.consume(receiver, ({ message }) => begun.push(message.body) === 1 && slow.opened);
    await gate.start();
    await expect.poll(() => gate.stats().kept).toBe(2);
    await expect.poll(() => gate.stats().kept).toBe(0);
    slow.open();
    await expect.poll(() => begun).toEqual([0, 0, 1, 2]);
    await gate.shutdown();
    expect([begun.length, await depth()]).toEqual([4, 0]);
  });
});

describe.runIf(rabbitmq && isNew)('a queue with delayed retry', () => {
  const delayed = { 'x-delayed-retry-type': 'all', 'x-delayed-retry-min': 60_000 };

  test('keeps a group in order through a failure', async () => {
    const { destination } = await quorumQueue(5, delayed, () => ({ groupId: 'g' }));
    const connection = await connect(rabbitmq);
    const begun = [];
    await connection.createListenerPool(destination, {
      onMessage: (message) => begun.push(message.body.n) === 2 && message.retry(),
    });
    await connection.start();
    await expect.poll(() => begun).toEqual([0, 1, 1, 2, 3, 4]);
  });

  test.each(['stop', 'close'])('keeps its order through a %s', async (end) => {
    const { name } = (await quorumQueue(8, delayed)).destination;
    const first = await startedSession(rabbitmq, { prefetch: 4 });
    let consumer = await first.session.createConsumer(queue(name));
    await expect.poll(() => statsOf(first.connection).buffered).toBe(4);
    await first.connection[end]();
    if (end === 'stop') await first.connection.start();
    else consumer = await (await startedSession(rabbitmq)).session.createConsumer(queue(name));
    for (const n of range(8)) expect((await consumer.receive()).body).toEqual({ n });
  });
});

test.runIf(rabbitmq && isNew)("a close just after the gate's shutdown counts no unseen message as failed", async () => {
  const [site] = rabbitSites;
  const { address, depth } = await site.queue(100, { 'x-queue-type': 'quorum', 'x-delivery-limit': 1 });
  for (const _ of range(10)) {
    const gate = createGate();
    const connection = await connectRhea(rhea, site);
    const receiver = gate.openReceiver(connection, { source: address, credit_window: 100 });
    const shutDown = new Promise((resolve) =>
      gate.consume(receiver, async () => {
        await expect.poll(() => gate.stats().kept).toBeGreaterThan(80);
        resolve(gate.shutdown());
      }),
    );
    await gate.start();
    await shutDown;
    connection.close();
    await once(connection, 'connection_close');
  }
  await expect.poll(depth).toBe(90);
});
