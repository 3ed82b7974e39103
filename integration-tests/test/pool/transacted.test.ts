import { once } from 'node:events';
import { queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  byGroup,
  classics,
  fail,
  inGroups,
  latch,
  memory,
  present,
  proxyTo,
  queueOn,
  range,
  sorted,
  startPool,
  uniqueName,
} from '../../src/kit';

describe.each(present(memory, artemisTarget))('a transacted pool on $name', (target) => {
  /** Gives the orders, and what their listener has committed so far. */
  async function pipeline(count, optionsOf?) {
    const [orders, invoices] = [queueOn(target), queueOn(target)];
    await orders.send(count, optionsOf);
    const reader = await startPool(target, invoices.destination, { maxSession: 1 });
    const committed = async () => {
      await invoices.send(1, undefined, -1);
      await expect.poll(() => reader.handled.at(-1)).toBe(-1);
      reader.handled.pop();
      return [...reader.handled];
    };
    return { orders, committed, invoice: (session, n) => session.send(invoices.destination, { n }) };
  }

  test('gives each message a transaction of its own', async () => {
    const { orders, invoice, committed } = await pipeline(4);
    const ends = range(4).map(latch);
    const sessions = new Set();
    const worker = await startPool(
      target,
      orders.destination,
      { transacted: true },
      async (n, { session, message }) => {
        await invoice(session, n);
        sessions.add(session);
        await ends[n].opened;
        if (n === 1 && !message.redelivered) fail();
      },
    );
    await expect.poll(() => sessions.size).toBe(4);
    expect(await committed()).toEqual([]);
    ends[2].open();
    await worker.untilStats({ running: 3 });
    expect(await committed()).toEqual([2]);
    for (const end of ends) end.open();
    await worker.untilHandled(4);
    await worker.pool.close();
    expect(sorted(await committed())).toEqual(range(4));
    expect([worker.failures, await orders.depth()]).toEqual([1, 0]);
  });

  test.each([
    ['throws', fail],
    ['rolls back by itself', (session) => session.rollback()],
  ])('keeps groups in order, and commits each once, when a listener %s', async (_name, spoil) => {
    const { orders, invoice, committed } = await pipeline(30, inGroups(2));
    const options = { transacted: true, maxSession: 6 };
    const worker = await startPool(target, orders.destination, options, async (n, { session, message }) => {
      await invoice(session, n);
      if (n % 5 === 0 && message.deliveryCount < 3) await spoil(session);
    });
    await worker.untilStats({ acknowledged: 30, running: 0 });
    expect(byGroup(await committed(), 2)).toEqual(byGroup(range(30), 2));
    expect(worker.failures).toBe(12);
  });

  test('commits nothing twice across a reconnect', async () => {
    const { orders, invoice, committed } = await pipeline(10);
    const proxy = await proxyTo(target, { record: false });
    const held = latch();
    let sent = 0;
    const options = { transacted: true, maxSession: 3, maxSequentialMessageFailure: 1 };
    const worker = await startPool(proxy, orders.destination, options, async (n, { session }) => {
      await invoice(session, n);
      sent++;
      await held.opened;
    });
    await expect.poll(() => sent).toBe(3);
    const restored = once(worker.connection as never, 'restored');
    proxy.cut();
    await restored;
    held.open();
    await worker.untilStats({ acknowledged: 10, running: 0 });
    expect(sorted(await committed())).toEqual(range(10));
    expect(worker).toMatchObject({ failures: 3, events: [], peak: 3 });
  });

  test('commits what is running at a pause that detaches, and nothing of a listener that close() gave up on', async () => {
    const { orders, invoice, committed } = await pipeline(2);
    let sent = 0;
    const options = { transacted: true, maxSession: 1, detachAfterMs: 0 };
    const worker = await startPool(target, orders.destination, options, async (n, { session, signal, pool }) => {
      await invoice(session, n);
      sent++;
      await (n === 0 ? pool.pause() : once(signal, 'abort'));
    });
    await worker.untilStats({ link: 'detached', running: 0 });
    await worker.pool.resume();
    await expect.poll(() => sent).toBe(2);
    await worker.pool.close({ timeoutMs: 0 });
    await worker.untilHandled(2);
    expect(await committed()).toEqual([0]);
    expect(worker.begun).toEqual([0, 1]);
    await expect.poll(orders.depth).toBe(1);
  });
});

describe.each(present(artemisTarget))('a transacted pool on $name', (target) => {
  test('takes a refused send as a failure even if the listener does not, and probes at no cost', async () => {
    const orders = queueOn(target, 'dl');
    await orders.send(1);
    const missing = queue(uniqueName('missing'));
    const options = { transacted: true, maxSequentialMessageFailure: 1, resumeAfterMs: 1 };
    const worker = await startPool(target, orders.destination, options, async (n, { session }) => {
      await using producer = await session.createProducer();
      if (worker.failures < 6) await producer.send({ n }, { to: missing }).catch(() => {});
    });
    await worker.untilStats({ acknowledged: 1, failed: 1, state: 'running' });
    expect(worker.events[0]).toMatchObject({ error: { name: 'TransactionRolledBackError' } });
    expect([worker.failures, await orders.deadLetters()]).toEqual([6, 0]);
  });
});

describe.each(classics)('a transacted pool on $name', (target) => {
  test('is refused', async () => {
    await expect(startPool(target, queueOn(target).destination, { transacted: true })).rejects.toMatchObject({
      name: 'UnsupportedFeatureError',
      message: expect.stringContaining('transactions'),
    });
  });
});
