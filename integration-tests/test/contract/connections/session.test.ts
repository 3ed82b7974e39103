import { setImmediate as nextTurn } from 'node:timers/promises';
import { IllegalStateError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  backlog,
  connect,
  eagerly,
  latch,
  listen,
  memory,
  numberOf,
  numbersOf,
  range,
  reader,
  remainder,
  roundTrip,
  startedReader,
  take,
  targets,
  watch,
} from '../../../src/kit';

describe.each(targets)('$name', (target) => {
  test('one listener runs at a time, until its promise settles, and consumers take turns', async () => {
    const { connection, session, consumer } = await startedReader(target, await backlog(target, 5), eagerly);
    const other = await session.createConsumer(await backlog(target, 5), eagerly);
    await expect.poll(() => connection.stats().consumers.map(({ buffered }) => buffered)).toEqual([5, 5]);
    const steps = [];
    for (const [name, each] of Object.entries({ a: consumer, b: other })) {
      listen(each, async (message) => {
        steps.push(`${name}${numberOf(message)}`);
        await nextTurn();
        steps.push('end');
      });
    }
    await expect.poll(() => steps).toEqual(range(5).flatMap((n) => [`a${n}`, 'end', `b${n}`, 'end']));
  });

  test('listeners of different sessions overlap', async () => {
    const { connection, consumer } = await startedReader(target, await backlog(target, 1));
    const other = await (await connection.createSession()).createConsumer(await backlog(target, 1));
    const held = latch();
    for (const each of [consumer, other]) listen(each, () => held.opened);
    await expect.poll(() => connection.stats().consumers.map(({ running }) => running)).toEqual([1, 1]);
    held.open();
  });

  test('close waits for the listener, can be repeated, and leaves other sessions working', async () => {
    const source = await backlog(target, 3);
    const { connection, session, consumer, errors } = await startedReader(target, source);
    const held = latch();
    const seen = listen(consumer, () => held.opened);
    await expect.poll(() => seen.length).toBe(1);
    const closes = [watch(session.close()), watch(session.close())];
    const other = await (await connection.createSession()).createConsumer(source);
    expect(numbersOf(await take(other, 2))).toEqual([1, 2]);
    expect(closes.map(({ settled }) => settled)).toEqual([false, false]);
    held.open();
    await Promise.all(closes.map(({ promise }) => promise));
    await session.close();
    for (const call of [session.createProducer(source), session.recover(), consumer.receive()])
      await expect(call).rejects.toThrow(IllegalStateError);
    expect([await other.receiveNoWait(), numbersOf(seen), errors]).toEqual([null, [0], []]);
  });

  test('a listener can make a producer and send on its own session, but cannot close it', async () => {
    const replies = await backlog(target, 0);
    const { session, consumer, stats } = await startedReader(target, await backlog(target, 2));
    const refusals = [];
    listen(consumer, async (message) => {
      await (await session.createProducer(replies)).send(message.body);
      await session.close().catch((error) => refusals.push(error));
    });
    await expect.poll(() => stats().acknowledged).toBe(2);
    expect(refusals).toEqual(Array(2).fill(expect.any(IllegalStateError)));
    expect(numbersOf(await remainder(target, replies, 2))).toEqual([0, 1]);
  });
});

describe('on any broker', () => {
  test('a session has listeners or receives, and not both', async () => {
    const { session, consumer } = await startedReader(memory, await backlog(memory, 1));
    const other = await session.createConsumer(memory.queue());
    listen(other);
    await expect(consumer.receive()).rejects.toThrow(IllegalStateError);
    await expect(consumer.receiveNoWait()).rejects.toThrow(IllegalStateError);
    expect(() => consumer.messages()).toThrow(IllegalStateError);
    await other.close();
    expect(numbersOf(await take(consumer, 1))).toEqual([0]);
    const waiting = consumer.receive();
    expect(() => listen(consumer)).toThrow(IllegalStateError);
    await consumer.close();
    expect(await waiting).toBeNull();
  });

  test("a listener can close another session, which waits for that one's listener", async () => {
    const first = await startedReader(memory, await backlog(memory, 1));
    const session = await first.connection.createSession();
    const source = await backlog(memory, 1);
    const held = latch();
    const seen = listen(await session.createConsumer(source), () => held.opened);
    await expect.poll(() => seen.length).toBe(1);
    listen(first.consumer, () => session.close());
    await roundTrip(first.connection);
    expect(first.stats().running).toBe(1);
    held.open();
    await expect.poll(() => first.stats().acknowledged).toBe(1);
    await remainder(memory, source, 0);
  });

  test('no listener runs inside the call that sets it or starts the connection', async () => {
    const { connection, consumer, stats } = await reader(memory, await backlog(memory, 1), {
      deferPrefetchUntilStarted: false,
    });
    await expect.poll(() => stats().buffered).toBe(1);
    void connection.start();
    const seen = listen(consumer);
    expect(seen).toEqual([]);
    await expect.poll(() => seen.length).toBe(1);
  });

  test('await using closes a consumer and a session', async () => {
    const connection = await connect(memory);
    const source = await backlog(memory, 0);
    const leave = async () => {
      await using session = await connection.createSession();
      {
        await using _consumer = await session.createConsumer(source);
        expect(await memory.admin.consumerCount(source.name)).toBe(1);
      }
      expect(await memory.admin.consumerCount(source.name)).toBe(0);
      return session;
    };
    await expect((await leave()).createConsumer(source)).rejects.toThrow(IllegalStateError);
  });
});
