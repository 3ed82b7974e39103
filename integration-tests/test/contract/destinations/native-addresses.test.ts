import { exchange, InvalidDestinationError, queue, stream, topic, UnsupportedFeatureError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemis,
  bodiesIn,
  bodiesUpToMarker,
  fullJmsBrokers,
  newTopic,
  next,
  open,
  rabbitmq,
  uniqueName,
} from '../../../src/kit';

describe.each(rabbitmq ? [rabbitmq] : [])('RabbitMQ', (broker) => {
  async function bound(type: string, key: string) {
    const [source, target] = [uniqueName('an exchange/é%'), uniqueName()];
    await broker.admin.withChannel(async (channel) => {
      await channel.assertExchange(source, type);
      await channel.assertQueue(target);
      await channel.bindQueue(target, source, key);
    });
    return { source, target: queue(target) };
  }

  test.each(['eu', 'a/b c%2F#*é', ''])('an exchange routes by the key %j', async (key) => {
    const [{ source, target }, session] = [await bound('direct', key), await open(broker)];
    const destination = exchange(source, key);
    await (await session.createProducer(destination)).send('bound', { replyTo: destination });
    await session.send(destination, 'anonymous');
    await expect(session.send(exchange(source, 'other'), 'lost')).rejects.toMatchObject({ code: 'SEND_RELEASED' });
    const consumer = await session.createConsumer(target);
    expect(await next(consumer)).toMatchObject({ body: 'bound', destination, replyTo: destination });
    expect(await bodiesUpToMarker(session, target, consumer)).toEqual(['anonymous']);
  });

  test('a missing exchange fails, and an exchange cannot be consumed from', async () => {
    const [missing, session] = [exchange(uniqueName(), 'key'), await open(broker)];
    await expect(session.createProducer(missing)).rejects.toThrow(InvalidDestinationError);
    await expect(session.send(missing, 'a')).rejects.toThrow(InvalidDestinationError);
    await expect(session.createConsumer(exchange('amq.direct'))).rejects.toThrow(InvalidDestinationError);
  });

  test('a topic is a routing key of amq.topic, to and from an AMQP 0-9-1 client', async () => {
    const [news, session] = [newTopic(), await open(broker)];
    const subscriber = await session.createConsumer(news);
    await broker.admin.withChannel(async (channel) => {
      const { queue: own } = await channel.assertQueue('', { exclusive: true });
      channel.publish('amq.topic', news.name, Buffer.from('{"a":1}'), { contentType: 'application/json' });
      expect((await next(subscriber)).body).toEqual({ a: 1 });
      await channel.bindQueue(own, 'amq.topic', news.name);
      await session.send(news, { b: 2 });
      expect(await channel.get(own, { noAck: true })).toMatchObject({ content: Buffer.from('{"b":2}') });
    });
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test.each([
    exchange('amq.direct', 'key'),
    stream('events'),
    topic('news', { exchange: 'shop' }),
    queue('orders', { declare: { bindings: [{ exchange: 'shop' }] } }),
  ])('a $kind of RabbitMQ is refused', async (destination) => {
    const session = await open(target);
    await expect(session.send(destination, 'a')).rejects.toThrow(UnsupportedFeatureError);
    await expect(session.createProducer(destination)).rejects.toThrow(UnsupportedFeatureError);
    await expect(session.createConsumer(destination)).rejects.toThrow(UnsupportedFeatureError);
  });
});

describe.each(artemis ? [artemis] : [])('Artemis', (broker) => {
  async function twoQueuesOn(routingType: string) {
    const [address, ...names] = [uniqueName(), uniqueName(), uniqueName()];
    for (const name of names) {
      const settings = { name, address, 'routing-type': routingType, 'auto-create-address': true };
      await broker.admin.manage('broker', 'createQueue', JSON.stringify(settings), true);
    }
    return { address, first: queue(`${address}::${names[0]}`), second: queue(`${address}::${names[1]}`) };
  }

  test.each(['ANYCAST', 'MULTICAST'])('address::queue sends to and reads one queue of an %s address', async (type) => {
    const [{ first, second }, session] = [await twoQueuesOn(type), await open(broker)];
    await (await session.createProducer(first)).send('bound');
    await session.send(first, 'anonymous');
    expect([await bodiesIn(broker, first), await bodiesIn(broker, second)]).toEqual([['bound', 'anonymous'], []]);
  });

  test('a send to a topic, and one to a queue of it, each reach only their own', async () => {
    const [{ address, first, second }, session] = [await twoQueuesOn('MULTICAST'), await open(broker)];
    for (const [to, body] of [
      [topic(address), 1],
      [first, 2],
      [second, 3],
      [topic(address), 4],
    ])
      await session.send(to, body);
    expect([await bodiesIn(broker, first), await bodiesIn(broker, second)]).toEqual([
      [1, 2, 4],
      [1, 3, 4],
    ]);
  });

  test('address::queue is made on first use, and is a queue as a reply-to on a topic', async () => {
    const [replyTo, news, session] = [queue(`${uniqueName()}::${uniqueName()}`), newTopic(), await open(broker)];
    const subscriber = await session.createConsumer(news);
    await session.send(news, 'request', { replyTo });
    await session.reply(await next(subscriber), 'reply');
    expect(await bodiesIn(broker, replyTo)).toEqual(['reply']);
  });

  test('each queue of a multicast address gets what is published to the topic', async () => {
    const [{ address, first, second }, session] = [await twoQueuesOn('MULTICAST'), await open(broker)];
    await session.send(topic(address), 'for both');
    for (const source of [first, second]) {
      expect(await next(await session.createConsumer(source))).toMatchObject({
        body: 'for both',
        destination: topic(address),
      });
    }
  });

  test('the queues of an anycast address split what is sent to it', async () => {
    const [{ address, first, second }, session] = [await twoQueuesOn('ANYCAST'), await open(broker)];
    for (const body of [1, 2]) await session.send(queue(address), body);
    expect([await bodiesIn(broker, first), await bodiesIn(broker, second)].sort()).toEqual([[1], [2]]);
  });
});
