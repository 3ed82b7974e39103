import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { MessageFormatError, queue, topic } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, fill, memory, startedSession, targets, uniqueName } from '../../src/kit';

function on(name, subscriber) {
  subscribe(`rhea-jms:${name}`, subscriber);
  onTestFinished(() => void unsubscribe(`rhea-jms:${name}`, subscriber));
}

function record(name) {
  const events = [];
  on(name, (event) => events.push(event));
  return events;
}

describe('sends', () => {
  test.each(targets)('one object is published at the call and at the confirmation, on $name', async (target) => {
    const [starts, ends] = [record('send:start'), record('send:end')];
    const { session } = await startedSession(target);
    const destination = target.queue();
    const producer = await session.createProducer(destination);

    const sending = producer.send('text', { correlationId: 'order 7', properties: { region: 'EU' } });
    expect([starts.length, ends.length]).toEqual([1, 0]);
    const { messageId } = await sending;
    const family = target === memory ? 'generic' : target.family;
    const broker = { host: new URL(target.url).hostname, port: target.port, family };
    expect(ends).toEqual([{ broker, destination, messageId, correlationId: 'order 7', properties: { region: 'EU' } }]);
    expect(ends[0]).toBe(starts[0]);
  });

  test("a subscriber adds properties to the message, and not to the caller's object", async () => {
    on('send:start', ({ properties }) => Object.assign(properties, { tenant: 'a' }));
    const { session } = await startedSession(memory);
    const destination = memory.queue();
    const properties = { region: 'EU' };
    await session.send(destination, 'text', { properties });
    const message = await (await session.createConsumer(destination)).receive();
    expect({ ...message.properties }).toEqual({ region: 'EU', tenant: 'a' });
    expect(properties).toEqual({ region: 'EU' });
  });

  test('a failed one ends with the error that the caller gets', async () => {
    const ends = record('send:end');
    const { session } = await startedSession(memory, { maxMessageBytes: 1000 });
    const error = await session.send(memory.queue(), 'x'.repeat(2000)).catch((error) => error);
    expect(error).toBeInstanceOf(MessageFormatError);
    expect(ends.map((event) => event.error)).toEqual([error]);
  });
});

describe('receives', () => {
  test('a message is published when it is handed over, and not when it is fetched', async () => {
    const receipts = record('receive');
    const destination = memory.queue();
    await fill(memory, destination, 3);
    const { connection, session } = await startedSession(memory);
    const consumer = await session.createConsumer(destination, { prefetch: 100 });
    await expect.poll(() => connection.stats().consumers[0].buffered).toBe(3);
    expect(receipts).toEqual([]);

    const messages = [await consumer.receive(), await consumer.receiveNoWait()];
    for await (const message of consumer.messages()) {
      messages.push(message);
      break;
    }
    expect(receipts).toHaveLength(3);
    for (const [at, receipt] of receipts.entries()) {
      expect(receipt.message).toBe(messages[at]);
      expect(receipt.destination).toEqual(destination);
    }
  });

  test('it names the subscription', async () => {
    const receipts = record('receive');
    const { session } = await startedSession(memory, { clientId: uniqueName() });
    const prices = topic(uniqueName());
    const consumer = await session.createDurableConsumer(prices, 'audit');
    await session.send(prices, 'text');
    await consumer.receive();
    expect(receipts).toMatchObject([{ destination: prices, subscription: 'audit' }]);
  });
});

describe.each([
  [
    "a consumer's listener",
    async ({ session }, destination, listener) =>
      (await session.createConsumer(destination)).setMessageListener(listener),
  ],
  [
    "a pool's listener",
    ({ connection }, destination, onMessage) => connection.createListenerPool(destination, { onMessage }),
  ],
])('%s', (_name, listen) => {
  async function handleOne(listener) {
    const destination = memory.queue();
    await fill(memory, destination, 1);
    await listen(await startedSession(memory), destination, listener);
  }

  test('runs between its two events, each attempt with its own outcome', async () => {
    const steps = [];
    const failure = new Error('first attempt');
    on('process:start', ({ message }) => steps.push(['start', message.deliveryCount]));
    on('process:end', ({ failed, error }) => steps.push(['end', failed, error]));
    await handleOne(async (message) => {
      await new Promise(setImmediate);
      steps.push(['listener']);
      if (!message.redelivered) throw failure;
    });
    await expect
      .poll(() => steps)
      .toEqual([
        ['start', 1],
        ['listener'],
        ['end', true, failure],
        ['start', 2],
        ['listener'],
        ['end', false, undefined],
      ]);
  });

  test('runs in the context that a subscriber wraps it in', async () => {
    const current = new AsyncLocalStorage();
    on('process:start', (event) => {
      const { call, message } = event;
      event.call = () => current.run(message.messageId, call);
    });
    const seen = [];
    await handleOne(async ({ messageId }) => {
      await new Promise(setImmediate);
      seen.push(current.getStore() === messageId);
    });
    await expect.poll(() => seen).toEqual([true]);
  });
});

describe('connections', () => {
  async function ownBroker() {
    const broker = await startTestBroker();
    onTestFinished(() => broker.close());
    const all = record('connection');
    return { broker, events: () => all.filter((event) => event.broker.port === broker.port) };
  }

  test('each change is published once, under one id', async () => {
    const { broker, events } = await ownBroker();
    const connection = await connect(broker);
    await connection.start();
    await connection.start();
    const restored = new Promise((resolve) => connection.once('restored', resolve));
    broker.dropConnections();
    await restored;
    await connection.stop();
    await connection.close();
    await connection.close();

    expect(events().map(({ event, error }) => [event, error?.name])).toEqual([
      ['opened', undefined],
      ['started', undefined],
      ['interrupted', 'ConnectionError'],
      ['restored', undefined],
      ['stopped', undefined],
      ['closed', undefined],
    ]);
    await connect(broker);
    expect(new Set(events().map(({ connectionId }) => connectionId)).size).toBe(2);
  });

  test('one that is lost for good has failed', async () => {
    const { broker, events } = await ownBroker();
    await connect(broker, { reconnect: false });
    broker.dropConnections();
    await expect.poll(() => events().at(-1)).toMatchObject({ event: 'failed', error: { name: 'ConnectionError' } });
  });

  test('no event holds the password', async () => {
    const { broker, events } = await ownBroker();
    const sends = record('send:end');
    const { session } = await startedSession(broker, { username: 'ann', password: 'hunter2' });
    await session.send(queue('orders'), 'text');
    expect([events().length, sends.length]).toEqual([2, 1]);
    expect(JSON.stringify([events(), sends])).not.toContain('hunter2');
  });
});
