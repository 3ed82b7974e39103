import { describe, expect, test } from 'vitest';
import { attemptsOf, fail, fill, next, quickly, startedReader, take } from '../../../src/kit';
import { arrivalsIn, forAnHour, HOUR_MS, leftBy, newQueue } from './queues';
import { brokers, callbacks, decliners, everyReader, loops, pairs, pool, read, receives } from './readers';

// No test here reads a clock. A wait of an hour shows that a message waits, and a short one that it comes again.

/** Sends message 1 and sees it handled, by when a message 0 that did not wait would have come again. */
async function expectOvertaken(worker, target, source) {
  await fill(target, source, 1, { from: 1 });
  await expect.poll(() => worker.handled).toContain(1);
  expect(worker.begun).toEqual([0, 1]);
}

describe('a failed message stays with its consumer', () => {
  test.for(pairs(everyReader))('and is handed over again, with its count: %s', async ([, target, reader]) => {
    const source = await newQueue(target, 1);
    const counts = new Set();
    const worker = await read(target, reader, source, {}, (_n, { message }) => {
      if (counts.add(message.deliveryCount).size < 4) fail();
    });
    await worker.untilStats({ acknowledged: 1 });
    expect([...counts]).toEqual([1, 2, 3, 4]);
    expect(worker.stats()).toMatchObject({ received: 1 });
    expect(await leftBy(worker, target, source)).toEqual([]);
  });

  const backingOffAtOnce = [...callbacks, ...loops].filter(({ acknowledge }) => !/client|transacted/.test(acknowledge));
  test.for(pairs(backingOffAtOnce))('while it waits, and goes back at a close: %s', async ([, target, reader]) => {
    const source = await newQueue(target, 1);
    const worker = await read(target, reader, source, { redelivery: forAnHour }, fail);
    await worker.untilStats({ backingOff: 1 });
    expect(await target.admin.depth(source.name)).toBe(0);
    expect(await leftBy(worker, target, source)).toEqual([0]);
  });
});

describe('retry()', () => {
  test.for(pairs(decliners))('waits as a throw does: %s', async ([, target, reader]) => {
    const source = await newQueue(target, 1);
    const options = { redelivery: forAnHour };
    const worker = await read(target, reader, source, options, (n, { message }) => n === 0 && message.retry());
    await worker.untilStats({ backingOff: 1 });
    await expectOvertaken(worker, target, source);
  });

  test.for(pairs(decliners))('ends in <queue>.dead as a throw does: %s', async ([, target, reader]) => {
    const source = await newQueue(target, 1);
    const worker = await read(target, reader, source, {}, (_n, { message }) => message.retry());
    const [letter] = await arrivalsIn(target, `${source.name}.dead`, 1);
    expect([worker.runsOf(0), letter.deadLetter.attempts]).toEqual([20, 20]);
  });
});

describe.each(pairs(receives.filter(({ acknowledge }) => acknowledge !== 'individual')))(
  'recover() and rollback(): %s',
  (_, target, { acknowledge }) => {
    test('hand a message over again at once the first time, and after that it waits', async () => {
      const source = await newQueue(target, 1);
      const { session, consumer, stats } = await startedReader(target, source, { acknowledge, redelivery: forAnHour });
      for (const attempt of [1, 2]) {
        expect(attemptsOf([await next(consumer)])).toEqual([[0, attempt]]);
        await (acknowledge === 'client' ? session.recover() : session.rollback());
      }
      expect(attemptsOf([await consumer.receiveNoWait()].filter(Boolean))).toEqual([]);
      expect(stats()).toMatchObject({ backingOff: 1 });
    });

    test('count an attempt of each message that was handed over, and of no other', async () => {
      const source = await newQueue(target, 3);
      const reading = { acknowledge, redelivery: quickly, prefetch: 10 };
      const { session, consumer } = await startedReader(target, source, reading);
      for (const _ of [1, 2, 3]) {
        await take(consumer, 2);
        await (acknowledge === 'client' ? session.recover() : session.rollback());
      }
      expect(attemptsOf(await take(consumer, 3)).join(' ')).toBe('0,4 1,4 2,1');
    });
  },
);

describe.each([
  ['retry', 'counts an attempt', { deadLettered: 1, delivered: 3 }],
  ['release', 'counts none', { acknowledged: 1, delivered: 4 }],
])('%s({ delayMs })', (verb, counting, ending) => {
  const forLong = (n, { message }) => n === 0 && message[verb]({ delayMs: HOUR_MS });

  test.for(pairs(decliners))('waits in place, for longer than redelivery says: %s', async ([, target, reader]) => {
    const source = await newQueue(target, 1);
    const worker = await read(target, reader, source, {}, forLong);
    await worker.untilStats({ backingOff: 1 });
    await expectOvertaken(worker, target, source);
    expect(await leftBy(worker, target, source)).toEqual([0]);
  });

  test.for(pairs(decliners))('with delaysMs waits on the broker, for longer: %s', async ([, target, reader]) => {
    const source = await newQueue(target, 1);
    const worker = await read(target, reader, source, { redelivery: { delaysMs: [0] } }, forLong);
    await worker.untilStats({ delivered: 1, unacknowledged: 0, backingOff: 0 });
    await expectOvertaken(worker, target, source);
    expect(await leftBy(worker, target, source)).toEqual([]);
  });

  describe.each([
    ['in place', forAnHour],
    ['with delaysMs', { delaysMs: [HOUR_MS] }],
  ])('%s', (_, waits) => {
    test.for(brokers)(`can wait for less than redelivery says, and ${counting}: $name`, async (target) => {
      const [source, deadLetter] = [await newQueue(target, 1), await newQueue(target)];
      // A message that counts attempts is given up at its third, and one that counts none is not.
      const options = { deadLetter, redelivery: { ...waits, maxAttempts: 3 } };
      const worker = await read(target, pool, source, options, (_n, { message, run }) => {
        if (run <= 3) return message[verb]({ delayMs: 5 });
      });
      await worker.untilStats(ending);
      expect(await leftBy(worker, target, source)).toEqual([]);
    });
  });

  test.for([{ delayMs: -1 }, { delayMs: '5' }, { delay: 5 }])('refuses %j, and settles nothing', async (options) => {
    const [target] = brokers;
    const { consumer } = await startedReader(target, await newQueue(target, 1), { acknowledge: 'individual' });
    const message = await next(consumer);
    await expect(async () => message[verb](options)).rejects.toMatchObject({
      code: 'INVALID_OPTION',
      message: expect.stringContaining(Object.keys(options)[0]),
    });
    expect(message.declined).toBe(false);
  });
});
