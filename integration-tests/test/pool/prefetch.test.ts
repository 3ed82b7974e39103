import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { backlog, inGroups, latch, memory, queueOn, range, recorded, startPool, targets } from '../../src/kit';

describe.each(targets)('the default prefetch of a pool on $name', (target) => {
  test('hides the round trip from a quick listener, and keeps each group in order', async () => {
    const orders = queueOn(target);
    await orders.send(600, inGroups(5));
    const wire = await recorded(target);
    const worker = await startPool(wire, orders.destination, { maxSession: 4 }, () => setImmediate());
    await worker.untilHandled(600);
    expect(worker.peak).toBeLessThanOrEqual(4);
    // With nothing fetched ahead, it would ask 150 times or more.
    expect(wire.flows().length).toBeLessThan(100);
    for (const group of range(5))
      expect(worker.begun.filter((n) => n % 5 === group)).toEqual(range(120).map((n) => n * 5 + group));
  });
});

describe('the default prefetch of a pool', () => {
  test('holds nothing beyond the lanes of a one-second listener, so replicas share evenly', async () => {
    const source = await backlog(memory, 200);
    const last = latch();
    const work = (n) => (n < 60 ? sleep(1000) : last.opened);
    const replicas = await Promise.all(range(2).map(() => startPool(memory, source, { maxSession: 30 }, work)));
    for (const replica of replicas) await replica.untilStats({ acknowledged: 30, running: 30 });
    for (const { pool } of replicas) expect(pool.stats()).toMatchObject({ received: 60, buffered: 0, credit: 0 });
    last.open();
  });

  test('gives what it will not soon use to another replica when its listener stalls, and keeps its lanes', async () => {
    const source = await backlog(memory, 400);
    const held = latch();
    const first = await startPool(memory, source, { maxSession: 4 }, (n) => n >= 200 && held.opened);
    await expect.poll(() => first.pool.stats().released).toBeGreaterThan(0);
    await first.untilStats({ running: 4, buffered: 0, credit: 0 });
    const second = await startPool(memory, source);
    await second.untilHandled(196);
    expect(first.begun).toEqual(range(204));
    held.open();
  });
});
