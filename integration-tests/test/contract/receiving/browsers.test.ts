import { IllegalStateError, InvalidDestinationError, UnsupportedFeatureError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  bodiesIn,
  classics,
  emptyOut,
  fullJmsBrokers,
  listed,
  newTopic,
  open,
  proxyTo,
  quorums,
  range,
  sendAll,
} from '../../../src/kit';

describe.each(fullJmsBrokers)('$name', (target) => {
  async function backlog(count: number) {
    const [orders, session] = [target.queue(), await open(target)];
    await Promise.all(range(count).map((n) => session.send(orders, n, { properties: { n } })));
    return { orders, session };
  }

  test('it lists messages, by selector too, and neither removes nor flags them', async () => {
    const { orders, session } = await backlog(10);
    const browser = await session.createBrowser(orders);
    expect([await listed(browser), await listed(browser)]).toEqual([range(10), range(10)]);
    expect(await listed(await session.createBrowser(orders, { selector: 'n > 6' }))).toEqual([7, 8, 9]);
    const left = await emptyOut(target, orders);
    expect(left.map(({ body, redelivered }) => [body, redelivered])).toEqual(range(10).map((n) => [n, false]));
  });

  test.each([0, 1, 100])('it ends by itself and frees its link, with prefetch %i', async (prefetch) => {
    const { orders } = await backlog(25);
    const proxy = await proxyTo(target);
    const session = await open(proxy, { prefetch });
    expect(await listed(await session.createBrowser(target.queue()))).toEqual([]);
    const browser = await session.createBrowser(orders);
    expect(await listed(browser)).toEqual(range(25));
    for await (const _ of browser) break;
    expect(proxy.toBroker.ofType('detach')).toHaveLength(proxy.toBroker.ofType('attach').length);
  });

  test('it does not end early on a long queue, or where few messages match', async () => {
    const { orders, session } = await backlog(3000);
    for (const prefetch of [100, 5000]) {
      expect(await listed(await session.createBrowser(orders, { prefetch }))).toEqual(range(3000));
    }
    expect(await listed(await session.createBrowser(orders, { selector: 'n = 2999' }))).toEqual([2999]);
  });

  test('it does not end early on large messages', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    await sendAll(
      session,
      orders,
      range(20).map((n) => Buffer.alloc(300_000, n)),
    );
    const bodies = await listed(await session.createBrowser(orders));
    expect(bodies.map((body) => (body as Buffer)[0])).toEqual(range(20));
  });

  test.each(['auto', 'client', 'individual', 'dups-ok', 'none', 'transacted'] as const)(
    'in %s mode it takes no part in acknowledge or commit',
    async (acknowledge) => {
      const { orders } = await backlog(3);
      const session = await open(target, { acknowledge });
      const bodies: unknown[] = [];
      for await (const message of await session.createBrowser(orders)) {
        bodies.push(message.body);
        await message.acknowledge();
      }
      if (acknowledge === 'transacted') await session.commit();
      await session.close();
      expect([bodies, await bodiesIn(target, orders)]).toEqual([range(3), range(3)]);
    },
  );

  test('a delayed message is not shown before its time', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, 'in an hour', { deliveryDelayMs: 3_600_000 });
    await session.send(orders, 'soon', { deliveryDelayMs: 50 });
    const browser = await session.createBrowser(orders);
    await expect.poll(() => listed(browser)).toEqual(['soon']);
  });

  test('a list that a lost connection cuts short ends in an error', async () => {
    const { orders } = await backlog(10);
    const proxy = await proxyTo(target);
    const browser = await (await open(proxy)).createBrowser(orders, { prefetch: 1 });
    const cutShort = async () => {
      for await (const { body } of browser) if (body === 2) proxy.cut();
    };
    await expect(cutShort()).rejects.toMatchObject({ name: 'ConnectionError' });
    expect(await listed(browser)).toEqual(range(10));
  });

  test('close ends an iteration and refuses the next, and a topic cannot be browsed', async () => {
    const { orders, session } = await backlog(10);
    const browser = await session.createBrowser(orders);
    const bodies: unknown[] = [];
    for await (const { body } of browser) if (bodies.push(body) === 2) await browser.close();
    expect(bodies).toEqual([0, 1]);
    await expect(listed(browser)).rejects.toThrow(IllegalStateError);
    await expect(session.createBrowser(newTopic() as never)).rejects.toThrow(InvalidDestinationError);
  });
});

describe.each([...classics, ...quorums])('$name', (target) => {
  test('a browser is refused before any message is touched', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, 'untouched');
    await expect(session.createBrowser(orders)).rejects.toThrow(UnsupportedFeatureError);
    expect(await emptyOut(target, orders)).toMatchObject([{ body: 'untouched', redelivered: false }]);
  });
});
