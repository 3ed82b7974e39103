import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { ConfigurationError, InvalidDestinationError, queue, RejectError, TimeoutError } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  attemptsOf,
  backlog,
  classics,
  eachBroker,
  fail,
  fill,
  fullJmsBrokers,
  labelledJson,
  latch,
  listen,
  memory,
  newTopic,
  next,
  numbersOf,
  quickly,
  range,
  reader,
  remainder,
  sendForeign,
  startedReader,
  startPool,
  targets,
  uniqueName,
} from '../../../src/kit';

const HOUR_MS = 3_600_000;

async function queues(target, count = 1) {
  const [source, deadLetter] = [await backlog(target, count), await backlog(target, 0)];
  const firstDead = async () => next((await startedReader(target, deadLetter)).consumer);
  return { source, deadLetter, firstDead };
}

describe.each(targets)('$name', (target) => {
  test('a failed message waits out each delay on the broker, and is then dead-lettered with its error', async () => {
    const { source, deadLetter, firstDead } = await queues(target);
    const reading = { deadLetter, redelivery: { delaysMs: [30, 60] } };
    const { connection, consumer, stats } = await startedReader(target, source, reading);
    const times = [];
    const seen = listen(consumer, () => times.push(Date.now()) && fail());
    const letter = await firstDead();
    expect(attemptsOf(seen).join(' ')).toBe('0,1 0,2 0,3');
    expect([times[1] - times[0] >= 30, times[2] - times[1] >= 60]).toEqual([true, true]);
    expect(letter).toMatchObject({ body: { n: 0 }, messageId: seen[0].messageId, deliveryCount: 1 });
    const story = { reason: 'attempts', error: 'The database is down.', source: { name: source.name }, attempts: 3 };
    expect(letter.deadLetter).toMatchObject(story);
    await expect.poll(stats).toMatchObject({ retried: 2, deadLettered: 1, acknowledged: 0, unacknowledged: 0 });
    await connection.close();
    await remainder(target, source, 0);
  });

  test('with deadLetter and no limit, a message is given up after 5 attempts', async () => {
    const { source, deadLetter, firstDead } = await queues(target);
    await startPool(target, source, { deadLetter }, fail);
    expect((await firstDead()).deadLetter).toMatchObject({ reason: 'attempts', attempts: 5 });
  });
});

describe.each(eachBroker)('$name', (target) => {
  test('messages that wait hold no lane', async () => {
    const options = { maxSession: 1, redelivery: { delaysMs: [HOUR_MS] } };
    const worker = await startPool(target, await backlog(target, 30), options, (n) => n < 20 && fail());
    await worker.untilStats({ acknowledged: 10, retried: 20, backingOff: 0, unacknowledged: 0 });
  });

  test('a retry outlives the connection', async () => {
    const source = await backlog(target, 1);
    const first = await startedReader(target, source, { redelivery: { delaysMs: [300] } });
    await new Promise((resolve) => listen(first.consumer, () => resolve(first.connection.stop()) ?? fail()));
    await first.connection.close();
    expect(attemptsOf([await next((await startedReader(target, source)).consumer)])).toEqual([[0, 2]]);
  });

  test("the retry of a subscription's message reaches that subscription alone", async () => {
    const news = newTopic();
    const subscribed = () => ({ subscription: { name: uniqueName() }, redelivery: { delaysMs: [10] } });
    const bystander = await startPool(target, news, subscribed());
    const worker = await startPool(
      target,
      news,
      subscribed(),
      (_n, { message }) => message.deliveryCount < 2 && fail(),
    );
    await fill(target, news, 1);
    await worker.untilHandled(1);
    await fill(target, news, 1, { from: 1 });
    await bystander.untilHandled(2);
    expect(bystander.begun).toEqual([0, 1]);
  });

  test.each([
    ['a RejectError', () => Promise.reject(new RejectError('no such customer'))],
    ['reject(), awaited', (message) => message.reject('no such customer')],
    ['reject(error), not awaited', (message) => void message.reject(new Error('no such customer'))],
    ['reject(a DOMException)', (message) => message.reject(new DOMException('no such customer'))],
  ])('%s in a pool dead-letters at once, and is no failure', async (_name, reject) => {
    const { source, deadLetter, firstDead } = await queues(target);
    const options = { deadLetter, maxSequentialMessageFailure: 1 };
    const worker = await startPool(target, source, options, (_n, { message }) => reject(message));
    expect((await firstDead()).deadLetter).toMatchObject({
      reason: 'rejected',
      error: 'no such customer',
      attempts: 1,
    });
    await worker.untilStats({ deadLettered: 1, acknowledged: 0, backingOff: 0, state: 'running' });
    expect(worker).toMatchObject({ begun: [0], errors: [], failures: 0 });
  });

  test('a message that cannot be read is dead-lettered at once, as it came', async () => {
    const { source, deadLetter, firstDead } = await queues(target, 0);
    await sendForeign(target, source.name, [labelledJson('hello')]);
    listen((await startedReader(target, source, { deadLetter })).consumer);
    expect(await firstDead()).toMatchObject({
      body: Buffer.from('hello'),
      contentType: 'application/json',
      deadLetter: { reason: 'unreadable', error: expect.stringContaining('JSON') },
    });
  });
});

describe.each(classics)('$name', (target) => {
  test('a missing dead-letter queue fails the creation, and takes no message', async () => {
    const source = await backlog(target, 1);
    const { session, consumer } = await startedReader(target, source, { prefetch: 0 });
    const creating = session.createConsumer(source, { deadLetter: queue(uniqueName('missing')) });
    await expect(creating).rejects.toThrow(InvalidDestinationError);
    expect(await next(consumer)).toMatchObject({ redelivered: false });
  });

  test('while a dead letter cannot be stored the original stays, others flow, and the error is told', async () => {
    const { source, deadLetter } = await queues(target, 0);
    const options = { maxSession: 1, deadLetter: queue(deadLetter.name) };
    const worker = await startPool(target, source, options, (n) => n === 0 && Promise.reject(new RejectError('no')));
    await target.admin.deleteQueue(deadLetter.name);
    await fill(target, source, 2);
    await worker.untilHandled(1);
    expect(worker.errors).toContainEqual(expect.objectContaining({ code: 'COPY_FAILED', destination: source }));
    expect(numbersOf([await next((await startedReader(target, deadLetter)).consumer)])).toEqual([0]);
    await worker.untilStats({ deadLettered: 1, failed: 0, backingOff: 0 });
    expect(worker.begun).toEqual([0, 1]);
  });
});

describe.each(fullJmsBrokers)('in a transaction on $name', (target) => {
  test("a pool rolls back its listener's sends, and commits the copy with the acknowledgement", async () => {
    const { source, deadLetter, firstDead } = await queues(target);
    const invoices = await backlog(target, 0);
    const options = { transacted: true, deadLetter, redelivery: { delaysMs: [10] } };
    const worker = await startPool(target, source, options, (n, { session }) =>
      session.send(invoices, { n }).then(fail),
    );
    expect((await firstDead()).deadLetter).toMatchObject({ attempts: 2 });
    await worker.connection.close();
    await remainder(target, invoices, 0);
    await remainder(target, source, 0);
  });

  test('a rollback follows the delays, and then dead-letters', async () => {
    const { source, deadLetter, firstDead } = await queues(target);
    const reading = { acknowledge: 'transacted', deadLetter, redelivery: { delaysMs: [10] } };
    const { session, consumer } = await startedReader(target, source, reading);
    for (const attempt of [1, 2]) {
      expect((await next(consumer)).deliveryCount).toBe(attempt);
      await session.rollback();
    }
    expect((await firstDead()).deadLetter).toMatchObject({ reason: 'attempts', attempts: 2 });
  });

  test('a listener that runs out of time commits nothing, then or later', async () => {
    const [source, invoices] = [await backlog(target, 1), await backlog(target, 0)];
    const [late, sent] = [latch(), latch()];
    const options = { transacted: true, maxSession: 1, listenerTimeoutMs: 1000 };
    const worker = await startPool(target, source, options, async (_n, { session, message }) => {
      if (message.deliveryCount === 1)
        return late.opened.then(() => session.send(invoices, { n: 1 })).finally(sent.open);
      late.open();
      await sent.opened;
      await session.send(invoices, { n: 2 });
    });
    await worker.untilStats({ acknowledged: 1 });
    await worker.connection.close();
    expect(numbersOf(await remainder(target, invoices, 1))).toEqual([2]);
  });
});

describe('listenerTimeoutMs', () => {
  test.each(['auto', 'individual', 'client'])(
    'in %s mode aborts the signal and counts a failure, and the listener settles nothing later',
    async (acknowledge) => {
      const { source, deadLetter, firstDead } = await queues(memory);
      const reading = { acknowledge, deadLetter, listenerTimeoutMs: 20, redelivery: { ...quickly, maxAttempts: 2 } };
      const { session, consumer, errors, stats } = await startedReader(memory, source, reading);
      const lateCalls = [];
      consumer.setMessageListener(async (message, context) => {
        expect([context.session, context.signal.aborted]).toEqual([session, false]);
        await once(context.signal, 'abort');
        lateCalls.push(await message.acknowledge().catch(({ code }) => code));
      });
      expect((await firstDead()).deadLetter?.error).toContain('listenerTimeoutMs');
      expect(lateCalls).toEqual(['ILLEGAL_STATE', 'ILLEGAL_STATE']);
      expect(errors).toMatchObject(Array(2).fill({ code: 'LISTENER_FAILED', cause: expect.any(TimeoutError) }));
      expect(stats()).toMatchObject({ acknowledged: 0, running: 0 });
    },
  );

  test('is not needed for a signal, which aborts when a close will wait no longer', async () => {
    const factory = { closeTimeoutMs: 100 };
    const { connection, consumer } = await startedReader(memory, await backlog(memory, 1), { factory });
    const signal = await new Promise((resolve) =>
      consumer.setMessageListener((_message, context) => new Promise(() => resolve(context.signal))),
    );
    expect(signal.aborted).toBe(false);
    await connection.close();
    expect(signal.reason).toBeInstanceOf(TimeoutError);
  });
});

test.each(['auto', 'dups-ok', 'individual', 'client', 'transacted'])(
  'a RejectError from a listener in %s mode dead-letters that message alone',
  async (acknowledge) => {
    const { source, deadLetter, firstDead } = await queues(memory, 2);
    const { consumer, stats } = await startedReader(memory, source, { acknowledge, deadLetter });
    listen(consumer, ({ body }) => body.n === 1 && Promise.reject(new RejectError('no')));
    expect((await firstDead()).body).toEqual({ n: 1 });
    await expect.poll(stats).toMatchObject({ deadLettered: 1, delivered: 2 });
  },
);

test('reject() in individual mode resolves once the dead letter is stored', async () => {
  const { source, deadLetter } = await queues(memory);
  const { consumer } = await startedReader(memory, source, { acknowledge: 'individual', deadLetter });
  const message = await next(consumer);
  await Promise.all([message.reject('bad'), message.reject('bad')]);
  expect(await memory.admin.depth(deadLetter.name)).toBe(1);
  await expect(message.acknowledge()).rejects.toThrow('has been rejected');
});

test('retries and dead letters are published on their channels', async () => {
  const { source, deadLetter } = await queues(memory);
  const events = [];
  for (const name of ['rhea-jms:retry', 'rhea-jms:dead-letter']) {
    const record = (event) => events.push(event);
    subscribe(name, record);
    onTestFinished(() => void unsubscribe(name, record));
  }
  await startPool(memory, source, { deadLetter, redelivery: { delaysMs: [5] } }, fail);
  await expect
    .poll(() => events)
    .toMatchObject([
      { destination: source, attempts: 1, delayMs: 5, message: { body: { n: 0 } } },
      { destination: source, attempts: 2, reason: 'attempts', deadLetter, error: expect.any(Error) },
    ]);
});

test("a factory's deadLetter and limit do not apply to the reader of that queue", async () => {
  const deadLetter = await backlog(memory, 1);
  const factory = { deadLetter, redelivery: { ...quickly, maxAttempts: 1 } };
  const seen = listen((await startedReader(memory, deadLetter, { factory })).consumer, () => seen.length < 3 && fail());
  await expect.poll(() => numbersOf(seen)).toEqual(range(3).fill(0));
});

test.each([
  [{ redelivery: { delaysMs: [] } }, 'delaysMs'],
  [{ redelivery: { delaysMs: [-1] } }, 'delaysMs'],
  [{ redelivery: { delaysMs: 1000 } }, 'delaysMs'],
  [{ redelivery: { delaysMs: [1], initialDelayMs: 1 } }, 'one kind or the other'],
  [{ listenerTimeoutMs: 0 }, 'listenerTimeoutMs'],
  [{ acknowledge: 'none', deadLetter: queue('dead') }, "'none'"],
])('%j is refused', async (options, named) => {
  const refusal = await reader(memory, memory.queue(), options).catch((error) => error);
  expect(refusal).toBeInstanceOf(ConfigurationError);
  expect(refusal.message).toContain(named);
});
