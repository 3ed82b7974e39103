import { topic } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  bounce,
  connect,
  eagerly,
  failure,
  fill,
  listenForBodies,
  proxyTo,
  range,
  takeDown,
  targets,
  uniqueName,
  watchConnection,
} from '../../src/kit';

const numbers = (bodies) => bodies.map(({ n }) => n);

describe.each(targets)('$name', (target) => {
  async function behindProxy(options?) {
    const proxy = await proxyTo(target);
    const client = await watchConnection(proxy.url, options);
    return { proxy, client, connection: client.connection, orders: target.queue() };
  }

  test('a listener, a pool and a producer carry on as the same objects', async () => {
    const { proxy, client, connection, orders } = await behindProxy();
    const jobs = target.queue();
    const { bodies } = await listenForBodies(connection, orders);
    const pooled = [];
    await connection.createListenerPool(jobs, { onMessage: ({ body }) => void pooled.push(body) });
    const session = await connection.createSession();
    const [bound, anonymous] = [await session.createProducer(orders), await session.createProducer()];
    await connection.start();

    for (let round = 1; round <= 2; round++) {
      await bounce(proxy, client);
      const sent = range(10, round * 10);
      await Promise.all(sent.flatMap((n) => [bound.send({ n }), anonymous.send({ n }, { to: jobs })]));
      await expect.poll(() => numbers(bodies)).toEqual(expect.arrayContaining(sent));
      await expect.poll(() => numbers(pooled)).toEqual(expect.arrayContaining(sent));
    }
    expect(client.interruptions).toMatchObject([{ name: 'ConnectionError' }, { name: 'ConnectionError' }]);
    expect([client.exceptions, connection.state]).toEqual([[], 'started']);
  });

  test.for([100, 0])('pending receives carry on, with prefetch %i', async (prefetch) => {
    const { proxy, client, connection, orders } = await behindProxy({ prefetch });
    const consumer = await (await connection.createSession()).createConsumer(orders);
    await connection.start();
    const pending = [consumer.receive(), consumer.receive({ timeoutMs: 50_000 })];
    await proxy.toBroker.waitFor('flow');
    await bounce(proxy, client);
    await fill(target, orders, 2);
    expect((await Promise.all(pending)).map(({ body }) => body.n)).toEqual([0, 1]);
  });

  const holds = {
    'a paused consumer': async ({ connection }, consumer) => {
      await connection.start();
      await consumer.pause();
      return () => consumer.resume();
    },
    'a stopped connection': async ({ connection }) => {
      await connection.start();
      await connection.stop();
      return () => connection.start();
    },
    'a connection that was stopped while offline': async (client, _, proxy) => {
      await client.connection.start();
      await takeDown(proxy, client);
      await client.connection.stop();
      proxy.heal();
      await client.restored();
      return () => client.connection.start();
    },
    'a connection that was never started':
      async ({ connection }) =>
      () =>
        connection.start(),
  };

  test.for(Object.keys(holds))('%s takes nothing after a reconnect', async (hold) => {
    const { proxy, client, connection, orders } = await behindProxy();
    const { consumer, bodies } = await listenForBodies(connection, orders);
    const lift = await holds[hold](client, consumer, proxy);
    await bounce(proxy, client);
    await fill(target, orders, 5);
    await expect.poll(() => target.admin.depth(orders.name)).toBe(5);
    expect(connection.stats().consumers).toMatchObject([{ credit: 0, received: 0 }]);
    await lift();
    await expect.poll(() => numbers(bodies)).toEqual(range(5));
  });

  test('a paused pool takes nothing after a reconnect', async () => {
    const { proxy, client, connection, orders } = await behindProxy();
    const bodies = [];
    const pool = await connection.createListenerPool(orders, { onMessage: ({ body }) => void bodies.push(body) });
    await connection.start();
    await pool.pause();
    await bounce(proxy, client);
    await fill(target, orders, 5);
    await expect.poll(() => target.admin.depth(orders.name)).toBe(5);
    expect(connection.stats().pools).toMatchObject([{ state: 'paused', credit: 0, received: 0 }]);
    await pool.resume();
    await expect.poll(() => numbers(bodies).sort()).toEqual(range(5));
  });

  test.for(['individual', 'client'])(
    'in %s mode an old acknowledgement is stale, and settles nothing',
    async (acknowledge) => {
      const { proxy, client, connection, orders } = await behindProxy(eagerly);
      await fill(target, orders, 3);
      const consumer = await (await connection.createSession({ acknowledge })).createConsumer(orders);
      await connection.start();
      const old = await consumer.receive();
      await expect.poll(() => connection.stats().consumers[0].buffered).toBe(2);
      await bounce(proxy, client);
      await expect.poll(() => connection.stats().consumers[0].received).toBe(6);

      expect(await failure(old.acknowledge())).toMatchObject({ name: 'StaleDeliveryError' });
      const again = [await consumer.receive(), await consumer.receive(), await consumer.receive()];
      expect(again.map(({ body }) => body.n).sort()).toEqual([0, 1, 2]);
      expect(await consumer.receiveNoWait()).toBeNull();
      expect(proxy.toBroker.ofType('disposition')).toEqual([]);
      for (const message of again) await message.acknowledge();
      await connection.close();
      expect(await target.admin.depth(orders.name)).toBe(0);
    },
  );

  test('a listener that outlasts its connection settles nothing on the next', async () => {
    const { proxy, client, connection, orders } = await behindProxy();
    await fill(target, orders, 1);
    const endings = [];
    const consumer = await (await connection.createSession()).createConsumer(orders);
    consumer.setMessageListener(() => new Promise((end) => endings.push(end)));
    await connection.start();
    await expect.poll(() => endings.length).toBe(1);
    await bounce(proxy, client);
    endings[0]();
    await expect.poll(() => endings.length).toBe(2);
    await connection.createSession();
    expect(proxy.toBroker.ofType('disposition')).toEqual([]);
    endings[1]();
    await proxy.toBroker.waitFor('disposition');
  });

  test('a black hole is found, and the consumer gets what was in it', async () => {
    const { proxy, client, connection, orders } = await behindProxy({ ...eagerly, idleTimeoutMs: 2000 });
    const { bodies } = await listenForBodies(connection, orders);
    await connection.start();
    await proxy.toBroker.waitFor('flow', ({ linkCredit }) => linkCredit > 1);
    void proxy.blackHoleAfter(30, 'toClient');
    await fill(target, orders, 3);
    await client.interrupted();
    proxy.heal();
    await expect.poll(() => numbers(bodies).sort()).toEqual(range(3));
    expect(client.interruptions).toMatchObject([{ message: expect.stringContaining('silent') }]);
  });

  test('a deleted queue closes its consumer, and is reported', async () => {
    const { client, connection, orders } = await behindProxy();
    await listenForBodies(connection, orders);
    await connection.start();
    await target.admin.deleteQueue(orders.name);
    await expect.poll(() => client.exceptions).toMatchObject([{ name: 'InvalidDestinationError' }]);
    expect([connection.stats().consumers, client.interruptions]).toEqual([[], []]);
  });

  test('recover and close need no broker', async () => {
    const { proxy, client, connection, orders } = await behindProxy({
      closeTimeoutMs: 600_000,
      drainTimeoutMs: 600_000,
    });
    await fill(target, orders, 2);
    const session = await connection.createSession({ acknowledge: 'client' });
    const [consumer, producer] = [await session.createConsumer(orders), await session.createProducer(orders)];
    const pool = await connection.createListenerPool(target.queue(), { onMessage() {} });
    const requestor = await session.createRequestor(orders);
    const temporary = await session.createTemporaryQueue();
    await connection.start();
    await consumer.receive();
    await takeDown(proxy, client);
    await session.recover();
    await temporary.delete();
    for (const closable of [consumer, producer, requestor, pool, session, connection]) await closable.close();
    await expect.poll(() => target.admin.depth(orders.name)).toBe(2);
    expect(client.exceptions).toEqual([]);
  });

  test('a temporary queue and topic are made again, with their producers and consumers', async () => {
    const { proxy, client, connection } = await behindProxy();
    const session = await connection.createSession();
    const temporaries = [await session.createTemporaryQueue(), await session.createTemporaryTopic()];
    const oldName = temporaries[0].name;
    const producers = await Promise.all(temporaries.map((destination) => session.createProducer(destination)));
    const consumers = await Promise.all(temporaries.map((destination) => session.createConsumer(destination)));
    await connection.start();
    await bounce(proxy, client);
    expect(temporaries[0].name).not.toBe(oldName);
    for (const producer of producers) await producer.send('after');
    for (const consumer of consumers) expect((await consumer.receive()).body).toBe('after');
    expect(client.exceptions).toEqual([]);
  });

  test('a requestor fails the request whose reply queue was lost, and carries on', async () => {
    const { proxy, client, connection, orders } = await behindProxy();
    const responder = await connect(target);
    const seen = [];
    await responder.createListenerPool(orders, {
      async onMessage(message, { session }) {
        seen.push(message.body);
        if (message.body !== 'ignored') await session.reply(message, `${message.body}!`);
      },
    });
    await responder.start();
    const requestor = await (await connection.createSession()).createRequestor(orders);
    const lost = failure(requestor.request('ignored'));
    await expect.poll(() => seen).toEqual(['ignored']);
    await takeDown(proxy, client);
    expect(await lost).toMatchObject({ name: 'ConnectionError' });
    const offline = requestor.request('offline');
    proxy.heal();
    expect((await offline).body).toBe('offline!');
    expect((await requestor.request('online')).body).toBe('online!');
  });

  test('subscriptions carry on, and a durable one has what was published meanwhile', async () => {
    const { proxy, client, connection } = await behindProxy({ clientId: uniqueName('client') });
    const [news, chat] = [topic(uniqueName('news')), topic(uniqueName('chat'))];
    const session = await connection.createSession();
    const durable = [
      await session.createDurableConsumer(news, 'own'),
      await session.createSharedDurableConsumer(news, 'shared'),
    ];
    const fleeting = [await session.createConsumer(chat), await session.createSharedConsumer(chat, 'fleeting')];
    const publisher = await (await (await connect(target)).createSession()).createProducer(news);
    await connection.start();
    await takeDown(proxy, client);
    await publisher.send('meanwhile');
    proxy.heal();
    await client.restored();
    await publisher.send('after');
    for (const consumer of durable) {
      expect([(await consumer.receive()).body, (await consumer.receive()).body]).toEqual(['meanwhile', 'after']);
    }
    // RabbitMQ rejects a message that meets the old connection's subscription as it ends.
    await expect.poll(() => session.send(chat, 'after')).toBeDefined();
    for (const consumer of fleeting) expect((await consumer.receive()).body).toBe('after');
    expect(client.exceptions).toEqual([]);
  });

  test('a client id that our own half-open connection holds is waited for', async () => {
    const [first, second] = [await proxyTo(target), await proxyTo(target)];
    const client = await watchConnection([first.url, second.url], {
      clientId: uniqueName('client'),
      idleTimeoutMs: 2000,
    });
    first.blackHole();
    first.refuse();
    await expect.poll(() => client.connection.stats().connectionError).toMatch(/client id|container/i);
    first.heal();
    await client.restored();
    expect(client.exceptions).toEqual([]);
  });
});
