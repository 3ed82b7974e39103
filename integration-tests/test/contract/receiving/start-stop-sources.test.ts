import { InvalidDestinationError, queue, stream, topic } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  activemqTarget,
  artemisTarget,
  backlog,
  classic,
  classics,
  connect,
  eagerly,
  fill,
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
  sendAll,
  sorted,
  startedReader,
  statsOf,
  take,
  targets,
  uniqueName,
} from '../../../src/kit';

const atOnce = { ...eagerly, detachAfterMs: 0 };

const publish = (session, destination, numbers: number[]) =>
  sendAll(
    session,
    destination,
    numbers.map((n) => ({ n })),
  );

describe.each(present(...targets, activemqTarget))('detachAfterMs on $name', (target) => {
  const consumers = (source) => expect.poll(() => target.admin.consumerCount(source.name));

  test('0 detaches before stop resolves, and start attaches again', async () => {
    const source = await backlog(target, 5);
    const { connection, consumer, stats } = await startedReader(target, source, atOnce);
    expect(numbersOf(await take(consumer, 2))).toEqual([0, 1]);
    await connection.stop();
    expect(stats().link).toBe('detached');
    await consumers(source).toBe(0);
    await connection.start();
    expect(numbersOf(await take(consumer, 3))).toEqual([2, 3, 4]);
    await consumers(source).toBe(1);
  });

  test.each(['never started', 'stopped', 'paused'])(
    'a consumer that is %s detaches when the time is up',
    async (state) => {
      const source = await backlog(target, 0);
      const { connection, consumer, stats } = await reader(target, source, { factory: { detachAfterMs: 50 } });
      if (state !== 'never started') await connection.start();
      if (state !== 'never started') await (state === 'paused' ? consumer.pause() : connection.stop());
      await expect.poll(() => stats().link).toBe('detached');
      await consumers(source).toBe(0);
      await fill(target, source, 2);
      await (state === 'paused' ? consumer.resume() : connection.start());
      expect(numbersOf(await take(consumer, 2))).toEqual([0, 1]);
    },
  );

  test('a start during the detach attaches again, and loses nothing', async () => {
    const { connection, consumer, errors } = await startedReader(target, await backlog(target, 10), {
      ...atOnce,
      prefetch: 0,
    });
    const seen: (number | undefined)[] = [];
    while (seen.length < 10) {
      await Promise.all([connection.stop(), connection.start()]);
      seen.push(...numbersOf(await take(consumer, 1)));
    }
    expect([seen, errors]).toEqual([range(10), []]);
  });

  test('a link with an unacknowledged message detaches only once that is settled', async () => {
    const source = await backlog(target, 2);
    const { connection, consumer, stats } = await startedReader(target, source, {
      acknowledge: 'individual',
      ...atOnce,
    });
    const [message] = await take(consumer, 1);
    await connection.stop();
    expect(stats()).toMatchObject({ link: 'attached', unacknowledged: 1 });
    await message?.acknowledge();
    await expect.poll(() => stats().link).toBe('detached');
    expect(numbersOf(await remainder(target, source, 1))).toEqual([1]);
  });

  test('a presettled consumer keeps its messages and its link', async () => {
    const { connection, consumer, stats } = await startedReader(target, await backlog(target, 3), {
      acknowledge: 'none',
      ...atOnce,
    });
    await expect.poll(() => stats().buffered).toBe(3);
    await connection.stop();
    expect(stats()).toMatchObject({ link: 'attached', credit: 0, kept: 3, released: 0 });
    await connection.start();
    expect(numbersOf(await take(consumer, 3))).toEqual(range(3));
    await connection.stop();
    expect(stats()).toMatchObject({ link: 'attached', kept: 0 });
  });
});

describe.each(present(memory, ...classics, artemisTarget, activemqTarget))('sources on $name', (target) => {
  test.each(['topic', 'temporary queue'])(
    'a %s collects before start, and keeps its messages and its link',
    async (kind) => {
      const connection = await connect(target, atOnce);
      const session = await connection.createSession();
      const source = kind === 'topic' ? topic(uniqueName()) : await session.createTemporaryQueue();
      const consumer = await session.createConsumer(source);
      await publish(session, source, [0, 1, 2]);
      expect(statsOf(connection)).toMatchObject({ link: 'attached', received: 0 });
      await connection.start();
      await expect.poll(() => statsOf(connection).buffered).toBe(3);
      await connection.stop();
      expect(statsOf(connection)).toMatchObject({ link: 'attached', credit: 0, kept: 3, released: 0 });
      await publish(session, source, [3, 4]);
      await connection.start();
      const messages = await take(consumer, 5);
      expect(numbersOf(messages)).toEqual(range(5));
      expect(messages.filter(({ redelivered }) => redelivered)).toEqual([]);
    },
  );

  test('a durable subscription outlasts a stop: if its link detaches, it does so with closed=false', async () => {
    const wire = await recorded(target);
    const news = topic(uniqueName());
    const connection = await connect(wire, { clientId: uniqueName(), ...atOnce });
    const session = await connection.createSession();
    await connection.start();
    const consumer = await session.createDurableConsumer(news, 'all');
    await connection.stop();
    const detaches = wire.frames().flatMap((frame) => (frame.type === 'detach' ? [frame.closed ?? false] : []));
    expect(detaches).toEqual(target.family === 'rabbitmq' ? [] : [false]);
    await publish(session, news, [0, 1, 2]);
    await connection.start();
    expect(numbersOf(await take(consumer, 3))).toEqual(range(3));
  });
});

describe.each(present(memory, ...classics, artemisTarget))('a shared subscription on $name', (target) => {
  test('gives unseen messages to its other consumers, and stays attached if it is not durable', async () => {
    const [news, name] = [topic(uniqueName()), uniqueName()];
    const [first, second] = [await connect(target, atOnce), await connect(target)];
    const session = await first.createSession();
    await session.createSharedConsumer(news, name);
    const other = await (await second.createSession()).createSharedConsumer(news, name);
    await first.start();
    await publish(session, news, range(5));
    await expect.poll(() => statsOf(first).buffered).toBe(5);
    await first.stop();
    expect(statsOf(first)).toMatchObject({ link: 'attached', kept: 0, released: 5 });
    await second.start();
    expect(sorted(numbersOf(await take(other, 5)))).toEqual(range(5));
  });
});

describe.each(present(...classics, artemisTarget))('$name', (target) => {
  test('a missing queue fails the creation of a consumer that is not started, and its sibling works', async () => {
    const { connection, session, consumer, errors } = await reader(target, await backlog(target, 1));
    const missing = queue(uniqueName('missing'));
    const refusal = await session.createConsumer(missing).catch((error) => error);
    expect(refusal).toBeInstanceOf(InvalidDestinationError);
    expect(refusal.message).toContain(missing.name);
    await connection.start();
    await expect(session.createConsumer(missing)).rejects.toThrow(InvalidDestinationError);
    expect(numbersOf(await take(consumer, 1))).toEqual([0]);
    expect([connection.stats().consumers.length, errors]).toEqual([1, []]);
  });
});

describe.each(present(artemisTarget))('$name', (target) => {
  test('a held consumer detaches by default after 5 s, and one on another broker does not', async () => {
    const others = await Promise.all(
      present(memory, classic).map(async (other) => reader(other, await backlog(other, 0))),
    );
    const source = await backlog(target, 0);
    const began = performance.now();
    const { stats } = await reader(target, source);
    await expect.poll(() => stats().link).toBe('detached');
    expect(performance.now() - began).toBeGreaterThan(4900);
    for (const other of others) expect(other.stats().link).toBe('attached');
  });

  test('a message group passes to another consumer when its owner detaches', async () => {
    const source = await backlog(target, 0);
    const owner = await startedReader(target, source, atOnce);
    await owner.session.send(source, { n: 0 }, { groupId: 'g' });
    await take(owner.consumer, 1);
    const other = await startedReader(target, source);
    await owner.connection.stop();
    await owner.session.send(source, { n: 1 }, { groupId: 'g' });
    expect(numbersOf(await take(other.consumer, 1))).toEqual([1]);
  });
});

describe.each(classics)('RabbitMQ', (target) => {
  test('a single active consumer hands over when it detaches', async () => {
    const source = await backlog(
      target,
      4,
      queue(uniqueName(), { declare: { type: 'classic', arguments: { 'x-single-active-consumer': true } } }),
    );
    const active = await startedReader(target, source, atOnce);
    const standby = await startedReader(target, source);
    expect(numbersOf(await take(active.consumer, 1))).toEqual([0]);
    await active.connection.stop();
    expect(numbersOf(await take(standby.consumer, 3))).toEqual([1, 2, 3]);
  });

  async function newStream() {
    const source = stream(uniqueName(), { declare: true, offset: 'first' });
    onTestFinished(() => target.admin.deleteQueue(source.name));
    const session = await (await connect(target)).createSession();
    return { source, append: (numbers: number[]) => publish(session, source, numbers) };
  }

  test.each(['stream()', 'queue()'])(
    'a stream that is named with %s keeps its messages and its link',
    async (naming) => {
      const { source, append } = await newStream();
      await append([0]);
      const { connection, consumer, stats } = await startedReader(
        target,
        naming === 'stream()' ? source : queue(source.name),
        eagerly,
      );
      const count = naming === 'stream()' ? 4 : 3;
      await roundTrip(connection);
      await append([1, 2, 3]);
      await expect.poll(() => stats().buffered).toBe(count);
      await connection.stop();
      expect(stats()).toMatchObject({ link: 'attached', credit: 0, kept: count, released: 0 });
      await append([4]);
      await connection.start();
      expect(numbersOf(await take(consumer, count + 1))).toEqual(range(count + 1, 4 - count));
    },
  );

  test('a stream is never detached', async () => {
    const { source, append } = await newStream();
    await append([0]);
    const { connection, consumer, stats } = await startedReader(target, source, atOnce);
    await take(consumer, 1);
    await connection.stop();
    expect(stats()).toMatchObject({ link: 'attached', credit: 0, buffered: 0 });
  });

  test("a stream's failures are retried locally", async () => {
    const { source, append } = await newStream();
    await append([0, 1]);
    const { consumer, stats } = await startedReader(target, source, { prefetch: 1, redelivery: { initialDelayMs: 1 } });
    const seen = listen(consumer, (message) => {
      if (numberOf(message) === 0 && message.deliveryCount < 3) throw new Error('not yet');
    });
    await expect
      .poll(() => seen.map((message) => [numberOf(message), message.deliveryCount]))
      .toEqual([
        [0, 1],
        [0, 2],
        [0, 3],
        [1, 1],
      ]);
    expect(stats().received).toBe(2);
  });

  test('a stream attaches again at the first unfinished offset', async () => {
    const { source, append } = await newStream();
    await append(range(6));
    const wire = await recorded(target);
    const { connection, consumer } = await startedReader(wire, source);
    const held = latch();
    const seen = listen(consumer, (message) => numberOf(message) === 3 && held.opened);
    await expect.poll(() => seen.length).toBe(4);
    const restored = new Promise((resolve) => connection.once('restored', resolve));
    wire.proxy.cut();
    await restored;
    held.open();
    await expect.poll(() => numbersOf(seen)).toEqual([0, 1, 2, 3, 3, 4, 5]);
  });
});
