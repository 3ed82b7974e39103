import { selector, topic } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  classics,
  fail,
  fill,
  latch,
  memory,
  present,
  proxyTo,
  range,
  sorted,
  startPool,
  uniqueName,
} from '../../src/kit';

describe.each(present(memory, ...classics, artemisTarget))('a pool on a topic of $name', (target) => {
  test('handles each message once a pool, and a failure comes again only there', async () => {
    const news = topic(uniqueName('pool'));
    const held = latch();
    const first = await startPool(target, news, { maxSession: 8 }, () => held.opened);
    const second = await startPool(target, news, {}, (n, { message }) => n === 3 && !message.redelivered && fail());
    await fill(target, news, 30);
    await first.untilStats({ running: 8 });
    held.open();
    await Promise.all([first.untilHandled(30), second.untilHandled(30)]);
    expect(first.begun).toEqual(range(30));
    expect(sorted(second.begun)).toEqual(sorted([...range(30), 3]));
  });

  test('loses nothing during a pause, and applies its selector', async () => {
    const news = topic(uniqueName('pool'));
    const options = { maxSession: 1, prefetch: 3, detachAfterMs: 0, selector: selector`even = ${true}` };
    const worker = await startPool(target, news, options, (n, { pool }) => n === 0 && pool.pause());
    const even = (n) => ({ properties: { even: n % 2 === 0 } });
    await fill(target, news, 10, { optionsOf: even });
    await worker.untilStats({ state: 'paused', running: 0, credit: 0 });
    await fill(target, news, 10, { optionsOf: even, from: 10 });
    await worker.pool.resume();
    await worker.untilHandled(10);
    expect(worker.begun).toEqual(range(10).map((n) => n * 2));
  });

  test('retries what it had when a lost connection took its own subscription', async () => {
    const news = topic(uniqueName('pool'));
    const proxy = await proxyTo(target, { record: false });
    const held = latch();
    const worker = await startPool(proxy, news, { maxSession: 1, prefetch: 5 }, async () => {
      await held.opened;
      if (worker.failures < 2) fail();
    });
    await fill(target, news, 4);
    await worker.untilStats({ running: 1, buffered: 3 });
    const restored = new Promise((resolve) => worker.connection.once('restored', resolve));
    proxy.cut();
    await restored;
    held.open();
    await worker.untilHandled(4);
    expect(worker.begun).toEqual([0, 0, 0, 1, 2, 3]);
  });

  test.each([false, true])('shares a named subscription with another process (durable: %s)', async (durable) => {
    const news = topic(uniqueName('pool'));
    const subscription = { name: uniqueName('billing'), durable };
    const held = latch();
    const first = await startPool(target, news, { maxSession: 2, subscription }, () => held.opened);
    await fill(target, news, 20);
    await first.untilStats({ running: 2 });
    const second = await startPool(target, news, { subscription });
    await second.untilHandled(18);
    held.open();
    await Promise.all([first.connection.close(), second.connection.close()]);
    expect(sorted([...first.handled, ...second.handled])).toEqual(range(20));
    if (!durable) return;

    await fill(target, news, 3, { from: 20 });
    const third = await startPool(target, news, { subscription });
    await third.untilHandled(3);
    expect(third.begun).toEqual([20, 21, 22]);
    await third.pool.close();
    await (await third.connection.createSession()).unsubscribe(subscription.name);
  });
});
