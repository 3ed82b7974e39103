import {
  IllegalStateError,
  type Message,
  ResourceAllocationError,
  TransactionRolledBackError,
  UnsupportedFeatureError,
} from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  bodiesIn,
  bodiesUpToMarker,
  classics,
  eachBroker,
  emptyOut,
  fullJmsBrokers,
  newTopic,
  next,
  open,
  present,
  range,
  sendAll,
  take,
  takeBodies,
  uniqueName,
} from '../../../src/kit';

const counted = (messages: Message[]) => messages.map(({ body, deliveryCount }) => [body, deliveryCount]);

describe.each(fullJmsBrokers)('$name', (target) => {
  async function setUp(backlog: unknown[] = [], options = {}) {
    const plain = await open(target);
    const [input, output] = [target.queue(), target.queue()];
    await sendAll(plain, input, backlog);
    return { plain, input, output, session: await open(target, { acknowledge: 'transacted', ...options }) };
  }

  test('sends are invisible until commit, and then all appear in order', async () => {
    const { session, output } = await setUp();
    await sendAll(session, output, range(50));
    expect(await bodiesIn(target, output)).toEqual([]);
    await session.commit();
    expect(await bodiesIn(target, output)).toEqual(range(50));
  });

  test('rollback discards the sends', async () => {
    const { session, output } = await setUp();
    const producer = await session.createProducer(output);
    await producer.send('discarded');
    await session.rollback();
    await producer.send('kept');
    await session.commit();
    expect(await bodiesIn(target, output)).toEqual(['kept']);
  });

  test('commit acknowledges seen messages, and not prefetched ones', async () => {
    const { session, input } = await setUp(range(10));
    await take(await session.createConsumer(input), 3);
    await expect.poll(() => session.connection.stats().consumers[0]?.buffered).toBe(7);
    await session.commit();
    await session.close();
    expect(counted(await emptyOut(target, input))).toEqual(range(7, 3).map((n) => [n, 1]));
  });

  test.each([0, 1, 10])('rollback brings seen messages again, first and counted (prefetch %i)', async (prefetch) => {
    const { session, input, output } = await setUp(range(10, 1), { prefetch });
    const consumer = await session.createConsumer(input);
    await take(consumer, 3);
    await session.send(output, 'reply');
    await session.rollback();
    const again = await take(consumer, 10);
    expect(counted(again)).toEqual(range(10, 1).map((n) => [n, n <= 3 ? 2 : 1]));
    expect(again.filter(({ redelivered }) => redelivered)).toHaveLength(3);
    await session.commit();
    await session.close();
    expect([await bodiesIn(target, input), await bodiesIn(target, output)]).toEqual([[], []]);
  });

  test.each(['plain', 'durable', 'temporary queue'])('rollback keeps the order on a %s source', async (kind) => {
    const { session, plain } = await setUp([], { clientId: uniqueName() });
    const source = kind === 'temporary queue' ? await session.createTemporaryQueue() : newTopic();
    const consumer =
      kind === 'durable' && source.kind === 'topic'
        ? await session.createDurableConsumer(source, 'name')
        : await session.createConsumer(source);
    await sendAll(plain, source, range(5));
    await take(consumer, 2);
    await session.rollback();
    expect(counted(await take(consumer, 5))).toEqual(range(5).map((n) => [n, n < 2 ? 2 : 1]));
  });

  test('receives and sends on several destinations stand or fall together', async () => {
    const { session, plain, input, output } = await setUp(['a']);
    const [second, news] = [target.queue(), newTopic()];
    await plain.send(second, 'b');
    const subscriber = await plain.createConsumer(news);
    const consumers = [await session.createConsumer(input), await session.createConsumer(second)];
    for (const end of ['rollback', 'commit'] as const) {
      const bodies = (await Promise.all(consumers.map(next))).map(({ body }) => body);
      await session.send(output, [end, ...bodies]);
      await session.send(news, end);
      await session[end]();
    }
    await session.close();
    expect(await bodiesIn(target, output)).toEqual([['commit', 'a', 'b']]);
    expect(await bodiesUpToMarker(plain, news, subscriber)).toEqual(['commit']);
    expect([await bodiesIn(target, input), await bodiesIn(target, second)]).toEqual([[], []]);
  });

  test('a new transaction is open after each end, also an empty one or one that is not awaited', async () => {
    const { session, output } = await setUp();
    await session.commit();
    await session.rollback();
    const producer = await session.createProducer(output);
    await Promise.all(
      range(30).flatMap((n) => [producer.send(n), n % 3 === 0 ? session.rollback() : session.commit()]),
    );
    expect(await bodiesIn(target, output)).toEqual(range(30).filter((n) => n % 3 !== 0));
  });

  test.each(['session', 'connection'])('closing the %s rolls back', async (closed) => {
    const { plain, input, output } = await setUp(range(3));
    const { connection } = await open(target);
    const session = await connection.createSession({ acknowledge: 'transacted' });
    await connection.start();
    await next(await session.createConsumer(input));
    await session.send(output, 'discarded');
    await (closed === 'session' ? session : connection).close();
    expect(counted(await take(await plain.createConsumer(input), 3))).toEqual([
      [0, 2],
      [1, 1],
      [2, 1],
    ]);
    expect(await bodiesIn(target, output)).toEqual([]);
  });

  test('a commit that was called before close still takes effect', async () => {
    const { session, input, output } = await setUp(['in']);
    await next(await session.createConsumer(input));
    await Promise.all([session.send(output, 'out'), session.commit(), session.close()]);
    expect([await bodiesIn(target, input), await bodiesIn(target, output)]).toEqual([[], ['out']]);
  });

  test('recover on a transacted session is refused', async () => {
    await expect((await setUp()).session.recover()).rejects.toThrow(IllegalStateError);
  });

  test.each([
    ['commit', [[1, 1]]],
    [
      'rollback',
      [
        [0, 2],
        [1, 1],
      ],
    ],
  ] as const)('a closed consumer leaves its seen messages to the %s', async (end, left) => {
    const { session, input } = await setUp(range(2));
    const consumer = await session.createConsumer(input);
    await next(consumer);
    await consumer.close();
    await session[end]();
    await expect.poll(() => target.admin.consumerCount(input.name)).toBe(0);
    expect(counted(await emptyOut(target, input))).toEqual(left);
  });

  test('commit and rollback in a listener include its message', async () => {
    const { session, plain, input, output } = await setUp(range(20));
    (await session.createConsumer(input)).setMessageListener(async (message) => {
      await session.send(output, message);
      await (message.body === 7 && !message.redelivered ? session.rollback() : session.commit());
    });
    const results = await plain.createConsumer(output);
    expect(await takeBodies(results, 20)).toEqual(range(20));
    await session.close();
    expect([await bodiesIn(target, input), await bodiesUpToMarker(plain, output, results)]).toEqual([[], []]);
  });

  test('commit and rollback wait for sends that are not awaited', async () => {
    const { session, output } = await setUp();
    const producer = await session.createProducer(output);
    for (const end of ['rollback', 'commit'] as const) {
      let confirmed = 0;
      for (const n of range(2500)) void producer.send(`${end} ${n}`).then(() => confirmed++);
      await session[end]();
      expect(confirmed).toBe(2500);
    }
    expect(await bodiesIn(target, output)).toEqual(range(2500).map((n) => `commit ${n}`));
  });

  test('a transaction may receive far more than the prefetch', async () => {
    const { session, input } = await setUp(range(2500), { prefetch: 50 });
    const consumer = await session.createConsumer(input);
    await take(consumer, 2500);
    await session.rollback();
    expect(await takeBodies(consumer, 2500)).toEqual(range(2500));
    await session.commit();
    await session.close();
    expect(await bodiesIn(target, input)).toEqual([]);
  });

  test('a transaction outlasts stop, and its consumer stays attached for it', async () => {
    const { session, input } = await setUp(range(3), { detachAfterMs: 0 });
    await next(await session.createConsumer(input));
    await session.stop();
    await session.commit();
    expect(await bodiesIn(target, input)).toEqual([1, 2]);
  });

  test('the transactions of two sessions on one connection are apart', async () => {
    const { session, output } = await setUp();
    const other = await session.connection.createSession({ acknowledge: 'transacted' });
    await Promise.all([session.send(output, 'discarded'), other.send(output, 'kept')]);
    await Promise.all([session.rollback(), other.commit()]);
    expect(await bodiesIn(target, output)).toEqual(['kept']);
  });

  test('a send that is refused at the call leaves the transaction whole', async () => {
    const { session, output } = await setUp();
    await session.send(output, 'kept');
    await expect(session.send(output, { id: Number.NaN })).rejects.toMatchObject({ code: 'MESSAGE_FORMAT' });
    await session.commit();
    expect(await bodiesIn(target, output)).toEqual(['kept']);
  });
});

describe.each(eachBroker)('$name', (target) => {
  test.each(['auto', 'client', 'individual', 'dups-ok', 'none'] as const)(
    'commit and rollback are refused in %s mode',
    async (acknowledge) => {
      const session = await open(target, { acknowledge });
      await expect(session.commit()).rejects.toThrow(IllegalStateError);
      await expect(session.rollback()).rejects.toThrow(IllegalStateError);
    },
  );
});

describe.each(present(artemisTarget))('$name', (target) => {
  test('a send that the broker rejects fails the commit, and the session goes on', async () => {
    const [input, output, full] = [target.queue(), target.queue(), target.queue('full')];
    const plain = await open(target);
    await plain.send(input, 'in');
    const session = await open(target, { acknowledge: 'transacted' });
    const consumer = await session.createConsumer(input);
    const producer = await session.createProducer(full);
    await next(consumer);
    await session.send(output, 'discarded');
    const overfill = async () => {
      for (const _ of range(20)) await producer.send(Buffer.alloc(50_000));
    };
    await expect(overfill()).rejects.toThrow(ResourceAllocationError);
    await expect(session.commit()).rejects.toThrow(TransactionRolledBackError);

    expect(await next(consumer)).toMatchObject({ body: 'in', deliveryCount: 2 });
    await session.send(output, 'kept');
    await session.commit();
    expect([await bodiesIn(target, output), await target.admin.depth(full.name)]).toEqual([['kept'], 0]);
  });

  test('a commit that the broker refuses brings the received messages again', async () => {
    const [input, output] = [target.queue(), target.queue()];
    const plain = await open(target);
    const duplicate = { properties: { _AMQ_DUPL_ID: uniqueName() } };
    await sendAll(plain, input, range(3));
    await plain.send(output, 'first', duplicate);
    const session = await open(target, { acknowledge: 'transacted' });
    const consumer = await session.createConsumer(input);
    await next(consumer);
    await session.send(output, 'second', duplicate);
    await expect(session.commit()).rejects.toThrow(TransactionRolledBackError);

    // Artemis puts them back after it has answered, so others may come first.
    expect(counted(await take(consumer, 3)).sort()).toEqual([
      [0, 2],
      [1, 1],
      [2, 1],
    ]);
    await session.commit();
    await session.close();
    expect([await bodiesIn(target, input), await bodiesIn(target, output)]).toEqual([[], ['first']]);
  });
});

describe.each(classics)('$name', (target) => {
  test('a transacted session is refused', async () => {
    const plain = await open(target);
    const refusal = await plain.connection.createSession({ acknowledge: 'transacted' }).catch((error) => error);
    expect(refusal).toBeInstanceOf(UnsupportedFeatureError);
    expect(refusal.message).toMatch(/^RabbitMQ 4\S+ does not support transactions\. Use acknowledge: 'individual'/);
    await expect(open(target, { acknowledge: 'transacted' })).rejects.toThrow(UnsupportedFeatureError);
    await plain.send(target.queue(), 'the connection goes on');
  });
});
