import { ConfigurationError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { artemisTarget, bodiesIn, eachBroker, newTopic, next, open } from '../../../src/kit';

const HOUR_MS = 3_600_000;
const keepHeaders = true;

describe.each(eachBroker)('$name', (target) => {
  async function received(options) {
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, { id: 7 }, options);
    return { session, message: await next(await session.createConsumer(orders)) };
  }

  test("a forward keeps the id and headers, whatever the producer's defaults", async () => {
    const headers = { correlationId: 'c', type: 't', groupId: 'g', groupSequence: 3, priority: 7, persistent: false };
    const replyTo = newTopic();
    const { session, message } = await received({ ...headers, replyTo, timeToLiveMs: HOUR_MS, properties: { a: 1 } });
    const archive = target.queue();
    const producer = await session.createProducer(archive, { priority: 1, timeToLiveMs: 1 });
    const { messageId, timestamp, expiration } = message;
    expect(await producer.send(message, { keepHeaders })).toMatchObject({ messageId, timestamp, expiration });
    expect(await next(await session.createConsumer(archive))).toMatchObject({
      ...headers,
      messageId,
      timestamp,
      expiration,
      body: { id: 7 },
      properties: { a: 1 },
      replyTo: { kind: 'topic', name: replyTo.name },
      destination: { name: archive.name },
      deliveryCount: 1,
    });
  });

  test('options replace kept headers, and may delay the forward', async () => {
    const { session, message } = await received({
      type: 'old',
      correlationId: 'c',
      timeToLiveMs: HOUR_MS,
      priority: 9,
    });
    const archive = target.queue();
    const changes = { type: 'new', messageId: 'ID:new', properties: { b: 2 } };
    const options = { ...changes, keepHeaders, timeToLiveMs: 0, deliveryDelayMs: 200 };
    const { deliveryTime } = await session.send(archive, message, options);
    const copy = await next(await session.createConsumer(archive));
    expect(copy).toMatchObject({ ...changes, correlationId: 'c', priority: 9, expiration: 0, deliveryTime });
    expect(Date.now()).toBeGreaterThanOrEqual(deliveryTime);
  });

  test('keepHeaders is refused for a body that is no received message', async () => {
    await expect((await open(target)).send(target.queue(), 'a', { keepHeaders })).rejects.toThrow(ConfigurationError);
  });
});

test.runIf(artemisTarget)('Artemis does not take a forward with the same id for a duplicate', async () => {
  const [orders, session] = [artemisTarget.queue(), await open(artemisTarget, { duplicateDetection: true })];
  await session.send(orders, 'a');
  const consumer = await session.createConsumer(orders);
  const message = await next(consumer);
  await consumer.close();
  await session.send(orders, message, { keepHeaders });
  expect(await bodiesIn(artemisTarget, orders)).toEqual(['a']);
});
