import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { queue } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  artemisTarget,
  attemptsOf,
  backlog,
  backlogWithDeadLetters,
  bundleExamples,
  classics,
  eagerly,
  fullJmsBrokers,
  labelledJson,
  listed,
  listen,
  memory,
  next,
  numbersOf,
  present,
  queueOn,
  quickly,
  quorums,
  range,
  recorded,
  sendForeign,
  startedReader,
  startPool,
  take,
  targets,
} from '../../../src/kit';

const bundled = bundleExamples(['dying-worker.mjs'], fileURLToPath(new URL('.', import.meta.url)));
const MINUTE_MS = 60_000;

/** Has the first messages fail in a consumer that then goes. */
async function failElsewhere(target, source, count, times) {
  for (const _ of range(times)) {
    const { connection, consumer } = await startedReader(target, source, { acknowledge: 'client', prefetch: 0 });
    await take(consumer, count);
    await connection.close();
  }
}

describe.each(targets)('$name', (target) => {
  test.each(['{"a": NaN}', 'hello'])('%s, labelled as JSON, is dead-lettered, and the error names it', async (text) => {
    const source = await backlog(target, 0);
    await sendForeign(target, source.name, [labelledJson(text, { message_id: 'ID:bad' })]);
    const { connection, consumer, errors } = await startedReader(target, source);
    const seen = listen(consumer);
    await expect.poll(() => errors.length).toBe(1);
    await connection.close();
    expect(errors[0]).toMatchObject({
      code: 'MESSAGE_FORMAT',
      messageId: 'ID:bad',
      destination: { name: source.name },
    });
    expect(seen).toEqual([]);
    onTestFinished(() => target.admin.deleteQueue(`${source.name}.dead`));
    await expect.poll(() => target.admin.depth(`${source.name}.dead`)).toBe(1);
  });

  test('a dead letter is handed over as bytes if it cannot be read, whatever the limit of attempts', async () => {
    const { source, deadLetters, dead } = await backlogWithDeadLetters(target, 1);
    await sendForeign(target, source.name, [labelledJson('hello')]);
    const failing = await startedReader(target, source, { redelivery: { ...quickly, maxAttempts: 8 } });
    listen(failing.consumer, () => Promise.reject(new Error('down')));
    await expect.poll(() => target.admin.depth(dead)).toBe(2);
    const { consumer, errors } = await startedReader(target, deadLetters, {
      factory: { redelivery: { maxAttempts: 1 } },
    });
    const bodies = (await take(consumer, 2)).map(({ body }) => body);
    expect(bodies).toEqual(expect.arrayContaining([{ n: 0 }, Buffer.from('hello')]));
    expect(errors).toEqual([]);
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test('a browser shows a message that cannot be read, as bytes', async () => {
    const source = await backlog(target, 0);
    await sendForeign(target, source.name, [labelledJson('hello')]);
    const { session } = await startedReader(target, await backlog(target, 0));
    expect(await listed(await session.createBrowser(source))).toEqual([Buffer.from('hello')]);
  });
});

describe.each([...classics, ...quorums])('$name', (target) => {
  test("a sender's clock that is two minutes behind expires nothing, also in a retry", async () => {
    const source = await backlog(target, 0);
    const sentAt = Date.now() - 2 * MINUTE_MS;
    const times = {
      ttl: MINUTE_MS,
      creation_time: new Date(sentAt),
      absolute_expiry_time: new Date(sentAt + MINUTE_MS),
    };
    await sendForeign(target, source.name, [labelledJson('{"n":0}', times)]);
    const { consumer } = await startedReader(target, source, { redelivery: { delaysMs: [50] } });
    const seen = listen(consumer, () => seen.length === 1 && Promise.reject(new Error('down')));
    await expect.poll(() => attemptsOf(seen).join(' ')).toBe('0,1 0,2');
  });
});

describe.each(targets.filter(({ queueType }) => queueType !== 'classic'))('$name', (target) => {
  test('messages whose attempts were spent elsewhere get a real one, each alone in its pool', async () => {
    const source = await backlog(target, 4);
    await failElsewhere(target, source, 4, 2);
    const worker = await startPool(target, source, { redelivery: { maxAttempts: 2 } }, () => new Promise(setImmediate));
    await worker.untilHandled(4);
    expect(worker).toMatchObject({ peak: 1, errors: [] });
  });

  test('after three more deliveries a message is taken to kill its process, and those held with it are not', async () => {
    const orders = queueOn(target);
    await orders.send(3);
    await failElsewhere(target, orders.destination, 3, 4);
    const { consumer, errors } = await startedReader(target, orders.destination, { redelivery: { maxAttempts: 1 } });
    expect(await take(consumer, 2)).toHaveLength(2);
    await expect.poll(orders.deadLetters).toBe(1);
    expect(errors).toMatchObject([{ code: 'ATTEMPTS_EXHAUSTED', messageId: expect.stringMatching(/^ID:/) }]);
  });
});

describe.each(present(...quorums, artemisTarget))('$name', (target) => {
  test('a new pool holds only the message that it runs while they have come back often, so a crash spares the rest', async () => {
    const source = await backlog(target, 10);
    await failElsewhere(target, source, 10, 3);
    const received = [];
    const worker = await startPool(target, source, {}, (_n, { pool }) => void received.push(pool.stats().received));
    await worker.untilHandled(10);
    expect(received).toEqual(range(10).map((n) => n + 1));
    await worker.untilStats({ credit: 15 });
  });

  test('so does a pool with a prefetch', async () => {
    const source = await backlog(target, 3);
    await failElsewhere(target, source, 3, 3);
    const received = [];
    const work = (_n, { pool }) => void received.push(pool.stats().received);
    await (await startPool(target, source, { prefetch: 10 }, work)).untilHandled(3);
    expect(received).toEqual([1, 2, 3]);
  });
});

describe.each(quorums)('$name', (target) => {
  test('cuts spend attempts of the buffer, and none of it is rejected unseen', async () => {
    const wire = await recorded(target);
    const source = await backlog(target, 100);
    const reading = { ...eagerly, redelivery: { maxAttempts: 1 } };
    const { connection, consumer, stats, errors } = await startedReader(wire, source, reading);
    for (const _ of range(5)) {
      await expect.poll(() => stats().buffered).toBe(100);
      const restored = new Promise((resolve) => connection.once('restored', resolve));
      wire.proxy.cut();
      await restored;
    }
    expect(new Set(numbersOf(await take(consumer, 100))).size).toBe(100);
    expect(errors).toEqual([]);
  });

  test('pools that begin with messages that have come back often, and soon close, spend no attempt of the rest', async () => {
    const declare = { type: 'quorum', arguments: { 'x-delivery-limit': 5 } };
    const source = await backlog(target, 10, queue(target.queue().name, { declare }));
    await failElsewhere(target, source, 10, 3);
    for (const _ of range(4)) {
      const worker = await startPool(target, source, {}, (_n, { pool }) => void pool.close());
      await worker.untilHandled(1);
      await worker.connection.close();
      expect(worker.pool.stats()).toMatchObject({ received: 1, released: 0 });
    }
    const last = await startPool(target, source);
    await last.untilHandled(6);
    await last.untilStats({ credit: 15 });
  });

  test.each([
    ['a consumer', { fatal: 0 }, 2, 0],
    ['a pool', { fatal: 7, pool: true }, 7, 0],
    ['a pool that holds others with more attempts', { fatal: 10, pool: true, prefetch: 40 }, 7, 10],
  ])(
    'a message that kills the process of %s keeps no other from being handled',
    async (_name, settings, limit, failed) => {
      const declare = { type: 'quorum', arguments: { 'x-delivery-limit': limit } };
      const source = await backlog(target, 40, queue(target.queue().name, { declare }));
      if (failed > 0) await failElsewhere(target, source, failed, 1);
      const handled = new Set();
      let crashes = 0;
      const run = () => {
        const child = spawn(process.execPath, [
          bundled('dying-worker.mjs'),
          target.url,
          source.name,
          JSON.stringify(settings),
        ]);
        onTestFinished(() => void child.stdin.end());
        createInterface(child.stdout).on('line', (line) => handled.add(Number(line)));
        return new Promise((resolve) => child.on('close', resolve));
      };
      for (; crashes <= limit; crashes++) await run();
      void run();
      await expect.poll(() => handled.size).toBe(39);
      expect(handled).not.toContain(settings.fatal);
    },
  );
});

test('a rollback at the last attempt gives the message up, and says so', async () => {
  const orders = queueOn(memory);
  await orders.send(1);
  const reading = { acknowledge: 'transacted', redelivery: { maxAttempts: 2 } };
  const { session, consumer, errors } = await startedReader(memory, orders.destination, reading);
  for (const _ of range(2)) await next(consumer).then(() => session.rollback());
  await expect.poll(orders.deadLetters).toBe(1);
  expect(errors).toMatchObject([{ code: 'ATTEMPTS_EXHAUSTED' }]);
});
