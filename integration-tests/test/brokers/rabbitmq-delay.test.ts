import {
  exchange,
  InvalidDestinationError,
  queue,
  SecurityError,
  stream,
  topic,
  UnsupportedFeatureError,
} from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  bodiesIn,
  classic,
  memoryClassic,
  newTopic,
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
const DAY_MS = 86_400_000;

describe.runIf(rabbitmq)('a delay on RabbitMQ', () => {
  test('reaches an exchange with its routing key, and a stream', async () => {
    const [name, orders, session] = [uniqueName(), classic.queue(), await open(rabbitmq)];
    const consumer = await session.createConsumer(orders);
    await rabbitmq.admin.withChannel(async (channel) => {
      await channel.assertExchange(name, 'direct');
      await channel.bindQueue(orders.name, name, 'a/key');
    });
    await session.send(exchange(name, 'other'), 'for no queue', soon);
    await session.send(exchange(name, 'a/key'), 'routed', soon);
    const message = await next(consumer);
    expect(message).toMatchObject({ body: 'routed', destination: { kind: 'exchange', name, routingKey: 'a/key' } });
    expect(message.annotation('x-routing-key')).toBe('a/key');

    const log = stream(uniqueName(), { declare: true, offset: 'first' });
    onTestFinished(() => rabbitmq.admin.deleteQueue(log.name));
    await session.send(log, 'logged', soon);
    expect(await takeBodies(await session.createConsumer(log), 1)).toEqual(['logged']);
  });

  test('fails for a destination that is missing, or has gone since the last send', async () => {
    const [orders, session] = [queue(uniqueName()), await open(rabbitmq)];
    await expect(session.send(orders, 'a', soon)).rejects.toThrow(InvalidDestinationError);
    await expect(session.send(exchange(uniqueName(), 'key'), 'a', soon)).rejects.toThrow(InvalidDestinationError);
    await rabbitmq.admin.createQueue(orders.name);
    await session.send(orders, 'b', soon);
    await expect.poll(() => rabbitmq.admin.depth(orders.name)).toBe(1);
    await rabbitmq.admin.deleteQueue(orders.name);
    await expect(session.send(orders, 'c', soon)).rejects.toThrow(orders.name);
    await rabbitmq.admin.createQueue(orders.name);
    await session.send(orders, 'd', soon);
    expect(await takeBodies(await session.createConsumer(orders), 1)).toEqual(['d']);
  });

  test('refuses a lifetime, more than a year, and the temporary queue of another connection', async () => {
    const [orders, session] = [classic.queue(), await open(rabbitmq)];
    for (const options of [{ ...soon, timeToLiveMs: 60_000 }, { deliveryDelayMs: 366 * DAY_MS + 1 }]) {
      await expect(session.createProducer(orders, options)).rejects.toThrow(UnsupportedFeatureError);
      await expect(session.send(orders, 'a', options)).rejects.toThrow(UnsupportedFeatureError);
    }
    const foreign = await (await open(rabbitmq)).createTemporaryQueue();
    await expect(session.send(foreign, 'a', soon)).rejects.toThrow(UnsupportedFeatureError);
    expect(await bodiesIn(rabbitmq, orders)).toEqual([]);
    const own = await session.createTemporaryQueue();
    await session.send(own, 'own', soon);
    expect(await takeBodies(await session.createConsumer(own), 1)).toEqual(['own']);
  });

  test('to more topics than a session has links, and with no subscriber, holds nothing up', async () => {
    const [orders, session] = [classic.queue(), await open(await newVhost())];
    await Promise.all(range(300).map(() => session.send(newTopic(), 'unheard', soon)));
    await session.send(orders, 'behind them', soon);
    expect(await takeBodies(await session.createConsumer(orders), 1)).toEqual(['behind them']);
  });

  test('keeps the order of messages with one delay, though the later ones are longer in leaving', async () => {
    const [orders, session] = [classic.queue(), await open(rabbitmq)];
    const producer = await session.createProducer(orders, { deliveryDelayMs: 4000 });
    await Promise.all(range(1500).map((n) => producer.send(n)));
    expect(await takeBodies(await session.createConsumer(orders), 1500)).toEqual(range(1500));
  });

  test('keeps that order while levels are declared, and while a schema is slow or never answers', async () => {
    const giveUp = new AbortController();
    async function validate(value) {
      if (value === 'stuck') await new Promise(() => {});
      if (value === 0) await afterOthers;
      return { value };
    }
    const session = await open(await newVhost());
    const orders = classic.queue();
    const checked = queue(orders.name, {
      declare: true,
      schema: { '~standard': { version: 1, vendor: 'test', validate } },
    });
    const afterOthers = session.send(orders, 'longer', { deliveryDelayMs: 2000 });
    const stuck = session.send(checked, 'stuck', { deliveryDelayMs: 1000, signal: giveUp.signal });
    const sends = range(100).map((n) => session.send(checked, n, { deliveryDelayMs: 1000 }));
    await afterOthers;
    giveUp.abort();
    await expect(stuck).rejects.toMatchObject({ code: 'ABORTED' });
    await Promise.all(sends);
    const bodies = await takeBodies(await session.createConsumer(queue(orders.name)), 101);
    expect(bodies.filter((body) => body !== 'longer')).toEqual(range(100));
  });

  test('is declared by several connections at once, keeps what a deleted queue was due, and mends itself', async () => {
    const vhost = await newVhost();
    const [orders, doomed] = [classic.queue(), classic.queue()];
    const sessions = await Promise.all(range(3).map(() => open(vhost)));
    await Promise.all(sessions.map((each) => each.send(orders, 'first', { deliveryDelayMs: 900 })));
    const [session] = sessions;
    const consumer = await session.createConsumer(orders);
    await takeBodies(consumer, 3);

    await Promise.all(range(40).map((n) => session.send(doomed, n, { deliveryDelayMs: 1000 })));
    await vhost.admin.deleteQueue(doomed.name);
    const kept = await takeBodies(await session.createConsumer(queue('rhea-jms.delay.undeliverable')), 40);
    expect(kept).toEqual(range(40));

    await vhost.admin.deleteQueue('rhea-jms.delay.00');
    await expect(session.send(orders, 'no level', soon)).rejects.toMatchObject({ code: 'SEND_RELEASED' });
    await session.send(orders, 'mended', soon);
    expect(await takeBodies(consumer, 1)).toEqual(['mended']);

    const long = session.send(orders, 'long', { deliveryDelayMs: DAY_MS }).then(() => 'long');
    const short = session.send(orders, 'short', soon).then(() => 'short');
    expect(await Promise.race([long, short])).toBe('short');
    await long;
  });

  test('has these queues, with these arguments', async () => {
    await (await open(rabbitmq)).send(classic.queue(), 'a', { deliveryDelayMs: 500, priority: 9 });
    const level = (ttl, below) => ({
      'x-queue-type': 'quorum',
      'x-message-ttl': ttl,
      'x-dead-letter-exchange': below,
      'x-dead-letter-strategy': 'at-least-once',
      'x-overflow': 'reject-publish',
    });
    await rabbitmq.admin.withChannel(async (channel) => {
      for (const [name, settings] of [
        ['rhea-jms.delay.00', level(125, 'rhea-jms.delay.due')],
        ['rhea-jms.delay.02.high', level(500, 'rhea-jms.delay.01')],
      ]) {
        expect(await channel.checkQueue(name)).toMatchObject({ queue: name });
        // RabbitMQ refuses this if an argument differs.
        await channel.assertQueue(name, { arguments: settings });
      }
      for (const name of ['undeliverable', 'discard']) await channel.checkQueue(`rhea-jms.delay.${name}`);
    });
  });

  test('leads a message to its destination by these marks', async () => {
    const [session, source, orders] = [
      await open(memoryClassic),
      exchange(uniqueName(), '', { declare: { type: 'topic' } }),
      memoryClassic.queue(),
    ];
    const [news, passing] = [topic('news', { exchange: source }), await session.createTemporaryTopic()];
    const stepped = { step: `rhea-jms.delay.to.19:${source.name} news`, to: source.name };
    const cases = [
      [orders, orders, { queue: orders.name }],
      [news, news, { ...stepped, topic: 'true' }],
      [{ ...source, routingKey: 'news' }, news, stepped],
      [passing, passing, { exchange: 'amq.topic', optional: 'true' }],
    ];
    for (const [to, from, marks] of cases) {
      await using consumer = await session.createConsumer(from);
      await session.send(to, 'a', soon);
      const message = await next(consumer);
      const names = ['queue', 'exchange', 'optional', 'step', 'to', 'topic'];
      expect(
        Object.fromEntries(names.map((name) => [name, message.annotation(`x-opt-rhea-jms-delay-${name}`)])),
      ).toEqual(marks);
    }
  });

  test('to a full queue holds up no other', async () => {
    const vhost = await newVhost();
    const limit = { 'x-max-length': 1, 'x-overflow': 'reject-publish' };
    const [full, orders] = [queue(uniqueName(), { declare: { arguments: limit } }), classic.queue()];
    const session = await open(vhost);
    await Promise.all(range(100).map((n) => session.send(full, n, soon)));
    await session.send(orders, 'behind them', soon);
    expect(await takeBodies(await session.createConsumer(orders), 1)).toEqual(['behind them']);
    await expect.poll(() => vhost.admin.depth(full.name)).toBe(1);
    expect(await vhost.admin.hasQueue(`rhea-jms.delay.for:${full.name}`)).toBe(true);

    await vhost.admin.deleteQueue(full.name);
    await expect(session.send(queue(full.name), 'gone', soon)).rejects.toThrow(InvalidDestinationError);
    await vhost.admin.deleteQueue(`rhea-jms.delay.for:${full.name}`);
    await vhost.admin.createQueue(full.name);
    await session.send(queue(full.name), 'back', soon);
    expect(await takeBodies(await session.createConsumer(queue(full.name)), 1)).toEqual(['back']);
  });

  test('names the permissions that are missing, and leaves the session usable', async () => {
    const vhost = await newVhost({ permissions: ['^test', '^(test|amq)', '^test'] });
    const [orders, session] = [classic.queue(), await open(vhost.limited)];
    const refusal = await session.send(orders, 'a', soon).catch((error) => error);
    expect(refusal).toBeInstanceOf(SecurityError);
    expect(refusal.message).toMatch(/configure, write and read permissions for "\^rhea-jms\\\.delay"/);
    await (await open(vhost)).send(orders, 'declared by another', { deliveryDelayMs: 1 });
    await expect(session.send(orders, 'b', soon)).rejects.toThrow(SecurityError);
    await session.send(orders, 'not delayed');
  });

  test('needs no configure permission once the levels exist, also for a topic', async () => {
    const vhost = await newVhost({ permissions: ['^$', '.*', '.*'] });
    const [news, owner] = [newTopic(), await open(vhost)];
    const consumer = await owner.createConsumer(news);
    await owner.send(classic.queue(), 'makes the levels', soon);
    const session = await open(vhost.limited);
    await Promise.all(range(2).map((n) => session.send(news, n, soon)));
    expect(await takeBodies(consumer, 2)).toEqual(range(2));
  });

  test('checks many queues at once, and a refusal among them fails only its own send', async () => {
    const [queues, forbidden] = [range(20).map(() => classic.queue()), queue(uniqueName('forbidden'))];
    await rabbitmq.admin.createQueue(forbidden.name);
    const proxy = await proxyTo(rabbitmq);
    const session = await open({ url: proxy.url.replace('test:test', 'restricted:restricted') });
    const all = [...queues.slice(0, 10), forbidden, ...queues.slice(10)];
    const outcomes = await Promise.allSettled(all.map((each) => session.send(each, 'a', soon)));
    expect(outcomes.map(({ reason }) => reason?.constructor)).toEqual(
      all.map((each) => (each === forbidden ? SecurityError : undefined)),
    );
    // Credit for replies is the number of requests that are under way.
    expect(Math.max(...proxy.toBroker.ofType('flow').map(({ linkCredit = 0 }) => linkCredit))).toBe(8);
  });

  test('is no way round the write permission of an exchange', async () => {
    const name = uniqueName('forbidden');
    await rabbitmq.admin.withChannel((channel) => channel.assertExchange(name, 'fanout'));
    await (await open(rabbitmq)).send(exchange(name, ''), 'allowed', soon);
    const session = await open({ url: rabbitmq.url.replace('test:test', 'restricted:restricted') });
    await expect(session.send(exchange(name, ''), 'a', soon)).rejects.toThrow(SecurityError);
  });
});
