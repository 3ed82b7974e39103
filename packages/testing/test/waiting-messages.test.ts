import { ConfigurationError, ConnectionFactory, InvalidDestinationError, queue, stream, topic } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, onTestFinished, test } from 'vitest';

const orders = queue('orders', { declare: true });

async function setUp(options) {
  const broker = await startTestBroker(options);
  const session = await new ConnectionFactory({ url: broker.url }).createContext({ acknowledge: 'individual' });
  onTestFinished(() => session.close().then(broker.close));
  return { broker, session, bodiesIn: (source) => broker.messages(source).map(({ body }) => body) };
}

describe.each([{}, { like: 'rabbitmq' }])('broker.messages() with %j', (options) => {
  test('shows what a consumer then reads', async () => {
    const { broker, session } = await setUp(options);
    const headers = { type: 'placed', groupId: 'g', correlationId: 'c', priority: 7, replyTo: queue('replies') };
    await session.send(orders, { id: 7 }, { ...headers, properties: { region: 'eu' }, timeToLiveMs: 60_000 });
    for (const body of ['text', Buffer.from([1]), new Map([['a', 1]]), null]) await session.send(orders, body);
    const waiting = broker.messages('orders');
    expect(waiting).toHaveLength(5);
    expect(waiting[0]).toMatchObject({ ...headers, body: { id: 7 }, properties: { region: 'eu' } });
    const consumer = await session.createConsumer(orders);
    for (const shown of waiting) {
      const message = await consumer.receive();
      expect(shown).toEqual(Object.fromEntries(Object.keys(shown).map((key) => [key, message[key]])));
    }
  });

  test('has the delayed ones last, none that a consumer holds, and only copies', async () => {
    const { broker, session, bodiesIn } = await setUp(options);
    await session.send(orders, 'delayed', { deliveryDelayMs: 60_000 });
    for (const body of ['held', Buffer.from([1])]) await session.send(orders, body);
    await (await session.createConsumer(orders, { prefetch: 0 })).receive();
    bodiesIn(orders)[0].fill(0);
    expect([bodiesIn(orders), broker.depth('orders')]).toEqual([[Buffer.from([1]), 'delayed'], 2]);
  });

  test("applies a destination's format, and gives a body that does not fit it as bytes", async () => {
    const { session, bodiesIn } = await setUp(options);
    for (const text of ['{"id":7}', '{']) await session.send(orders, Buffer.from(text));
    expect(bodiesIn(queue('orders', { format: 'json' }))).toEqual([{ id: 7 }, Buffer.from('{')]);
  });

  test('and the other methods take a queue as well as its name', async () => {
    const { broker, session } = await setUp(options);
    const bills = queue('bills');
    broker.createQueue(bills);
    await session.send(bills, 'a');
    await session.createConsumer(bills, { prefetch: 0 });
    expect([broker.depth(bills), broker.consumerCount(bills)]).toEqual([1, 1]);
    broker.createQueue('spare');
    broker.deleteQueue(queue('spare'));
    expect(() => broker.depth(queue('spare'))).toThrow('no queue "spare"');
    expect(() => broker.depth(topic('news'))).toThrow('not a topic');
  });

  test('refuses a queue that is missing, and what is no queue', async () => {
    const { broker } = await setUp(options);
    for (const missing of ['ordres', queue('ordres'), stream('ordres')])
      expect(() => broker.messages(missing)).toThrow(InvalidDestinationError);
    for (const other of [undefined, null, '', 7, topic('news')])
      expect(() => broker.messages(other)).toThrow(ConfigurationError);
  });
});

test('like RabbitMQ, a queue that no one declares comes from createQueue or autoCreate', async () => {
  const { broker, session, bodiesIn } = await setUp({ like: 'rabbitmq', autoCreate: (name) => name === 'made' });
  await expect(session.createProducer(queue('given'))).rejects.toThrow(InvalidDestinationError);
  broker.createQueue('given');
  for (const name of ['given', 'made']) await session.send(queue(name), name);
  expect([bodiesIn('given'), bodiesIn('made')]).toEqual([['given'], ['made']]);
  await expect(startTestBroker({ like: 'RabbitMQ' })).rejects.toThrow(/"like".*rabbitmq/);
});

test('like RabbitMQ, it is one virtual host under any name, and refuses a second', async () => {
  const { broker, bodiesIn } = await setUp({ like: 'rabbitmq' });
  const open = (vhost) => new ConnectionFactory({ url: broker.url, vhost }).createContext();
  await using shop = await open('shop');
  await shop.send(orders, 'a');
  expect(bodiesIn(orders)).toEqual(['a']);
  await expect(open('billing')).rejects.toThrow('a second virtual host');
});
