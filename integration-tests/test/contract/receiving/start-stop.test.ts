import { setImmediate as nextTurn } from 'node:timers/promises';
import { queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  activemqTarget,
  backlog,
  connect,
  eagerly,
  fill,
  latch,
  listen,
  numberOf,
  numbersOf,
  present,
  quorums,
  range,
  reader,
  recorded,
  remainder,
  roundTrip,
  sorted,
  startedReader,
  statsOf,
  take,
  targets,
  uniqueName,
  watch,
} from '../../../src/kit';

const attached = { ...eagerly, detachAfterMs: Number.POSITIVE_INFINITY };

describe.each(present(...targets, activemqTarget))('$name', (target) => {
  // ActiveMQ Classic takes messages back only with a detach, which is its default here.
  const byDetach = target === activemqTarget;
  const returning = byDetach ? eagerly : attached;

  describe('before start', () => {
    test('there is no flow; start sends exactly one, and a second start none', async () => {
      const wire = await recorded(target);
      const { connection, consumer, stats } = await reader(wire, await backlog(target, 3), {
        ...attached,
        prefetch: 40,
      });
      const seen = listen(consumer);
      await roundTrip(connection);
      expect(connection.state).toBe('stopped');
      expect(wire.frames().map(({ type }) => type)).toEqual(['attach']);
      expect(stats()).toMatchObject({ link: 'attached', holds: ['stopped'], credit: 0, received: 0 });

      await connection.start();
      await connection.start();
      await expect.poll(() => numbersOf(seen)).toEqual([0, 1, 2]);
      await connection.start();
      await roundTrip(connection);
      expect(connection.state).toBe('started');
      expect(wire.flows()).toEqual([{ credit: 40, drain: false }]);
    });

    test('a late consumer gets exactly one flow, and delivers with no further call', async () => {
      const wire = await recorded(target);
      const source = await backlog(target, 3);
      const connection = await connect(wire);
      await connection.start();
      const seen = listen(await (await connection.createSession()).createConsumer(source, eagerly));
      await expect.poll(() => numbersOf(seen)).toEqual([0, 1, 2]);
      await roundTrip(connection);
      expect(wire.flows()).toEqual([{ credit: 100, drain: false }]);
    });

    test.each([100, 0])('a timed receive ends on a local timer, with prefetch %i', async (prefetch) => {
      const wire = await recorded(target);
      const { connection, consumer } = await reader(wire, await backlog(target, 1), { ...attached, prefetch });
      // With no word from the broker, only a local timer can end these.
      wire.proxy.blackHole();
      const began = performance.now();
      expect(await consumer.receive({ timeoutMs: 50 })).toBeNull();
      expect(performance.now() - began).toBeGreaterThan(40);
      expect(await consumer.receiveNoWait()).toBeNull();
      wire.proxy.heal();

      const pending = watch(consumer.receive());
      await roundTrip(connection);
      expect([wire.flows(), pending.settled]).toEqual([[], false]);
      await connection.start();
      expect(numberOf(await pending.promise)).toBe(0);
    });

    test('a late start gives the whole backlog in order, and none as redelivered', async () => {
      const { connection, consumer } = await reader(target, await backlog(target, 20));
      const seen = listen(consumer);
      await roundTrip(connection);
      await connection.start();
      await expect.poll(() => numbersOf(seen)).toEqual(range(20));
      expect(seen.map(({ redelivered, deliveryCount }) => [redelivered, deliveryCount])).toEqual(
        Array(20).fill([false, 1]),
      );
    });
  });

  describe('a started consumer gets 1000 of 1000', () => {
    const cases = ['never-started', 'stopped'].flatMap((idle) => ['first', 'second'].map((place) => [idle, place]));
    test.each(cases)('beside a %s one that attached %s', async (idleState, place) => {
      const source = await backlog(target, 500);
      const options = idleState === 'stopped' ? returning : attached;
      const [first, second] = [await reader(target, source, options), await reader(target, source, options)];
      const [idle, active] = place === 'first' ? [first, second] : [second, first];
      if (idleState === 'stopped') {
        await idle.connection.start();
        await expect.poll(() => idle.stats().buffered).toBe(100);
        await idle.connection.stop();
      }
      const stolen = listen(idle.consumer);
      const seen = listen(active.consumer);
      await active.connection.start();
      await fill(target, source, 500, { from: 500 });
      await expect.poll(() => seen.length).toBe(1000);
      expect(sorted(numbersOf(seen))).toEqual(range(1000));
      expect(stolen).toEqual([]);
      const link = byDetach && idleState === 'stopped' ? 'detached' : 'attached';
      expect(idle.stats()).toMatchObject({ link, credit: 0, buffered: 0 });
    });
  });

  describe('stop', () => {
    test('drains, then gives back the unseen messages in order; a second stop sends nothing', async () => {
      const wire = await recorded(target);
      const source = await backlog(target, 5);
      const { connection, consumer, stats } = await startedReader(wire, source, returning);
      await expect.poll(() => stats().buffered).toBe(5);
      await connection.stop();
      expect(stats()).toMatchObject({ holds: ['stopped'], credit: 0, buffered: 0, kept: 0, released: 5 });
      await connection.stop();
      await roundTrip(connection);
      expect(wire.flows().map(({ drain }) => drain)).toEqual([false, true]);
      expect(
        wire
          .frames()
          .slice(0, 4)
          .map(({ type }) => type),
      ).toEqual(['attach', 'flow', 'flow', 'disposition']);
      expect(wire.outcomes()).toEqual(Array(5).fill(wire.returned));
      expect(await consumer.receiveNoWait()).toBeNull();
      expect(numbersOf(await remainder(target, source, 5))).toEqual(range(5));
    });

    test('sends no drain on a link that has no credit', async () => {
      const wire = await recorded(target);
      const { connection, stats } = await startedReader(wire, await backlog(target, 8), { ...returning, prefetch: 5 });
      await expect.poll(() => stats().buffered).toBe(5);
      await connection.stop();
      await roundTrip(connection);
      expect(wire.flows()).toEqual([{ credit: 5, drain: false }]);
      expect(wire.outcomes()).toEqual(Array(5).fill(wire.returned));
    });

    test('lets no listener begin, and waits for the running one, which can send and acknowledge', async () => {
      const [source, replies] = [await backlog(target, 5), await backlog(target, 0)];
      const { connection, session, consumer, stats, errors } = await startedReader(target, source, {
        ...eagerly,
        acknowledge: 'client',
      });
      const held = latch();
      const seen = listen(consumer, async (message) => {
        await held.opened;
        await session.send(replies, { n: 7 });
        await message.acknowledge();
      });
      await expect.poll(() => stats()).toMatchObject({ running: 1, buffered: 4 });
      const stopping = watch(connection.stop());
      await expect.poll(stats).toMatchObject({ credit: 0, released: byDetach ? 0 : 4 });
      await roundTrip(connection);
      expect(stopping.settled).toBe(false);
      held.open();
      await stopping.promise;
      expect(stats()).toMatchObject({ running: 0, acknowledged: 1, released: 4 });
      expect([numbersOf(seen), errors]).toEqual([[0], []]);
      await connection.close();
      expect(numbersOf(await remainder(target, source, 4))).toEqual(range(4, 1));
      expect(numbersOf(await remainder(target, replies, 1))).toEqual([7]);
    });

    test('sending works before start and after stop', async () => {
      const source = await backlog(target, 0);
      const connection = await connect(target);
      const producer = await (await connection.createSession()).createProducer(source);
      await producer.send({ n: 0 });
      await connection.start();
      await connection.stop();
      await producer.send({ n: 1 });
      expect(numbersOf(await remainder(target, source, 2))).toEqual([0, 1]);
    });

    test('start resumes with no loss, no duplicate and no failure counted', async () => {
      const { connection, consumer, stats } = await startedReader(target, await backlog(target, 10), {
        ...eagerly,
        redelivery: { maxAttempts: 1 },
      });
      const before = await take(consumer, 3);
      await expect.poll(() => stats().buffered).toBe(7);
      await connection.stop();
      await connection.start();
      const after = await take(consumer, 7);
      expect(numbersOf([...before, ...after])).toEqual(range(10));
      // RabbitMQ flags whatever it has sent before.
      expect(after.map(({ redelivered }) => redelivered)).toEqual(Array(7).fill(target.family === 'rabbitmq'));
      expect(await consumer.receiveNoWait()).toBeNull();
    });

    test('100 cycles under traffic lose nothing, repeat nothing and keep the order', async () => {
      // On ActiveMQ Classic this prefix selects strictOrderDispatch.
      const source = await backlog(target, 0, target.queue('ordered'));
      const { connection, consumer, errors, stats } = await reader(target, source, { prefetch: 20 });
      const producer = await (await (await connect(target)).createSession()).createProducer(source);
      const seen = listen(consumer, () => nextTurn());
      const sends: Promise<unknown>[] = [];
      for (const cycle of range(100)) {
        for (const n of range(10, cycle * 10)) sends.push(producer.send({ n }));
        const wanted = seen.length + (cycle % 8);
        await connection.start();
        while (seen.length < wanted) await nextTurn();
        const stopping = connection.stop();
        const atStop = seen.length;
        await stopping;
        expect([seen.length, stats().credit]).toEqual([atStop, 0]);
      }
      expect(stats().released).toBeGreaterThan(0);
      await connection.start();
      await Promise.all([...sends, producer.send({ n: 1000 })]);
      await expect.poll(() => seen.length).toBeGreaterThanOrEqual(1001);
      expect([numbersOf(seen), errors]).toEqual([range(1001), []]);
    });

    test('start and stop may overlap in any order, and the last call wins', async () => {
      const source = await backlog(target, 0);
      const { connection, consumer, session, stats } = await reader(target, source, { prefetch: 4 });
      const seen: (number | undefined)[] = [];
      for (const pattern of range(16)) {
        await session.send(source, { n: pattern });
        const calls = range(4).map((bit) => ((pattern >> bit) & 1 ? connection.start() : connection.stop()));
        await Promise.all(calls);
        if (pattern < 8) {
          expect(connection.state).toBe('stopped');
          expect(stats()).toMatchObject({ credit: 0, holds: ['stopped'] });
          await connection.start();
        }
        seen.push(...numbersOf(await take(consumer, 1)));
      }
      expect(seen).toEqual(range(16));
      expect(await consumer.receiveNoWait()).toBeNull();
    });

    test('a consumer that is made on a stopped connection takes nothing until the next start', async () => {
      const source = await backlog(target, 2);
      const connection = await connect(target);
      await connection.start();
      const stopping = connection.stop();
      const consumer = await (await connection.createSession()).createConsumer(source);
      await stopping;
      await roundTrip(connection);
      expect(statsOf(connection)).toMatchObject({ credit: 0, received: 0 });
      await connection.start();
      expect(numbersOf(await take(consumer, 2))).toEqual([0, 1]);
    });
  });

  describe('pause', () => {
    test('ends on an empty queue, takes nothing, and resume gives exactly what was sent', async () => {
      const source = await backlog(target, 0);
      const { connection, consumer, stats } = await startedReader(target, source);
      const seen = listen(consumer);
      await consumer.pause();
      await fill(target, source, 5);
      await roundTrip(connection);
      expect(stats()).toMatchObject({ holds: ['paused'], credit: 0, received: 0 });
      await consumer.resume();
      await fill(target, source, 1, { from: 5 });
      await expect.poll(() => numbersOf(seen)).toEqual(range(6));
    });

    test('start does not end a pause, and resume does not end a stop', async () => {
      const { connection, consumer, stats } = await reader(target, await backlog(target, 1));
      await consumer.pause();
      await connection.start();
      await roundTrip(connection);
      expect(stats()).toMatchObject({ holds: ['paused'], credit: 0, received: 0 });
      await connection.stop();
      await consumer.resume();
      await roundTrip(connection);
      expect(stats()).toMatchObject({ holds: ['stopped'], credit: 0, received: 0 });
      await connection.start();
      expect(numbersOf(await take(consumer, 1))).toEqual([0]);
    });

    test.each(['never started', 'stopped', 'paused'])(
      'a consumer that is %s stays so over a reconnect',
      async (state) => {
        const wire = await recorded(target);
        const source = await backlog(target, 0);
        const { connection, consumer } = await reader(wire, source, attached);
        if (state !== 'never started') await connection.start();
        if (state !== 'never started') await (state === 'paused' ? consumer.pause() : connection.stop());
        const restored = new Promise((resolve) => connection.once('restored', resolve));
        wire.proxy.cut();
        await restored;
        await fill(target, source, 5);
        await roundTrip(connection);
        expect(wire.frames()).toMatchObject([{ type: 'attach', connection: 1 }]);
        await (state === 'paused' ? consumer.resume() : connection.start());
        expect(numbersOf(await take(consumer, 5))).toEqual(range(5));
      },
    );
  });

  describe.each(['factory', 'consumer'])('an opt-out on the %s', (place) => {
    const given = (options) => (place === 'factory' ? { factory: options } : options);

    test('deferPrefetchUntilStarted: false warms the buffer, and only before the first start', async () => {
      const warm = given({ deferPrefetchUntilStarted: false, prefetch: 4 });
      const { connection, consumer, stats } = await reader(target, await backlog(target, 10), warm);
      await expect.poll(() => stats().buffered).toBe(4);
      expect(await consumer.receiveNoWait()).toBeNull();
      await connection.start();
      expect(numbersOf(await take(consumer, 1))).toEqual([0]);
      await connection.stop();
      expect(stats()).toMatchObject({ credit: 0, buffered: 0 });
    });

    test("prefetchedOnStop: 'keep' drains, keeps the buffer and delivers it first", async () => {
      const source = await backlog(target, 4);
      const { connection, consumer, stats } = await startedReader(
        target,
        source,
        given({ ...eagerly, prefetchedOnStop: 'keep', detachAfterMs: 0 }),
      );
      await expect.poll(() => stats().buffered).toBe(4);
      await connection.stop();
      expect(stats()).toMatchObject({ link: 'attached', credit: 0, buffered: 4, kept: 4, released: 0 });
      await fill(target, source, 2, { from: 4 });
      expect(numbersOf(await remainder(target, source, 2))).toEqual([4, 5]);
      await connection.start();
      const kept = await take(consumer, 4);
      expect(numbersOf(kept)).toEqual(range(4));
      expect(kept.filter(({ redelivered }) => redelivered)).toEqual([]);
    });
  });
});

describe.each(present(activemqTarget))('$name', (target) => {
  test('a link that stays attached keeps its messages, since a release would bring them to nobody else', async () => {
    const { connection, consumer, stats } = await startedReader(target, await backlog(target, 5), attached);
    await expect.poll(() => stats().buffered).toBe(5);
    await connection.stop();
    expect(stats()).toMatchObject({ link: 'attached', credit: 0, kept: 5, released: 0 });
    await connection.start();
    expect(numbersOf(await take(consumer, 5))).toEqual(range(5));
  });
});

describe.each(quorums)('$name, which counts every return', (target) => {
  test.each(['stop', 'pause'])('30 cycles of %s with no progress drop nothing', async (way) => {
    const source = await backlog(target, 5);
    const { connection, consumer, stats } = await startedReader(target, source, { ...eagerly, detachAfterMs: 0 });
    for (const cycle of range(30)) {
      await expect.poll(() => stats().buffered).toBe(5);
      await (way === 'stop' ? connection.stop() : consumer.pause());
      expect(stats()).toMatchObject(cycle < 2 ? { kept: 0, link: 'detached' } : { kept: 5, link: 'attached' });
      if (cycle === 29) await fill(target, source, 1, { from: 5 });
      await (way === 'stop' ? connection.start() : consumer.resume());
    }
    expect(numbersOf(await take(consumer, 6))).toEqual(range(6));
    expect(stats().released).toBe(10);
  });

  test('30 cycles that do not wait for the messages drop nothing', async () => {
    const { connection, consumer } = await reader(target, await backlog(target, 50), {
      prefetch: 20,
      detachAfterMs: 0,
    });
    for (const cycle of range(30)) {
      await connection.start();
      if (cycle % 2) await roundTrip(connection);
      await connection.stop();
    }
    await connection.start();
    expect(numbersOf(await take(consumer, 50))).toEqual(range(50));
  });

  test('maxReturns: 0 keeps the messages at the first stop', async () => {
    const source = await backlog(
      target,
      3,
      queue(uniqueName(), { declare: { type: 'quorum', arguments: { 'x-delivery-limit': 0 } } }),
    );
    const { connection, consumer, stats } = await startedReader(target, source, { ...eagerly, maxReturns: 0 });
    await expect.poll(() => stats().buffered).toBe(3);
    await connection.stop();
    expect(stats()).toMatchObject({ kept: 3, released: 0 });
    await connection.start();
    expect(numbersOf(await take(consumer, 3))).toEqual(range(3));
  });
});
