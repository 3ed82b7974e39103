import { once } from 'node:events';
import rhea from 'rhea';
import { MessageFormatError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  attemptsOf,
  backlog,
  backlogWithDeadLetters,
  classics,
  eagerly,
  fail,
  listen,
  memory,
  numberOf,
  numbersOf,
  present,
  quickly,
  quorums,
  range,
  recorded,
  remainder,
  roundTrip,
  startedReader,
  take,
  targets,
  withConnection,
} from '../../../src/kit';

const retrying = (maxAttempts?: number) => ({ redelivery: { ...quickly, maxAttempts } });
const countsOf = (messages) => messages.map(({ deliveryCount }) => deliveryCount);

async function firstIn(target, deadLetters, dead) {
  // Artemis makes the queue with its first message.
  await expect.poll(() => target.admin.depth(dead)).toBeGreaterThan(0);
  const { consumer } = await startedReader(target, deadLetters);
  return numberOf((await take(consumer, 1))[0]);
}

describe.each(targets)('$name', (target) => {
  test.each(['auto', 'dups-ok', 'individual'])(
    'in %s mode a failing listener gets the message again, flagged and counted',
    async (acknowledge) => {
      const wire = await recorded(target);
      const { consumer, errors } = await startedReader(wire, await backlog(target, 1), { acknowledge, ...retrying() });
      const thrown = new Error('down');
      const seen = listen(consumer, (message) => {
        if (seen.length === 1) throw thrown;
        return seen.length === 2 ? Promise.reject(thrown) : message.acknowledge();
      });
      await expect.poll(wire.outcomes).toEqual(['accepted']);
      expect([countsOf(seen), seen.map(({ redelivered }) => redelivered)]).toEqual([range(3, 1), [false, true, true]]);
      expect(errors).toMatchObject(Array(2).fill({ code: 'LISTENER_FAILED', cause: thrown }));
    },
  );

  test('a poison message is dead-lettered after exactly maxAttempts, and the others are handled once', async () => {
    const { source, deadLetters, dead } = await backlogWithDeadLetters(target, 20);
    const { consumer, stats } = await startedReader(target, source, retrying(4));
    const seen = listen(consumer, (message) => numberOf(message) === 7 && fail());
    expect(await firstIn(target, deadLetters, dead)).toBe(7);
    await expect.poll(stats).toMatchObject({ acknowledged: 19, failed: 3, rejected: 1, delivered: 23 });
    expect(countsOf(seen.filter((message) => numberOf(message) === 7))).toEqual(range(4, 1));
  });

  test('a message that retry() gives back at its last attempt is rejected, and reported', async () => {
    const { source, deadLetters, dead } = await backlogWithDeadLetters(target, 1);
    const reading = { acknowledge: 'individual', ...retrying(2) };
    const { session, consumer, errors } = await startedReader(target, source, reading);
    for (const _attempt of range(2)) await (await take(consumer, 1))[0].retry();
    const next = consumer.receive();
    expect(await firstIn(target, deadLetters, dead)).toBe(0);
    await session.send(source, { n: 1 });
    expect(numberOf(await next)).toBe(1);
    expect(errors).toMatchObject([{ code: 'ATTEMPTS_EXHAUSTED', message: expect.stringMatching(/"ID:.*attempt 2/) }]);
  });

  test('a listener that always throws does not spin: by default it waits 100 ms, and then twice as long', async () => {
    const { consumer } = await startedReader(target, await backlog(target, 1));
    const times = [];
    listen(consumer, () => times.push(performance.now()) && fail());
    await expect.poll(() => times.length).toBeGreaterThan(2);
    expect(times[1] - times[0]).toBeGreaterThan(90);
    expect(times[2] - times[1]).toBeGreaterThan(190);
  });

  test.each(['stop', 'close'])('a message that waits holds up no other, and %s gives it back at once', async (way) => {
    const source = await backlog(target, 3);
    const { connection, consumer, stats } = await startedReader(target, source, {
      redelivery: { initialDelayMs: 600_000 },
    });
    listen(consumer, (message) => numberOf(message) === 0 && fail());
    await expect.poll(stats).toMatchObject({ backingOff: 1, acknowledged: 2, failed: 0 });
    await connection[way]();
    expect(attemptsOf(await remainder(target, source, 1))).toEqual([[0, 2]]);
  });

  test('a message that cannot be decoded is reported, never seen and not lost, and the next one follows', async () => {
    const { source, dead } = await backlogWithDeadLetters(target, 0);
    const patient = { redelivery: { initialDelayMs: 600_000 } };
    const { connection, session, consumer, stats, errors } = await startedReader(target, source, patient);
    const seen = listen(consumer);
    await withConnection(target, async (plain) => {
      const sender = plain.open_sender(target.family === 'rabbitmq' ? `/queues/${source.name}` : source.name);
      await once(sender, 'sendable');
      sender.send({ content_type: 'application/json', body: rhea.message.data_section(Buffer.from('{"n":')) });
      await once(sender, 'accepted');
    });
    await session.send(source, { n: 1 });
    await expect.poll(() => numbersOf(seen)).toEqual([1]);
    await roundTrip(connection);
    // Broker-J would deliver a rejected message again, so there the copy takes the original's place.
    const [outcome, place] =
      target.family === 'broker-j' ? [{ deadLettered: 1 }, `${source.name}.dead`] : [{ rejected: 1 }, dead];
    await expect.poll(stats).toMatchObject({ received: 2, ...outcome });
    expect(errors).toEqual([expect.any(MessageFormatError)]);
    await expect.poll(() => target.admin.depth(place)).toBe(1);
  });
});

describe.each(present(...quorums, artemisTarget))('$name, with 3 attempts allowed', (target) => {
  test("with deadLetter: 'broker', the count rises until the broker dead-letters the message", async () => {
    const { source, deadLetters, dead } = await backlogWithDeadLetters(target, 1, true);
    const { consumer, stats } = await startedReader(target, source, { ...retrying(), deadLetter: 'broker' });
    const seen = listen(consumer, fail);
    expect(await firstIn(target, deadLetters, dead)).toBe(0);
    expect([countsOf(seen), stats().rejected]).toEqual([[1, 2, 3], 0]);
  });

  test('with prefetch 0, a cut costs only the message in hand an attempt', async () => {
    const wire = await recorded(target);
    const { source } = await backlogWithDeadLetters(target, 5, true);
    const { consumer } = await startedReader(wire, source, {
      acknowledge: 'client',
      prefetch: 0,
      factory: { reconnect: false },
    });
    await take(consumer, 1);
    wire.proxy.cut();
    await expect.poll(() => target.admin.depth(source.name)).toBe(5);
    const [inHand, ...others] = await remainder(target, source, 5);
    expect([numberOf(inHand), attemptsOf(others)]).toEqual([0, range(4, 1).map((n) => [n, 1])]);
    expect(inHand.deliveryCount).toBeLessThanOrEqual(2);
  });
});

describe.each(present(artemisTarget))('$name, with 3 attempts allowed', (target) => {
  test('twenty clients that each handle one message and close use up no attempt of the others', async () => {
    const { source } = await backlogWithDeadLetters(target, 20, true);
    const handled = [];
    for (const left of range(20).toReversed()) {
      const { connection, consumer, stats } = await startedReader(target, source, eagerly);
      handled.push(...(await take(consumer, 1)));
      await expect.poll(() => stats().buffered).toBe(left);
      await connection.close();
    }
    expect(attemptsOf(handled)).toEqual(range(20).map((n) => [n, 1]));
  });
});

describe.each(classics)('$name, which counts nothing', (target) => {
  test('the count outlasts a consumer and a reconnect, and a release does not raise it', async () => {
    const wire = await recorded(target);
    const source = await backlog(target, 1);
    const { connection, session, consumer } = await startedReader(wire, source, { acknowledge: 'individual' });
    for (const call of ['retry', 'release', 'retry', 'release']) await (await take(consumer, 1))[0][call]();
    await consumer.close();
    const restored = once(connection, 'restored');
    wire.proxy.cut();
    await restored;
    expect(countsOf(await take(await session.createConsumer(source), 1))).toEqual([3]);
  });

  test('messages that share an id are counted apart', async () => {
    const source = await backlog(target, 0);
    const { session, consumer, stats } = await startedReader(target, source, retrying(3));
    const seen = listen(consumer, fail);
    for (const n of range(2)) await session.send(source, { n }, { messageId: 'ID:same' });
    await expect.poll(() => stats().rejected).toBe(2);
    expect(attemptsOf(seen).sort().join(' ')).toBe('0,1 0,2 0,3 1,1 1,2 1,3');
  });
});

test.each([0, 1])('with prefetch %i no later message overtakes one that waits', async (prefetch) => {
  const { consumer } = await startedReader(memory, await backlog(memory, 2), { prefetch, ...retrying() });
  const seen = listen(consumer, () => seen.length < 3 && fail());
  await expect.poll(() => numbersOf(seen)).toEqual([0, 0, 0, 1]);
});
