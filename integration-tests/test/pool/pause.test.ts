import { once } from 'node:events';
import { queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  connect,
  fail,
  inGroups,
  latch,
  memory,
  proxyTo,
  queueOn,
  range,
  sorted,
  startPool,
  targets,
} from '../../src/kit';

const atRest = { credit: 0, buffered: 0, unacknowledged: 0, running: 0 };

describe.each(targets)('pausing and closing a pool on $name', (target) => {
  test('pause() waits for running listeners, and leaves no credit and no message', async () => {
    const orders = queueOn(target);
    await orders.send(12, inGroups(2));
    const held = latch();
    const worker = await startPool(target, orders.destination, { maxSession: 5, prefetch: 20 }, () => held.opened);
    await worker.untilStats({ running: 2, buffered: 10 });
    const paused = worker.pool.pause().then(() => worker.pool.stats());
    await expect.poll(orders.depth).toBe(10);
    held.open();
    expect(await paused).toMatchObject({ ...atRest, state: 'paused', acknowledged: 2 });
    await orders.send(3, undefined, 12);
    await expect.poll(orders.depth).toBe(13);
    await worker.pool.resume();
    await worker.untilHandled(15);
    expect(worker.begun).toHaveLength(15);
    expect(worker.events).toEqual([
      { name: 'paused', reason: 'manual' },
      { name: 'resumed', reason: 'manual' },
    ]);
  });

  test('pause() gives back a message that is backing off', async () => {
    const orders = queueOn(target);
    await orders.send(1);
    const redelivery = { initialDelayMs: 600_000, maxDelayMs: 600_000 };
    const worker = await startPool(target, orders.destination, { redelivery }, fail);
    await worker.untilStats({ backingOff: 1 });
    await worker.pool.pause();
    expect(worker.pool.stats()).toMatchObject({ ...atRest, backingOff: 0, failed: 1 });
    await expect.poll(orders.depth).toBe(1);
  });

  test('start() does not undo a pause, nor resume() a stop, nor a reconnect either', async () => {
    const orders = queueOn(target);
    await orders.send(5);
    const proxy = await proxyTo(target, { record: false });
    const { pool, connection, untilHandled } = await startPool(proxy, orders.destination, { start: false });
    const takesNothing = async (holds) => {
      const restored = once(connection as never, 'restored');
      proxy.cut();
      await restored;
      await connection.createSession();
      expect(pool.stats()).toMatchObject({ holds, credit: 0, received: 0 });
    };
    await pool.pause();
    await connection.start();
    await takesNothing(['paused']);
    await connection.stop();
    await pool.resume();
    expect(pool.state).toBe('running');
    await takesNothing(['stopped']);
    await connection.start();
    await untilHandled(5);
  });

  test.each([
    ['pool.pause()', ({ pool }) => pool.pause()],
    ['connection.stop()', ({ connection }) => connection.stop()],
    ['pool.close()', ({ pool }) => pool.close()],
  ])('%s inside two listeners waits for the third, and all three are acknowledged', async (_name, call) => {
    const orders = queueOn(target);
    await orders.send(10);
    const [allRunning, third] = [latch(), latch()];
    const worker = await startPool(target, orders.destination, { maxSession: 3, prefetch: 4 }, async (n, context) => {
      await allRunning.opened;
      if (n === 2) return third.opened;
      await call(context);
      expect(worker.handled).toContain(2);
      await (await context.session.createProducer(orders.destination)).send({ n: n + 10 });
    });
    await worker.untilStats({ running: 3, buffered: 4 });
    allRunning.open();
    await expect.poll(orders.depth).toBe(7);
    third.open();
    await worker.untilHandled(3);
    await worker.connection.close();
    expect(worker).toMatchObject({ begun: [0, 1, 2], failures: 0 });
    await expect.poll(orders.depth).toBe(9);
  });

  test('closes when its queue is deleted, tells why, and lets a running listener finish', async () => {
    const orders = queueOn(target);
    await orders.send(1);
    const held = latch();
    const worker = await startPool(target, orders.destination, {}, async (_n, { signal }) => {
      await held.opened;
      signal.throwIfAborted();
    });
    await worker.untilStats({ running: 1 });
    await target.admin.deleteQueue(orders.destination.name);
    await expect.poll(() => worker.errors).toMatchObject([{ name: 'InvalidDestinationError' }]);
    await expect(worker.pool.resume()).rejects.toMatchObject({ cause: worker.errors[0] });
    held.open();
    await expect.poll(() => worker.connection.stats().pools).toEqual([]);
    expect(worker.handled).toEqual([0]);
  });

  test('close() lets running listeners finish and settle', async () => {
    const orders = queueOn(target);
    await orders.send(10);
    const held = latch();
    const worker = await startPool(
      target,
      orders.destination,
      { maxSession: 3, prefetch: 3 },
      async (_n, { signal }) => {
        await held.opened;
        signal.throwIfAborted();
      },
    );
    await worker.untilStats({ running: 3, buffered: 3 });
    const closed = worker.pool.close();
    await expect.poll(orders.depth).toBe(7);
    held.open();
    await closed;
    expect(worker.handled).toEqual([0, 1, 2]);
    expect(worker.connection.stats().pools).toEqual([]);
    const next = await startPool(target, orders.destination);
    await next.untilHandled(7);
    expect(sorted(next.handled)).toEqual(range(7, 3));
  });

  test.each([
    ['pool.close()', ({ pool }) => pool.close({ timeoutMs: 10 })],
    ['connection.close()', ({ connection }) => connection.close()],
    ['a second close()', ({ pool }) => Promise.all([pool.close({ timeoutMs: 600_000 }), pool.close({ timeoutMs: 0 })])],
  ])('past the timeout of %s the signal aborts, and the messages come again', async (_name, close) => {
    const orders = queueOn(target);
    await orders.send(2);
    const reasons: unknown[] = [];
    const work = (_n, { signal }) => once(signal, 'abort').then(() => reasons.push(signal.reason.name));
    const worker = await startPool(target, orders.destination, {}, work, { closeTimeoutMs: 300 });
    await worker.untilStats({ running: 2 });
    await close(worker);
    expect(reasons).toEqual(['TimeoutError', 'TimeoutError']);
    const next = await startPool(target, orders.destination, {}, (_n, { message }) => message.redelivered || fail());
    await next.untilHandled(2);
    expect(next.failures).toBe(0);
  });
});

describe('a pool', () => {
  test('closed by the listener of another does not give up on a listener that is inside stop()', async () => {
    const [first, second] = [queueOn(memory), queueOn(memory)];
    await Promise.all([first.send(1), second.send(1)]);
    const bothRunning = latch();
    const worker = await startPool(memory, first.destination, {}, async (_n, { connection, session, signal }) => {
      await bothRunning.opened;
      await connection.stop();
      await session.createProducer(first.destination);
      signal.throwIfAborted();
    });
    await worker.untilStats({ running: 1 });
    await worker.connection.createListenerPool(second.destination, {
      onMessage() {
        bothRunning.open();
        return worker.pool.close();
      },
    });
    await worker.untilStats({ state: 'closed', acknowledged: 1, failed: 0 });
  });

  test('does not let a listener close its session or connection', async () => {
    const orders = queueOn(memory);
    await orders.send(1);
    const worker = await startPool(memory, orders.destination, {}, async (_n, { session, connection }) => {
      for (const own of [session, connection]) await expect(own.close()).rejects.toThrow(/cannot close its own/);
    });
    await worker.untilHandled(1);
    expect(worker.failures).toBe(0);
  });

  test('refuses calls once it is closed, except close()', async () => {
    const { pool } = await startPool(memory, queueOn(memory).destination);
    await pool[Symbol.asyncDispose]();
    await pool.close();
    await expect(pool.pause()).rejects.toThrow('The pool is closed.');
    await expect(pool.resume()).rejects.toThrow('The pool is closed.');
    expect(() => pool.setMaxSession(2)).toThrow('The pool is closed.');
  });

  test.each([
    [{ onMessage: undefined }, /onMessage/],
    [{ maxSession: 0 }, /maxSession/],
    [{ concurrency: 4 }, /Did you mean "maxSession"/],
    [{ resumeAfterMs: 10 }, /needs "maxSequentialMessageFailure"/],
    [{ maxSequentialMessageFailure: 1, resumeAfterMs: 0 }, /resumeAfterMs/],
    [{ subscription: { name: 'billing' } }, /needs a lasting topic/],
    [{ subscription: { durable: true } }, /name/],
  ])('refuses the options %o', async (options, message) => {
    const connection = await connect(memory);
    const creation = connection.createListenerPool(queue('orders'), { onMessage() {}, ...options } as never);
    await expect(creation).rejects.toThrow(message);
    expect(connection.stats().pools).toEqual([]);
  });
});
