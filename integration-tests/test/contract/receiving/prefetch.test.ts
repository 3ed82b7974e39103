import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigurationError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  backlog,
  eachBroker,
  eagerly,
  fill,
  latch,
  listen,
  memory,
  next,
  numberOf,
  numbersOf,
  open,
  quorums,
  range,
  reader,
  recorded,
  remainder,
  roundTrip,
  sorted,
  startedReader,
  take,
} from '../../../src/kit';

const mostCredit = (wire) => Math.max(...wire.flows().map(({ credit }) => credit));

describe.each(eachBroker)('the automatic prefetch on $name', (target) => {
  test('begins with one message, and fetches no second for a consumer that takes only that', async () => {
    const { connection, consumer, stats } = await startedReader(target, await backlog(target, 5));
    await expect.poll(stats).toMatchObject({ buffered: 1, credit: 0 });
    await next(consumer);
    await roundTrip(connection);
    expect(stats()).toMatchObject({ received: 1, credit: 0 });
  });

  test('grows for a quick listener, to no more than 1000, and keeps the order', async () => {
    const wire = await recorded(target);
    const { consumer } = await startedReader(wire, await backlog(target, 1500));
    const seen = listen(consumer);
    await expect.poll(() => seen.length).toBe(1500);
    expect(numbersOf(seen)).toEqual(range(1500));
    expect(mostCredit(wire)).toBeGreaterThan(100);
    expect(mostCredit(wire)).toBeLessThanOrEqual(1000);
  });

  test('gives back what a listener that has stalled will not soon use', async () => {
    const source = await backlog(target, 60);
    const { consumer, stats } = await startedReader(target, source);
    const held = latch();
    const seen = listen(consumer, (message) => numberOf(message) === 20 && held.opened);
    await expect.poll(() => stats().released).toBeGreaterThan(0);
    expect(stats()).toMatchObject({ running: 1, buffered: 0, credit: 0 });
    const other = await startedReader(target, source, { prefetch: 0 });
    expect(sorted(numbersOf(await take(other.consumer, 39)))).toEqual(range(39, 21));
    expect(numbersOf(seen)).toEqual(range(21));
    held.open();
  });
});

describe('the prefetch', () => {
  test('of a listener that takes a second holds only its message', async () => {
    const { consumer, stats } = await startedReader(memory, await backlog(memory, 10));
    const held = [];
    listen(consumer, async () => {
      await sleep(1000);
      held.push(stats().buffered + stats().credit);
    });
    await expect.poll(() => held).toEqual([0, 0]);
  });

  test('of a warm-up is 100', async () => {
    const { stats } = await reader(memory, await backlog(memory, 120), { deferPrefetchUntilStarted: false });
    await expect.poll(stats).toMatchObject({ buffered: 100, credit: 0 });
  });

  test.each(['auto', 100])('%s stays within prefetchBytes', async (prefetch) => {
    const source = memory.queue();
    await fill(memory, source, 40, { optionsOf: () => ({ properties: { padding: 'x'.repeat(10_000) } }) });
    const { consumer, stats } = await startedReader(memory, source, { prefetch, prefetchBytes: 45_000 });
    const held = [];
    listen(consumer, () => held.push(stats().buffered + stats().credit + 1));
    await expect.poll(() => held.length).toBe(40);
    expect(Math.max(...held)).toBe(4);
  });

  test('holds no more than 32 MiB by default', async () => {
    const source = memory.queue();
    const writer = await open(memory);
    for (const _ of range(12)) await writer.send(source, Buffer.alloc(10_000_000));
    const { consumer, stats } = await startedReader(memory, source);
    const held = [];
    consumer.setMessageListener(() => held.push(stats().buffered + stats().credit + 1));
    await expect.poll(() => held.length).toBe(12);
    expect(Math.max(...held)).toBeLessThanOrEqual(3);
  });

  test('is one at a time while messages come that have used attempts, and grows again after them', async () => {
    const source = await backlog(memory, 10);
    const first = await startedReader(memory, source, { acknowledge: 'client' });
    await take(first.consumer, 10);
    await first.connection.close();
    await fill(memory, source, 10, { from: 10 });
    const { consumer, stats } = await startedReader(memory, source);
    const ahead = [];
    listen(consumer, () => ahead.push(stats().buffered + stats().credit));
    await expect.poll(() => ahead.length).toBe(20);
    expect(ahead.slice(0, 10)).toEqual(Array(10).fill(0));
    expect(Math.max(...ahead)).toBeGreaterThan(0);
  });

  test.each([{ prefetch: 'automatic' }, { prefetchBytes: 0 }, { prefetchBytes: '1MB' }])('%o is refused', (given) =>
    expect(reader(memory, memory.queue(), given)).rejects.toThrow(ConfigurationError),
  );
});

describe.each(quorums)('$name, which drops a message at 20 returns', (target) => {
  test.each([1, 3])('45 consumers that each take %i and close drop none of the others', async (each) => {
    const source = await backlog(target, 300);
    const { session, consumer: first, errors } = await startedReader(target, source);
    await first.close();
    for (const _ of range(45)) {
      await using consumer = await session.createConsumer(source);
      await take(consumer, each);
    }
    expect(await remainder(target, source, 300 - 45 * each)).toHaveLength(300 - 45 * each);
    expect(errors).toEqual([]);
  });

  test('a consumer that is stopped again and again keeps next to none', async () => {
    const { connection, consumer, stats } = await startedReader(target, await backlog(target, 300));
    for (const _ of range(5)) {
      await connection.start();
      await take(consumer, 5);
      await connection.stop();
      expect(stats().kept).toBeLessThanOrEqual(1);
    }
  });

  test('with a number, a close copies the messages that are near the limit, and none is dropped', async () => {
    const source = await backlog(target, 10);
    for (const _ of range(23)) {
      const { connection, stats, errors } = await startedReader(target, source, eagerly);
      await expect.poll(() => stats().buffered).toBe(10);
      await connection.close();
      expect(errors).toEqual([]);
    }
    expect(await remainder(target, source, 10)).toHaveLength(10);
  });
});
