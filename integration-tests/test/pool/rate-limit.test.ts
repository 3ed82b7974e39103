import { ConfigurationError, SecurityError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  backlog,
  busiestWindow,
  classic,
  fail,
  fill,
  latch,
  memory,
  newVhost,
  present,
  proxyTo,
  range,
  startPool,
  uniqueName,
} from '../../src/kit';

const HOUR_MS = 3_600_000;

describe.each(present(memory, classic, artemisTarget))('$name', (target) => {
  test('a pool takes no more messages than it may start', async () => {
    const orders = await backlog(target, 20);
    const worker = await startPool(target, orders, { rateLimit: { max: 4, perMs: HOUR_MS }, prefetch: 50 });
    await worker.untilStats({ acknowledged: 4, received: 4, credit: 0 });
    await expect.poll(() => target.admin.depth(orders.name)).toBe(16);
  });

  test('no window has more starts than the limit, with retries and after an idle time', async () => {
    const [orders, starts, failed] = [await backlog(target, 1), [], new Set()];
    const worker = await startPool(target, orders, { rateLimit: { max: 5, perMs: 60 } }, (n) => {
      starts.push(performance.now());
      if (n % 3 === 1 && !failed.has(n) && failed.add(n)) fail();
    });
    await worker.untilStats({ acknowledged: 1, credit: 5 });
    await fill(target, orders, 24, { from: 1 });
    await worker.untilHandled(25);
    expect(starts).toHaveLength(33);
    expect(busiestWindow(starts, 60)).toBeLessThanOrEqual(5);
  });

  test('replicas share a limit while they come, go and lose their connection', async () => {
    const [orders, starts, proxy] = [await backlog(target, 400), [], await proxyTo(target, { record: false })];
    const options = { name: uniqueName(), rateLimit: { max: 10, perMs: 100, shared: true } };
    const start = (through, connection = {}) =>
      startPool(through, orders, options, () => starts.push(performance.now()), connection);
    const untilMore = ({ handled }, from = handled.length) =>
      expect.poll(() => handled.length).toBeGreaterThan(from + 5);
    const [first, second] = await Promise.all([start(proxy, { reconnect: false }), start(target)]);
    await Promise.all([untilMore(first), untilMore(second)]);
    const third = await start(target);
    await untilMore(third);
    proxy.cut();
    await second.pool.close();
    // The last one comes to have the whole limit.
    await expect.poll(() => busiestWindow(starts.slice(-20), 100) > 8 && third.handled.length > 80).toBe(true);
    expect(busiestWindow(starts, 100)).toBeLessThanOrEqual(11);
    expect([...second.errors, ...third.errors]).toEqual([]);
  });
});

describe('a shared limit', () => {
  const shared = (max, perMs) => ({ name: uniqueName(), rateLimit: { max, perMs, shared: true } });

  test('goes to the replica that has work, and not to an idle or stopped one', async () => {
    const options = shared(30, HOUR_MS);
    await startPool(memory, memory.queue(), options);
    await startPool(memory, memory.queue(), { ...options, start: false });
    const busy = await startPool(memory, await backlog(memory, 50), options);
    await busy.untilStats({ acknowledged: 30, received: 30, credit: 0 });
  });

  test('remembers the starts of a replica that has gone, also for one that comes later', async () => {
    const [options, orders] = [shared(10, HOUR_MS), await backlog(memory, 6)];
    const leaver = await startPool(memory, orders, options);
    await leaver.untilHandled(6);
    await startPool(memory, orders, { ...options, start: false });
    await leaver.pool.close();
    await fill(memory, orders, 20, { from: 6 });
    const newcomer = await startPool(memory, orders, options);
    await newcomer.untilStats({ acknowledged: 4, received: 4, credit: 0 });
  });

  test('takes turns where there are more replicas than starts', async () => {
    const [options, starts] = [shared(1, 50), []];
    const work = () => starts.push(performance.now());
    const replicas = await Promise.all(
      range(3).map(async () => startPool(memory, await backlog(memory, 3), options, work)),
    );
    await Promise.all(replicas.map((replica) => replica.untilHandled(1)));
    expect(busiestWindow(starts, 50)).toBe(1);
  });

  test.runIf(classic)('names the permission that it lacks', async () => {
    const { limited } = await newVhost({ permissions: ['.*', '^(?!amq\\.topic)', '.*'] });
    const opening = startPool(limited, classic.queue(), shared(1, 1000));
    await expect(opening).rejects.toThrow(SecurityError);
    await expect(opening).rejects.toThrow('read and write for amq.topic');
  });
});

test('a batch is one start', async () => {
  const [orders, busy] = [await backlog(memory, 50), latch()];
  const options = { rateLimit: { max: 2, perMs: HOUR_MS }, batch: { size: 10, waitMs: HOUR_MS } };
  const worker = await startPool(memory, orders, options, () => busy.opened);
  await worker.untilStats({ running: 2, received: 20, credit: 0 });
  busy.open();
  await worker.untilStats({ acknowledged: 20, received: 20, credit: 0 });
});

test.each([
  [{ max: 5 }, 'needs "max" and "perMs"'],
  [{ max: 0, perMs: 1 }, '"max"'],
  [{ max: 1, perMs: 1, burst: 2 }, '"burst"'],
  [{ max: 1, perMs: 1, shared: true }, 'needs the option "name"'],
])('the limit %o is refused', async (rateLimit, problem) => {
  const opening = startPool(memory, memory.queue(), { rateLimit });
  await expect(opening).rejects.toThrow(ConfigurationError);
  await expect(opening).rejects.toThrow(problem);
});
