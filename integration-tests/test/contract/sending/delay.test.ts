import { describe, expect, test } from 'vitest';
import { eachBroker, newTopic, next, open, range, take, takeBodies, targets } from '../../../src/kit';

const YEAR_MS = 365 * 86_400_000;

describe.each(targets)('$name', (target) => {
  test('delayed messages come in the order that they are due, and none early', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const consumer = await session.createConsumer(orders);
    const producer = await session.createProducer(orders);
    // The first use declares what the delays need.
    await producer.send('in a year', { deliveryDelayMs: YEAR_MS });
    const delays = [1630, 1, 870];
    const sent = await Promise.all(delays.map((delay) => producer.send(delay, { deliveryDelayMs: delay })));
    for (const delay of [1, 870, 1630]) {
      const message = await next(consumer);
      const { timestamp } = sent[delays.indexOf(delay)];
      expect(message).toMatchObject({ body: delay, deliveryTime: timestamp + delay });
      expect(Date.now()).toBeGreaterThanOrEqual(message.deliveryTime);
    }
  });

  test('a delayed message is as it was sent, and no dead letter', async () => {
    const [orders, session] = [target.queue('an/odd name%'), await open(target)];
    const options = { correlationId: 'c', type: 't', groupId: 'g', priority: 8, properties: { region: 'EU' } };
    const { messageId, timestamp } = await session.send(orders, { id: 7 }, { ...options, deliveryDelayMs: 300 });
    const message = await next(await session.createConsumer(orders));
    expect(message).toMatchObject({ ...options, body: { id: 7 }, messageId, timestamp, persistent: true });
    expect(message.properties).toEqual(options.properties);
    expect(message.destination).toMatchObject({ kind: 'queue', name: orders.name });
    expect(message.deadLetter).toBeUndefined();
  });
});

describe.each(eachBroker)('$name', (target) => {
  test('every subscriber of a topic gets a delayed message once', async () => {
    const [news, session] = [newTopic(), await open(target)];
    const subscribers = [await session.createConsumer(news), await session.createConsumer(news)];
    await session.send(news, 'late', { deliveryDelayMs: 200 });
    await session.send(news, 'last', { deliveryDelayMs: 700 });
    for (const subscriber of subscribers) {
      const [late, last] = await take(subscriber, 2);
      expect([late.body, last.body]).toEqual(['late', 'last']);
      expect(late.destination).toMatchObject({ kind: 'topic', name: news.name });
    }
  });

  test("a producer's delay is a default, which a send can lift", async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const producer = await session.createProducer(orders, { deliveryDelayMs: 3_600_000 });
    await producer.send('in an hour');
    await producer.send('now', { deliveryDelayMs: 0 });
    expect(await takeBodies(await session.createConsumer(orders), 1)).toEqual(['now']);
  });

  test('closing waits for delayed sends, and they outlive their connection', async () => {
    const [orders, sender] = [target.queue(), await open(target)];
    const sends = range(20).map((n) => sender.send(orders, n, { deliveryDelayMs: 200 }));
    await sender.close();
    await Promise.all(sends);
    const bodies = await takeBodies(await (await open(target)).createConsumer(orders), 20);
    expect(new Set(bodies)).toEqual(new Set(range(20)));
  });
});
