import { ConfigurationError, InvalidDestinationError, queue, topic } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  bodiesIn,
  bodiesUpToMarker,
  classics,
  eachBroker,
  memory,
  next,
  open,
  present,
  uniqueName,
} from '../../../src/kit';

const awkward = [
  'a/b',
  '/queues/a',
  'a b ',
  '100%',
  '%2A%2F',
  'größe 注文 😀',
  'a+b&c=d;e',
  'a:b',
  'a..b.',
  `'"\\`,
  '(a)!,>',
];
const patterns = ['*', '#', 'a*b', 'a?b=c'];

describe.each(eachBroker)('$name', (target) => {
  test.each(target.family === 'artemis' ? awkward : [...awkward, ...patterns, 'a::b'])(
    'the queue and topic %j stay text',
    async (text) => {
      const [root, session] = [uniqueName(), await open(target)];
      const [orders, news] = [queue(`${root}.q.${text}`, { declare: true }), topic(`${root}.t.${text}`)];
      const subscriber = await session.createConsumer(news);
      await session.send(topic(`${root}.t.other`), 'for another topic');
      await (await session.createProducer(news)).send('published', { replyTo: orders });
      const message = await next(subscriber);
      expect(message).toMatchObject({ body: 'published', destination: news, replyTo: queue(orders.name) });
      await session.send(orders, 'sent');
      await session.reply(message, 'reply');
      expect(await target.admin.depth(orders.name)).toBe(2);
      expect(await bodiesIn(target, orders)).toEqual(['sent', 'reply']);
    },
  );

  const qualified = target.family === 'artemis' ? [] : ['a::b'];
  test.each([...awkward, ...patterns, ...qualified, 'a\nb'])(
    'the subscription and client id %j stay text',
    async (text) => {
      const [news, clientId, name] = [topic(uniqueName()), uniqueName(text), `${text}.name`];
      for (const session of [await open(target, { clientId }), await open(target)]) {
        const own = session.connection.clientId ? name : `${name}.${clientId}`;
        await (await session.createSharedDurableConsumer(news, own)).close();
        await session.send(news, 'kept');
        const consumer = await session.createSharedDurableConsumer(news, own);
        expect(await bodiesUpToMarker(session, news, consumer)).toEqual(['kept']);
        await consumer.close();
        await session.unsubscribe(own);
        const passing = await session.createSharedConsumer(news, own);
        expect(await bodiesUpToMarker(session, news, passing)).toEqual([]);
      }
    },
  );
});

describe.each(present(memory, ...classics))('$name', (target) => {
  test('a topic named * is not the topic named %2A', async () => {
    const [root, session] = [uniqueName(), await open(target)];
    const subscriber = await session.createConsumer(topic(`${root}.*`));
    await session.send(topic(`${root}.%2A`), 'for another topic');
    expect(await bodiesUpToMarker(session, topic(`${root}.*`), subscriber)).toEqual([]);
  });
});

describe.each(present(artemisTarget))('$name', (target) => {
  test.each([
    ['a::b', undefined],
    ['a:', undefined],
    ['name', uniqueName('a::b')],
  ])('the subscription %j, whose queue would be read as address::queue, is refused', async (name, clientId) => {
    const creation = (await open(target, { clientId })).createSharedDurableConsumer(topic(uniqueName()), name);
    await expect(creation).rejects.toThrow(ConfigurationError);
    await expect(creation).rejects.toThrow('Artemis would misread');
  });

  test.each(patterns)(
    'the name %j, which the broker would read as a pattern or as options, is refused',
    async (text) => {
      const session = await open(target);
      for (const destination of [queue(`a.${text}`), topic(`a.${text}`), topic('a::b')]) {
        await expect(session.createConsumer(destination)).rejects.toThrow(InvalidDestinationError);
        await expect(session.send(destination, 'a')).rejects.toThrow('Artemis would misread');
      }
    },
  );
});

describe.each(classics)('$name', (target) => {
  test('a name may have 255 bytes, and no line break', async () => {
    const session = await open(target);
    const longest = `${uniqueName()}${'é'.repeat(107)}`;
    for (const destination of [queue(longest, { declare: true }), topic(longest)]) {
      const consumer = await session.createConsumer(destination);
      expect(await bodiesUpToMarker(session, destination, consumer)).toEqual([]);
    }
    for (const destination of [queue(`${longest}a`), topic(`${longest}a`), queue('a\nb', { declare: true })]) {
      await expect(session.send(destination, 'a')).rejects.toThrow(InvalidDestinationError);
    }
    await expect(session.createSharedConsumer(topic('a'), longest)).rejects.toThrow('255 bytes');
  });
});
