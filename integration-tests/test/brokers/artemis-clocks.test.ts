import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { artemisTarget, asRestricted, bodiesUpToMarker, next, open, present } from '../../src/kit';

const MINUTE_MS = 60_000;

function setClock(offsetMs: number) {
  const { now } = Date;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + offsetMs);
  onTestFinished(() => clock.mockRestore());
}

describe.each(present(artemisTarget))('$name', (target) => {
  test("a client's slow clock neither ends a lifetime nor cuts a delay", async () => {
    setClock(-2 * MINUTE_MS);
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, 'delayed', { deliveryDelayMs: MINUTE_MS });
    const sent = await session.send(orders, 'short-lived', { timeToLiveMs: MINUTE_MS });
    await session.send(orders, Buffer.alloc(70_000, 7), { timeToLiveMs: MINUTE_MS });
    const consumer = await session.createConsumer(orders);
    expect(await next(consumer)).toMatchObject({ body: 'short-lived', expiration: sent.expiration });
    expect(await bodiesUpToMarker(session, orders, consumer)).toEqual([Buffer.alloc(70_000, 7)]);
  });

  test.each([
    ['agrees', 0, 'x-opt-delivery-time', 'x-opt-delivery-delay'],
    ['is set later', MINUTE_MS, 'x-opt-delivery-delay', 'x-opt-delivery-time'],
  ])('a clock that %s is off by %d ms, and the broker gets %s', async (_, offsetMs, has, lacks) => {
    const [orders, session] = [target.queue(), await open(asRestricted(target))];
    await session.send(target.queue(), 'compares the clocks', { timeToLiveMs: MINUTE_MS });
    setClock(offsetMs);
    await session.send(orders, 'a', { deliveryDelayMs: 400 });
    const message = await next(await session.createConsumer(orders));
    expect([message.annotation(has), message.annotation(lacks)]).toEqual([expect.any(Number), undefined]);
  });

  test("a fast clock stretches no delay, and a reader sees the sender's times", async () => {
    setClock(60 * MINUTE_MS);
    const [orders, session] = [target.queue(), await open(target)];
    const { deliveryTime, expiration } = await session.send(orders, 'a', {
      deliveryDelayMs: 50,
      timeToLiveMs: MINUTE_MS,
    });
    expect(await next(await session.createConsumer(orders))).toMatchObject({ deliveryTime, expiration });
  });

  test.each([undefined, 5 * MINUTE_MS])(
    'a forward with a lifetime of %s shows the expiry that it reports',
    async (timeToLiveMs) => {
      setClock(-2 * MINUTE_MS);
      const [orders, archive, session] = [target.queue(), target.queue(), await open(target)];
      const sent = await session.send(orders, 'a', { timeToLiveMs: MINUTE_MS });
      const message = await next(await session.createConsumer(orders));
      const { expiration } = await session.send(archive, message, { keepHeaders: true, timeToLiveMs });
      expect(expiration === sent.expiration).toBe(timeToLiveMs === undefined);
      expect(await next(await session.createConsumer(archive))).toMatchObject({ expiration });
    },
  );

  test('a retry waits and lives by the same rules', async () => {
    setClock(-2 * MINUTE_MS);
    const [orders, session] = [target.queue(), await open(target, { acknowledge: 'individual' })];
    const consumer = await session.createConsumer(orders, { redelivery: { delaysMs: [20, MINUTE_MS / 2] } });
    const { expiration } = await session.send(orders, 'a', { timeToLiveMs: MINUTE_MS });
    await (await next(consumer)).retry();
    const copy = await next(consumer);
    expect(Math.abs(copy.expiration - expiration)).toBeLessThan(MINUTE_MS / 2);
    await copy.retry();
    await expect.poll(() => target.admin.depth(orders.name)).toBe(1);
    expect(await bodiesUpToMarker(session, orders, consumer)).toEqual([]);
  });
});
