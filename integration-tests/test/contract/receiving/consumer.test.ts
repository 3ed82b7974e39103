import { setImmediate as nextTurn } from 'node:timers/promises';
import { InvalidDestinationError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  attemptsOf,
  backlog,
  eagerly,
  fail,
  fill,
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
  watch,
} from '../../../src/kit';

describe.each(targets)('$name', (target) => {
  describe.each([100, 0])('with prefetch %i', (prefetch) => {
    test('a receive waits for a message, and a timed one gives null when time is up', async () => {
      const source = await backlog(target, 0);
      const { connection, consumer } = await startedReader(target, source, { prefetch });
      const began = performance.now();
      expect(await consumer.receive({ timeoutMs: 30 })).toBeNull();
      expect(performance.now() - began).toBeGreaterThan(25);
      expect([await consumer.receiveNoWait(), await consumer.receive({ timeoutMs: 0 })]).toEqual([null, null]);
      const waits = range(2).map(() => watch(consumer.receive()));
      await roundTrip(connection);
      expect(waits.map(({ settled }) => settled)).toEqual([false, false]);
      await fill(target, source, 2);
      expect(numbersOf(await Promise.all(waits.map(({ promise }) => promise)))).toEqual([0, 1]);
    });

    test('receiveNoWait gets all that the broker has', async () => {
      const { consumer } = await startedReader(target, await backlog(target, 30), { prefetch });
      const got = [];
      for (let next = await consumer.receiveNoWait(); next; next = await consumer.receiveNoWait()) got.push(next);
      expect(numbersOf(got)).toEqual(range(30));
    });

    test('closing the consumer, the session or the connection ends a receive with null', async () => {
      const source = await backlog(target, 0);
      for (const closed of ['consumer', 'session', 'connection']) {
        const opened = await startedReader(target, source, { prefetch });
        const waiting = opened.consumer.receive();
        await opened[closed].close();
        expect([await waiting, opened.errors]).toEqual([null, []]);
      }
    });

    test('messages that race timeouts and aborts are all received, once', async () => {
      const source = await backlog(target, 0);
      const { session, consumer } = await startedReader(target, source, { prefetch });
      const got = [];
      for (const n of range(30)) {
        const options = n % 2 ? { timeoutMs: n % 3 } : { signal: AbortSignal.timeout(n % 3) };
        const receiving = consumer.receive(options).catch((error) => expect(error.code).toBe('ABORTED') && null);
        await session.send(source, { n }, { persistent: false });
        got.push((await receiving) ?? (await take(consumer, 1))[0]);
      }
      expect([numbersOf(got), await consumer.receiveNoWait()]).toEqual([range(30), null]);
    });
  });

  test('with prefetch 0 there is credit only for a waiting receive or an idle listener', async () => {
    const wire = await recorded(target);
    const source = await backlog(target, 3);
    const { connection, consumer, stats } = await startedReader(wire, source, { prefetch: 0 });
    const grants = async () => {
      await roundTrip(connection);
      return wire.flows().map(({ credit }) => credit);
    };
    expect(await grants()).toEqual([]);
    await take(consumer, 1);
    expect(await grants()).toEqual([1]);
    const held = latch();
    const seen = listen(consumer, () => held.opened);
    await expect.poll(() => seen.length).toBe(1);
    expect(await grants()).toEqual([1, 1]);
    expect(numbersOf(await remainder(target, source, 1))).toEqual([2]);
    held.open();
    await expect.poll(grants).toEqual([1, 1, 1]);
    consumer.setMessageListener(null);
    await expect.poll(() => stats().credit).toBe(0);
  });

  test('a late listener gets every message in order, and never more than prefetch are ahead', async () => {
    const { consumer, stats } = await startedReader(target, await backlog(target, 100), { prefetch: 10 });
    await expect.poll(stats).toMatchObject({ credit: 0, buffered: 10 });
    const ahead = [];
    const seen = listen(consumer, () => {
      const { credit, buffered, running } = stats();
      ahead.push(credit + buffered + running);
      return nextTurn();
    });
    await expect.poll(() => numbersOf(seen)).toEqual(range(100));
    expect(Math.max(...ahead)).toBe(10);
  });

  test('close waits for the listener, and unseen messages go to others with no failure', async () => {
    const source = await backlog(target, 5);
    const { consumer, stats } = await startedReader(target, source, eagerly);
    const held = latch();
    const seen = listen(consumer, () => held.opened);
    await expect.poll(stats).toMatchObject({ running: 1, buffered: 4 });
    const closing = watch(consumer.close());
    const other = await startedReader(target, source, { redelivery: { maxAttempts: 1 } });
    const rest = await take(other.consumer, 4);
    expect([numbersOf(rest), closing.settled]).toEqual([range(4, 1), false]);
    // RabbitMQ flags whatever it has sent before.
    expect(rest.map(({ redelivered }) => redelivered)).toEqual(Array(4).fill(target.family === 'rabbitmq'));
    held.open();
    await closing.promise;
    expect([numbersOf(seen), await other.consumer.receiveNoWait()]).toEqual([[0], null]);
  });

  test.each(['close', 'pause'])('a listener can %s its consumer, and is acknowledged', async (call) => {
    const source = await backlog(target, 3);
    const { connection, consumer, errors } = await startedReader(target, source);
    const ended = latch();
    const seen = listen(consumer, async () => {
      await nextTurn();
      await consumer[call]();
      ended.open();
    });
    await ended.opened;
    expect(numbersOf(await remainder(target, source, 2))).toEqual([1, 2]);
    await connection.close();
    await remainder(target, source, 0);
    expect([numbersOf(seen), errors]).toEqual([[0], []]);
  });

  test('each message goes to exactly one of several consumers', async () => {
    const source = await backlog(target, 0);
    const readers = await Promise.all(range(3).map(() => startedReader(target, source, { prefetch: 5 })));
    const shares = readers.map(({ consumer }) => listen(consumer, () => nextTurn()));
    await Promise.all(readers.map(({ connection }) => roundTrip(connection)));
    await fill(target, source, 150);
    await expect.poll(() => sorted(numbersOf(shares.flat()))).toEqual(range(150));
    expect(shares.filter((share) => share.length === 0)).toEqual([]);
  });

  test('a link that the broker closes ends that consumer alone, and someone is told', async () => {
    const [doomed, source] = [await backlog(target, 0), await backlog(target, 0)];
    const { connection, session, consumer, errors } = await startedReader(target, doomed);
    listen(consumer);
    const seen = listen(await session.createConsumer(source));
    const receiver = await (await connection.createSession()).createConsumer(doomed);
    const waiting = receiver.receive().catch((error) => error);
    await target.admin.deleteQueue(doomed.name);
    expect(await waiting).toBeInstanceOf(InvalidDestinationError);
    await session.send(source, { n: 1 });
    await expect.poll(() => [numbersOf(seen), errors]).toEqual([[1], [expect.any(InvalidDestinationError)]]);
    expect(() => listen(consumer)).toThrow('The consumer is closed');
  });

  test('unsettled messages, of another queue and of the same, do not stall 5000 behind them', async () => {
    const source = await backlog(target, 5001);
    const { connection, session, consumer, stats } = await startedReader(target, source, {
      acknowledge: 'individual',
      prefetch: 1000,
    });
    const [aside] = await take(await session.createConsumer(await backlog(target, 1)), 1);
    const seen = listen(consumer, (message) => numberOf(message) > 0 && message.acknowledge());
    await expect.poll(() => stats().acknowledged).toBe(5000);
    expect(numbersOf(seen)).toEqual(range(5001));
    await Promise.all([aside.acknowledge(), seen[0].acknowledge()]);
    await connection.close();
    await remainder(target, source, 0);
  });

  describe('messages()', () => {
    test('acknowledges one when the next is asked for, and ends when the consumer closes', async () => {
      const source = await backlog(target, 3);
      const { connection, consumer, stats } = await startedReader(target, source);
      const steps = [];
      for await (const message of consumer.messages()) {
        steps.push([numberOf(message), stats().acknowledged]);
        if (steps.length === 3) await consumer.close();
      }
      expect(steps).toEqual(range(3).map((n) => [n, n]));
      await connection.close();
      await remainder(target, source, 0);
    });

    test.each(['breaks', 'throws'])('a loop that %s gives its message back, ahead of the rest', async (way) => {
      const { consumer, stats } = await startedReader(target, await backlog(target, 4), eagerly);
      await expect.poll(() => stats().buffered).toBe(4);
      const loop = async () => {
        for await (const message of consumer.messages()) {
          if (numberOf(message) === 0) continue;
          if (way === 'throws') fail();
          break;
        }
      };
      await (way === 'throws' ? expect(loop()).rejects.toThrow('The database is down.') : loop());
      const rest = await take(consumer, 3);
      expect([numbersOf(rest), rest[0].deliveryCount]).toEqual([[1, 2, 3], 2]);
    });
  });
});

describe('messages() on any broker', () => {
  test('acknowledge() before a break keeps the message from coming again', async () => {
    const { consumer } = await startedReader(memory, await backlog(memory, 2));
    for await (const message of consumer.messages()) {
      await message.acknowledge();
      break;
    }
    expect(attemptsOf(await take(consumer, 1))).toEqual([[1, 1]]);
  });

  test("stop does not wait for a loop's body, and the loop goes on after the next start", async () => {
    const { connection, consumer, stats } = await startedReader(memory, await backlog(memory, 2));
    const loop = consumer.messages();
    await loop.next();
    await connection.stop();
    expect(stats()).toMatchObject({ unacknowledged: 1, buffered: 0 });
    const next = watch(loop.next());
    await roundTrip(connection);
    expect([next.settled, stats().acknowledged]).toEqual([false, 1]);
    await connection.start();
    expect(numberOf((await next.promise).value)).toBe(1);
  });

  test("a close during a loop's body gives that message back", async () => {
    const source = await backlog(memory, 1);
    const { connection, consumer } = await startedReader(memory, source);
    for await (const _message of consumer.messages()) await connection.close();
    expect(attemptsOf(await remainder(memory, source, 1))).toEqual([[0, 2]]);
  });

  test('a signal ends the loop with ABORTED, and a deleted queue with its error', async () => {
    const source = await backlog(memory, 0);
    const { consumer } = await startedReader(memory, source);
    const aborted = consumer.messages({ signal: AbortSignal.timeout(1) }).next();
    await expect(aborted).rejects.toMatchObject({ code: 'ABORTED' });
    const failed = expect(consumer.messages().next()).rejects.toThrow(InvalidDestinationError);
    await memory.admin.deleteQueue(source.name);
    await failed;
  });
});
