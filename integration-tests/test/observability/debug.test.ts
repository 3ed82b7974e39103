import { format, stripVTControlCharacters } from 'node:util';
import createDebug from 'debug';
import { ConnectionFactory, queue } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { accounts, artemis, connect, fill, memory, rabbitmq, uniqueName, urlFor } from '../../src/kit';

function capture(namespaces) {
  const lines = [];
  const { log } = createDebug;
  const before = createDebug.disable();
  createDebug.log = (...parts) => lines.push(stripVTControlCharacters(format(...parts)));
  createDebug.enable(namespaces);
  onTestFinished(() => {
    createDebug.log = log;
    createDebug.enable(before);
  });
  return lines;
}

async function sendAndReceive(url, name = uniqueName()) {
  const context = await new ConnectionFactory({ url }).createContext();
  const destination = queue(name, { declare: true });
  await context.send(destination, 'private body', { properties: { card: 'private property' } });
  await (await context.createConsumer(destination, { prefetch: 10 })).receive();
  await context.stop();
  await context.close();
}

describe('debug namespaces', () => {
  test.each([
    ['jms', [/connection opened/, /connection started/, /connection stopped/, /connection closed/]],
    ['failover', [/connected to 127\.0\.0\.1:\d+/]],
    ['credit', [/queue "orders": credit 10\b/, /queue "orders": credit \d+, drain/]],
    ['frames', [/open\(/, /attach\(.*"orders"/, /transfer\(.*\) \+ \d+ bytes/, /flow\(.*credit=10/, /close\(/]],
  ])('rhea-jms:%s shows its layer alone', async (layer, expected) => {
    const lines = capture(`rhea-jms:${layer}`);
    await sendAndReceive(memory.url, 'orders');
    expect(lines).toEqual(expect.arrayContaining(expected.map((pattern) => expect.stringMatching(pattern))));
    expect(lines.filter((line) => !line.includes(`rhea-jms:${layer} `))).toEqual([]);
  });

  test('rhea-jms:* is those four', async () => {
    const lines = capture('rhea-jms:*');
    await sendAndReceive(memory.url);
    const layers = new Set(lines.map((line) => /rhea-jms:(\S+)/.exec(line)[1]));
    expect(layers).toEqual(new Set(['jms', 'failover', 'credit', 'frames']));
  });

  test.each([rabbitmq, artemis].filter(Boolean))('* shows no password, body or property (%#)', async (broker) => {
    const lines = capture('*');
    await sendAndReceive(urlFor(broker, accounts.awkward));
    const log = lines.join('\n');
    expect(log).toContain('transfer(');
    for (const secret of [accounts.awkward.password, 'private body', 'private property']) {
      for (const form of [secret, encodeURIComponent(secret), Buffer.from(secret).toString('hex')])
        expect(log.includes(form), form).toBe(false);
    }
  });

  test('a name with a line break or a format code stays text', async () => {
    const lines = capture('rhea-jms:*');
    await sendAndReceive(memory.url, 'a%s\nforged line');
    expect(lines).toContainEqual(expect.stringContaining(String.raw`queue "a%s\nforged line": credit 10`));
    expect(lines.filter((line) => line.includes('\n'))).toEqual([]);
  });

  test('the error of an event handler, which nothing else shows, is logged', async () => {
    const lines = capture('rhea-jms:jms');
    const pool = await (await connect(memory)).createListenerPool(memory.queue(), { onMessage() {} });
    pool.on('paused', () => Promise.reject(new Error('from the handler')));
    await pool.pause();
    await expect.poll(() => lines.join()).toContain('from the handler');
  });
});

describe('stats() says why a consumer gets nothing', () => {
  async function consumerOn(broker, sessionOptions) {
    const connection = await connect(broker);
    const destination = memory.queue();
    const session = await connection.createSession(sessionOptions);
    const consumer = await session.createConsumer(destination, { prefetch: 2 });
    return { connection, consumer, destination, stats: () => connection.stats().consumers[0] };
  }

  test('not started, paused, or an empty queue', async () => {
    const { connection, consumer, stats } = await consumerOn(memory);
    consumer.setMessageListener(() => {});
    expect(stats()).toMatchObject({ link: 'attached', holds: ['stopped'], credit: 0 });
    await consumer.pause();
    await connection.start();
    expect(stats()).toMatchObject({ holds: ['paused'], credit: 0 });
    await consumer.resume();
    await expect.poll(stats).toMatchObject({ holds: [], credit: 2, received: 0 });
  });

  test('nothing reads, and then a listener hangs', async () => {
    const { connection, consumer, destination, stats } = await consumerOn(memory);
    await fill(memory, destination, 5);
    await connection.start();
    await expect.poll(stats).toMatchObject({ holds: [], credit: 0, buffered: 2, running: 0, delivered: 0 });

    let finish = () => {};
    const hanging = new Promise((resolve) => {
      finish = resolve;
    });
    consumer.setMessageListener(() => hanging);
    await expect.poll(stats).toMatchObject({ running: 1, delivered: 1, unacknowledged: 1 });
    finish();
    await expect.poll(stats).toMatchObject({ running: 0, delivered: 5, acknowledged: 5, unacknowledged: 0 });
  });

  test('a pool has paused itself', async () => {
    const connection = await connect(memory);
    const destination = memory.queue();
    await fill(memory, destination, 5);
    const onMessage = () => Promise.reject(new Error('down'));
    await connection.createListenerPool(destination, { onMessage, maxSession: 1, maxSequentialMessageFailure: 2 });
    await connection.start();
    await expect
      .poll(() => connection.stats().pools[0])
      .toMatchObject({ state: 'paused', holds: ['failing'], credit: 0, sequentialFailures: 2 });
  });

  test('the broker is away', async () => {
    const broker = await startTestBroker();
    const { connection } = await consumerOn(broker);
    await connection.start();
    await broker.close();
    await expect
      .poll(() => connection.stats())
      .toMatchObject({ state: 'started', address: undefined, connectionError: expect.stringContaining('127.0.0.1') });
    expect(connection.stats().consumers[0].link).not.toBe('attached');
  });
});
