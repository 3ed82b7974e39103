import { queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { expect, test } from 'vitest';
import {
  activemqTarget,
  backlog,
  byGroup,
  errorsOf,
  fail,
  fill,
  latch,
  next,
  numbersOf,
  open,
  proxyTo,
  range,
  remainder,
  startedReader,
  startPool,
} from '../src/kit';

test('with its scheduler on, it delays a message', async () => {
  const [orders, session] = [activemqTarget.queue(), await open(activemqTarget)];
  const consumer = await session.createConsumer(orders);
  await session.send(orders, 'never', { deliveryDelayMs: 3_600_000 });
  const { deliveryTime } = await session.send(orders, 'later', { deliveryDelayMs: 700 });
  expect(await next(consumer)).toMatchObject({ body: 'later', deliveryTime });
  expect(Date.now()).toBeGreaterThanOrEqual(deliveryTime);
});

test('it delays each retry of a message, and not only the first', async () => {
  const [orders, session] = [activemqTarget.queue(), await open(activemqTarget)];
  const consumer = await session.createConsumer(orders, { redelivery: { delaysMs: [600, 600] } });
  const times = [];
  consumer.setMessageListener(() => times.push(Date.now()) && fail());
  await session.send(orders, 'a');
  const dead = await (await open(activemqTarget)).createConsumer(queue(`${orders.name}.dead`));
  expect((await next(dead)).deadLetter).toMatchObject({ attempts: 3 });
  expect(Math.min(times[1] - times[0], times[2] - times[1])).toBeGreaterThanOrEqual(600);
});

test('a delay that it would ignore is refused, and such a retry waits with its consumer', async () => {
  const [orders, session] = [activemqTarget.queue(), await open(activemqTarget)];
  for (const dated of [{ properties: { at: new Date() } }, { annotations: { 'x-at': new Date() } }])
    await expect(session.send(orders, 'a', { ...dated, deliveryDelayMs: 60_000 })).rejects.toThrow('as a number');
  const consumer = await session.createConsumer(orders, { redelivery: { delaysMs: [600] } });
  const times = [];
  consumer.setMessageListener(() => times.push(performance.now()) === 1 && fail());
  await session.send(orders, 'a', { properties: { at: new Date() } });
  await expect.poll(() => times).toHaveLength(2);
  expect(times[1] - times[0]).toBeGreaterThan(590);
});

test('a message whose lifetime ends during its delay is not delivered', async () => {
  const [orders, session] = [activemqTarget.queue(), await open(activemqTarget)];
  await session.send(orders, 'expired', { deliveryDelayMs: 1000, timeToLiveMs: 900 });
  await session.send(orders, 'alive', { deliveryDelayMs: 1500, timeToLiveMs: 60_000 });
  await expect.poll(() => activemqTarget.admin.depth(orders.name)).toBeGreaterThan(0);
  const seenAt = Date.now();
  await expect.poll(Date.now).toBeGreaterThan(seenAt + 5);
  expect((await next(await session.createConsumer(orders))).body).toBe('alive');
});

test('a pool fetches nothing ahead, since it could not give that back', async () => {
  const [source, held] = [activemqTarget.queue(), latch()];
  await fill(activemqTarget, source, 200);
  const worker = await startPool(activemqTarget, source, { maxSession: 4 }, (n) => n >= 100 && held.opened);
  await worker.untilStats({ running: 4, acknowledged: 100, buffered: 0, credit: 0 });
  held.open();
});

test('a link to a reply queue that has gone is not restored after a reconnect', async () => {
  const [proxy, caller] = [await proxyTo(activemqTarget), await open(activemqTarget)];
  const [session, replies, orders] = [await open(proxy), await caller.createTemporaryQueue(), activemqTarget.queue()];
  const errors = errorsOf(session.connection);
  await session.send(queue(orders.name), 'a');
  await session.send(replies, 'a');
  await new Promise(
    (resolve) => session.connection.once('restored', resolve) && caller.connection.close().then(() => proxy.cut()),
  );
  await session.send(orders, 'b');
  expect(errors).toEqual([]);
});

const ways = [
  ['pool.pause()', ({ pool }) => pool.pause()],
  ['connection.stop()', ({ connection }) => connection.stop()],
  ['pool.close()', ({ pool }) => pool.close()],
];

test.for(ways)('after %s, unseen messages go back once the running listeners have ended', async ([, halt]) => {
  const [source, held] = [await backlog(activemqTarget, 10), latch()];
  const worker = await startPool(activemqTarget, source, { maxSession: 3, prefetch: 4 }, () => held.opened);
  await worker.untilStats({ running: 3, buffered: 4 });
  const halted = halt(worker);
  held.open();
  await halted;
  expect(worker.handled).toEqual(range(3));
  expect(numbersOf(await remainder(activemqTarget, source, 7))).toEqual(range(7, 3));
});

test.for([30, 1500])('groups keep their order through pools that each take a few of %i messages', async (count) => {
  const source = activemqTarget.queue();
  await fill(activemqTarget, source, count, { optionsOf: (n) => ({ groupId: `g${n % 3}`, persistent: false }) });
  const handled = [];
  for (const prefetch of [20, 2, 9, 0, 5]) {
    const worker = await startPool(activemqTarget, source, { maxSession: 3, prefetch }, (_n, { pool }) => pool.close());
    await worker.untilHandled(1);
    await worker.connection.close();
    handled.push(...worker.handled);
  }
  const last = await startPool(activemqTarget, source);
  await last.untilHandled(count - handled.length);
  expect(byGroup([...handled, ...last.handled], 3)).toEqual(byGroup(range(count), 3));
});

test('it counts a delivery that ends with a lost connection, and none that ends with a close', async () => {
  const source = await backlog(activemqTarget, 1);
  const counts = [];
  for (const end of ['close', 'cut', 'cut', 'close']) {
    const proxy = await proxyTo(activemqTarget);
    const reading = { acknowledge: 'client', factory: { reconnect: false } };
    const { connection, consumer } = await startedReader(proxy, source, reading);
    counts.push((await next(consumer)).deliveryCount);
    await (end === 'cut' ? proxy.cut() : connection.close());
  }
  expect(counts).toEqual([1, 1, 2, 3]);
});

test('a message that kills its process is dead-lettered', async () => {
  const source = await backlog(activemqTarget, 1);
  for (const _ of range(4)) {
    const proxy = await proxyTo(activemqTarget);
    await next((await startedReader(proxy, source, { acknowledge: 'client', factory: { reconnect: false } })).consumer);
    proxy.cut();
  }
  const worker = await startPool(activemqTarget, source, { redelivery: { maxAttempts: 1 } });
  await expect.poll(() => worker.errors).toMatchObject([{ code: 'ATTEMPTS_EXHAUSTED' }]);
  expect(await remainder(activemqTarget, queue(`${source.name}.dead`), 1)).toHaveLength(1);
});

test('a message that expired is replayed from the queue that all dead letters share, and does not expire again', async () => {
  const [orders, session] = [activemqTarget.queue('shared-dlq'), await open(activemqTarget)];
  const { messageId: id, expiration } = await session.send(orders, 'a', { timeToLiveMs: 20 });
  await expect.poll(Date.now).toBeGreaterThan(expiration + 100);
  const consumer = await session.createConsumer(orders);
  const admin = await createAdmin(session.connection);
  await expect.poll(() => admin.replay(queue('ActiveMQ.DLQ'), { id })).toBe(1);
  expect(await next(consumer)).toMatchObject({ messageId: id, expiration: 0 });
  await expect(admin.info(orders)).rejects.toThrow('Use peek');
});

test('purge deletes all that waits, and says that a consumer still has a message', async () => {
  const source = activemqTarget.queue();
  await fill(activemqTarget, source, 5, { optionsOf: (n) => ({ properties: { n } }) });
  const { connection, consumer } = await startedReader(activemqTarget, source, { acknowledge: 'client', prefetch: 0 });
  await next(consumer);
  const admin = await createAdmin(connection);
  expect(await admin.purge(source, { selector: 'n = 3' })).toBe(1);
  await expect(admin.purge(source)).rejects.toThrow(/3 were deleted.*another consumer has them/);
  await connection.close();
  expect(numbersOf(await remainder(activemqTarget, source, 1))).toEqual([0]);
});
