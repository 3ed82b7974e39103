import { IllegalStateError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  attemptsOf,
  backlog,
  backlogWithDeadLetters,
  fail,
  fullJmsBrokers,
  latch,
  listen,
  memory,
  numberOf,
  numbersOf,
  range,
  recorded,
  remainder,
  roundTrip,
  sorted,
  startedReader,
  take,
  targets,
} from '../../../src/kit';

const client = { acknowledge: 'client' } as const;
const individual = { acknowledge: 'individual' } as const;

describe.each(targets)('$name', (target) => {
  test.each(['auto', 'dups-ok'])('in %s mode what receive returns never comes again', async (acknowledge) => {
    const source = await backlog(target, 5);
    const { connection, consumer } = await startedReader(target, source, { acknowledge });
    await take(consumer, 3);
    await connection.close();
    expect(numbersOf(await remainder(target, source, 2))).toEqual([3, 4]);
  });

  test.each(['auto', 'dups-ok'])(
    'in %s mode a message is acknowledged once its listener has succeeded, and not before',
    async (acknowledge) => {
      const wire = await recorded(target);
      const { connection, consumer } = await startedReader(wire, await backlog(target, 1), { acknowledge });
      const held = latch();
      const seen = listen(consumer, (message) => message.acknowledge().then(() => held.opened));
      await expect.poll(() => seen.length).toBe(1);
      await roundTrip(connection);
      expect(wire.outcomes()).toEqual([]);
      held.open();
      await expect.poll(wire.outcomes).toEqual(['accepted']);
    },
  );

  test('in client mode the message of a failing listener waits, and the next one follows', async () => {
    const wire = await recorded(target);
    const { connection, consumer, stats, errors } = await startedReader(wire, await backlog(target, 3), {
      ...client,
      redelivery: { initialDelayMs: 600_000 },
    });
    const seen = listen(consumer, fail);
    await expect.poll(() => errors.length).toBe(3);
    await roundTrip(connection);
    expect([numbersOf(seen), wire.outcomes()]).toEqual([range(3), []]);
    expect(stats()).toMatchObject({ unacknowledged: 3, backingOff: 3 });
  });

  test('one acknowledge covers what every consumer of the session has seen, and nothing else', async () => {
    const [first, second] = [await backlog(target, 12), await backlog(target, 3)];
    // The batch is larger than the prefetch.
    const { connection, session, consumer } = await startedReader(target, first, { ...client, prefetch: 4 });
    const [oldest] = await take(consumer, 10);
    await take(await session.createConsumer(second), 2);
    await oldest.acknowledge();
    await connection.close();
    expect(numbersOf(await remainder(target, first, 2))).toEqual([10, 11]);
    expect(numbersOf(await remainder(target, second, 1))).toEqual([2]);
  });

  test.each(['session', 'connection'])('closing the %s acknowledges nothing', async (closed) => {
    const source = await backlog(target, 3);
    const opened = await startedReader(target, source, client);
    const [message] = await take(opened.consumer, 2);
    await opened[closed].close();
    await expect(message.acknowledge()).rejects.toThrow(IllegalStateError);
    const again = await remainder(target, source, 3);
    expect(numbersOf(again)).toEqual(range(3));
    expect(again.map(({ redelivered }) => redelivered).slice(0, 2)).toEqual([true, true]);
  });

  test.each(['client', 'individual'])('in %s mode acknowledge outlives the consumer', async (acknowledge) => {
    const source = await backlog(target, 2);
    const { connection, consumer } = await startedReader(target, source, { acknowledge });
    const [message] = await take(consumer, 1);
    await consumer.close();
    await message.acknowledge();
    await expect.poll(() => target.admin.consumerCount(source.name)).toBe(0);
    await connection.close();
    expect(numbersOf(await remainder(target, source, 1))).toEqual([1]);
  });

  test('in individual mode only that message is acknowledged, in any order', async () => {
    const source = await backlog(target, 5);
    const { connection, consumer } = await startedReader(target, source, individual);
    const messages = await take(consumer, 5);
    for (const at of [4, 0, 2]) await messages[at].acknowledge();
    await connection.close();
    expect(numbersOf(await remainder(target, source, 2))).toEqual([1, 3]);
  });

  test('every sequence of four outcomes that is settled in one tick reaches the broker as given', async () => {
    const wire = await recorded(target);
    const outcomes = { acknowledge: 'accepted', retry: 'failed', release: wire.returned, reject: 'rejected' };
    const calls = range(256).flatMap((code) => range(4).map((at) => Object.keys(outcomes)[(code >> (2 * at)) & 3]));
    const given = (...names) => range(calls.length).filter((n) => names.includes(calls[n]));
    const { source, deadLetters } = await backlogWithDeadLetters(target, calls.length);
    const { connection, consumer } = await startedReader(wire, source, {
      ...individual,
      prefetch: calls.length,
      deadLetter: 'broker',
    });
    const messages = await take(consumer, calls.length);
    await consumer.pause();
    for (const [n, message] of messages.entries()) {
      void message[calls[n]]();
      if (n % 4 === 3) await new Promise(setImmediate);
    }
    await connection.close();
    expect(wire.outcomes()).toEqual(calls.map((call) => outcomes[call]));

    const back = await remainder(target, source, calls.length / 2);
    expect(sorted(numbersOf(back))).toEqual(given('retry', 'release'));
    const flagged = target.family === 'rabbitmq' ? given('retry', 'release') : given('retry');
    expect(sorted(numbersOf(back.filter(({ redelivered }) => redelivered)))).toEqual(flagged);
    const dead = await take((await startedReader(target, deadLetters)).consumer, calls.length / 4);
    expect(sorted(numbersOf(dead))).toEqual(given('reject'));
  });

  test('a close in the same tick as 600 outcomes loses none of them', async () => {
    const source = await backlog(target, 600);
    const { connection, consumer } = await startedReader(target, source, { ...individual, prefetch: 600 });
    const messages = await take(consumer, 600);
    await consumer.pause();
    // Alternating outcomes make one frame each.
    for (const [n, message] of messages.entries()) void (n % 2 ? message.acknowledge() : message.release());
    await connection.close();
    expect(sorted(numbersOf(await remainder(target, source, 300)))).toEqual(range(300).map((n) => 2 * n));
  });

  test('in none mode messages come settled, no outcome is sent, and sends are still confirmed', async () => {
    const wire = await recorded(target);
    const source = await backlog(target, 2);
    const { connection, session, consumer } = await startedReader(wire, source, { acknowledge: 'none' });
    const seen = listen(consumer, fail);
    await session.send(source, { n: 2 });
    await expect.poll(() => numbersOf(seen)).toEqual(range(3));
    await connection.close();
    const settledFlags = (log, count) =>
      log
        .ofType('transfer')
        .slice(-count)
        .map(({ settled }) => settled);
    expect([settledFlags(wire.proxy.toClient, 1), settledFlags(wire.proxy.toBroker, 1)]).toEqual([[true], [false]]);
    expect(wire.outcomes()).toEqual([]);
    await remainder(target, source, 0);
  });

  test('recover restarts at the first unacknowledged message, in order, and counts', async () => {
    const source = await backlog(target, 4);
    const { connection, session, consumer } = await startedReader(target, source, client);
    await (await take(consumer, 1))[0].acknowledge();
    await take(consumer, 2);
    await session.recover();
    await take(consumer, 1);
    await session.recover();
    const again = await take(consumer, 3);
    expect(again.map((message) => [numberOf(message), message.deliveryCount, message.redelivered])).toEqual([
      [1, 3, true],
      [2, 2, true],
      [3, 1, false],
    ]);
    await again[0].acknowledge();
    await connection.close();
    await remainder(target, source, 0);
  });

  test('recover inside an auto listener brings its message again', async () => {
    const { session, consumer, stats } = await startedReader(target, await backlog(target, 2));
    const seen = listen(consumer, () => seen.length === 1 && session.recover());
    await expect.poll(() => stats().acknowledged).toBe(2);
    expect(attemptsOf(seen).join(' ')).toBe('0,1 0,2 1,1');
  });
});

describe.each(fullJmsBrokers)('a transacted session on $name', (target) => {
  test('a failing listener rolls nothing back, and acknowledge commits nothing', async () => {
    const source = await backlog(target, 2);
    const { session, consumer, errors } = await startedReader(target, source, { acknowledge: 'transacted' });
    const seen = listen(consumer, (message) => message.acknowledge().then(fail));
    await expect.poll(() => errors.length).toBe(2);
    await session.rollback();
    await expect.poll(() => attemptsOf(seen).join(' ')).toBe('0,1 1,1 0,2 1,2');
  });
});

describe('on any broker', () => {
  test('an outcome can be repeated and not changed', async () => {
    const { consumer, stats } = await startedReader(memory, await backlog(memory, 1), individual);
    const [message] = await take(consumer, 1);
    await message.acknowledge();
    await message.acknowledge();
    await expect(message.reject()).rejects.toThrow('the message has been acknowledged');
    expect(stats()).toMatchObject({ acknowledged: 1, rejected: 0 });
  });

  test.each([
    ['auto', ['retry', 'release', 'reject']],
    ['client', ['retry', 'release']],
  ])('%s mode refuses %j', async (acknowledge, calls) => {
    const { consumer } = await startedReader(memory, await backlog(memory, 1), { acknowledge });
    const [message] = await take(consumer, 1);
    for (const call of calls)
      await expect(message[call]()).rejects.toThrow(`message.${call}() needs a session with acknowledge: 'individual'`);
  });

  test('dups-ok sends what it was holding back before stop resolves', async () => {
    const { connection, consumer, stats } = await startedReader(memory, await backlog(memory, 3), {
      acknowledge: 'dups-ok',
      detachAfterMs: 0,
    });
    await take(consumer, 2);
    await connection.stop();
    expect(stats()).toMatchObject({ link: 'detached', acknowledged: 2, released: 1 });
  });
});
