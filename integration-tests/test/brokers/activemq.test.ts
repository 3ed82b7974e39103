import { InvalidDestinationError, queue, topic, UnsupportedFeatureError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  activemqTarget,
  bodiesUpToMarker,
  failure,
  newTopic,
  next,
  open,
  present,
  proxyTo,
  schedulingActiveMq,
  uniqueName,
} from '../../src/kit';

// The other contract files run on it too, where they use `withActiveMq`.
describe.each(present(activemqTarget))('$name', (target) => {
  test('links have its prefixes, and the application sees plain names', async () => {
    const proxy = await proxyTo(target);
    const [name, session] = [uniqueName(), await open(proxy)];
    const [orders, news] = [queue(name), topic(name)];
    const consumers = [await session.createConsumer(orders), await session.createConsumer(news)] as const;
    await (await session.createProducer(orders)).send('queued', { replyTo: news });
    await (await session.createProducer(news)).send('published', { replyTo: orders });
    const links = proxy.toBroker.ofType('attach');
    const prefixed = new Set([`queue://${name}`, `topic://${name}`]);
    expect(new Set(links.flatMap(({ role, source }) => (role === 'receiver' ? source?.address : [])))).toEqual(
      prefixed,
    );
    expect(links.filter(({ role }) => role === 'sender')).toMatchObject(
      [...prefixed].map((address) => ({ target: { address } })),
    );
    expect(await next(consumers[0])).toMatchObject({ body: 'queued', destination: orders, replyTo: news });
    expect(await next(consumers[1])).toMatchObject({ body: 'published', destination: news, replyTo: orders });
  });

  test('a queue is stored under its plain name, also by an anonymous producer', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, 'a');
    expect(await target.admin.depth(orders.name)).toBe(1);
  });

  test('a name that looks like a prefix stays a name', async () => {
    const [news, session] = [newTopic(), await open(target)];
    const lookalike = { ...queue('x'), name: `topic://${news.name}` };
    const subscriber = await session.createConsumer(news);
    await session.send(lookalike, 'queued');
    expect(await bodiesUpToMarker(session, news, subscriber)).toEqual([]);
    expect(await next(await session.createConsumer(lookalike))).toMatchObject({ destination: lookalike });
  });

  test('a shared consumer is refused, and does not harm a durable subscription of its name', async () => {
    const [news, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
    await (await session.createDurableConsumer(news, 'name')).close();
    await session.send(news, 'backlog');
    await expect(session.createSharedDurableConsumer(newTopic(), 'name')).rejects.toThrow(UnsupportedFeatureError);
    expect((await next(await session.createDurableConsumer(news, 'name'))).body).toBe('backlog');
  });

  test('the refusal of a shared subscription gives a virtual topic that works', async () => {
    const [news, session] = [newTopic(), await open(target)];
    const { message } = await failure(session.createSharedDurableConsumer(news, 'eu.billing'));
    const [, topicName, queueName] = /topic\("(.*)"\).*queue\("(.*)"\)/.exec(message);
    await (await session.createConsumer(queue(queueName))).close();
    await session.send(topic(topicName), 'kept');
    expect((await next(await session.createConsumer(queue(queueName)))).body).toBe('kept');
  });

  test.runIf(!schedulingActiveMq)('with its scheduler off, a delay is refused with that reason', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const calls = [
      session.send(orders, 'a', { deliveryDelayMs: 1000 }),
      session.createProducer(orders, { deliveryDelayMs: 1000 }),
      session.createConsumer(orders, { redelivery: { delaysMs: [1000] } }),
    ];
    for (const error of await Promise.all(calls.map(failure)))
      expect(error).toMatchObject({
        code: 'UNSUPPORTED_FEATURE',
        message: expect.stringContaining('schedulerSupport'),
      });
    expect(await target.admin.depth(orders.name)).toBe(0);
  });

  test.each([
    queue('a,b'),
    queue('a.*'),
    queue('/queue/a'),
    topic('a.>'),
    topic('a?b=c'),
    topic('a.>', { wildcard: true }),
    topic('a.#.b', { wildcard: true }),
  ])('the $kind $name, which it would misread, is refused', async (destination) => {
    const creation = (await open(target)).createConsumer(destination);
    await expect(creation).rejects.toThrow(InvalidDestinationError);
    await expect(creation).rejects.toThrow('ActiveMQ Classic would misread');
  });
});
