import { setImmediate as nextTurn } from 'node:timers/promises';
import { ConnectionError, IllegalStateError, queue, SecurityError } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  accounts,
  artemisTarget,
  backlog,
  classic,
  classics,
  connect,
  eagerly,
  fail,
  latch,
  listen,
  memory,
  numberOf,
  numbersOf,
  present,
  range,
  reader,
  recorded,
  remainder,
  roundTrip,
  sorted,
  startedReader,
  take,
  targets,
  uniqueName,
  watch,
} from '../../../src/kit';

describe.each(targets)('$name', (target) => {
  test('stop inside a listener, after an await, waits for the other listeners only', async () => {
    const [source, otherSource] = [await backlog(target, 2), await backlog(target, 1)];
    const { connection, consumer, stats, errors } = await startedReader(target, source);
    const held = latch();
    const others = listen(await (await connection.createSession()).createConsumer(otherSource), () => held.opened);
    await expect.poll(() => others.length).toBe(1);
    let stopped = false;
    listen(consumer, async () => {
      await nextTurn();
      await connection.stop();
      stopped = true;
    });
    await expect.poll(() => connection.state).toBe('stopped');
    await roundTrip(connection);
    expect(stopped).toBe(false);
    held.open();
    await expect.poll(stats).toMatchObject({ running: 0, delivered: 1, acknowledged: 1 });
    expect([stopped, errors]).toEqual([true, []]);
    expect(numbersOf(await remainder(target, source, 1))).toEqual([1]);
  });

  test('close inside a listener is an IllegalStateError, and changes nothing', async () => {
    const { connection, consumer, stats } = await startedReader(target, await backlog(target, 2));
    const refusals = [];
    listen(consumer, async (message) => {
      if (numberOf(message) === 1) await nextTurn();
      await connection.close().catch((error) => refusals.push(error));
    });
    await expect.poll(() => stats().acknowledged).toBe(2);
    expect(refusals).toEqual([expect.any(IllegalStateError), expect.any(IllegalStateError)]);
    expect(connection.state).toBe('started');
  });

  test('close waits for a running listener, which keeps the use of every session', async () => {
    const [source, replies] = [await backlog(target, 2), await backlog(target, 0)];
    const { connection, session, consumer, errors } = await startedReader(target, source, { acknowledge: 'client' });
    const idle = await connection.createSession();
    const held = latch();
    const seen = listen(consumer, async (message) => {
      await held.opened;
      await (await session.createProducer(replies)).send({ n: 7 });
      await idle.send(replies, { n: 8 });
      await message.acknowledge();
    });
    await expect.poll(() => seen.length).toBe(1);
    const closing = watch(connection.close());
    expect(numbersOf(await remainder(target, source, 1))).toEqual([1]);
    expect(closing.settled).toBe(false);
    held.open();
    await closing.promise;
    expect([numbersOf(seen), errors]).toEqual([[0], []]);
    expect(numbersOf(await remainder(target, replies, 2))).toEqual([7, 8]);
    await remainder(target, source, 0);
  });

  test('close ends all that it holds, can be repeated, and leaves messages readable', async () => {
    const source = await backlog(target, 1);
    const { connection, session, consumer, errors } = await startedReader(target, source);
    const producer = await session.createProducer(source);
    const browser = target.family === 'rabbitmq' ? undefined : await session.createBrowser(source);
    const [message] = await take(consumer, 1);
    await Promise.all([connection.close(), connection.close()]);
    await Promise.all([connection, session, producer, consumer].map((each) => each.close()));

    const calls = [
      () => connection.start(),
      () => connection.stop(),
      () => connection.createSession(),
      () => connection.createListenerPool(source, { onMessage() {} }),
      () => connection.setExceptionListener(null),
      () => session.createConsumer(source),
      () => session.send(source, 'late'),
      () => producer.send('late'),
      () => consumer.receive(),
      () => consumer.pause(),
      ...(browser ? [() => browser[Symbol.asyncIterator]().next()] : []),
    ];
    for (const call of calls) await expect(async () => call(), String(call)).rejects.toThrow(IllegalStateError);
    expect([message.body, message.destination.name, errors]).toEqual([{ n: 0 }, source.name, []]);
    expect(connection.stats()).toMatchObject({ state: 'closed', consumers: [] });
    await expect.poll(() => target.admin.consumerCount(source.name)).toBe(0);
  });

  test('a final loss fails waiting receives and sends, and is reported once', async () => {
    const wire = await recorded(target);
    const source = await backlog(target, 0);
    const { connection, session, consumer, errors } = await startedReader(wire, source, {
      factory: { reconnect: false },
    });
    const producer = await session.createProducer(source);
    wire.proxy.blackHole();
    const waits = Promise.allSettled([consumer.receive(), producer.send('lost')]);
    await nextTurn();
    wire.proxy.cut();
    expect((await waits).map(({ reason }) => reason)).toEqual(Array(2).fill(expect.any(ConnectionError)));
    await connection.close();
    await nextTurn();
    expect([errors, connection.state]).toEqual([[expect.any(ConnectionError)], 'closed']);
  });

  test('a close after 10 of 1000 leaves precisely the other 990', async () => {
    const source = await backlog(target, 1000);
    const { connection, consumer } = await startedReader(target, source);
    const tenth = latch();
    const seen = listen(consumer, () => {
      if (seen.length === 10) tenth.open();
      return nextTurn();
    });
    await tenth.opened;
    await connection.close();
    expect(numbersOf(seen)).toEqual(range(10));
    expect(sorted(numbersOf(await remainder(target, source, 990)))).toEqual(range(990, 10));
  });

  test('stats follow each message from the buffer to its outcome', async () => {
    const source = await backlog(target, 6);
    const { connection, consumer, stats } = await startedReader(target, source, {
      acknowledge: 'individual',
      prefetch: 20,
    });
    await expect.poll(stats).toMatchObject({ credit: 14, buffered: 6, received: 6, delivered: 0 });
    const [acknowledged, retried, released, rejected] = await take(consumer, 5);
    expect(stats()).toMatchObject({ buffered: 1, delivered: 5, unacknowledged: 5 });
    await Promise.all([acknowledged.acknowledge(), retried.retry(), released.release(), rejected.reject()]);
    await expect.poll(stats).toMatchObject({ received: 7, failed: 1 });
    expect(connection.stats()).toEqual({
      state: 'started',
      address: `127.0.0.1:${target.port}`,
      pendingSends: 0,
      pendingSendBytes: 0,
      pools: [],
      consumers: [
        {
          ...{ destination: source, link: 'attached', holds: [], credit: 13, buffered: 3, kept: 0 },
          ...{ breaker: 'closed', sequentialFailures: 0 },
          ...{ unacknowledged: 1, running: 0, backingOff: 0, received: 7, delivered: 5 },
          ...{ acknowledged: 1, failed: 1, released: 1, rejected: 1, retried: 0, deadLettered: 1 },
        },
      ],
    });
  });
});

describe.each(present(classic, artemisTarget))('$name', (target) => {
  test('a wrong password is a SecurityError', async () => {
    await expect(connect(target, { password: 'wrong' })).rejects.toThrow(SecurityError);
  });

  test('with no exception listener, a forbidden address and a failing listener harm no other session', async () => {
    const [source, poisoned] = [await backlog(target, 0), await backlog(target, 1)];
    const connection = await connect(target, accounts.restricted);
    const [session, failing, refused] = await Promise.all(range(3).map(() => connection.createSession()));
    const consumer = await session.createConsumer(source);
    const failures = listen(await failing.createConsumer(poisoned), fail);
    await connection.start();
    const forbidden = await backlog(target, 0, target.queue('forbidden'));
    await expect(refused.createConsumer(queue(forbidden.name))).rejects.toThrow(SecurityError);
    await expect.poll(() => failures.length).toBeGreaterThan(1);
    await session.send(source, { n: 1 });
    expect(numbersOf(await take(consumer, 1))).toEqual([1]);
  });
});

describe.each(present(...classics, artemisTarget))('$name', (target) => {
  test('a refused link goes to its caller alone, and leaves the links of its session working', async () => {
    const source = await backlog(target, 0);
    const { connection, session, consumer, errors } = await startedReader(target, source);
    const producer = await session.createProducer(source);
    const missing = queue(uniqueName('missing'));
    const results = await Promise.allSettled([
      session.createConsumer(missing),
      session.createProducer(missing),
      producer.send({ n: 0 }),
    ]);
    expect(results.map(({ reason }) => reason?.code)).toEqual([...Array(2).fill('INVALID_DESTINATION'), undefined]);
    await producer.send({ n: 1 });
    expect(numbersOf(await take(consumer, 2))).toEqual([0, 1]);
    await roundTrip(connection);
    expect(errors).toEqual([]);
  });
});

describe('on any broker', () => {
  test('calls of the exception listener do not overlap, and its own failure harms nothing', async () => {
    const { connection, consumer } = await startedReader(memory, await backlog(memory, 3), { acknowledge: 'client' });
    const steps = [];
    connection.setExceptionListener(async () => {
      steps.push('begin');
      await nextTurn();
      steps.push('end');
      fail();
    });
    listen(consumer, fail);
    await expect.poll(() => steps).toEqual(range(3).flatMap(() => ['begin', 'end']));
  });

  test.each(['stop', 'pause', 'close'])('two listeners that %s each other both go on', async (way) => {
    const connection = await connect(memory);
    const consumers = await Promise.all(
      range(2).map(async () => (await connection.createSession()).createConsumer(await backlog(memory, 1))),
    );
    const both = latch();
    let [running, ended] = [0, 0];
    for (const [at, consumer] of consumers.entries()) {
      listen(consumer, async () => {
        if (++running === 2) both.open();
        await both.opened;
        await (way === 'stop' ? connection : consumers[1 - at])[way]();
        ended++;
      });
    }
    await connection.start();
    await expect.poll(() => ended).toBe(2);
  });

  test('work that a listener has left behind can close the connection', async () => {
    const { connection, consumer } = await startedReader(memory, await backlog(memory, 1));
    await new Promise((resolve) => listen(consumer, () => void setImmediate(() => resolve(connection.close()))));
    expect(connection.state).toBe('closed');
  });

  test('a signal ends the wait of stop, which stays in force', async () => {
    const { connection, consumer, stats } = await startedReader(memory, await backlog(memory, 2), eagerly);
    const held = latch();
    listen(consumer, () => held.opened);
    await expect.poll(() => stats().running).toBe(1);
    await expect(connection.stop({ signal: AbortSignal.timeout(10) })).rejects.toMatchObject({ code: 'ABORTED' });
    await expect.poll(stats).toMatchObject({ holds: ['stopped'], running: 1, released: 1 });
    held.open();
  });

  test('close gives up on a listener that never ends, and its message comes again', async () => {
    const source = await backlog(memory, 1);
    const { connection, consumer, stats } = await startedReader(memory, source, { factory: { closeTimeoutMs: 200 } });
    listen(consumer, () => new Promise(() => {}));
    await expect.poll(() => stats().running).toBe(1);
    await connection.close();
    expect(await remainder(memory, source, 1)).toMatchObject([{ redelivered: true }]);
  });

  test('heartbeats go on while listeners work through a long buffer with no await', async () => {
    const broker = await startTestBroker({ idleTimeoutMs: 2000 });
    onTestFinished(() => broker.close());
    const source = queue('busy');
    const { connection, session, consumer, stats } = await startedReader(broker, source, {
      acknowledge: 'none',
      prefetch: 1000,
    });
    await Promise.all(range(125).map((n) => session.send(source, { n })));
    await expect.poll(() => stats().buffered).toBe(125);
    const interruptions = [];
    connection.on('interrupted', (error) => interruptions.push(error));
    let turnHad = true;
    const starved = [];
    const seen = listen(consumer, (message) => {
      if (!turnHad) starved.push(message);
      turnHad = false;
      setImmediate(() => {
        turnHad = true;
      });
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    });
    await expect.poll(() => seen.length).toBe(125);
    await roundTrip(connection);
    expect([numbersOf(starved), interruptions]).toEqual([[], []]);
  });

  describe('the warning about a forgotten start', () => {
    async function warningsAfter(steps) {
      const opened = await reader(memory, await backlog(memory, 0));
      const second = await opened.session.createConsumer(memory.queue());
      const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
      vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
      try {
        listen(opened.consumer);
        await steps(opened);
        vi.advanceTimersByTime(5000);
        if (opened.connection.state !== 'closed') listen(second);
        vi.advanceTimersByTime(4999);
        return warn.mock.calls.map(([text, { code }]) => [code, text]);
      } finally {
        vi.useRealTimers();
        warn.mockRestore();
      }
    }

    test('comes once, and names the way out', async () => {
      const warnings = await warningsAfter(() => vi.advanceTimersByTime(5000));
      expect(warnings).toEqual([['RHEA_JMS_NEVER_STARTED', expect.stringContaining('connection.start()')]]);
    });

    test.each([
      ['a start, even if a stop follows', ({ connection }) => connection.start().then(() => connection.stop())],
      ['a close', ({ connection }) => connection.close()],
      ['the removal of the listener', ({ consumer }) => consumer.setMessageListener(null)],
    ])('does not come after %s', async (_name, steps) => {
      expect(await warningsAfter(steps)).toEqual([]);
    });
  });
});
