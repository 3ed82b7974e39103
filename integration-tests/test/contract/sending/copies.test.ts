import { randomUUID } from 'node:crypto';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { accepted } from '@rhea-jms/client/amqp/outcomes';
import { decodeMessage } from '@rhea-jms/client/codec/decode-message';
import { encodeMessage } from '@rhea-jms/client/codec/encode-message';
import { ConnectionCore } from '@rhea-jms/client/connection/connection-core';
import { resolveSettings } from '@rhea-jms/client/options/factory-options';
import { compileSelector } from '@rhea-jms/client/selector';
import { prepareCopies, sendDeadLetter, sendRetry } from '@rhea-jms/client/send/copies';
import { earlierAttempts } from '@rhea-jms/client/send/dead-letters';
import { SessionCore } from '@rhea-jms/client/session/session-core';
import { queue, short, stream, topic } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  artemisTarget,
  bodiesIn,
  bodiesUpToMarker,
  classic,
  classics,
  eachBroker,
  fullJmsBrokers,
  memory,
  newTopic,
  next,
  open,
  present,
  quorum,
  targets,
  uniqueName,
} from '../../../src/kit';

const HOUR_MS = 3_600_000;

/** A bare link in place of a consumer, so that the test decides what is copied. */
async function sourceOn({ url }, destination, { factory = {}, acknowledge = 'auto', selector = '', ...more } = {}) {
  const connection = await ConnectionCore.open(resolveSettings({ url, ...factory }), undefined);
  onTestFinished(() => connection.close());
  const session = new SessionCore(connection.runtime, acknowledge);
  await session.open(undefined);
  const { epoch } = connection.runtime.failover;
  const filter = selector ? { text: selector, matches: compileSelector(selector) } : undefined;
  const request = { linkName: randomUUID(), destination, selector: filter, noLocal: false, retries: true, ...more };
  const plan = await epoch.dialect.planSource(request, undefined);
  const amqp = await session.sessionKeeper.in(epoch);
  const link = await amqp.attachReceiver(plan.link);
  const arrived = [];
  link.sink = { delivered: (delivery) => arrived.push(delivery), flowed() {} };
  link.flow(10, false);
  const source = {
    request,
    plan,
    get attached() {
      return link.open;
    },
  };
  async function take(attempts = 1) {
    await expect.poll(() => arrived.length, { interval: 5 }).toBeGreaterThan(0);
    const delivery = arrived.shift();
    delivery.settle(accepted);
    return { bytes: delivery.bytes, source, attempts };
  }
  return { session, source, link, take, dialect: epoch.dialect };
}

const headers = { correlationId: 'c', type: 't', groupId: 'g', priority: 7, timeToLiveMs: HOUR_MS };

describe.each(targets)('$name', (target) => {
  test('a retry comes back after its delay as it was, and counts on', async () => {
    const orders = target.queue();
    const { session, source, take } = await sourceOn(target, orders);
    await prepareCopies(session, source, { delaysMs: [0, 200] });
    await (await open(target)).send(orders, { id: 7 }, { ...headers, properties: { size: short(2) } });
    let original = await take();
    const first = decodeMessage(original.bytes);
    expect(earlierAttempts(first)).toBe(0);
    for (const [at, delayMs] of [200, 0, 200].entries()) {
      const sentAt = Date.now();
      await sendRetry(session, original, delayMs);
      original = await take(at + 2);
      expect(Date.now()).toBeGreaterThanOrEqual(sentAt + delayMs);
      const copy = decodeMessage(original.bytes);
      expect(earlierAttempts(copy)).toBe(at + 1);
      expect(copy.propertyType('size')).toBe('short');
      const same = 'body properties messageId correlationId subject groupId priority to timestamp absoluteExpiryTime';
      for (const name of same.split(' ')) expect(copy[name], name).toEqual(first[name]);
    }
  });

  test('a dead letter says why, does not expire, and starts its count again', async () => {
    const [orders, dead, client] = [target.queue(), target.queue(), await open(target)];
    const { session, source, take } = await sourceOn(target, orders);
    await prepareCopies(session, source, { deadLetter: dead });
    const { messageId, timestamp } = await client.send(orders, 'a', { ...headers, properties: { region: 'EU' } });
    await sendRetry(session, await take(), 1);
    const before = Date.now();
    await sendDeadLetter(session, await take(2), dead, { reason: 'attempts', error: new Error('😀'.repeat(5000)) });

    const letter = await next(await client.createConsumer(dead));
    expect(letter).toMatchObject({ body: 'a', messageId, timestamp, priority: 7, expiration: 0, deliveryCount: 1 });
    const { error, time } = letter.deadLetter;
    expect(letter.deadLetter).toMatchObject({ reason: 'attempts', source: queue(orders.name), attempts: 2 });
    expect(error).toMatch(/^😀{499}.?…$/u);
    expect(time).toBeGreaterThanOrEqual(before);
    expect(earlierAttempts(letter)).toBe(0);
    expect(letter.properties).toEqual({
      region: 'EU',
      deadLetterReason: 'attempts',
      deadLetterError: error,
      deadLetterSource: orders.name,
      deadLetterSourceKind: 'queue',
      deadLetterAttempts: 2,
      deadLetterTime: time,
    });
  });
});

describe.each(eachBroker)('$name', (target) => {
  const named = (durable, shared) => ({ name: uniqueName('a.b'), durable, shared, ordinal: 1 });
  test.for([
    ['a plain', undefined, false],
    ['a durable', named(true, false), true],
    ['a shared', named(false, true), false],
    ["a client's shared", named(false, true), true],
    ['a shared durable', named(true, true), false],
    ["a client's shared durable", named(true, true), true],
  ])('the retry of %s subscription reaches it alone, through its selector', async ([, subscription, identified]) => {
    const [news, client] = [newTopic(), await open(target)];
    const other = await client.createConsumer(news);
    const factory = identified ? { clientId: uniqueName() } : {};
    const { session, source, take } = await sourceOn(target, news, { subscription, factory, selector: 'size = 2' });
    await prepareCopies(session, source, { delaysMs: [0, 1] });
    await client.send(news, 'a', { properties: { size: 2 } });
    await sendRetry(session, await take(), 1);
    await sendRetry(session, await take(), 0);
    const original = await take();
    expect(source.plan.wanted?.(decodeMessage(original.bytes)) ?? true).toBe(true);
    expect(await bodiesUpToMarker(client, news, other)).toEqual(['a']);

    const dead = target.queue();
    await sendDeadLetter(session, original, dead, { reason: 'rejected', error: 'no' });
    const letter = await next(await client.createConsumer(dead));
    expect(letter.deadLetter).toMatchObject({ error: 'no', source: { kind: 'topic', name: news.name } });
    expect(letter.properties.deadLetterSubscription).toBe(subscription?.name);
  });

  test('no retry is sent to a subscription that has gone', async () => {
    const news = newTopic();
    const { session, link, take } = await sourceOn(target, news);
    await (await open(target)).send(news, 'a');
    const original = await take();
    await link.detach();
    await expect(sendRetry(session, original, 1)).rejects.toMatchObject({ code: 'STALE_DELIVERY' });
  });

  test('a body that cannot be decoded is kept, and malformed headers come as bytes', async () => {
    const dead = target.queue();
    const { session, source } = await sourceOn(target, target.queue());
    const { take } = await sourceOn(target, dead);
    const broken = encodeMessage(Buffer.from('{no JSON'), { contentType: 'application/json', messageId: 'ID:1' });
    const truncated = Buffer.from('005373c0ff05a1', 'hex');
    for (const bytes of [broken, truncated])
      await sendDeadLetter(session, { bytes, source, attempts: 1 }, dead, { reason: 'unreadable' });
    expect((await take()).bytes.subarray(-13)).toEqual(broken.subarray(-13));
    expect(decodeMessage((await take()).bytes)).toMatchObject({
      body: truncated,
      properties: { deadLetterReason: 'unreadable' },
    });
    await expect(sendRetry(session, { bytes: truncated, source, attempts: 1 }, 0)).rejects.toThrow('cannot be retried');
  });

  test('a topic, and the source itself, are refused as the place for dead letters', async () => {
    const orders = target.queue();
    const { session, source } = await sourceOn(target, orders);
    await expect(prepareCopies(session, source, { deadLetter: newTopic() })).rejects.toThrow('Use a queue');
    await expect(prepareCopies(session, source, { deadLetter: orders })).rejects.toThrow('that same queue');
  });
});

describe.each(present(...classics, artemisTarget))('$name', (target) => {
  test('the retry of a wildcard subscription reaches it alone', async () => {
    const [prefix, client] = [uniqueName(), await open(target)];
    const pattern = topic(`${prefix}.*.#`, { wildcard: true });
    const other = await client.createConsumer(pattern);
    const { session, source, take } = await sourceOn(target, pattern);
    await prepareCopies(session, source, { delaysMs: [1] });
    await client.send(topic(`${prefix}.a.b`), 'a');
    await sendRetry(session, await take(), 1);
    expect(decodeMessage((await take()).bytes).body).toBe('a');
    expect(await bodiesUpToMarker(client, topic(`${prefix}.a.b`), other)).toEqual(['a']);
  });
});

describe.each(present(classic, artemisTarget))('$name', (target) => {
  test('a missing dead-letter queue and a missing permission show at once, and spare the session', async () => {
    const restricted = { url: target.url.replace('test:test', 'restricted:restricted') };
    const { session, source } = await sourceOn(restricted, target.queue());
    const prepare = (deadLetter) => prepareCopies(session, source, { deadLetter });
    await expect(prepare(queue(uniqueName('missing')))).rejects.toMatchObject({ code: 'INVALID_DESTINATION' });
    await expect(prepare(target.queue('forbidden'))).rejects.toMatchObject({ code: 'SECURITY' });
    expect(source.attached).toBe(true);
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test("copies are part of the session's transaction", async () => {
    const [orders, dead] = [target.queue(), target.queue()];
    const { session, take } = await sourceOn(target, orders, { acknowledge: 'transacted' });
    await (await open(target)).send(orders, 'a');
    const original = await take();
    await sendDeadLetter(session, original, dead, { reason: 'rejected' });
    await sendRetry(session, { ...original, attempts: 5 }, 0);
    await session.acknowledger.rollback();
    expect(await bodiesIn(target, dead)).toEqual([]);
    await sendRetry(session, original, 1);
    await sendDeadLetter(session, original, dead, { reason: 'rejected' });
    await session.acknowledger.commit();
    expect(earlierAttempts(decodeMessage((await take()).bytes))).toBe(1);
    expect(await bodiesIn(target, dead)).toEqual(['a']);
  });

  test('retries are refused with noLocal, whose filter would drop them', async () => {
    const { session, source } = await sourceOn(target, newTopic(), { noLocal: true });
    await expect(prepareCopies(session, source, { delaysMs: [1] })).rejects.toThrow('retries with noLocal');
  });
});

test('observers of sends see the trace context of a copy, and can give one to a copy that has none', async () => {
  const [orders, dead, client] = [memory.queue(), memory.queue(), await open(memory)];
  const { session, take } = await sourceOn(memory, orders);
  const { messageId } = await client.send(orders, 'a', { properties: { traceparent: 'of the sender' } });
  await client.send(orders, 'b');
  const originals = [await take(), await take()];
  const seen = [];
  const observer = (event) => {
    seen.push(event.messageId);
    event.properties.traceparent ??= 'new';
  };
  subscribe('rhea-jms:send:start', observer);
  onTestFinished(() => void unsubscribe('rhea-jms:send:start', observer));
  for (const original of originals) await sendRetry(session, original, 0);
  for (const _ of originals) await sendDeadLetter(session, await take(), dead, { reason: 'attempts' });
  const consumer = await client.createConsumer(dead);
  expect((await next(consumer)).properties.traceparent).toBe('of the sender');
  expect((await next(consumer)).properties.traceparent).toBe('new');
  expect(seen[0]).toBe(messageId);
});

test.runIf(classic)(
  'the ladder does not make a message look returned, and a quorum queue shows a real return',
  async () => {
    for (const target of [classic, quorum]) {
      const [orders, client] = [target.queue(), await open(target, { acknowledge: 'individual' })];
      for (const body of ['returned', 'fresh']) await client.send(orders, body, { deliveryDelayMs: 1 });
      await expect.poll(() => target.admin.depth(orders.name)).toBe(2);
      const consumer = await client.createConsumer(orders, { prefetch: 0 });
      await (await next(consumer)).release();
      await consumer.close();
      const { take, dialect } = await sourceOn(target, orders);
      const wasReturned = async () => dialect.history(decodeMessage((await take()).bytes), false).returned;
      expect([await wasReturned(), await wasReturned()]).toEqual([target.queueType === 'quorum', false]);
    }
  },
);

test.runIf(artemisTarget)('Artemis does not take copies for duplicates', async () => {
  const [orders, dead, factory] = [artemisTarget.queue(), artemisTarget.queue(), { duplicateDetection: true }];
  const { session, take } = await sourceOn(artemisTarget, orders, { factory });
  await (await open(artemisTarget, factory)).send(orders, 'a');
  await sendRetry(session, await take(), 1);
  await sendRetry(session, await take(), 1);
  const original = await take();
  for (const _ of [1, 2]) await sendDeadLetter(session, original, dead, { reason: 'attempts' });
  expect(await bodiesIn(artemisTarget, dead)).toEqual(['a', 'a']);
});

describe.runIf(classic)('RabbitMQ', () => {
  test("takes the copy of another user's message", async () => {
    const orders = classic.queue();
    const restricted = { url: classic.url.replace('test:test', 'restricted:restricted') };
    const { session, take } = await sourceOn(restricted, orders);
    await classic.admin.withChannel(async (channel) => {
      channel.sendToQueue(orders.name, Buffer.from('a'), { userId: 'test', expiration: HOUR_MS });
      await channel.checkQueue(orders.name);
    });
    await sendRetry(session, await take(), 1);
    const copy = decodeMessage((await take()).bytes);
    expect(copy.text()).toBe('a');
    expect(String(copy.annotation('x-opt-rhea-jms-user-id'))).toBe('test');
    expect(copy.absoluteExpiryTime).toBeGreaterThan(Date.now());
  });

  test('refuses retries on a stream', async () => {
    const log = stream(uniqueName(), { declare: true });
    onTestFinished(() => classic.admin.deleteQueue(log.name));
    const { session, source } = await sourceOn(classic, log);
    await expect(prepareCopies(session, source, { delaysMs: [1] })).rejects.toThrow('retries on a stream');
  });
});
