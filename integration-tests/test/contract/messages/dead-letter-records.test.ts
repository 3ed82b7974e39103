import { queue } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  backlogWithDeadLetters,
  classics,
  fullJmsBrokers,
  memory,
  newTopic,
  next,
  open,
  quorums,
  targets,
  uniqueName,
} from '../../../src/kit';

describe.each(targets)('$name', (target) => {
  test('a message that the broker dead-letters names its source, though it was delayed before', async () => {
    const { source, deadLetters } = await backlogWithDeadLetters(target, 0);
    const session = await open(target, { acknowledge: 'individual' });
    await session.send(source, 'a', { deliveryDelayMs: 1 });
    await (await next(await session.createConsumer(source))).reject('no such customer');
    const letter = await next(await session.createConsumer(deadLetters));
    expect(letter.deadLetter).toMatchObject({
      reason: target.family === 'artemis' ? 'unknown' : 'rejected',
      source: { kind: 'queue', name: source.name },
      error: target === memory ? 'no such customer' : undefined,
    });

    const again = target.queue();
    await session.send(again, letter, { keepHeaders: true });
    expect((await next(await session.createConsumer(again))).deadLetter).toMatchObject({
      source: { name: source.name },
    });
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test('an expired message says so', async () => {
    const [orders, session, key] = [target.queue(), await open(target), uniqueName()];
    const { expiration } = await session.send(orders, 'a', { timeToLiveMs: 1, properties: { key } });
    await expect.poll(() => Date.now()).toBeGreaterThan(expiration);
    await (await session.createConsumer(orders)).receive({ timeoutMs: 50 });
    const letter = await next(await session.createConsumer(queue('ExpiryQueue'), { selector: `key = '${key}'` }));
    expect(letter.deadLetter).toMatchObject({ reason: 'expired', source: { kind: 'queue', name: orders.name } });
    expect(letter.deadLetter.time).toBeGreaterThanOrEqual(expiration);
  });

  test("a subscription's dead letter names its topic", async () => {
    const [news, session] = [newTopic(), await open(target, { acknowledge: 'individual' })];
    const subscriber = await session.createConsumer(news);
    await session.send(news, 'a');
    await (await next(subscriber)).reject();
    const dead = queue(`${target === memory ? '' : 'DLQ::'}DLQ.${news.name}`);
    expect((await next(await session.createConsumer(dead))).deadLetter.source).toEqual(news);
  });
});

describe.each([...classics, ...quorums])('$name', (target) => {
  const cases = [
    ['expired', { 'x-message-ttl': 1 }],
    ['overflow', { 'x-max-length': 1 }],
    ...(target.queueType === 'quorum' ? [['attempts', { 'x-delivery-limit': 0 }]] : []),
  ];
  test.for(cases)('the reason "%s" is read from what the broker records', async ([reason, limit]) => {
    const [name, session, before] = [uniqueName(), await open(target, { acknowledge: 'individual' }), Date.now()];
    const deadLetterQueue = `${name}.dead`;
    const orders = queue(name, { declare: { ...target.queue().declare, arguments: limit, deadLetterQueue } });
    onTestFinished(async () => void (await Promise.all([name, deadLetterQueue].map(target.admin.deleteQueue))));
    for (const body of ['a', 'b']) await session.send(orders, body);
    if (reason === 'attempts')
      await (await next(await session.createConsumer(orders, { deadLetter: 'broker' }))).retry();
    const { deadLetter } = await next(await session.createConsumer(queue(deadLetterQueue)));
    expect(deadLetter).toMatchObject({ reason, source: { kind: 'queue', name } });
    expect(deadLetter.time).toBeGreaterThanOrEqual(before);
  });
});

test('properties that merely look like those of a dead letter do no harm', async () => {
  const [orders, session] = [memory.queue(), await open(memory)];
  const consumer = await session.createConsumer(orders);
  await session.send(orders, 'a', { properties: { deadLetterReason: 7, deadLetterSource: 'q' } });
  expect((await next(consumer)).deadLetter).toBeUndefined();
  await session.send(orders, 'b', {
    properties: { deadLetterReason: 'new', deadLetterSource: 'q', deadLetterTime: '' },
  });
  expect((await next(consumer)).deadLetter).toEqual({ reason: 'unknown', source: queue('q') });
});
