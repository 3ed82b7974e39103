import { Readable } from 'node:stream';
import { IllegalStateError, type Session } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  backlog,
  bodiesIn,
  connect,
  eachBroker,
  fullJmsBrokers,
  newTopic,
  next,
  open,
  startedReader,
  uniqueName,
} from '../../../src/kit';

// Longer than a test may take, so that only the broker's answer can end a wait.
const patient = { closeTimeoutMs: 600_000, connectTimeoutMs: 600_000 };

describe.each(eachBroker)('overlapping calls on $name', (target) => {
  test('an acknowledgement just after close() is refused, since the message has gone back', async () => {
    const source = await backlog(target, 1);
    const { connection, consumer } = await startedReader(target, source, { acknowledge: 'client' });
    const message = await next(consumer);
    const closing = connection.close();
    await expect(message.acknowledge()).rejects.toThrow(IllegalStateError);
    await closing;
    expect(await bodiesIn(target, source)).toEqual([{ n: 0 }]);
  });

  test('a close ends a consumer that is being made, and the broker answers it', async () => {
    const source = await backlog(target, 0);
    const connection = await connect(target, patient);
    const session = await connection.createSession();
    const refused = expect(session.createConsumer(source)).rejects.toThrow('The session is closed.');
    await session.close();
    await refused;
  });

  test('a subscription can be opened, and its session closed, straight after an aborted call', async () => {
    const connection = await connect(target, { ...patient, clientId: uniqueName() });
    const [first, second] = [await connection.createSession(), await connection.createSession()];
    const news = newTopic();
    const abortedOpen = async (session: Session) => {
      const controller = new AbortController();
      const opening = session.createDurableConsumer(news, 'audit', { signal: controller.signal });
      // The attach is under way, and no answer can have been read.
      await new Promise(process.nextTick);
      controller.abort();
      await expect(opening).rejects.toMatchObject({ code: 'ABORTED' });
    };
    await abortedOpen(first);
    await first.close();
    await abortedOpen(second);
    const consumer = await second.createDurableConsumer(news, 'audit');
    await connection.start();
    await second.send(news, 'first');
    expect((await next(consumer)).body).toBe('first');
    await consumer.close();
    await second.unsubscribe('audit');
  });

  test.each([undefined, new Error('The reader has gone')])(
    'a messages() loop that is ended from outside (%s) stops waiting, and takes nothing',
    async (reason) => {
      const source = await backlog(target, 0);
      const { session, consumer, stats } = await startedReader(target, source, { prefetch: 0 });
      const stream = Readable.from(consumer.messages()).on('error', () => {});
      stream.resume();
      await expect.poll(() => stats().credit).toBe(1);
      await new Promise((closed) => stream.destroy(reason).once('close', closed));
      await session.send(source, 'later');
      expect(await next(consumer)).toMatchObject({ body: 'later', deliveryCount: 1 });
    },
  );
});

describe.each(fullJmsBrokers)('overlapping calls in a transaction on $name', (target) => {
  test('a close ends a transacted session that is being made, and the broker answers it', async () => {
    const connection = await connect(target, patient);
    const refused = expect(connection.createSession({ acknowledge: 'transacted' })).rejects.toThrow(IllegalStateError);
    await connection.close();
    await refused;
  });

  test.each(['session', 'pool'])('a transacted %s that is aborted at any step disturbs nothing else', async (kind) => {
    const source = await backlog(target, 0);
    const connection = await connect(target, patient);
    const other = await connection.createSession();
    const create = (signal: AbortSignal) =>
      kind === 'session'
        ? connection.createSession({ acknowledge: 'transacted', signal })
        : connection.createListenerPool(source, { transacted: true, signal, onMessage() {} });
    for (let round = 0; round < 60; round++) {
      await create(AbortSignal.timeout(round % 5)).then(
        (made) => made.close(),
        (error) => expect(error.code).toBe('ABORTED'),
      );
      await other.send(source, round, { signal: AbortSignal.timeout(15_000) });
    }
    expect(await target.admin.depth(source.name)).toBe(60);
  });

  test('a commit just after close() is refused, and does not commit the sends alone', async () => {
    const [source, results] = [await backlog(target, 1), target.queue()];
    const context = await open(target, { acknowledge: 'transacted' });
    await next(await context.createConsumer(source));
    await context.send(results, 'result');
    const closing = context.close();
    await expect(context.commit()).rejects.toThrow(IllegalStateError);
    await closing;
    expect(await bodiesIn(target, source)).toEqual([{ n: 0 }]);
    expect(await bodiesIn(target, results)).toEqual([]);
  });
});
