import { setTimeout as sleep } from 'node:timers/promises';
import { RejectError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  fail,
  fill,
  inGroups,
  memory,
  memoryQuorum,
  numbersOf,
  present,
  range,
  sorted,
} from '../../../src/kit';
import { contentsOf, forAnHour, HOUR_MS, newQueue, untilAccountedFor } from './queues';
import { batch, brokers, listener, pairs, pool, read } from './readers';

// The breaker's waits follow those of `redelivery`. faults/breaker.test.ts has these cases at the default waits.
const fasterBy = (factor) => ({ initialDelayMs: 100 / factor, maxDelayMs: 5000 / factor });

describe.each(pairs([pool, listener]))('%s', (_, target, reader) => {
  test('ten failures in a row open the breaker, which shows, and gives the messages to other replicas', async () => {
    const source = await newQueue(target, 9);
    const broken = await read(target, reader, source, { redelivery: forAnHour }, fail);
    await broken.untilStats({ backingOff: 9, breaker: 'closed' });
    expect(broken.connection.health().reasons).toEqual([]);

    await fill(target, source, 1, { from: 9 });
    await broken.untilStats({ breaker: 'open', credit: 0 });
    expect(broken.connection.health()).toMatchObject({ live: true, reasons: [expect.stringContaining(source.name)] });
    await (await read(target, reader, source)).untilHandled(10);
    expect(broken.begun).toHaveLength(10);
  });

  test('so does a queue of three groups, long before their attempts are spent', async () => {
    const source = await newQueue(target, 30, { optionsOf: inGroups(3) });
    let attemptsBefore = 0;
    let down = true;
    const broken = await read(target, reader, source, { redelivery: fasterBy(5) }, (_n, { message, stats }) => {
      down &&= stats().breaker === 'closed';
      if (!down) return;
      attemptsBefore = Math.max(attemptsBefore, message.deliveryCount);
      fail();
    });
    await broken.untilHandled(30);
    expect([attemptsBefore, broken.stats().deadLettered]).toEqual([4, 0]);
  });

  test('so do two messages in a row that are given up', async () => {
    const [source, deadLetter] = [await newQueue(target, 1), await newQueue(target)];
    const worker = await read(
      target,
      reader,
      source,
      { deadLetter, redelivery: { ...forAnHour, maxAttempts: 1 } },
      fail,
    );
    await worker.untilStats({ deadLettered: 1, breaker: 'closed' });
    await fill(target, source, 1, { from: 1 });
    await worker.untilStats({ deadLettered: 2, breaker: 'open' });
  });

  test('50 bad messages in a row do not keep the healthy ones behind them waiting', async () => {
    const [source, deadLetter] = [await newQueue(target, 100), await newQueue(target)];
    const worker = await read(
      target,
      reader,
      source,
      { deadLetter, redelivery: fasterBy(100) },
      (n) => n < 50 && fail(),
    );
    await worker.untilHandled(50);
    expect(sorted(worker.handled)).toEqual(range(50, 50));
  });

  test('a replica that fails every message leaves them to the other', async () => {
    const [source, deadLetter] = [await newQueue(target, 200), await newQueue(target)];
    const options = { deadLetter, redelivery: fasterBy(10) };
    const healthy = await read(target, reader, source, options, () => sleep(reader === pool ? 30 : 2));
    await read(target, reader, source, options, fail);
    await untilAccountedFor(target, 200, () => healthy.handled, deadLetter.name);
    expect(new Set(healthy.handled).size).toBeGreaterThanOrEqual(198);
  });
});

test.for(pairs([pool, listener, batch]))('a probe that succeeds closes the breaker: %s', async ([, target, reader]) => {
  const source = await newQueue(target, 30);
  const duringProbe = [];
  const worker = await read(target, reader, source, { redelivery: fasterBy(10) }, (_n, { connection, stats }) => {
    if (duringProbe.length > 0) return;
    if (stats().breaker !== 'probing') fail();
    duringProbe.push(...connection.health().reasons, 'probed');
  });
  await worker.untilHandled(30);
  await worker.untilStats({ breaker: 'closed', deadLettered: 0 });
  expect(duringProbe).toEqual([expect.stringContaining(source.name), 'probed']);
  expect(worker.connection.health().reasons).toEqual([]);
  expect(worker.events).toEqual(reader === listener ? [] : ['paused: failures', 'resumed: probe']);
});

describe('at a hundred times the default pace, with a deadLetter and default attempts', () => {
  // A slow machine makes fewer attempts in the time, so it cannot fail these.
  async function deadLettersOfOutage(target, reader, count, outageMs) {
    const [source, deadLetter] = [await newQueue(target, count), await newQueue(target)];
    let endsAt: number;
    const worker = await read(target, reader, source, { deadLetter, redelivery: fasterBy(100) }, () => {
      endsAt ??= performance.now() + outageMs / 100;
      if (performance.now() < endsAt) fail();
    });
    await expect.poll(() => worker.stats().acknowledged + worker.stats().deadLettered).toBeGreaterThanOrEqual(count);
    const dead = numbersOf(await contentsOf(target, deadLetter.name));
    expect(sorted([...worker.handled, ...dead])).toEqual(range(count));
    return dead.length;
  }

  test.for(pairs([pool, listener, batch]))(
    'an outage of 30 s costs at most 2 of 20: %s',
    async ([, target, reader]) => {
      expect(await deadLettersOfOutage(target, reader, 20, 30_000)).toBeLessThanOrEqual(2);
    },
  );

  test('an outage of ten minutes costs at most 20 of 1000', async () => {
    expect(await deadLettersOfOutage(memoryQuorum, pool, 1000, 600_000)).toBeLessThanOrEqual(20);
  });
});

describe.each(brokers)('the breaker stays closed on $name', (target) => {
  test.for([
    ['retries by delaysMs', { redelivery: { delaysMs: [HOUR_MS] } }, fail, { retried: 30 }],
    ['RejectError', { redelivery: forAnHour }, () => Promise.reject(new RejectError('no')), { deadLettered: 30 }],
    ['release({ delayMs })', {}, (_n, { message }) => message.release({ delayMs: HOUR_MS }), { backingOff: 30 }],
  ])('through %s', async ([, options, work, ending]) => {
    const worker = await read(target, pool, await newQueue(target, 30), options, work);
    await worker.untilStats({ ...ending, breaker: 'closed' });
    expect(worker.events).toEqual([]);
  });
});

// Made one at a time, with a wait between each two, these attempts would take longer than a test may wait.
test('with the breaker off, nothing stretches a wait past maxDelayMs', async () => {
  const [source, deadLetter] = [await newQueue(memoryQuorum, 50), await newQueue(memoryQuorum)];
  const redelivery = { initialDelayMs: 100, maxDelayMs: 100, maxAttempts: 15 };
  const options = { deadLetter, redelivery, maxSequentialMessageFailure: Infinity };
  const worker = await read(memoryQuorum, pool, source, options, fail);
  await worker.untilStats({ deadLettered: 50, delivered: 750, breaker: 'closed' });
  expect(worker.events).toEqual([]);
});

describe.each(pairs([pool, listener], [memory, ...present(artemisTarget)]))('%s', (_, target, reader) => {
  const patient = { redelivery: { ...fasterBy(100), maxAttempts: 1_000_000 } };

  test('bad messages of a higher priority do not keep healthy ones waiting', async () => {
    const source = await newQueue(target, 30, { optionsOf: (n) => ({ priority: n < 15 ? 9 : 4 }) });
    await (await read(target, reader, source, patient, (n) => n < 15 && fail())).untilHandled(15);
  });

  test('three messages open the breaker before any of them has its last attempt', async () => {
    const [source, deadLetter] = [await newQueue(target, 3), await newQueue(target)];
    const options = { deadLetter, redelivery: fasterBy(5) };
    let down = true;
    const worker = await read(target, reader, source, options, (_n, { stats }) => {
      down &&= stats().breaker === 'closed';
      if (down) fail();
    });
    await worker.untilHandled(3);
    expect(worker.stats().deadLettered).toBe(0);
  });
});
