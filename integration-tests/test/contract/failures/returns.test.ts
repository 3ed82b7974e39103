import { once } from 'node:events';
import { queue } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  artemisTarget,
  fail,
  memory,
  memoryQuorum,
  numbersOf,
  open,
  present,
  proxyTo,
  quickly,
  quorum,
  quorums,
  rabbitmq,
  range,
  roundTrip,
  sorted,
  startedReader,
} from '../../../src/kit';
import { arrivalsIn, depthOf, forAnHour, leftBy, newQueue, untilAccountedFor } from './queues';
import { batch, brokers, callbacks, decliners, everyReader, listener, pairs, pool, read } from './readers';

/** More than a quorum queue's 20, and Artemis's 10. */
const PAST_THE_LIMIT = 25;
const limiting = present(...quorums, artemisTarget);
const limitOfThree = { prefix: 'dl', arguments: { 'x-delivery-limit': 3 } };
const reconnect = { initialDelayMs: 1, maxDelayMs: 5 };

describe('any number of releases lose nothing, and spend no attempt', () => {
  async function releasesOften(target, reader, source, count) {
    const deadLetter = await newQueue(target);
    const options = { deadLetter, redelivery: { ...quickly, maxAttempts: 2 } };
    const worker = await read(target, reader, source, options, (_n, { message, run }) => {
      if (run <= PAST_THE_LIMIT) return message.release();
    });
    await worker.untilHandled(count);
    expect(await leftBy(worker, target, source)).toEqual([]);
    expect([sorted(worker.handled), await depthOf(target, deadLetter.name)]).toEqual([range(count), 0]);
  }

  test.for(pairs(decliners))('%s', async ([, target, reader]) => {
    await releasesOften(target, reader, await newQueue(target, 5), 5);
  });

  test.for(limiting)('with a delivery limit of 3: $name', async (target) => {
    await releasesOften(target, pool, await newQueue(target, 2, limitOfThree), 2);
  });
});

describe('a delivery limit of 3 does not come before deadLetter', () => {
  /** The reader does not declare the queue, so its own options do not tell it of the limit. */
  async function deadLettersAll(target, reader, { name }, count) {
    const deadLetter = await newQueue(target);
    await read(target, reader, queue(name), { deadLetter }, fail);
    const letters = await arrivalsIn(target, deadLetter.name, count);
    expect(sorted(numbersOf(letters))).toEqual(range(count));
    expect(letters.map((letter) => letter.deadLetter.reason)).toEqual(Array(count).fill('attempts'));
  }

  test.for(pairs(everyReader, limiting))('one message: %s', async ([, target, reader]) => {
    await deadLettersAll(target, reader, await newQueue(target, 1, limitOfThree), 1);
  });

  // So many failures open the breaker, whose pauses and probes give messages back.
  test.for(pairs([pool, listener], limiting))('20 messages: %s', async ([, target, reader]) => {
    await deadLettersAll(target, reader, await newQueue(target, 20, limitOfThree), 20);
  });

  test.runIf(quorum)('20 messages, where a policy sets it, which no client can see', async () => {
    const source = await newQueue(quorum, 20);
    const pattern = `^${source.name.replaceAll('.', '\\.')}$`;
    await rabbitmq.admin.rabbitmqctl(
      'set_policy',
      source.name,
      pattern,
      '{"delivery-limit":3}',
      '--apply-to',
      'queues',
    );
    onTestFinished(async () => void (await rabbitmq.admin.rabbitmqctl('clear_policy', source.name)));
    await deadLettersAll(quorum, pool, source, 20);
  });
});

describe('a socket that is cut during each run loses nothing', () => {
  async function survivesCuts(target, reader, source, count, deadLetter) {
    const proxy = await proxyTo(target, { record: false });
    const finished = [];
    let [cuts, cutting] = [0, undefined];
    async function cut(connection) {
      await roundTrip(connection);
      const interrupted = new Promise((resolve) => connection.once('interrupted', resolve));
      proxy.cut();
      await interrupted;
      [cuts, cutting] = [cuts + 1, undefined];
    }
    await read(proxy, reader, source, { deadLetter, factory: { reconnect } }, async (n, { connection, signal }) => {
      if (signal.aborted) return;
      if (cuts >= PAST_THE_LIMIT) return finished.push(n);
      cutting ??= cut(connection);
      await cutting;
    });
    await untilAccountedFor(target, count, () => finished, deadLetter?.name ?? `${source.name}.dead`);
  }

  test.for(pairs([pool, listener, batch], limiting))('with a deadLetter: %s', async ([, target, reader]) => {
    await survivesCuts(target, reader, await newQueue(target, 5), 5, await newQueue(target));
  });

  test.for(limiting)('with none: $name', async (target) => {
    await survivesCuts(target, pool, await newQueue(target, 5), 5);
  });

  test.for(quorums)('with a delivery limit of 3: $name', async (target) => {
    await survivesCuts(target, pool, queue((await newQueue(target, 1, limitOfThree)).name), 1);
  });
});

describe('clean restarts lose nothing', () => {
  test.for(pairs([pool, listener], quorums))(
    'of three replicas on a single active consumer, during an outage: %s',
    async ([, target, reader]) => {
      const source = await newQueue(target, 60, { arguments: { 'x-single-active-consumer': true } });
      const start = () => read(target, reader, source, { redelivery: forAnHour }, fail);
      const replicas = [await start(), await start(), await start()];
      for (const _ of range(24)) {
        const active = () => replicas.findIndex(({ begun }) => begun.length > 0);
        await expect.poll(active, { interval: 5 }).not.toBe(-1);
        const [{ connection }] = replicas.splice(active(), 1);
        // Time to fetch the rest of the queue, and so to have it all to give back.
        for (const _ of range(5)) await roundTrip(connection);
        await connection.close();
        replicas.push(await start());
      }
      for (const { connection } of replicas) await connection.close();
      const recovered = await read(target, reader, source);
      await untilAccountedFor(target, 60, () => recovered.handled, `${source.name}.dead`);
    },
  );

  test.for(limiting)('of a consumer that only ever prefetches the messages: $name', async (target) => {
    const source = await newQueue(target, 3);
    for (const _ of range(PAST_THE_LIMIT)) {
      const { connection, stats } = await startedReader(target, source, { prefetch: 10 });
      await expect.poll(() => stats().received, { interval: 5 }).toBeGreaterThanOrEqual(3);
      await connection.close();
    }
    const worker = await read(target, pool, source);
    await worker.untilHandled(3);
  });
});

// Artemis stores a message of over 100 KiB apart, and leaves its delivery count unset.
test.for(pairs(everyReader, present(artemisTarget, memoryQuorum)).filter(([, , { style }]) => style !== 'batch'))(
  'a large message gets maxAttempts, and then goes to deadLetter whole: %s',
  async ([, target, reader]) => {
    const [source, deadLetter] = [await newQueue(target), await newQueue(target)];
    const body = { n: 0, padding: 'x'.repeat(110_000) };
    await (await open(target)).send(source, body);
    const counts = [];
    const options = { deadLetter, redelivery: { ...quickly, maxAttempts: 2 } };
    await read(target, reader, source, options, (_n, { message }) => counts.push(message.deliveryCount) && fail());
    const [letter] = await arrivalsIn(target, deadLetter.name, 1);
    expect([counts, letter.body]).toEqual([[1, 2], body]);
  },
);

test.for(pairs([pool, listener], present(artemisTarget)))(
  'a large message that waits for its retry outlives any number of crashes: %s',
  async ([, target, reader]) => {
    const source = await newQueue(target);
    await (await open(target)).send(source, { n: 0, padding: 'x'.repeat(110_000) });
    const options = { redelivery: { initialDelayMs: 100, maxDelayMs: 100 }, factory: { reconnect: false } };
    for (const crash of range(12)) {
      const proxy = await proxyTo(target, { record: false });
      const counts = [];
      const worker = await read(proxy, reader, source, options, (_n, { message }) => {
        counts.push(message.deliveryCount);
        return fail();
      });
      await expect.poll(() => worker.stats().failed + worker.stats().retried, { interval: 5 }).toBeGreaterThan(0);
      await roundTrip(worker.connection);
      proxy.cut();
      expect(counts[0]).toBeGreaterThan(crash);
    }
    await (await read(target, reader, source)).untilHandled(1);
  },
);

test.for([...pairs([pool], brokers), ...pairs(callbacks.slice(1), [memory])])(
  "a listener's signal aborts when its connection is lost, and the message comes again: %s",
  async ([, target, reader]) => {
    const [source, proxy] = [await newQueue(target, 1), await proxyTo(target)];
    const signals = [];
    const worker = await read(proxy, reader, source, { factory: { reconnect } }, (_n, { signal, run }) => {
      signals.push(signal);
      return run === 1 && once(signal, 'abort');
    });
    await expect.poll(() => signals.length).toBe(1);
    expect(signals[0].aborted).toBe(false);
    proxy.cut();
    await expect.poll(() => signals[0].aborted).toBe(true);
    await worker.untilHandled(1);
    expect(await leftBy(worker, target, source)).toEqual([]);
  },
);

test.for(quorums)(
  'restarts of a reader that cannot take a large message never have it dropped: $name',
  async (target) => {
    const source = await newQueue(target, 1, { optionsOf: () => ({ properties: { padding: 'x'.repeat(5000) } }) });
    for (let restart = 0; restart < 23; restart++) {
      const worker = await read(target, pool, source, { factory: { maxMessageBytes: 2000 } });
      await expect.poll(() => worker.reported('MESSAGE_TOO_LARGE').length).toBeGreaterThan(0);
      await worker.connection.close();
    }
    await (await read(target, pool, source)).untilHandled(1);
  },
);
