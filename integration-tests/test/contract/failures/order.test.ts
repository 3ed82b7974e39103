import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import {
  activemqTarget,
  byGroup,
  fail,
  inGroups,
  latch,
  numbersOf,
  present,
  quickly,
  quorum,
  range,
  roundTrip,
} from '../../../src/kit';
import { arrivalsIn, newQueue, oneGroup } from './queues';
import { batch, brokers, decliners, everyReader, listener, loops, pairs, pool, read, receives } from './readers';

const onActiveMq = pairs([pool, listener], present(activemqTarget));
const prefetching = (reader) => (reader.style === 'pool' || reader.style === 'batch' ? {} : { prefetch: 20 });

describe.each([
  ['a failure', everyReader, fail],
  ['retry()', decliners.filter((each) => each !== batch), (message) => message.retry()],
  ['release()', decliners.filter((each) => each !== batch), (message) => message.release()],
  ['release({ delayMs })', [pool, listener], (message) => message.release({ delayMs: 10 })],
])('a group keeps its order through %s', (_, readers, failure) => {
  test.for([...pairs(readers), ...onActiveMq])('%s', async ([, target, reader]) => {
    const source = await newQueue(target, 12, { optionsOf: inGroups(3) });
    const options = { redelivery: { initialDelayMs: 10, maxDelayMs: 10 } };
    const worker = await read(target, reader, source, options, (n, { message, run }) => {
      if ((n === 0 && run === 1) || (n === 4 && run <= 3)) return failure(message);
    });
    await worker.untilHandled(12);
    expect(byGroup(worker.handled, 3)).toEqual(byGroup(range(12), 3));
  });
});

test.for(pairs([pool, listener]))(
  'a group goes on in order once its head is given up: %s',
  async ([, target, reader]) => {
    const source = await newQueue(target, 4, { optionsOf: oneGroup });
    const options = { ...prefetching(reader), redelivery: { ...quickly, maxAttempts: 3 } };
    const worker = await read(target, reader, source, options, (n) => n === 0 && fail());
    await worker.untilHandled(3);
    expect(worker.begun).toEqual([0, 0, 0, 1, 2, 3]);
    expect(numbersOf(await arrivalsIn(target, `${source.name}.dead`, 1))).toEqual([0]);
  },
);

describe('messages with no group keep their order', () => {
  const sequential = [...loops, ...receives.filter(({ acknowledge }) => acknowledge !== 'individual')];
  test.for(pairs(sequential))(
    'through recover(), rollback() and a loop that ends early: %s',
    async ([, target, reader]) => {
      const source = await newQueue(target, 5);
      const options = { prefetch: 20, redelivery: { initialDelayMs: 10, maxDelayMs: 10 } };
      const worker = await read(target, reader, source, options, (n, { run }) => n === 1 && run <= 3 && fail());
      await worker.untilHandled(5);
      expect(worker.begun).toEqual([0, 1, 1, 1, 1, 2, 3, 4]);
    },
  );

  test.for(brokers)('through release() in a pool with one lane: $name', async (target) => {
    const source = await newQueue(target, 4);
    const worker = await read(target, pool, source, { maxSession: 1, prefetch: 10 }, (n, { message, run }) => {
      if (n === 1 && run <= 3) return message.release();
    });
    await worker.untilHandled(4);
    expect(worker.begun).toEqual([0, 1, 1, 1, 1, 2, 3]);
  });
});

describe('the next process gets a group in order', () => {
  async function handledByNext(target, source, count) {
    const successor = await read(target, pool, source);
    await successor.untilHandled(count);
    return successor.handled;
  }

  describe.each(pairs([pool, listener]))('%s', (_, target, reader) => {
    test('after a close() while its head runs, and then throws', async () => {
      const [source, closing] = [await newQueue(target, 4, { optionsOf: oneGroup }), latch()];
      const worker = await read(target, reader, source, prefetching(reader), () => closing.opened.then(fail));
      await worker.untilStats({ received: 4, running: 1 });
      const closed = worker.connection.close();
      // Long enough for a close that gives the rest back ahead of the running message to have done so.
      await roundTrip((await read(target, pool, await newQueue(target))).connection);
      closing.open();
      await closed;
      expect(await handledByNext(target, source, 4)).toEqual(range(4));
    });

    test('after a close() while its head waits', async () => {
      const source = await newQueue(target, 4, { optionsOf: oneGroup });
      const options = { ...prefetching(reader), redelivery: { initialDelayMs: 600_000 } };
      const worker = await read(target, reader, source, options, (n) => n === 0 && fail());
      await worker.untilStats({ backingOff: 1 });
      await worker.connection.close();
      expect([...worker.handled, ...(await handledByNext(target, source, 4 - worker.handled.length))]).toEqual(
        range(4),
      );
    });
  });

  // A quorum queue redelivers in the order of return, so a part of an earlier return goes behind the rest of it.
  describe.each([
    ["'auto'", ['auto', 'auto']],
    ['30, and then 2', [30, 2]],
  ])('after two clean restarts with no failure, and a prefetch of %s', (_, prefetches) => {
    test.for(pairs([pool, listener]))('%s', async ([, target, reader]) => {
      const source = await newQueue(target, 30, { optionsOf: oneGroup });
      const handled = [];
      for (const prefetch of prefetches) {
        const stopped = latch();
        const worker = await read(target, reader, source, { prefetch }, async (n, { connection }) => {
          await roundTrip(connection);
          if (handled.push(n) % 3 === 0) await connection.stop().then(stopped.open);
        });
        await stopped.opened;
        await worker.connection.close();
      }
      expect([...handled, ...(await handledByNext(target, source, 24))]).toEqual(range(30));
    });
  });
});

test.for(pairs([pool, listener], present(quorum)))(
  'a stop keeps the order of a queue that has no delivery limit: %s',
  async ([, target, reader]) => {
    const source = await newQueue(target, 30, { optionsOf: oneGroup, arguments: { 'x-delivery-limit': -1 } });
    const stopped = latch();
    const worker = await read(target, reader, source, { prefetch: 10 }, async (n, { connection }) => {
      await roundTrip(connection);
      if (n === 2) await connection.stop().then(stopped.open);
    });
    await stopped.opened;
    await expect.poll(() => target.admin.depth(source.name)).toBe(27);
    await worker.connection.start();
    await worker.untilHandled(30);
    expect(worker.handled).toEqual(range(30));
  },
);

describe.each(pairs([pool, listener]))(
  'a grouped listener that runs past listenerTimeoutMs: %s',
  (_, target, reader) => {
    async function writesWhenLateBy(lateness, count) {
      const source = await newQueue(target, 3, { optionsOf: oneGroup });
      const writes = [];
      await read(target, reader, source, { listenerTimeoutMs: 150 }, async (n, { signal, run }) => {
        if (n === 0 && run === 1) await once(signal, 'abort').then(lateness);
        writes.push(n);
      });
      await expect.poll(() => writes).toHaveLength(count);
      return writes;
    }

    test('is waited for by its group, if it ends a little later', async () => {
      expect(await writesWhenLateBy(() => sleep(75), 4)).toEqual([0, 0, 1, 2]);
    });

    test('is not waited for without end', async () => {
      const never = latch();
      expect(await writesWhenLateBy(() => never.opened, 3)).toEqual([0, 1, 2]);
    });
  },
);
