import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  backlog,
  classics,
  eachBroker,
  fail,
  latch,
  listen,
  memory,
  next,
  present,
  queueOn,
  quickly,
  quorums,
  range,
  startedReader,
  startPool,
} from '../../src/kit';

const byDefault = { redelivery: undefined };
const schemaOf = (validate) => ({ '~standard': { version: 1, vendor: 'test', validate } });

describe.each(classics)('with default settings on $name', (target) => {
  test.each([
    ['spread out', (n) => n % 10 === 0],
    ['at the head', (n) => n < 100],
  ])('100 poison messages %s keep no healthy one from a pool', async (_name, isPoison) => {
    const worker = await startPool(target, await backlog(target, 1000), byDefault, (n) => isPoison(n) && fail());
    await worker.untilHandled(900);
  });

  test('poison messages keep no healthy one from a consumer', async () => {
    const { consumer, stats } = await startedReader(target, await backlog(target, 300));
    listen(consumer, ({ body }) => body.n % 2 === 0 && fail());
    await expect.poll(() => stats().acknowledged).toBe(150);
  });

  test("a poison message holds up its own group, however long, and no other's", async () => {
    const orders = queueOn(target);
    await orders.send(60, (n) => ({ groupId: n < 50 ? 'stuck' : `other-${n}` }));
    const worker = await startPool(
      target,
      orders.destination,
      { ...byDefault, maxSession: 3 },
      (n) => n === 0 && fail(),
    );
    await worker.untilHandled(10);
    expect(worker.begun.filter((n) => n > 0 && n < 50)).toEqual([]);
  });
});

describe('in an outage', () => {
  test.each([1, 15])('%i lanes spread the attempts, and a success ends the slow pace', async (maxSession) => {
    const attempts = range(40).fill(0);
    let failures = 0;
    const source = await backlog(memory, 40);
    const onMessage = ({ body }) => failures < 120 && ++failures && ++attempts[body.n] && fail();
    const redelivery = { initialDelayMs: 2, maxDelayMs: 100 };
    const { connection, consumer } = await startedReader(memory, source, { redelivery });
    if (maxSession === 1) consumer.setMessageListener(onMessage);
    else await consumer.close().then(() => connection.createListenerPool(source, { redelivery, onMessage }));
    await expect.poll(() => connection.stats()[maxSession === 1 ? 'consumers' : 'pools'][0].acknowledged).toBe(40);
    // Unspread, the first messages would have had all 120.
    expect(Math.max(...attempts)).toBeLessThan(8);
  });
});

describe.each(present(memory, ...quorums, artemisTarget))('in an outage on $name', (target) => {
  test('pauses that cut the waits short use up the attempts of no message', async () => {
    let down = true;
    const options = { redelivery: { initialDelayMs: 60_000, maxDelayMs: 60_000 } };
    const worker = await startPool(target, await backlog(target, 3), options, () => down && fail());
    for (const round of range(25, 1)) {
      await expect.poll(() => worker.begun.length).toBe(3 * round);
      await worker.pool.pause();
      down = round < 25;
      await worker.pool.resume();
    }
    await worker.untilHandled(3);
  });

  test('a lone message is counted each time, since it may be poison', async () => {
    const counts = [];
    const options = { redelivery: { initialDelayMs: 60_000, maxDelayMs: 60_000 } };
    const work = (_n, { message }) => counts.push(message.deliveryCount) && fail();
    const { pool } = await startPool(target, await backlog(target, 1), options, work);
    for (const round of range(4, 1)) {
      await expect.poll(() => counts).toEqual(range(round, 1));
      await pool.pause();
      await pool.resume();
    }
  });
});

describe.each(eachBroker)('a listener of a pool on $name', (target) => {
  test('may reject its message without awaiting that', async () => {
    const orders = queueOn(target);
    await orders.send(1);
    const worker = await startPool(target, orders.destination, {}, (_n, { message }) => void message.reject('bad'));
    await expect.poll(orders.deadLetters).toBe(1);
    const copied = target.family === 'rabbitmq' ? [] : [{ code: 'ATTEMPTS_EXHAUSTED' }];
    expect([worker.errors, worker.pool.stats()]).toMatchObject([copied, { rejected: 1, acknowledged: 0 }]);
  });

  test.each(['retry', 'release'])('may %s its message', async (call) => {
    const worker = await startPool(target, await backlog(target, 1), {}, (_n, { message }) => {
      return worker.begun.length === 1 && message[call]();
    });
    await worker.untilStats({ acknowledged: 1, [call === 'retry' ? 'failed' : 'released']: 1 });
  });
});

test('a refused call that nobody awaits is reported, and one that is awaited is not', async () => {
  const { consumer, errors } = await startedReader(memory, await backlog(memory, 1));
  const message = await next(consumer);
  await expect(message.retry()).rejects.toMatchObject({ code: 'ILLEGAL_STATE' });
  void message.reject('bad');
  await expect.poll(() => errors).toMatchObject([{ message: expect.stringContaining('reject()') }]);
});

describe('an asynchronous schema', () => {
  test('that never settles fails its message at a deadline, and holds up no other', async () => {
    const schema = schemaOf((value) => (value.n === 0 ? new Promise(() => {}) : Promise.resolve({ value })));
    const orders = queueOn(memory, 'pool', { schema });
    await orders.send(3);
    const options = { redelivery: { ...quickly, maxAttempts: 1 } };
    const worker = await startPool(memory, orders.destination, options, undefined, { drainTimeoutMs: 500 });
    await worker.untilHandled(2);
    await expect.poll(orders.deadLetters).toBe(1);
    expect(worker.errors).toMatchObject([
      { code: 'SCHEMA_MISMATCH', cause: { code: 'TIMEOUT' } },
      { code: 'ATTEMPTS_EXHAUSTED' },
    ]);
  });

  test('checks a message for each lane at once', async () => {
    const held = latch();
    let checking = 0;
    const schema = schemaOf((value) => ++checking && held.opened.then(() => ({ value })));
    const orders = queueOn(memory, 'pool', { schema });
    await orders.send(5);
    const worker = await startPool(memory, orders.destination, { maxSession: 5 });
    await expect.poll(() => checking).toBe(5);
    held.open();
    await worker.untilHandled(5);
  });
});
