import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import {
  classic,
  connect,
  inGroups,
  latch,
  present,
  proxyTo,
  queueOn,
  range,
  sorted,
  startPool,
  targets,
} from '../../src/kit';

describe.each(targets)('a pool on $name', (target) => {
  test.each([1, 8, 200])('peaks at exactly maxSession %i', async (maxSession) => {
    const orders = queueOn(target);
    const count = maxSession * 2 + 20;
    await orders.send(count);
    const held = latch();
    const worker = await startPool(target, orders.destination, { maxSession }, () => held.opened.then(setImmediate));
    await worker.untilStats({ running: maxSession, credit: 0, buffered: 0 });
    await expect.poll(orders.depth).toBe(count - maxSession);
    held.open();
    await worker.untilHandled(count);
    expect(worker.peak).toBe(maxSession);
    expect(worker.begun).toEqual(range(count));
    await worker.pool.close();
    expect(await orders.depth()).toBe(0);
  });

  test.each([0, 10])('holds 5 running and a prefetch of %i, and a second worker gets the rest', async (prefetch) => {
    const orders = queueOn(target);
    await orders.send(100);
    const held = latch();
    const options = { maxSession: 5, prefetch: prefetch || undefined };
    const first = await startPool(target, orders.destination, options, () => held.opened, { prefetch: 500 });
    await first.untilStats({ running: 5, buffered: prefetch, credit: 0 });
    const second = await startPool(target, orders.destination);
    await second.untilHandled(95 - prefetch);
    expect(first.pool.stats()).toMatchObject({ running: 5, received: 5 + prefetch });
    held.open();
    await first.untilHandled(5 + prefetch);
    expect(sorted([...first.handled, ...second.handled])).toEqual(range(100));
  });

  test('runs 15 by default, and follows setMaxSession up and down', async () => {
    const orders = queueOn(target);
    await orders.send(60);
    const [early, late] = [latch(), latch()];
    const worker = await startPool(target, orders.destination, {}, (n) => (n < 20 ? early : late).opened);
    await worker.untilStats({ running: 15, maxSession: 15, credit: 0 });
    worker.pool.setMaxSession(20);
    await worker.untilStats({ running: 20, credit: 0 });
    worker.pool.setMaxSession(3);
    early.open();
    await worker.untilStats({ acknowledged: 20, running: 3, buffered: 0, credit: 0 });
    worker.peak = 0;
    late.open();
    await worker.untilHandled(60);
    expect(worker.peak).toBeLessThanOrEqual(3);
    expect(worker.begun).toEqual(range(60));
  });

  test('gives back credit and waiting messages beyond a lowered maxSession', async () => {
    const orders = queueOn(target);
    await orders.send(10, inGroups(1));
    const held = latch();
    const worker = await startPool(target, orders.destination, { maxSession: 50 }, () => held.opened);
    await worker.untilStats({ running: 1, buffered: 9, credit: 40 });
    worker.pool.setMaxSession(2);
    await worker.untilStats({ running: 1, buffered: 1, credit: 0, holds: [] });
    await expect.poll(orders.depth).toBe(8);
    held.open();
    await worker.untilHandled(10);
    expect(worker.begun).toEqual(range(10));
  });

  test('counts listeners from before a reconnect against maxSession', async () => {
    const orders = queueOn(target);
    await orders.send(20);
    const proxy = await proxyTo(target, { record: false });
    const held = latch();
    const worker = await startPool(proxy, orders.destination, { maxSession: 4 }, () => held.opened);
    await worker.untilStats({ running: 4 });
    const restored = new Promise((resolve) => worker.connection.once('restored', resolve));
    proxy.cut();
    await restored;
    await expect.poll(orders.depth).toBe(20);
    expect(worker.pool.stats()).toMatchObject({ link: 'attached', running: 4, credit: 0, received: 4 });
    held.open();
    await worker.untilStats({ acknowledged: 20 });
    expect(worker.peak).toBe(4);
    expect(sorted(worker.handled)).toEqual(sorted([...range(4), ...range(20)]));
  });
});

test.for(present(classic))('35 pools with delaysMs can be made together on $name', async (target) => {
  const connection = await connect(target);
  const options = { redelivery: { delaysMs: [100] }, onMessage() {} };
  await Promise.all(range(35).map(() => connection.createListenerPool(target.queue(), options)));
  expect(connection.stats().pools).toHaveLength(35);
});
