import { queue, topic } from 'rhea-jms';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { planFor, runFaults } from '../../faults/fault-run';
import {
  artemis,
  failure,
  fill,
  launchArtemis,
  launchRabbitMq,
  listenForBodies,
  rabbitmq,
  uniqueName,
  watchConnection,
} from '../../src/kit';

// Restarts and each call of rabbitmqctl start a virtual machine, which is slow beside other tests.
const timeout = 300_000;

const kinds = [
  rabbitmq && { name: 'RabbitMQ', launch: launchRabbitMq, declare: { type: 'quorum' } },
  artemis && { name: 'Artemis', launch: launchArtemis, declare: true },
].filter(Boolean);

describe.each(kinds)('$name', { timeout }, ({ name, launch, declare }) => {
  let broker: Awaited<ReturnType<typeof launch>>;
  beforeAll(async () => {
    broker = await launch();
  });
  afterAll(() => broker?.stop());

  test('the short fault run loses nothing', async ({ annotate }) => {
    const options = { brokers: [broker], queue: queue(uniqueName(), { declare }), messages: 5000 };
    const report = await runFaults(options, planFor(broker, 2, 1), broker.admin);
    await annotate(`${report.duplicates} duplicates in ${report.interruptions} interruptions`);
    expect(report).toMatchObject({ confirmed: 5000, lost: 0, sendFailures: [], exceptions: [] });
  });

  test('a shutdown closes none of the objects', async () => {
    const client = await watchConnection(broker.url, {
      clientId: uniqueName('client'),
      reconnect: { maxDelayMs: 200 },
    });
    const session = await client.connection.createSession();
    const news = topic(uniqueName('news'));
    const destinations = [
      queue(uniqueName(), { declare }),
      queue(uniqueName(), { declare: true }),
      await session.createTemporaryQueue(),
      await session.createTemporaryTopic(),
      news,
    ];
    const producers = await Promise.all(destinations.map((destination) => session.createProducer(destination)));
    const consumers = await Promise.all([
      ...destinations.map((destination) => session.createConsumer(destination)),
      session.createDurableConsumer(news, 'durable'),
      session.createSharedConsumer(news, 'shared'),
    ]);
    await client.connection.start();

    await broker.restart();
    await client.restored();
    for (const producer of producers) await producer.send('after');
    for (const consumer of consumers) expect((await consumer.receive()).body).toBe('after');
    expect([client.interruptions.length, client.exceptions]).toEqual([1, []]);
  });

  if (name !== 'RabbitMQ') return;

  test('a memory alarm ends a send in a timeout that names it, and consuming goes on', async () => {
    const orders = queue(uniqueName(), { declare: true });
    await fill(broker, orders, 3);
    const { connection, interruptions } = await watchConnection(broker.url, { sendTimeoutMs: 2000 });
    const producer = await (await connection.createSession()).createProducer(orders);
    await broker.admin.raiseMemoryAlarm();

    const error = await failure(producer.send('blocked'));
    expect(error).toMatchObject({ code: 'TIMEOUT', message: expect.stringContaining('memory or disk alarm') });
    expect(connection.health()).toEqual({ live: true, ready: false, reasons: [expect.stringContaining('alarm')] });
    const { bodies } = await listenForBodies(connection, orders);
    await connection.start();
    await expect.poll(() => bodies.length).toBe(3);
    await broker.admin.clearMemoryAlarm();
    await producer.send('after');
    await expect.poll(() => connection.health().ready).toBe(true);
    await expect.poll(() => bodies.slice(3)).toEqual(['after']);
    expect(interruptions).toEqual([]);
  });

  test('consumers that reconnect during a memory alarm consume, and so can end the alarm', async () => {
    const [orders, news] = [queue(uniqueName(), { declare: true }), topic(uniqueName('news'))];
    const client = await watchConnection(broker.url, { clientId: uniqueName('client') });
    const session = await client.connection.createSession();
    const consumers = [await session.createConsumer(orders), await session.createDurableConsumer(news, 'durable')];
    for (const destination of [orders, news]) await session.send(destination, 'backlog');
    await broker.admin.raiseMemoryAlarm();
    await broker.admin.closeConnections();
    await client.restored();
    await client.connection.start();
    for (const consumer of consumers) expect((await consumer.receive()).body).toBe('backlog');
    await broker.admin.clearMemoryAlarm();
    await session.send(orders, 'after');
    expect([(await consumers[0].receive()).body, client.exceptions]).toEqual(['after', []]);
  });
});
