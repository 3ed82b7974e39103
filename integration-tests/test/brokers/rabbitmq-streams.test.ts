import { InvalidDestinationError, type Message, queue, type StreamOffset, stream } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  backlog,
  bodiesIn,
  bodiesUpToMarker,
  classic,
  classics,
  eagerly,
  next,
  open,
  present,
  proxyTo,
  rabbitmq,
  range,
  sendAll,
  startedReader,
  take,
  takeBodies,
  uniqueName,
} from '../../src/kit';

describe.each(classics)('RabbitMQ', (target) => {
  async function filled(count: number) {
    const [name, writer] = [uniqueName(), await open(target)];
    const from = (offset: StreamOffset) => stream(name, { offset });
    const producer = await writer.createProducer(stream(name, { declare: { arguments: { 'x-max-age': '1h' } } }));
    for (const n of range(count)) await producer.send(n, { properties: { n } });
    return { name, writer, from, append: (bodies: unknown[]) => sendAll(writer, from('next'), bodies) };
  }

  test('a stream is read from any offset, and keeps its messages', async () => {
    const { writer, from, append } = await filled(5);
    const offsets = ['first', 3, 4n, 'last', 'next', new Date(0)] as const;
    const consumers = await Promise.all(offsets.map((offset) => writer.createConsumer(from(offset))));
    // The broker places a reader when its link attaches, and not when it is first read.
    await append([5]);
    const firsts = await Promise.all(consumers.map(next));
    expect(firsts.map(({ body }) => body)).toEqual([0, 3, 4, 4, 5, 0]);
    expect(firsts.map((message) => message.annotation('x-stream-offset'))).toEqual([0, 3, 4, 4, 5, 0]);
    expect(firsts.filter(({ redelivered }) => redelivered)).toEqual([]);
  });

  test('a selector filters a stream, and takes nothing from other readers', async () => {
    const { writer, from } = await filled(6);
    expect(await takeBodies(await writer.createConsumer(from('first'), { selector: 'n > 3' }), 2)).toEqual([4, 5]);
    expect(await takeBodies(await writer.createConsumer(from('first')), 6)).toEqual(range(6));
  });

  test('stream() refuses an ordinary queue before any message is touched, and a missing stream', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, 'untouched');
    await expect(session.createConsumer(stream(orders.name), { selector: 'a = 1' })).rejects.toThrow('not a stream');
    await expect(session.createConsumer(stream(uniqueName()))).rejects.toThrow(InvalidDestinationError);
    expect(await bodiesIn(target, orders)).toEqual(['untouched']);
  });

  describe.each(['stream', 'queue'])('named with %s()', (kind) => {
    async function reading(options = {}) {
      const [{ name, from, append, writer }, proxy] = [await filled(0), await proxyTo(target)];
      const session = await open(proxy, options);
      const consumer = await session.createConsumer(kind === 'queue' ? queue(name) : from('next'));
      const cut = () => new Promise((resolve) => session.connection.on('restored', resolve) && proxy.cut());
      return { session, consumer, append, proxy, cut, rest: () => bodiesUpToMarker(writer, from('next'), consumer) };
    }

    test('a failed message is tried again here, counted', async () => {
      const { consumer, append } = await reading({ redelivery: { initialDelayMs: 1 } });
      const attempts: Message[] = [];
      consumer.setMessageListener((message) => {
        attempts.push(message);
        if (message.body === 1 && message.deliveryCount < 3) throw new Error('not yet');
      });
      await append(range(3));
      const seen = () => attempts.map(({ body, deliveryCount }) => `${body}#${deliveryCount}`).sort();
      await expect.poll(seen).toEqual(['0#1', '1#1', '1#2', '1#3', '2#1']);
    });

    test('a stop loses nothing', async () => {
      const { session, consumer, append, rest } = await reading({ detachAfterMs: 0 });
      await append(range(5));
      await next(consumer);
      await session.stop();
      await append(range(5, 5));
      await session.start();
      expect(await rest()).toEqual(range(9, 1));
    });

    test('after a cut it resumes at the first unfinished offset', async () => {
      const { consumer, append, cut, rest } = await reading({ acknowledge: 'individual' });
      await append(range(5));
      for (const message of await take(consumer, 4)) if (message.body !== 2) await message.acknowledge();
      await cut();
      expect(await rest()).toEqual([2, 3, 4]);
    });

    test('it misses nothing that is written while it is cut off', async () => {
      const { consumer, append, proxy, cut, rest } = await reading();
      await append([0]);
      await next(consumer);
      proxy.refuse();
      const restored = cut();
      await append([1, 2]);
      proxy.heal();
      await restored;
      expect(await rest()).toEqual([1, 2]);
    });
  });

  test("a reader from 'next' that is cut off before its first message misses nothing", async () => {
    const [{ from, append }, proxy] = [await filled(0), await proxyTo(target)];
    const consumer = await (await open(proxy)).createConsumer(from('next'));
    proxy.refuse();
    proxy.cut();
    await append([0, 1]);
    proxy.heal();
    expect(await takeBodies(consumer, 2)).toEqual([0, 1]);
  });
});

describe.each(present(classic))('$name', (target) => {
  test("a publisher's x-stream-offset header does not make a classic queue a stream", async () => {
    const source = await backlog(target, 0);
    await rabbitmq.admin.withChannel(async (channel) => {
      for (const n of range(10)) channel.sendToQueue(source.name, Buffer.of(n), { headers: { 'x-stream-offset': n } });
      await channel.checkQueue(source.name);
    });
    const { connection, consumer, stats } = await startedReader(target, source, eagerly);
    await expect.poll(() => stats().buffered).toBe(10);
    expect((await next(consumer)).annotation('x-stream-offset')).toBe(0);
    await connection.stop();
    expect(stats()).toMatchObject({ kept: 0, released: 9 });
    await expect.poll(() => target.admin.depth(source.name)).toBe(9);
  });
});
