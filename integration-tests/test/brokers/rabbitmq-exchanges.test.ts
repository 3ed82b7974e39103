import { exchange, IllegalStateError, InvalidDestinationError, queue, stream, topic } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  bodiesIn,
  bodiesUpToMarker,
  classics,
  errorsOf,
  next,
  open,
  present,
  proxyTo,
  rabbitmq,
  takeBodies,
  uniqueName,
} from '../../src/kit';

describe.each(classics)('$name', (target) => {
  const newExchange = (type = 'topic', key = '') => exchange(uniqueName('shop/é'), key, { declare: { type } });
  const withKey = ({ name, declare }, key) => exchange(name, key, { declare });
  function bound(...bindings) {
    const destination = queue(uniqueName(), { declare: { bindings } });
    onTestFinished(() => target.admin.deleteQueue(destination.name));
    return destination;
  }

  test('a queue is bound to its own exchange, which either side may be the first to declare', async () => {
    const [shop, session] = [newExchange(), await open(target)];
    const orders = bound({ exchange: shop, key: 'order.*' }, { exchange: shop.name, key: 'refund' });
    const consumer = await session.createConsumer(orders);
    for (const key of ['order.eu', 'refund']) await session.send(withKey(shop, key), key);
    await expect(session.send(withKey(shop, 'other'), 'a')).rejects.toMatchObject({ code: 'SEND_RELEASED' });
    expect(await bodiesUpToMarker(session, orders, consumer)).toEqual(['order.eu', 'refund']);
  });

  test('a headers exchange matches properties', async () => {
    const [shop, session] = [newExchange('headers'), await open(target)];
    const matching = { 'x-match': 'all', region: 'eu', size: 2 };
    const consumer = await session.createConsumer(bound({ exchange: shop, arguments: matching }));
    await expect(session.send(shop, 1, { properties: { region: 'eu' } })).rejects.toThrow('unroutable');
    await session.send(shop, 2, { properties: { region: 'eu', size: 2, tags: ['a'], time: new Date() } });
    expect((await next(consumer)).body).toBe(2);
  });

  test('an exchange that exists in another form is a conflict that names both', async () => {
    const [shop, session] = [newExchange('direct'), await open(target)];
    await session.createProducer(shop);
    const other = exchange(shop.name, '', { declare: { type: 'fanout' } });
    for (const use of [
      () => session.createProducer(other),
      () => session.send(other, 1),
      () => session.createConsumer(bound({ exchange: other })),
    ]) {
      const error = await use().catch((error) => error);
      expect(error).toBeInstanceOf(InvalidDestinationError);
      expect(error.message).toMatch(/'fanout'.*'direct'/);
    }
    await expect(session.createConsumer(bound({ exchange: 'no.such' }))).rejects.toThrow('"no.such"');
  });

  test('a topic of another exchange is apart from the one of amq.topic, and keeps its exchange', async () => {
    const [shop, root, session] = [newExchange(), uniqueName(), await open(target)];
    const shipped = topic(`${root}.shipped`, { exchange: shop });
    await session.send(shipped, 'for nobody');
    const all = await session.createConsumer(topic(`${root}.#`, { wildcard: true, exchange: shop.name }));
    await session.send(topic(shipped.name), 'for amq.topic');
    await session.send(shipped, 'published');
    await session.send(exchange(shop.name, shipped.name), 'routed');
    for (const body of ['published', 'routed'])
      expect(await next(all)).toMatchObject({ body, destination: topic(shipped.name, { exchange: shop.name }) });
  });

  test('a subscription records its exchange, and a misspelt one costs it no message', async () => {
    const [name, first, second] = [uniqueName(), await open(target), await open(target)];
    const news = topic(uniqueName(), { exchange: newExchange() });
    const consumer = await first.createSharedDurableConsumer(news, name);
    for (const session of [first, second])
      await expect(session.createSharedDurableConsumer(topic(news.name), name)).rejects.toThrow(IllegalStateError);
    await expect(second.createSharedDurableConsumer(topic(news.name), name)).rejects.toThrow(/shop\/é.*amq\.topic/);
    await consumer.close();
    await first.send(news, 'kept');
    const misspelt = first.createSharedDurableConsumer(topic(news.name, { exchange: 'no.such' }), name);
    await expect(misspelt).rejects.toThrow(InvalidDestinationError);
    const again = await first.createSharedDurableConsumer(news, name);
    expect(await bodiesUpToMarker(first, news, again)).toEqual(['kept']);
    await again.close();
    await first.unsubscribe(name);
  });

  test('an address given as a name is refused', async () => {
    for (const name of ['', 'amq.default']) expect(() => exchange(name, 'orders')).toThrow('use queue(name)');
    const session = await open(target);
    for (const destination of [queue('/queues/orders', { declare: true }), topic('/exchanges/amq.topic/news')]) {
      await expect(session.send(destination, 1)).rejects.toThrow('is an address');
      await expect(session.createConsumer(destination)).rejects.toThrow('is an address');
    }
  });
});

describe.each(present(rabbitmq))('RabbitMQ', (broker) => {
  test('exchanges and bindings are declared again after a reconnect, before anything names them', async () => {
    const [proxy, name, other] = [await proxyTo(broker), uniqueName(), await open(broker)];
    const session = await open(proxy);
    const errors = errorsOf(session.connection);
    const declared = (suffix) => queue(`${name}.${suffix}`, { declare: { bindings: [{ exchange: name }] } });
    await (await session.createProducer(exchange(name, '', { declare: { type: 'fanout' } }))).close();
    await session.send(declared('sent'), 'before');
    const readers = [
      await session.createConsumer(declared('read')),
      await session.createConsumer(topic('a', { exchange: name })),
    ];
    const restored = new Promise((resolve) => session.connection.on('restored', resolve));
    proxy.refuse();
    proxy.cut();
    await broker.admin.withChannel((channel) => channel.deleteExchange(name));
    proxy.heal();
    await restored;
    await other.send(exchange(name), 'after');
    for (const reader of readers) expect(await takeBodies(reader, 1)).toEqual(['after']);
    expect([await bodiesIn(broker, queue(`${name}.sent`)), errors]).toEqual([['before', 'after'], []]);
  });

  test('a stream can be bound, and takes a filter value', async () => {
    const [name, session] = [uniqueName(), await open(broker)];
    const events = stream(name, { offset: 'first', declare: { bindings: [{ exchange: 'amq.direct', key: name }] } });
    onTestFinished(() => broker.admin.deleteQueue(name));
    const consumer = await session.createConsumer(events);
    await session.send(exchange('amq.direct', name), 1, { annotations: { 'x-stream-filter-value': 'eu' } });
    expect((await next(consumer)).annotations).toMatchObject({ 'x-stream-filter-value': 'eu', 'x-stream-offset': 0 });
    await consumer.close();
  });

  test("another user's id fails that send alone", async () => {
    const [orders, session] = [queue(uniqueName(), { declare: true }), await open(broker)];
    const sends = ['awkward', 'test'].map((userId) => session.send(orders, userId, { userId }));
    expect(await Promise.allSettled(sends)).toMatchObject([{ reason: { code: 'SECURITY' } }, { status: 'fulfilled' }]);
  });
});
