import {
  ConfigurationError,
  exchange,
  IllegalStateError,
  InvalidDestinationError,
  queue,
  ResourceAllocationError,
  SecurityError,
} from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, test } from 'vitest';
import {
  accounts,
  artemisTarget,
  bodiesIn,
  bodiesUpToMarker,
  classic,
  classics,
  eachBroker,
  eagerly,
  fullJmsBrokers,
  newTopic,
  next,
  open,
  present,
  quorums,
  range,
  take,
  takeBodies,
  targets,
  uniqueName,
  urlFor,
} from '../../../src/kit';

const HOUR_MS = 3_600_000;
const untilPast = (time: number) => expect.poll(Date.now).toBeGreaterThan(time);

describe.each(targets)('$name', (target) => {
  test("a send's options beat its producer's, which beat the defaults and a forwarded message's", async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const consumer = await session.createConsumer(orders);
    const plain = await session.createProducer(orders);
    const tuned = await session.createProducer(orders, { persistent: false, priority: 2, timeToLiveMs: HOUR_MS });
    const trip = async (sending: Promise<unknown>) => {
      await sending;
      const message = await next(consumer);
      const { persistent, priority, expiration, timestamp, deliveryTime } = message;
      return {
        message,
        headers: [persistent, priority, expiration && expiration - timestamp, deliveryTime - timestamp],
      };
    };
    expect((await trip(plain.send('a'))).headers).toEqual([true, 4, 0, 0]);
    expect((await trip(tuned.send('b', { persistent: true, priority: 0, timeToLiveMs: 0 }))).headers).toEqual([
      true,
      0,
      0,
      0,
    ]);
    const { message, headers } = await trip(tuned.send('c'));
    expect(headers).toEqual([false, 2, HOUR_MS, 0]);
    expect((await trip(plain.send(message))).headers).toEqual([true, 4, 0, 0]);
  });

  test('the result has what the consumer reads, timed from the call', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const producer = await session.createProducer(orders);
    const before = Date.now();
    const sending = [
      producer.send(1, { timeToLiveMs: HOUR_MS }),
      producer.send(2),
      session.send(orders, 3, { messageId: 'own' }),
    ];
    const after = Date.now();
    const results = await Promise.all(sending);
    expect(results.map(({ expiration, timestamp }) => expiration && expiration - timestamp)).toEqual([HOUR_MS, 0, 0]);
    expect(new Set(results.map(({ messageId }) => messageId)).size).toBe(3);
    const messages = await take(await session.createConsumer(orders), 3);
    for (const [at, { destination, ...headers }] of results.entries()) {
      expect(destination).toBe(orders);
      expect(headers.messageId).toMatch(/^ID:/);
      expect([headers.timestamp >= before, headers.timestamp <= after]).toEqual([true, true]);
      expect(messages[at]).toMatchObject({ ...headers, destination: queue(orders.name) });
    }
  });

  test('thousands of sends that are not awaited are all confirmed, and arrive in order', async () => {
    const [orders, session] = [target.queue(), await open(target, { prefetch: 1000 })];
    const producer = await session.createProducer(orders);
    await Promise.all(range(5000).map((n) => producer.send(n)));
    expect(await takeBodies(await session.createConsumer(orders), 5000)).toEqual(range(5000));
  });

  test('a message that expires on the broker or in the buffer is not delivered', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, 'expires on the broker', { timeToLiveMs: 20 });
    // RabbitMQ counts a lifetime from the message's arrival.
    await untilPast(Date.now() + 20);
    const consumer = await session.createConsumer(orders, eagerly);
    await session.send(orders, 'lasts', { timeToLiveMs: HOUR_MS });
    expect((await next(consumer)).body).toBe('lasts');
    // On a slow machine it can expire before it arrives, so each attempt lives longer.
    for (let timeToLiveMs = 100; !session.connection.stats().consumers[0]?.buffered; timeToLiveMs *= 2) {
      await untilPast((await session.send(orders, 'expires here', { timeToLiveMs })).expiration);
      // Its lifetime here counts from its arrival.
      await untilPast(Date.now() + timeToLiveMs);
    }
    expect(await bodiesUpToMarker(session, orders, consumer)).toEqual([]);
  });
});

describe.each(eachBroker)('$name', (target) => {
  test.each(['producer', 'session', 'connection'] as const)('closing the %s waits for its sends', async (closed) => {
    const [orders, { connection }] = [target.queue(), await open(target)];
    const session = await connection.createSession();
    const producer = await session.createProducer(orders);
    let confirmed = 0;
    for (const n of range(500)) void producer.send(n).then(() => confirmed++);
    await { producer, session, connection }[closed].close();
    expect(confirmed).toBe(500);
    await expect(producer.send('late')).rejects.toThrow(IllegalStateError);
    expect(await bodiesIn(target, orders)).toEqual(range(500));
  });

  test('a body and its options may be changed as soon as the call returns', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const [json, bytes, options] = [{ n: 0 }, Buffer.alloc(1), { properties: { n: 0 } }];
    const sends = range(2).flatMap((n) => {
      json.n = bytes[0] = options.properties.n = n;
      return [session.send(orders, json, options), session.send(orders, bytes, options)];
    });
    await Promise.all(sends);
    expect(await take(await session.createConsumer(orders), 4)).toMatchObject(
      range(2).flatMap((n) => [{ n }, Buffer.of(n)].map((body) => ({ body, properties: { n } }))),
    );
  });

  test('an anonymous producer needs a destination for each send, and a bound one refuses it', async () => {
    const [orders, news, session] = [target.queue(), newTopic(), await open(target)];
    const [anonymous, bound] = [await session.createProducer(), await session.createProducer(orders)];
    await expect(anonymous.send('lost')).rejects.toThrow(InvalidDestinationError);
    await expect(bound.send('lost', { to: news })).rejects.toThrow(ConfigurationError);
    const subscriber = await session.createConsumer(news);
    await Promise.all([anonymous.send('queued', { to: orders }), anonymous.send('published', { to: news })]);
    expect(await bodiesIn(target, orders)).toEqual(['queued']);
    expect(await bodiesUpToMarker(session, news, subscriber)).toEqual(['published']);
  });

  test('a higher priority overtakes a lower one in a backlog, and must be one that the broker has', async () => {
    const declare = target.family === 'rabbitmq' ? { arguments: { 'x-max-priority': 9 } } : true;
    const [orders, session] = [target.queue('priority', { declare }), await open(target)];
    for (const priority of [0, 4, 9, 5]) await session.send(orders, priority, { priority });
    for (const priority of [-1, target.family === 'rabbitmq' ? 256 : 10, 1.5]) {
      await expect(session.send(orders, priority, { priority })).rejects.toThrow(ConfigurationError);
    }
    expect(await takeBodies(await session.createConsumer(orders), 4)).toEqual([9, 5, 4, 0]);
  });

  test('the buffer is not reordered', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const consumer = await session.createConsumer(orders, eagerly);
    for (const [at, priority] of [0, 9].entries()) {
      await session.send(orders, priority, { priority });
      await expect.poll(() => session.connection.stats().consumers[0]?.buffered).toBe(at + 1);
    }
    expect(await takeBodies(consumer, 2)).toEqual([0, 9]);
  });

  test('a message over maxMessageBytes is refused, and the next one goes', async () => {
    const [orders, session] = [target.queue(), await open(target, { maxMessageBytes: 10_000 })];
    await expect(session.send(orders, Buffer.alloc(10_000))).rejects.toMatchObject({ code: 'MESSAGE_TOO_LARGE' });
    await session.send(orders, 'small');
    expect(await bodiesIn(target, orders)).toEqual(['small']);
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test('in a transaction too, expiry is timed from the send', async () => {
    const [orders, session] = [target.queue(), await open(target, { acknowledge: 'transacted' })];
    const { timestamp } = await session.send(orders, 'a', { timeToLiveMs: HOUR_MS });
    await untilPast(timestamp + 5);
    await session.commit();
    expect((await next(await session.createConsumer(orders))).expiration).toBe(timestamp + HOUR_MS);
  });

  test("a group's messages go to one consumer", async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const consumers = [await session.createConsumer(orders), await session.createConsumer(orders)];
    const handlers = new Map<string | undefined, number[]>();
    for (const [at, consumer] of consumers.entries()) {
      consumer.setMessageListener(({ groupId }) => void handlers.set(groupId, [...(handlers.get(groupId) ?? []), at]));
    }
    for (const n of range(30)) await session.send(orders, n, { groupId: `group ${n % 3}` });
    await expect.poll(() => [...handlers.values()].flat().length).toBe(30);
    expect([...handlers.values()].map((list) => new Set(list).size)).toEqual([1, 1, 1]);
  });
});

describe.each([...classics, ...quorums])('$name', (target) => {
  test('an unroutable send and one to a full queue fail, each in its own way', async () => {
    const session = await open(target);
    const limit = { 'x-max-length': 1, 'x-overflow': 'reject-publish' };
    const full = await session.createProducer(
      queue(uniqueName(), { declare: { ...target.queue().declare, arguments: limit } }),
    );
    const overfill = async () => {
      for (const n of range(50)) await full.send(n);
    };
    await expect(overfill()).rejects.toMatchObject({ code: 'SEND_REJECTED' });
    for (const nowhere of [exchange('amq.direct', uniqueName()), queue(uniqueName())]) {
      await expect(session.send(nowhere, 'a')).rejects.toMatchObject({
        code: 'SEND_RELEASED',
        message: expect.stringContaining('unroutable'),
      });
    }
  });
});

describe.each(classics)('$name', (target) => {
  test("a message over the broker's limit is refused, and its session lives", async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const producer = await session.createProducer(orders);
    const huge = Buffer.alloc(17 * 1024 * 1024);
    const outcomes = await Promise.allSettled([producer.send('a'), producer.send(huge), producer.send('b')]);
    expect(outcomes).toMatchObject([
      { status: 'fulfilled' },
      { reason: { code: 'MESSAGE_TOO_LARGE' } },
      { status: 'fulfilled' },
    ]);
    await expect(session.send(orders, huge)).rejects.toMatchObject({ code: 'MESSAGE_TOO_LARGE' });
    expect(await bodiesIn(target, orders)).toEqual(['a', 'b']);
  });
});

test("a message over the in-memory broker's limit is refused", async () => {
  await using broker = await startTestBroker({ maxMessageBytes: 1000 });
  await using session = await open(broker);
  await expect(session.send(queue('q'), Buffer.alloc(1000))).rejects.toMatchObject({ code: 'MESSAGE_TOO_LARGE' });
});

describe.each(present(artemisTarget))('$name', (target) => {
  test('a full address rejects sends, and takes them again once it has room', async () => {
    const [orders, session] = [target.queue('full'), await open(target)];
    const producer = await session.createProducer(orders);
    let confirmed = 0;
    const overfill = async () => {
      for (; confirmed < 20; confirmed++) await producer.send(Buffer.alloc(50_000));
    };
    await expect(overfill()).rejects.toThrow(ResourceAllocationError);
    const consumer = await session.createConsumer(orders);
    await take(consumer, confirmed);
    await expect.poll(() => producer.send('again').then(() => true)).toBe(true);
    expect((await next(consumer)).body).toBe('again');
  });

  test('a send to a blocked address waits, times out, and says why', async () => {
    const [orders, filler] = [target.queue('block'), await open(target)];
    await filler.send(orders, Buffer.alloc(90_000));
    await filler.send(orders, Buffer.alloc(90_000));
    const producer = await (await open(target, { sendTimeoutMs: 200 })).createProducer(orders);
    await expect(producer.send('a')).rejects.toMatchObject({
      code: 'TIMEOUT',
      message: expect.stringContaining('no credit'),
    });
  });

  test('an expired message can be read from the expiry queue', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const { messageId, expiration } = await session.send(orders, 'expired', { timeToLiveMs: 1 });
    await untilPast(expiration);
    expect(await bodiesIn(target, orders)).toEqual([]);
    const expired = await session.createConsumer(queue('ExpiryQueue'), { selector: `JMSMessageID = '${messageId}'` });
    expect(await next(expired)).toMatchObject({ body: 'expired', expiration: 0 });
  });

  test('a send to a queue that is missing, and is not made on first use, fails', async () => {
    const [missing, session] = [target.queue('missing'), await open(target)];
    await expect(session.createProducer(missing)).rejects.toThrow(InvalidDestinationError);
    await expect(session.send(missing, 'a')).rejects.toMatchObject({ message: expect.stringContaining(missing.name) });
    await session.send(target.queue(), 'the session goes on');
  });
});

describe.each(present(classic, artemisTarget))('$name', (target) => {
  test('a send with no permission is a SecurityError, and the connection goes on', async () => {
    const forbidden = newTopic('forbidden');
    const destination = target.family === 'rabbitmq' ? target.queue('forbidden') : forbidden;
    const session = await open({ url: urlFor({ host: '127.0.0.1', port: target.port }, accounts.restricted) });
    await expect(session.send(destination, 'a')).rejects.toThrow(SecurityError);
    await (await session.connection.createSession()).send(target.queue(), 'allowed');
  });
});
