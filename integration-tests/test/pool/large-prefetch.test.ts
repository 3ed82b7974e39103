import { describe, expect, test } from 'vitest';
import { byGroup, inGroups, latch, queueOn, range, startPool, targets } from '../../src/kit';

const PREFETCH = 12_000;
const GROUPS = 50;

describe.each(targets)('a pool on $name', (target) => {
  test('group order holds at any prefetch, across a pause and a resume', async () => {
    const orders = queueOn(target);
    // Some stay on the broker, where they could overtake the ones that the pause gives back.
    const count = PREFETCH + 500;
    await orders.send(count, (n) => ({ ...inGroups(GROUPS)(n), persistent: false }));
    const held = latch();
    const worker = await startPool(
      target,
      orders.destination,
      { maxSession: 8, prefetch: PREFETCH },
      () => held.opened,
    );
    await expect.poll(() => worker.pool.stats().received).toBeGreaterThanOrEqual(PREFETCH);

    const paused = worker.pool.pause();
    held.open();
    await paused;
    expect(worker.pool.stats()).toMatchObject({ buffered: 0, acknowledged: 8 });
    await worker.pool.resume();
    await worker.untilHandled(count);
    expect(byGroup(worker.begun, GROUPS)).toEqual(byGroup(range(count), GROUPS));
    expect(worker.errors).toEqual([]);
  });
});
