import { once } from 'node:events';
import rhea from 'rhea';
import { queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  artemis,
  artemisTarget,
  asRestricted,
  connect,
  connectPlain,
  eagerly,
  fill,
  latch,
  listen,
  misdelivering,
  newTopic,
  next,
  numberOf,
  numbersOf,
  present,
  queueOn,
  range,
  startedReader,
  startPool,
  take,
  terminus,
  uniqueName,
} from '../../src/kit';

const COUNT = 12;
const spoiling = (target, how, n = 5) => misdelivering(target, new Map([[n, how]]));

/** Each resolves to the numbers that the application has had. */
const readers = {
  async listener(broker, source) {
    const seen = listen((await startedReader(broker, source)).consumer);
    await expect.poll(() => seen.length).toBeGreaterThanOrEqual(COUNT);
    return numbersOf(seen);
  },
  async receiveNoWait(broker, source) {
    const { consumer } = await startedReader(broker, source, { prefetch: 0 });
    const numbers = [];
    for (let message = await consumer.receiveNoWait(); message; message = await consumer.receiveNoWait())
      numbers.push(numberOf(message));
    return numbers;
  },
  async loop(broker, source) {
    const numbers = [];
    const { consumer } = await startedReader(broker, source, eagerly);
    for await (const message of consumer.messages())
      if (numbers.push(numberOf(message)) === COUNT) void consumer.close();
    return numbers;
  },
  ...Object.fromEntries(
    Object.entries({
      pool: {},
      'transacted pool': { transacted: true },
      'pool with batches': { batch: { size: 4, waitMs: 2 } },
      'pool that keeps its prefetch': { prefetchedOnStop: 'keep', detachAfterMs: Number.POSITIVE_INFINITY },
    }).map(([name, options]) => [
      name,
      async (broker, source) => {
        const worker = await startPool(broker, source, { maxSession: 1, ...eagerly, ...options });
        await worker.untilHandled(COUNT);
        expect(worker.errors).toEqual([]);
        return worker.begun;
      },
    ]),
  ),
};

describe.each(present(artemisTarget))('$name', (target) => {
  describe.each(['emptied', 'merged'])('a delivery that is %s', (how) => {
    test.each(Object.keys(readers))('comes again whole and in its place, to a %s', async (name) => {
      const orders = queueOn(target);
      await orders.send(COUNT);
      expect(await readers[name](await spoiling(target, how), orders.destination)).toEqual(range(COUNT));
      await expect.poll(orders.depth).toBe(0);
      expect(await orders.deadLetters()).toBe(0);
    });
  });

  test('each of several spoiled deliveries comes again, and a retry keeps its delay', async () => {
    const orders = queueOn(target);
    const plan = new Map(range(6, 1).map((n) => [n, n % 2 ? 'emptied' : 'merged']));
    const worker = await startPool(await misdelivering(target, plan), orders.destination, {}, (n, { message }) =>
      n === 0 ? message.retry({ delayMs: 60_000 }) : undefined,
    );
    for (const n of range(7)) {
      await orders.send(1, undefined, n);
      await expect.poll(() => worker.begun).toEqual(range(n + 1));
    }
    expect([worker.errors, worker.pool.stats().backingOff]).toEqual([[], 1]);
  });

  test('a listener that does not end has its signal aborted, and others flow', async () => {
    const orders = queueOn(target);
    const broker = await spoiling(target, 'emptied', 1);
    let isFirst = true;
    const worker = await startPool(broker, orders.destination, {}, (_, { signal }) => {
      const hangs = isFirst;
      isFirst = false;
      return hangs && once(signal, 'abort');
    });
    await orders.send(1);
    await worker.untilStats({ running: 1 });
    await orders.send(2, undefined, 1);
    await expect.poll(() => worker.begun).toEqual([0, 0, 1, 2]);
    await expect.poll(orders.depth).toBe(0);
  });

  test('a listener that is running ends first, and its message does not come again', async () => {
    const [orders, release] = [queueOn(target), latch()];
    const broker = await spoiling(target, 'emptied', 1);
    const worker = await startPool(broker, orders.destination, { maxSession: 4 }, (n) => n === 0 && release.opened);
    await orders.send(1);
    await worker.untilStats({ running: 1 });
    await orders.send(1, undefined, 1);
    await worker.untilStats({ buffered: 1, credit: 0 });
    // Sent with the spoiled one, it would race the drain that the spoiled one starts.
    await orders.send(1, undefined, 2);
    expect(worker.pool.stats()).toMatchObject({ running: 1, buffered: 1 });
    release.open();
    await worker.untilHandled(3);
    expect([worker.begun, worker.errors]).toEqual([range(3), []]);
  });

  test.each([
    ['client', (_, message) => message.acknowledge()],
    ['transacted', (session) => session.commit()],
  ])('messages that wait for their %s acknowledgement come again too', async (acknowledge, finish) => {
    const orders = queueOn(target);
    const { session, consumer } = await startedReader(await spoiling(target, 'merged', 1), orders.destination, {
      acknowledge,
    });
    await orders.send(1);
    await next(consumer);
    await orders.send(1, undefined, 1);
    let again = await take(consumer, 2);
    expect([numbersOf(again), again[0].redelivered]).toEqual([[0, 1], true]);
    // As after a lost connection, the first call may tell of the stale delivery.
    await finish(session, again[1]).catch(async () => {
      if (acknowledge === 'transacted') again = await take(consumer, 2);
      await finish(session, again[1]);
    });
    await expect.poll(orders.depth).toBe(0);
  });

  test('the new link empties no queue that purges, and resumes a durable subscription', async () => {
    const [name, news, restricted] = [uniqueName(), newTopic(), asRestricted(target)];
    const config = { name, address: name, 'routing-type': 'ANYCAST', 'auto-create-address': true };
    await artemis.admin.manage('broker', 'createQueue', JSON.stringify({ ...config, 'purge-on-no-consumers': true }));
    onTestFinished(() => artemis.admin.deleteQueue(name));
    for (const [source, options] of [
      [queue(name), { detachAfterMs: Number.POSITIVE_INFINITY }],
      [news, { subscription: { name: uniqueName(), durable: true } }],
    ]) {
      const plan = new Map([
        [4, 'emptied'],
        [5, 'dropped'],
      ]);
      const worker = await startPool(await misdelivering(restricted, plan), source, options);
      await fill(target, source, COUNT);
      await worker.untilHandled(COUNT);
      expect(worker.errors).toEqual([]);
    }
  });

  test('a message that the broker has dropped on its way from another consumer comes after all', async () => {
    const orders = queueOn(target);
    await orders.send(3);
    const first = await startedReader(target, orders.destination, { acknowledge: 'client' });
    await take(first.consumer, 3);
    await first.connection.close();
    const worker = await startPool(await spoiling(target, 'dropped', 2), orders.destination, eagerly);
    await worker.untilHandled(3);
    expect([worker.begun, worker.errors]).toEqual([range(3), []]);
  });

  describe('what a sender has garbled', () => {
    async function withGarbled() {
      const orders = queueOn(target);
      const sender = (await connectPlain(artemis)).open_sender({ target: terminus(artemis, orders.destination.name) });
      await once(sender, 'sendable');
      for (const n of range(3)) {
        const whole = rhea.message.encode({ message_id: `garbled-${n}`, body: n });
        sender.send(Buffer.concat([whole, whole]), undefined, 0);
        await once(sender, 'accepted');
      }
      await orders.send(2);
      return orders;
    }

    test('is dead-lettered at the second sight, and others flow', async () => {
      const orders = await withGarbled();
      const worker = await startPool(target, orders.destination);
      await worker.untilHandled(2);
      await worker.untilStats({ deadLettered: 3 });
      expect(worker.errors.map(({ code }) => code)).toEqual(range(3).map(() => 'MESSAGE_FORMAT'));
    });

    test('reaches the listener if it is only empty', async () => {
      const orders = queueOn(target);
      const sender = (await connectPlain(artemis)).open_sender({ target: terminus(artemis, orders.destination.name) });
      await once(sender, 'sendable');
      for (const _ of range(2)) sender.send(Buffer.alloc(0), undefined, 0);
      const { consumer } = await startedReader(target, orders.destination);
      expect((await take(consumer, 2)).map(({ body }) => body)).toEqual([null, null]);
      await expect.poll(orders.depth).toBe(0);
    });

    test("does not restart an operator's pass over the queue", async () => {
      const [orders, admin] = [await withGarbled(), await createAdmin(await connect(target))];
      expect(await admin.purge(orders.destination, { id: 'ID:AMQP_NO_PREFIX:garbled-2' })).toBe(1);
      expect(await admin.replay(orders.destination, { to: target.queue() })).toBe(4);
    });
  });
});
