import { once } from 'node:events';
import { ConfigurationError, RejectError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  backlog,
  connect,
  eachBroker,
  errorsOf,
  fail,
  latch,
  memory,
  next,
  queueOn,
  quickly,
  range,
  remainder,
  startedReader,
  targets,
} from '../../src/kit';

const HOUR_MS = 3_600_000;
const full = (size) => ({ size, waitMs: HOUR_MS });

async function startBatches(target, destination, options, work?) {
  const connection = await connect(target);
  const [begun, handled, errors] = [[], [], errorsOf(connection)];
  const pool = await connection.createListenerPool(destination, {
    redelivery: quickly,
    ...options,
    async onBatch(messages, context) {
      const numbers = messages.map(({ body }) => body.n);
      begun.push(numbers);
      await work?.(numbers, { messages, ...context });
      handled.push(...numbers);
    },
  });
  await connection.start();
  const untilStats = (stats) => expect.poll(() => pool.stats()).toMatchObject(stats);
  return { connection, pool, begun, handled, errors, untilStats };
}

describe.each(targets)('batches on $name', (target) => {
  test('are full, and in order with one lane', async () => {
    const worker = await startBatches(target, await backlog(target, 30), { maxSession: 1, batch: full(10) });
    await worker.untilStats({ acknowledged: 30 });
    expect(worker.begun).toEqual([0, 10, 20].map((from) => range(10).map((n) => from + n)));
  });

  test('a stop gives back a batch that has not begun, and it is whole after the next start', async () => {
    const orders = queueOn(target);
    await orders.send(4);
    const worker = await startBatches(target, orders.destination, { batch: full(5) });
    await worker.untilStats({ buffered: 4 });
    await worker.connection.stop();
    expect(worker.pool.stats()).toMatchObject({ buffered: 0, credit: 0, released: 4, delivered: 0 });
    await orders.send(1, undefined, 4);
    await worker.connection.start();
    await worker.untilStats({ acknowledged: 5 });
    expect(worker.begun.map((batch) => batch.toSorted())).toEqual([range(5)]);
  });

  test.each([false, true])('a bad message takes no other with it (transacted: %s)', async (transacted) => {
    if (transacted && target.family === 'rabbitmq') {
      const refusal = startBatches(target, target.queue(), { transacted });
      return expect(refusal).rejects.toMatchObject({ code: 'UNSUPPORTED_FEATURE' });
    }
    const [source, deadLetter] = [await backlog(target, 10), await backlog(target, 0)];
    const repeated = new Set();
    const options = { transacted, batch: full(10), deadLetter, redelivery: { ...quickly, maxAttempts: 2 } };
    const worker = await startBatches(target, source, options, (numbers, { messages }) => {
      for (const { body, redelivered } of messages) if (redelivered) repeated.add(body.n);
      if (numbers.includes(3)) fail();
    });
    await worker.untilStats({ acknowledged: 9, deadLettered: 1 });
    expect(worker.begun.map(({ length }) => length)).toEqual([10, ...range(11).fill(1)]);
    expect(repeated).toEqual(new Set(range(10)));
    // The broker was told of one failure, so the batch cost no message an attempt.
    expect(worker.pool.stats().failed).toBe(1);
    expect(worker.errors[0].message).toContain('a batch of 10');
    const letter = await next((await startedReader(target, deadLetter)).consumer);
    expect(letter).toMatchObject({ body: { n: 3 }, deadLetter: { attempts: 2 } });
  });
});

describe.each(eachBroker)('groups in batches on $name', (target) => {
  test('stay in order through failures, and are never in two batches at once', async () => {
    const orders = queueOn(target);
    await orders.send(200, (n) => ({ groupId: `g${Math.floor(n / 7) % 5}` }));
    const groupOf = (n) => Math.floor(n / 7) % 5;
    const [busy, failed] = [new Set(), new Map()];
    let overlaps = 0;
    const options = { maxSession: 3, batch: { size: 8, waitMs: 5 } };
    const worker = await startBatches(target, orders.destination, options, async (numbers) => {
      const groups = new Set(numbers.map(groupOf));
      for (const group of groups) overlaps += Number(busy.has(group) || !busy.add(group));
      await new Promise(setImmediate);
      for (const group of groups) busy.delete(group);
      const bad = numbers.find((n) => n % 37 === 5 && (failed.get(n) ?? 0) < 2);
      if (bad !== undefined) failed.set(bad, (failed.get(bad) ?? 0) + 1) && fail();
    });
    await worker.untilStats({ acknowledged: 200 });
    expect(overlaps).toBe(0);
    expect(worker.begun.some((batch) => new Set(batch.map(groupOf)).size < batch.length)).toBe(true);
    for (const group of range(5)) {
      const mine = (n) => groupOf(n) === group;
      expect(worker.handled.filter(mine)).toEqual(range(200).filter(mine));
    }
  });
});

describe('a batch', () => {
  test('begins with what has come within waitMs', async () => {
    const worker = await startBatches(memory, await backlog(memory, 3), { batch: { size: 100, waitMs: 50 } });
    await worker.untilStats({ acknowledged: 3 });
    expect(worker.begun).toEqual([[0, 1, 2]]);
  });

  test('takes one of maxSession lanes', async () => {
    const gate = latch();
    const options = { maxSession: 2, batch: full(5) };
    const worker = await startBatches(memory, await backlog(memory, 20), options, () => gate.opened);
    await worker.untilStats({ running: 2, received: 10, credit: 0 });
    gate.open();
    await worker.untilStats({ acknowledged: 20 });
    expect(worker.begun.map(({ length }) => length)).toEqual([5, 5, 5, 5]);
  });

  test('is not begun early by messages that wait for their group', async () => {
    const orders = queueOn(memory);
    await orders.send(9, (n) => ({ groupId: n < 8 ? 'hot' : undefined }));
    const gate = latch();
    const worker = await startBatches(memory, orders.destination, { batch: full(4) }, () => gate.opened);
    await worker.untilStats({ running: 1, buffered: 5 });
    await orders.send(3, undefined, 9);
    await worker.untilStats({ running: 2 });
    gate.open();
    await worker.untilStats({ acknowledged: 12 });
    expect(worker.begun.map(String)).toEqual(['0,1,2,3', '8,9,10,11', '4,5,6,7']);
  });

  test('is full with an asynchronous schema too', async () => {
    const validate = async (value) => ({ value });
    const orders = queueOn(memory, 'batch', { schema: { '~standard': { version: 1, vendor: 'test', validate } } });
    await orders.send(20, () => ({ groupId: 'one' }));
    const worker = await startBatches(memory, orders.destination, { batch: full(10) });
    await worker.untilStats({ acknowledged: 20 });
    expect(worker.begun.map(({ length }) => length)).toEqual([10, 10]);
  });

  test.each([
    ['by message.reject()', 1, (messages) => messages.find(({ body }) => body.n === 2)?.reject('bad')],
    [
      'by RejectError',
      5,
      (messages) => messages.some(({ body }) => body.n === 2) && Promise.reject(new RejectError('bad')),
    ],
  ])('gives up one message %s, and no other', async (_name, calls, reject) => {
    const [source, deadLetter] = [await backlog(memory, 4), await backlog(memory, 0)];
    const options = { batch: full(4), deadLetter };
    const worker = await startBatches(memory, source, options, (_numbers, { messages }) => reject(messages));
    await worker.untilStats({ acknowledged: 3, deadLettered: 1 });
    expect([worker.begun.length, worker.errors]).toEqual([calls, []]);
    expect(await next((await startedReader(memory, deadLetter)).consumer)).toMatchObject({ body: { n: 2 } });
  });

  test('that runs past listenerTimeoutMs is tried one at a time, and its failure names it', async () => {
    const options = { batch: full(3), listenerTimeoutMs: 200 };
    const worker = await startBatches(memory, await backlog(memory, 3), options, async (numbers, { signal }) => {
      if (numbers.length > 1) await once(signal, 'abort');
    });
    const failures = [];
    worker.pool.on('failure', (event) => failures.push(event));
    await worker.untilStats({ acknowledged: 3 });
    expect(worker.begun).toEqual([[0, 1, 2], [0], [1], [2]]);
    expect(failures).toMatchObject([{ error: { code: 'TIMEOUT' }, batch: { length: 3 } }]);
  });

  test('in a transaction commits its sends once, whatever failed before', async () => {
    const [source, results] = [await backlog(memory, 4), await backlog(memory, 0)];
    const options = { transacted: true, maxSession: 1, batch: full(4) };
    const worker = await startBatches(memory, source, options, async (numbers, { session }) => {
      for (const n of numbers) await session.send(results, { n });
      if (numbers.length > 1) fail();
    });
    await worker.untilStats({ acknowledged: 4 });
    await remainder(memory, results, 4);
  });

  test.each([
    [{ onMessage() {}, onBatch() {} }, /"onBatch" in its place/],
    [{ onMessage() {}, batch: { size: 2 } }, /"batch" needs "onBatch"/],
    [{ onBatch() {}, batch: { size: 0 } }, /size/],
    [{ onBatch() {}, batch: { wait: 5 } }, /waitMs/],
    [{ onBatch() {}, prefetch: 'auto' }, /"prefetch" must be a number/],
  ])('is refused with %j', async (options, text) => {
    const refusal = (await connect(memory)).createListenerPool(memory.queue(), options);
    await expect(refusal).rejects.toThrow(ConfigurationError);
    await expect(refusal).rejects.toThrow(text);
  });
});
