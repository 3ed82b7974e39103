import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  byGroup,
  fail,
  inGroups,
  latch,
  present,
  proxyTo,
  queueOn,
  quickly,
  quorums,
  range,
  startPool,
  targets,
} from '../../src/kit';

/** A listener that fails message `poison` the first `times` times. */
function failing(poison, times) {
  let left = times;
  return (n) => n === poison && left-- > 0 && fail();
}

const lines = [
  { line: 'maxSession 1', options: { maxSession: 1 }, optionsOf: undefined },
  { line: 'maxSession 1 and a prefetch', options: { maxSession: 1, prefetch: 5 }, optionsOf: undefined },
  { line: 'one group', options: { maxSession: 4 }, optionsOf: inGroups(1) },
  { line: 'one group and a prefetch', options: { maxSession: 4, prefetch: 5 }, optionsOf: inGroups(1) },
];

describe.each(targets)('order in a pool on $name', (target) => {
  test('runs each group in order with no overlap, and different groups at once', async () => {
    const orders = queueOn(target);
    await orders.send(100, inGroups(4));
    const active = new Set();
    const worker = await startPool(target, orders.destination, { maxSession: 4 }, async (n) => {
      expect(active).not.toContain(n % 4);
      active.add(n % 4);
      if (n < 4) await expect.poll(() => worker.peak).toBe(4);
      await setTimeout((n * 7) % 5);
      active.delete(n % 4);
    });
    await worker.untilHandled(100);
    expect(worker).toMatchObject({ failures: 0, peak: 4 });
    expect(byGroup(worker.begun, 4)).toEqual(byGroup(range(100), 4));
  });

  test('lets a message that waits for its group occupy a lane, and keeps it behind a failed one', async () => {
    const orders = queueOn(target);
    await orders.send(4, (n) => (n < 3 ? { groupId: 'a' } : {}));
    const held = latch();
    const failOnce = failing(0, 1);
    const worker = await startPool(target, orders.destination, { maxSession: 3 }, (n) =>
      held.opened.then(() => failOnce(n)),
    );
    await worker.untilStats({ running: 1, buffered: 2, credit: 0, delivered: 1 });
    await expect.poll(orders.depth).toBe(1);
    held.open();
    await worker.untilHandled(4);
    expect(worker.begun.filter((n) => n < 3)).toEqual([0, 0, 1, 2]);
    expect(worker.pool.stats()).toMatchObject({ failed: 1, released: 0 });
  });

  test('repeats messages whose acknowledgements were lost in their order', async () => {
    const orders = queueOn(target);
    await orders.send(4);
    const proxy = await proxyTo(target, { record: false });
    const held = latch();
    const failOnce = failing(2, 1);
    const worker = await startPool(proxy, orders.destination, { maxSession: 1, prefetch: 5 }, (n) =>
      held.opened.then(() => failOnce(n)),
    );
    await worker.untilStats({ running: 1, buffered: 3 });
    proxy.blackHole('toBroker');
    held.open();
    await worker.untilStats({ acknowledged: 4, failed: 1 });
    proxy.cut();
    proxy.heal();
    await expect.poll(() => worker.begun).toEqual([0, 1, 2, 2, 3, ...range(4)]);
  });

  test('goes on when its failed message has gone to another worker', async () => {
    const orders = queueOn(target);
    await orders.send(1);
    const held = latch();
    const first = await startPool(target, orders.destination, { maxSession: 1 }, async (n, { pool }) => {
      if (n > 0) return;
      await held.opened;
      await pool.pause();
      fail();
    });
    await first.untilStats({ running: 1 });
    const second = await startPool(target, orders.destination);
    held.open();
    await second.untilHandled(1);
    await second.connection.close();
    await orders.send(10, undefined, 1);
    await first.pool.resume();
    await first.untilHandled(10);
    expect(first.begun).toEqual(range(11));
  });

  describe.each(lines)('with $line', ({ options, optionsOf }) => {
    test('lets nothing pass a message that fails six times, and spends no attempt of the others', async () => {
      const orders = queueOn(target);
      await orders.send(20, optionsOf);
      const counts: number[] = [];
      const work = failing(2, 6);
      const worker = await startPool(target, orders.destination, options, (n, { message }) => {
        counts.push(message.deliveryCount);
        work(n);
      });
      await worker.untilHandled(20);
      expect(worker.begun).toEqual([0, 1, ...Array(7).fill(2), ...range(17, 3)]);
      expect(counts.slice(0, 9)).toEqual([1, 1, ...range(7, 1)]);
      // RabbitMQ marks whatever was given back as redelivered, which reads as a second delivery.
      expect(Math.max(...counts.slice(9))).toBeLessThanOrEqual(target.family === 'rabbitmq' ? 2 : 1);
    });

    test('goes on in order after a rejection', async () => {
      const orders = queueOn(target);
      await orders.send(12, optionsOf);
      const redelivery = { ...quickly, maxAttempts: 4 };
      const worker = await startPool(target, orders.destination, { ...options, redelivery }, failing(0, 99));
      await worker.untilHandled(11);
      expect(worker.begun).toEqual([0, 0, 0, ...range(12)]);
      await expect.poll(orders.deadLetters).toBe(1);
    });

    test('keeps order when a message fails after a pause has given back those behind it', async () => {
      const orders = queueOn(target);
      await orders.send(12, optionsOf);
      let rounds = 0;
      const worker = await startPool(target, orders.destination, options, async (n, { pool }) => {
        if (n > 0 || rounds >= 4) return;
        await expect.poll(() => pool.stats().credit).toBe(0);
        await pool.pause();
        rounds++;
        fail();
      });
      for (const round of range(4, 1)) {
        await worker.untilStats({ state: 'paused', running: 0, failed: round });
        await worker.pool.resume();
      }
      await worker.untilHandled(12);
      expect(worker.begun).toEqual([0, 0, 0, 0, ...range(12)]);
    });

    test('keeps order through an outage and its probes', async () => {
      const orders = queueOn(target);
      await orders.send(20, optionsOf);
      let down = true;
      const breaker = { maxSequentialMessageFailure: 2, resumeAfterMs: 2 };
      const worker = await startPool(target, orders.destination, { ...options, ...breaker }, (n) => {
        // The outage ends between two probes, since each begins with the first message.
        if (n === 0 && worker.failures >= 12) down = false;
        if (down) fail();
      });
      await worker.untilHandled(20);
      expect(worker.handled).toEqual(range(20));
      if (optionsOf) expect(worker.begun.slice(0, -19)).toEqual(Array(worker.failures + 1).fill(0));
    });

    test('neither overlaps nor reorders across a reconnect', async () => {
      const orders = queueOn(target);
      await orders.send(12, optionsOf);
      const proxy = await proxyTo(target, { record: false });
      const held = latch();
      const failOnce = failing(0, 1);
      const worker = await startPool(proxy, orders.destination, options, (n) => held.opened.then(() => failOnce(n)));
      await worker.untilStats({ running: 1, credit: 0 });
      const restored = new Promise((resolve) => worker.connection.once('restored', resolve));
      proxy.cut();
      await restored;
      await worker.untilStats({ link: 'attached', credit: 0 });
      held.open();
      await worker.untilHandled(12);
      expect(worker).toMatchObject({ peak: 1, begun: [0, ...range(12)] });
    });
  });
});

describe.each(present(...quorums, artemisTarget))('the delivery limit of $name', (target) => {
  test.each(lines)('is not spent by a message that keeps failing, with $line', async ({ options, optionsOf }) => {
    const orders =
      target.queueType === 'quorum' ? queueOn(target, 'pool', { deliveryLimit: 4 }) : queueOn(target, 'dl');
    await orders.send(12, optionsOf);
    const worker = await startPool(target, orders.destination, options, failing(0, 99));
    await worker.untilHandled(11);
    expect(worker.begun).toEqual([...Array(20).fill(0), ...range(11, 1)]);
    await expect.poll(orders.deadLetters).toBe(1);
  });
});
