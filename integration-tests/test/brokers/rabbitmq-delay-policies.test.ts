import { exchange, queue, TimeoutError, topic } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  classic,
  errorsOf,
  memoryClassic,
  newVhost,
  next,
  open,
  proxyTo,
  rabbitmq,
  range,
  takeBodies,
  uniqueName,
} from '../../src/kit';

const soon = { deliveryDelayMs: 1 };

describe.runIf(rabbitmq)('a delay on RabbitMQ, with a policy for every queue that sets', () => {
  test('expires: the ladder stays while the client is connected, also after a reconnect', async () => {
    const vhost = await newVhost({ policy: { expires: 1500 } });
    const [orders, proxy] = [classic.queue(), await proxyTo(rabbitmq)];
    const session = await open({ url: `${proxy.url}/${vhost.name}` });
    const consumer = await (await open(vhost)).createConsumer(orders);
    await session.send(orders, 'kept', { deliveryDelayMs: 4000 });
    const restored = new Promise((resolve) => session.connection.on('restored', resolve));
    proxy.cut();
    await restored;
    expect((await next(consumer)).body).toBe('kept');
    expect(await vhost.admin.consumerCount('rhea-jms.delay.undeliverable')).toBe(1);
  });

  test('message-ttl: a message that comes early is reported, and waits again', async () => {
    const session = await open(await newVhost({ policy: { 'message-ttl': 700 } }));
    const [errors, ways] = [errorsOf(session.connection), [classic.queue(), topic('news')]];
    const consumers = await Promise.all(ways.map((each) => session.createConsumer(each)));
    // The levels exist first, since the time that they take would be taken off the delay.
    await Promise.all(ways.map((each) => session.send(each, 'first', soon)));
    await session.send(classic.queue(), 'levels', { deliveryDelayMs: 2000 });
    const timesOf = async (consumer, n) => {
      const { deliveryTime } = await session.send(ways[n], 'delayed', { deliveryDelayMs: 2000 });
      let message = await next(consumer);
      if (message.body === 'first') message = await next(consumer);
      expect(message).toMatchObject({ body: 'delayed', deliveryCount: 1 });
      expect(Date.now()).toBeGreaterThanOrEqual(deliveryTime - 250);
    };
    await Promise.all(consumers.map(timesOf));
    expect(new Set(errors.map(({ code }) => code))).toEqual(new Set(['DELIVERED_EARLY']));
  });

  test('max-length: a full level confirms nothing, and drops nothing', async () => {
    const vhost = await newVhost({ policy: { 'max-length': 3 } });
    const [orders, later] = [classic.queue(), { deliveryDelayMs: 31_000 }];
    await (await open(vhost)).send(orders, 'makes the levels', later);
    const producer = await (await open(vhost, { sendTimeoutMs: 1000 })).createProducer(orders, later);
    let confirmed = 1;
    const sendUntilRefused = async () => {
      for (; confirmed < 20; confirmed++) await producer.send(confirmed);
    };
    await expect(sendUntilRefused()).rejects.toThrow(TimeoutError);
    expect(await vhost.admin.depth('rhea-jms.delay.07')).toBeGreaterThanOrEqual(confirmed);
  });

  test('dead-letter-routing-key: messages reach their topic, exchange and queue', async () => {
    const session = await open(await newVhost({ policy: { 'dead-letter-routing-key': 'dead' } }));
    const bound = queue(uniqueName(), { declare: { bindings: [{ exchange: 'amq.direct', key: 'eu' }] } });
    const ways = [[topic('news')], [topic('sport')], [exchange('amq.direct', 'eu'), bound], [classic.queue()]];
    const consumers = await Promise.all(ways.map(([to, from = to]) => session.createConsumer(from)));
    await Promise.all(ways.map(([to]) => session.send(to, to.name, { deliveryDelayMs: 300 })));
    for (const [n, consumer] of consumers.entries()) expect((await next(consumer)).body).toBe(ways[n][0].name);
  });
});

describe('a due message for an exchange that has no queue for its key', () => {
  test.runIf(rabbitmq)('is kept, and holds up no other key', async () => {
    const vhost = await newVhost();
    const session = await open(vhost);
    const bound = queue(uniqueName(), { declare: { bindings: [{ exchange: 'amq.direct', key: 'eu' }] } });
    const consumer = await session.createConsumer(bound);
    await Promise.all(range(40).map((n) => session.send(exchange('amq.direct', 'unbound'), n, soon)));
    await session.send(exchange('amq.direct', 'eu'), 'routed', soon);
    expect((await next(consumer)).body).toBe('routed');
    const counts = () => vhost.admin.rabbitmqctl('list_queues', '--vhost', vhost.name, 'name', 'messages');
    await expect.poll(counts).toMatch(/^rhea-jms\.delay\.to\.\d\d:amq\.direct\t40$/m);
  });

  // RabbitMQ itself tries again only every three minutes.
  test('goes on when a queue is bound, whether or not its key has a step of its own', async () => {
    const [session, shop] = [await open(memoryClassic), exchange(uniqueName(), '', { declare: { type: 'topic' } })];
    await Promise.all(range(70).map((n) => session.send({ ...shop, routingKey: `order.${n}` }, n, soon)));
    const witness = memoryClassic.queue();
    await session.send(witness, 'they are due', soon);
    await next(await session.createConsumer(witness));
    const bound = queue(uniqueName(), { declare: { bindings: [{ exchange: shop.name, key: 'order.*' }] } });
    const bodies = await takeBodies(await session.createConsumer(bound), 70);
    expect(bodies.sort((one, other) => one - other)).toEqual(range(70));
  });
});
