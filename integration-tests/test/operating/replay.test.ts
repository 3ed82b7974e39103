import { queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, test } from 'vitest';
import {
  backlog,
  backlogWithDeadLetters,
  bodiesUpToMarker,
  classic,
  classics,
  connect,
  eachBroker,
  errorsOf,
  fullJmsBrokers,
  newTopic,
  next,
  numbersOf,
  open,
  present,
  proxyTo,
  quorums,
  range,
  remainder,
  schedulingActiveMq,
  targets,
  uniqueName,
} from '../../src/kit';
import { deathOf, withDeadLetters } from './dead-letters';

const untilDepth = (admin, name, depth) =>
  expect.poll(() => admin.info(queue(name)).catch(() => undefined)).toMatchObject({ depth });

describe.each(targets)('$name', (target) => {
  test('replay takes the selected messages, up to max, and leaves the others in their order', async () => {
    const { admin, dead, orders, numbersIn } = await withDeadLetters(target, 10);
    expect(await admin.replay(dead, { selector: "deadLetterError LIKE '%time%'", max: 3 })).toBe(3);
    expect(await admin.replay(dead, { max: 1 })).toBe(1);
    expect([await numbersIn(orders), await numbersIn(dead)]).toEqual([
      [1, 3, 5, 0],
      [2, 4, 6, 7, 8, 9],
    ]);
  });

  test("the broker's own dead letter comes back with its id and headers, and a fresh count", async () => {
    const { source, dead } = await backlogWithDeadLetters(target, 0);
    const session = await open(target, { acknowledge: 'individual' });
    const headers = { correlationId: 'c', type: 't', priority: 7, properties: { size: 2 } };
    const { messageId, timestamp } = await session.send(source, { id: 7 }, headers);
    const consumer = await session.createConsumer(source);
    await (await next(consumer)).retry();
    await (await next(consumer)).reject();
    const admin = await createAdmin(session.connection);
    await expect.poll(() => target.admin.depth(dead).catch(() => 0)).toBe(1);
    expect(await admin.replay(queue(dead))).toBe(1);
    const again = await next(consumer);
    expect(again).toMatchObject({
      ...headers,
      messageId,
      timestamp,
      body: { id: 7 },
      destination: { name: source.name },
    });
    expect(again).toMatchObject({ deliveryCount: 1, redelivered: false, deadLetter: undefined });
    expect(again.properties).toEqual({ size: 2 });
    await expect.poll(() => target.admin.depth(dead)).toBe(0);
  });
});

describe.each(present(...eachBroker, schedulingActiveMq))('$name', (target) => {
  test.for([undefined, 'n < 10'])(
    'replay ends though the messages come straight back (selector: %s)',
    async (selector) => {
      const { admin, dead, orders, numbersIn } = await withDeadLetters(target, 200);
      const session = await open(target);
      const failed = [];
      (await session.createConsumer(orders)).setMessageListener(async (message) => {
        await session.send(dead, message, { keepHeaders: true, priority: 9, properties: deathOf(orders, 0) });
        failed.push(message.body.n);
      });
      const count = selector ? 10 : 200;
      expect(await admin.replay(dead, { selector })).toBe(count);
      await expect.poll(() => failed).toEqual(range(count));
      expect((await numbersIn(dead)).sort((a, b) => a - b)).toEqual(range(200));
    },
  );

  test('a replay that is cut off half way loses nothing', async () => {
    const { admin, dead, orders, numbersIn } = await withDeadLetters(target, 400);
    const proxy = await proxyTo(target);
    const connection = await connect(proxy, { reconnect: false });
    errorsOf(connection);
    const onProgress = (done) => done > 100 && setTimeout(() => proxy.cut(), 3);
    await expect((await createAdmin(connection)).replay(dead, { onProgress })).rejects.toThrow(
      /stopped when \d+ were replayed/,
    );
    await expect.poll(() => target.admin.consumerCount(dead.name)).toBe(0);
    await admin.replay(dead);
    expect(new Set(await numbersIn(orders))).toEqual(new Set(range(400)));
  });

  test('what has nowhere to go stays, and the rest is replayed', async () => {
    const { admin, dead, orders, numbersIn } = await withDeadLetters(target, 0);
    const session = await open(target);
    const fromTopic = { ...deathOf(newTopic(), 0), deadLetterSourceKind: 'topic' };
    const gone = { ...fromTopic, deadLetterSubscriptionQueue: `${uniqueName()}::${uniqueName()}` };
    for (const [n, properties] of [{}, fromTopic, gone, deathOf(orders, 3)].entries())
      await session.send(dead, { n }, { properties });
    await expect(admin.replay(dead)).rejects.toThrow(/1 were replayed and 3 could not be.+where it came from.+"to"/);
    expect([await numbersIn(orders), await numbersIn(dead)]).toEqual([[3], [0, 1, 2]]);
    expect(await admin.replay(dead, { to: orders })).toBe(3);
  });
});

describe.each(eachBroker)('$name', (target) => {
  test('one message is replayed with a new body of its old kind, and all else kept', async () => {
    const { admin, dead, orders } = await withDeadLetters(target, 0);
    const session = await open(target);
    const headers = { correlationId: 'c', type: 't', priority: 7, groupId: 'g' };
    const cases = [
      [{ total: 'x' }, '{"total": 7}', { kind: 'json', body: { total: 7 } }],
      [{ total: 'x' }, { total: 8 }, { kind: 'json', body: { total: 8 } }],
      ['old', '{"a": 1}', { kind: 'text', body: '{"a": 1}' }],
      [Buffer.from('old'), 'né', { kind: 'bytes', body: Buffer.from('né') }],
    ];
    for (const [n, [old]] of cases.entries())
      await session.send(dead, old, { ...headers, messageId: `ID:${n}`, properties: { n, ...deathOf(orders, n) } });
    await expect(admin.replay(dead, { body: 'x' })).rejects.toThrow('"id"');
    await expect(admin.replay(dead, { id: 'ID:0', body: '{oops' })).rejects.toThrow('new body is not');
    for (const [n, [, body, expected]] of [...cases.entries()].reverse()) {
      expect(await admin.replay(dead, { id: `ID:${n}`, body })).toBe(1);
      const [mended] = await admin.peek(orders, { id: `ID:${n}` });
      expect(mended).toMatchObject({ ...headers, ...expected });
      expect(mended.properties).toEqual({ n });
      expect((await admin.info(dead)).depth).toBe(n);
    }
  });
});

describe.each([...classics, ...quorums])('$name', (target) => {
  test('a dead letter that came through a wait queue goes to the queue that rejected it', async () => {
    const { admin, dead } = await withDeadLetters(target, 0);
    const leadingTo = ({ name }, more = {}) => {
      const route = { 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': name, ...more };
      return queue(uniqueName(), { declare: { type: target.queueType, arguments: route } });
    };
    const wait = await backlog(target, 0, leadingTo(dead, { 'x-message-ttl': 1 }));
    const work = await backlog(target, 2, leadingTo(wait));
    const consumer = await (await open(target, { acknowledge: 'individual' })).createConsumer(work);
    for (const _ of range(2)) await (await next(consumer)).reject();
    await untilDepth(admin, dead.name, 2);
    expect(await admin.replay(dead, { max: 1 })).toBe(1);
    // On a quorum queue, these put a copy in its place.
    for (const _ of range(3)) await admin.peek(dead);
    expect(await admin.replay(dead)).toBe(1);
    expect(numbersOf([await next(consumer), await next(consumer)])).toEqual([0, 1]);
    expect((await admin.info(dead)).depth).toBe(0);
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test("the broker's dead letter of a subscription goes to that subscription alone", async () => {
    const [news, session] = [newTopic(), await open(target, { acknowledge: 'individual' })];
    const failing = await session.createSharedDurableConsumer(news, uniqueName());
    const other = await session.createConsumer(news);
    await session.send(news, 'a');
    await (await next(failing)).reject();
    const admin = await createAdmin(session.connection);
    await untilDepth(admin, `DLQ.${news.name}`, 1);
    expect(await admin.replay(queue(`DLQ.${news.name}`))).toBe(1);
    expect((await next(failing)).body).toBe('a');
    expect(await bodiesUpToMarker(session, news, other)).toEqual(['a']);
  });

  test('an expired message does not expire again', async () => {
    const { admin, orders } = await withDeadLetters(target, 0);
    const [session, key] = [await open(target), uniqueName()];
    const { expiration } = await session.send(orders, 'a', { timeToLiveMs: 1, properties: { key } });
    await expect.poll(() => Date.now()).toBeGreaterThan(expiration);
    const consumer = await session.createConsumer(orders);
    await expect.poll(() => admin.replay(queue('ExpiryQueue'), { selector: `key = '${key}'` })).toBe(1);
    expect(await next(consumer)).toMatchObject({ body: 'a', expiration: 0 });
  });
});

test.runIf(classic)('a message whose copy is refused stays', async () => {
  const { admin, dead } = await withDeadLetters(classic, 20);
  const limit = { 'x-max-length': 2, 'x-overflow': 'reject-publish' };
  const full = queue(uniqueName(), { declare: { arguments: limit } });
  await expect(admin.replay(dead, { to: full })).rejects.toMatchObject({ code: 'SEND_REJECTED' });
  await expect(admin.replay(dead, { to: queue(uniqueName()) })).rejects.toMatchObject({ code: 'INVALID_DESTINATION' });
  expect(numbersOf(await remainder(classic, dead, 18))).toEqual(range(18, 2));
});
