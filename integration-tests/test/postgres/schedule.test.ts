import { queue } from 'rhea-jms';
import { openInbox } from 'rhea-jms/postgres';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import {
  connect,
  eachBroker,
  emptyOut,
  inTransaction,
  memory,
  numbersOf,
  postgresForFile,
  range,
  remainder,
  startedReader,
  take,
} from '../../src/kit';
import { outboxInNewSchema, relayOf } from './services';

const postgres = await postgresForFile();
const inMs = (ms) => new Date(Date.now() + ms);
const LATER = new Date('2100-01-01');

describe.runIf(postgres)('a scheduled message', () => {
  test.each(eachBroker)('reaches $name at its time, as does a delayed one with a lifetime', async (target) => {
    const { outbox, commit } = await outboxInNewSchema(postgres);
    const orders = target.queue();
    const { errors } = await relayOf(outbox, target);
    const { consumer } = await startedReader(target, orders);
    const at = inMs(300);
    const results = await commit(async (client) => [
      await outbox.schedule(client, orders, { n: 0 }, { at, timeToLiveMs: 60_000, type: 'deadline' }),
      await outbox.send(client, orders, { n: 1 }, { deliveryDelayMs: 400, timeToLiveMs: 60_000 }),
    ]);
    expect(results[0].deliveryTime).toBeGreaterThanOrEqual(at.getTime());
    expect(results[0].expiration).toBe(results[0].deliveryTime + 60_000);
    for (const { messageId, deliveryTime, expiration } of results) {
      const [message] = await take(consumer, 1);
      expect(Date.now()).toBeGreaterThanOrEqual(deliveryTime);
      expect(message).toMatchObject({ messageId, deliveryTime, expiration });
    }
    expect(errors).toEqual([]);
  });

  test.each(eachBroker)('keeps the order of its group on $name, among others of the same time', async (target) => {
    const { outbox, commit, untilPending } = await outboxInNewSchema(postgres);
    const slow = z.object({ n: z.number() }).refine(({ n }) => {
      for (const began = performance.now(); performance.now() < began + (n % 3); );
      return true;
    });
    const [orders, at] = [target.queue('orders', { schema: slow }), inMs(1500)];
    await commit(async (client) => {
      for (const n of range(60)) await outbox.schedule(client, orders, { n }, { at, groupId: 'one' });
    });
    await untilPending(60);
    await relayOf(outbox, target);
    // All are in the queue before any is read, so one that was put at its head would show.
    await untilPending(0);
    const messages = await remainder(target, orders, 60);
    expect(numbersOf(messages)).toEqual(range(60));
    expect(messages[0].deliveryTime).toBe(at.getTime());
  });

  test('is moved by its key, and is moved or cancelled only by a commit', async () => {
    const { pool, outbox, commit, column, untilPending } = await outboxInNewSchema(postgres);
    const orders = memory.queue();
    const schedule = (n, key, at) => (client) => outbox.schedule(client, orders, { n }, { key, at });
    await commit(schedule(0, 'sooner', LATER));
    await commit(schedule(1, 'sooner', new Date(0)));
    await commit(schedule(2, 'later', new Date()));
    await commit(schedule(3, 'later', LATER));
    await inTransaction(pool, schedule(4, 'later', new Date()), 'rollback');
    expect(await inTransaction(pool, (client) => outbox.cancel(client, 'sooner'), 'rollback')).toBe(true);
    await untilPending(1);
    await relayOf(outbox, memory);
    await untilPending(0);
    expect(numbersOf(await remainder(memory, orders, 1))).toEqual([1]);
    expect(await commit((client) => outbox.cancel(client, 'sooner'))).toBe(false);
    expect(await column('select key from rhea_jms_outbox_schedule')).toEqual(['later']);
  });

  test('follows the order of calls that are made together', async () => {
    const { outbox, commit } = await outboxInNewSchema(postgres);
    const orders = memory.queue();
    const together = (...calls) =>
      commit((client) =>
        Promise.all(
          calls.map(([key, n]) =>
            n
              ? outbox.schedule(client, orders, { n }, { key, at: new Date() }).then(() => n)
              : outbox.cancel(client, key),
          ),
        ),
      );
    await together(['a', 1], ['a', 2], ['b', 3]);
    const results = await together(['a'], ['a'], ['a', 4], ['b', 5], ['b'], ['c'], ['c', 6], ['c']);
    expect(results).toEqual([true, false, 4, 5, true, false, 6, true]);
    await relayOf(outbox, memory);
    expect(numbersOf(await remainder(memory, orders, 1))).toEqual([4]);
  });

  test('is either cancelled or sent when a cancel races the relays', async () => {
    const { outbox, commit, untilPending } = await outboxInNewSchema(postgres);
    const orders = memory.queue();
    for (const _ of range(2)) await relayOf(outbox, memory);
    const first = Date.now() + 700;
    await commit((client) =>
      Promise.all(
        range(100).map((n) => outbox.schedule(client, orders, { n }, { key: `${n}`, at: new Date(first + 4 * n) })),
      ),
    );
    const kept = await Promise.all(
      range(100).map(async (n) => {
        await new Promise((resolve) => setTimeout(resolve, first + 4 * n + (n % 20) - 10 - Date.now()));
        return (await commit((client) => outbox.cancel(client, `${n}`))) ? [] : [n];
      }),
    );
    await untilPending(0);
    expect(numbersOf(await emptyOut(memory, orders)).sort((a, b) => a - b)).toEqual(kept.flat());
  });

  test('waits for an open cancel, and keeps no other waiting', async () => {
    const { pool, outbox, commit } = await outboxInNewSchema(postgres);
    const orders = memory.queue();
    const { consumer } = await startedReader(memory, orders);
    for (const n of [0, 1])
      await commit((client) => outbox.schedule(client, orders, { n }, { key: `${n}`, at: new Date() }));
    const cancelMeanwhile = async (client) => {
      await outbox.cancel(client, '0');
      await relayOf(outbox, memory);
      return numbersOf(await take(consumer, 1));
    };
    expect(await inTransaction(pool, cancelMeanwhile, 'rollback')).toEqual([1]);
    expect(numbersOf(await take(consumer, 1))).toEqual([0]);
  });

  test('runs a job once, though a replica schedules it again after it has gone', async () => {
    const { pool, outbox, commit } = await outboxInNewSchema(postgres);
    const [jobs, inbox, connection] = [memory.queue(), await openInbox(pool, 'jobs'), await connect(memory)];
    const runs = [];
    const listeners = await connection.createListenerPool(jobs, {
      onMessage: inbox.once(({ body }) => runs.push(body)),
    });
    await connection.start();
    const plan = () =>
      commit((client) => outbox.schedule(client, jobs, 'x', { at: new Date(), key: 'a', messageId: 'a' }));
    await Promise.all([plan(), plan()]);
    await relayOf(outbox, memory);
    await expect.poll(() => listeners.stats().acknowledged).toBe(1);
    await plan();
    await expect.poll(() => listeners.stats().acknowledged).toBe(2);
    expect(runs).toEqual(['x']);
  });

  test('is refused with no time, with a delay, or on a pool', async () => {
    const { pool, outbox, commit, column } = await outboxInNewSchema(postgres);
    await commit(async (client) => {
      const schedule = (options) => outbox.schedule(client, queue('q'), {}, options);
      for (const options of [
        undefined,
        {},
        { at: null },
        { at: 5 },
        { at: new Date(Number.NaN) },
        { at: new Date(8e15) },
      ])
        await expect(schedule(options)).rejects.toThrow('"at"');
      await expect(schedule({ at: new Date('soon') })).rejects.toThrow('not an invalid Date');
      await expect(schedule({ at: new Date(8e15) })).rejects.toThrow('not a Date in the year 255479');
      await expect(schedule({ at: LATER, key: '' })).rejects.toThrow('"key"');
      await expect(schedule({ at: LATER, deliveryDelayMs: 5 })).rejects.toThrow('"deliveryDelayMs"');
      await expect(outbox.cancel(client, 7)).rejects.toThrow('needs the key');
    });
    await expect(outbox.schedule(pool, queue('q'), {}, { at: LATER })).rejects.toThrow('not a pool');
    await expect(outbox.cancel(pool, 'a')).rejects.toThrow('not a pool');
    expect(await column('table rhea_jms_outbox_schedule')).toEqual([]);
  });
});
