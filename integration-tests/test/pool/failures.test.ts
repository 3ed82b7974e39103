import { stream } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  classics,
  connect,
  fail,
  fill,
  inGroups,
  latch,
  memory,
  proxyTo,
  queueOn,
  quickly,
  quorums,
  range,
  sendPlain,
  sorted,
  startPool,
  targets,
  terminus,
  uniqueName,
  withConnection,
} from '../../src/kit';

const pausedByFailures = { name: 'paused', reason: 'failures', error: new Error('The database is down.') };

describe.each(targets)('failures in a pool on $name', (target) => {
  test('an outage with 1000 queued pauses it, and after resume() all are handled and none is dead', async () => {
    const orders = queueOn(target);
    await orders.send(1000);
    let down = true;
    const options = { maxSession: 8, maxSequentialMessageFailure: 5, redelivery: { ...quickly, maxAttempts: 3 } };
    const held = latch();
    const worker = await startPool(target, orders.destination, options, () => held.opened.then(() => down && fail()));
    await worker.untilStats({ running: 8 });
    held.open();
    await worker.untilStats({ state: 'paused', running: 0, credit: 0, buffered: 0, unacknowledged: 0 });
    await expect.poll(orders.depth).toBe(1000);
    expect(worker).toMatchObject({ failures: 8, events: [pausedByFailures] });
    expect(worker.pool.stats().failed).toBe(5);

    down = false;
    await worker.pool.resume();
    await worker.untilHandled(1000);
    await worker.pool.close();
    expect(sorted(worker.handled)).toEqual(range(1000));
    expect(worker.events).toEqual([pausedByFailures, { name: 'resumed', reason: 'manual' }]);
    expect([await orders.depth(), await orders.deadLetters()]).toEqual([0, 0]);
  });

  test.each([1, 8])('60 failed probes spend no attempt, and a good one resumes %i lanes', async (maxSession) => {
    // Artemis allows 3 attempts on these, and a quorum queue 20 returns of any kind.
    const orders = queueOn(target, 'dl');
    await orders.send(maxSession === 1 ? 50 : 1000);
    const options = { maxSession, maxSequentialMessageFailure: 2, resumeAfterMs: 1 };
    const probes: unknown[] = [];
    const worker = await startPool(target, orders.destination, options, (_n, { pool, message }) => {
      if (pool.state === 'probing') probes.push([pool.stats().running, message.deliveryCount <= 3]);
      if (probes.length <= 60) fail();
    });
    await worker.untilHandled(maxSession === 1 ? 50 : 1000);
    await worker.pool.close();
    expect(probes).toEqual(Array(61).fill([1, true]));
    expect(worker.events).toEqual([pausedByFailures, { name: 'resumed', reason: 'probe' }]);
    expect(worker.pool.stats()).toMatchObject({ failed: 2, rejected: 0 });
    expect([await orders.depth(), await orders.deadLetters()]).toEqual([0, 0]);
  });

  test.each([
    [3, 1],
    [6, 0],
  ])('with one lane, a threshold of 5 and maxAttempts %i, an outage dead-letters %i', async (maxAttempts, dead) => {
    const orders = queueOn(target);
    await orders.send(10);
    const redelivery = { ...quickly, maxAttempts };
    const options = { maxSession: 1, maxSequentialMessageFailure: 5, resumeAfterMs: 1, redelivery };
    const worker = await startPool(target, orders.destination, options, () => worker.failures < 20 && fail());
    await worker.untilHandled(10 - dead);
    expect(sorted(worker.handled)).toEqual(range(10 - dead, dead));
    await expect.poll(orders.deadLetters).toBe(dead);
  });

  test('one poison message among 1000 is dead-lettered after exactly maxAttempts', async () => {
    const orders = queueOn(target);
    await orders.send(1000);
    const counts: number[] = [];
    const options = { maxSession: 8, maxSequentialMessageFailure: 5, redelivery: { ...quickly, maxAttempts: 3 } };
    const worker = await startPool(target, orders.destination, options, (n, { message }) => {
      if (n === 500) counts.push(message.deliveryCount) && fail();
    });
    await worker.untilHandled(999);
    await expect.poll(orders.deadLetters).toBe(1);
    await worker.pool.close();
    expect(counts).toEqual([1, 2, 3]);
    expect(worker.handled).toHaveLength(999);
    expect(worker.events).toEqual([]);
    expect(await orders.depth()).toBe(0);
  });

  test.each([
    ['one lane', 1, undefined],
    ['many lanes', 4, undefined],
    ['a detach between probes', 4, undefined, 0],
    ['a long group behind it', 4, (n) => (n < 25 ? { groupId: 'a' } : {})],
  ])(
    'a poison message at the head does not keep it paused, with %s',
    async (_name, maxSession, optionsOf, detachAfterMs?) => {
      const orders = queueOn(target);
      await orders.send(1, optionsOf);
      const options = {
        maxSession,
        detachAfterMs,
        maxSequentialMessageFailure: 3,
        resumeAfterMs: 2,
        redelivery: { ...quickly, maxAttempts: 4 },
      };
      const worker = await startPool(target, orders.destination, options, (n) => n === 0 && fail());
      await expect.poll(() => worker.failures).toBeGreaterThan(4);
      expect(worker.events).toEqual([pausedByFailures]);
      await orders.send(29, optionsOf, 1);
      await worker.untilHandled(29);
      await expect.poll(orders.deadLetters).toBe(1);
      expect(worker.events).toEqual([pausedByFailures, { name: 'resumed', reason: 'probe' }]);
      if (optionsOf) expect(worker.handled.filter((n) => n < 25)).toEqual(range(24, 1));
    },
  );

  test('a probe on an empty queue asks for one message and waits for it', async () => {
    const orders = queueOn(target);
    await orders.send(1);
    const options = { maxSequentialMessageFailure: 1, resumeAfterMs: 1, redelivery: { maxAttempts: 1 }, prefetch: 0 };
    const worker = await startPool(target, orders.destination, options, (n) => n === 0 && fail());
    await expect.poll(orders.deadLetters).toBe(1);
    await worker.untilStats({ state: 'probing', credit: 1 });
    await orders.send(1, undefined, 1);
    await worker.untilStats({ state: 'running', credit: 15, acknowledged: 1 });
  });

  test('probes go on after a stop, a detach and a reconnect', async () => {
    const orders = queueOn(target);
    await orders.send(5, inGroups(2));
    const proxy = await proxyTo(target, { record: false });
    let down = true;
    const options = { maxSequentialMessageFailure: 1, resumeAfterMs: 2, detachAfterMs: 0 };
    const worker = await startPool(proxy, orders.destination, options, () => down && fail());
    const moreFailures = () => expect.poll(() => worker.failures).toBeGreaterThan(worker.failures + 2);
    await moreFailures();
    await worker.connection.stop();
    const { failures } = worker;
    await worker.untilStats({ state: 'probing', credit: 0 });
    expect(worker.failures).toBe(failures);
    await worker.connection.start();
    await moreFailures();
    proxy.cut();
    await moreFailures();
    down = false;
    await worker.untilHandled(5);
    expect(worker.pool.state).toBe('running');
  });

  test('a message that fails its schema is reported, follows redelivery and does not count toward the pause', async () => {
    const validate = (value) => (value.n === 1 ? { issues: [{ message: 'Too odd' }] } : { value });
    const schema = { '~standard': { version: 1, vendor: 'test', validate } } as never;
    const orders = queueOn(target, 'pool', { schema });
    await orders.send(3);
    const options = { maxSession: 1, maxSequentialMessageFailure: 1, redelivery: { ...quickly, maxAttempts: 3 } };
    const worker = await startPool(target, orders.destination, options);
    await expect.poll(orders.deadLetters).toBe(1);
    await worker.untilHandled(2);
    expect(worker).toMatchObject({ begun: [0, 2], events: [], failures: 0 });
    // On RabbitMQ this queue shows a dead-letter route of its own, so there is no news of a copy.
    const copied = target.family === 'rabbitmq' ? [] : ['ATTEMPTS_EXHAUSTED'];
    expect(worker.errors.map(({ code }) => code)).toEqual([...Array(3).fill('SCHEMA_MISMATCH'), ...copied]);
  });

  const passingOver = { maxSession: 1, maxSequentialMessageFailure: 1, redelivery: { initialDelayMs: 600_000 } };

  test('a message that cannot be decoded is reported once, and does not count toward the pause', async () => {
    const orders = queueOn(target);
    const worker = await startPool(target, orders.destination, passingOver);
    const tooDeep = range(200).reduce((inner) => [inner], []);
    await withConnection({ host: '127.0.0.1', port: target.port }, (connection) =>
      sendPlain(connection, terminus({ kind: target.family }, orders.destination.name), [
        { body: tooDeep, durable: true },
      ]),
    );
    await orders.send(2);
    await worker.untilHandled(2);
    expect(worker).toMatchObject({ begun: [0, 1], events: [], errors: [{ code: 'MESSAGE_FORMAT' }] });
    await worker.connection.close();
    await expect.poll(orders.deadLetters).toBe(1);
  });

  test('a message that is too large is reported, and does not count toward the pause', async () => {
    const orders = queueOn(target);
    await orders.send(3, (n) => ({ properties: { padding: 'x'.repeat(n === 1 ? 5000 : 0) } }));
    const worker = await startPool(target, orders.destination, passingOver, undefined, { maxMessageBytes: 2000 });
    await worker.untilHandled(2);
    expect(worker).toMatchObject({ begun: [0, 2], events: [], errors: [{ code: 'MESSAGE_TOO_LARGE' }] });
  });
});

describe('failures in a pool', () => {
  test('a success resets the count', async () => {
    const orders = queueOn(memory);
    await orders.send(10);
    const options = { maxSession: 1, maxSequentialMessageFailure: 3 };
    const worker = await startPool(memory, orders.destination, options, (_n, { message }) => {
      if (message.deliveryCount < 3) fail();
    });
    await worker.untilHandled(10);
    expect(worker).toMatchObject({ failures: 20, events: [] });
  });

  test('by default a failing message backs off from 100 ms, doubling, and one message does not pause the pool', async () => {
    const orders = queueOn(memory);
    await orders.send(1);
    const times: number[] = [];
    const worker = await startPool(memory, orders.destination, { redelivery: undefined }, () => {
      if (times.push(performance.now()) < 4) fail();
    });
    await worker.untilHandled(1);
    for (const at of range(3)) expect(times[at + 1] - times[at]).toBeGreaterThan(90 * 2 ** at);
    expect(worker.events).toEqual([]);
  });

  test('each failed probe doubles the wait', async () => {
    const orders = queueOn(memory);
    await orders.send(1);
    const times: number[] = [];
    const worker = await startPool(
      memory,
      orders.destination,
      { maxSequentialMessageFailure: 1, resumeAfterMs: 40 },
      () => {
        if (times.push(performance.now()) < 4) fail();
      },
    );
    await worker.untilHandled(1);
    for (const at of range(3)) expect(times[at + 1] - times[at]).toBeGreaterThan(35 * 2 ** at);
  });

  test('pause() ends probing, even if the probe that is running succeeds', async () => {
    const orders = queueOn(memory);
    await orders.send(3);
    const held = latch();
    const options = { maxSession: 1, maxSequentialMessageFailure: 1, resumeAfterMs: 1 };
    const worker = await startPool(memory, orders.destination, options, (_n, { pool }) =>
      pool.state === 'running' ? fail() : held.opened,
    );
    await worker.untilStats({ state: 'probing', running: 1 });
    const paused = worker.pool.pause();
    held.open();
    await paused;
    await expect.poll(orders.depth).toBe(2);
    expect(worker.pool.stats()).toMatchObject({ state: 'paused', credit: 0, acknowledged: 1 });
  });

  test('with no failure handler the exception listener is told, also of a listener that throws at once', async () => {
    const orders = queueOn(memory);
    await orders.send(1);
    const connection = await connect(memory);
    const errors: unknown[] = [];
    connection.setExceptionListener((error) => errors.push(error));
    await connection.createListenerPool(orders.destination, { onMessage: fail, redelivery: { maxAttempts: 1 } });
    await connection.start();
    const { error: cause } = pausedByFailures;
    await expect
      .poll(() => errors)
      .toMatchObject([
        { code: 'LISTENER_FAILED', cause },
        { code: 'ATTEMPTS_EXHAUSTED', cause },
      ]);
  });
});

describe.each([...classics, ...quorums])('with no dead-letter queue, $name', (target) => {
  test('moves a message that is given up to a queue that the client makes', async () => {
    const orders = target.queue('pool');
    onTestFinished(() => target.admin.deleteQueue(orders.name));
    await fill(target, orders, 2);
    const worker = await startPool(target, orders, { redelivery: { maxAttempts: 1 } }, (n) => n === 0 && fail());
    await worker.untilStats({ acknowledged: 1, rejected: 1 });
    await worker.connection.close();
    onTestFinished(() => target.admin.deleteQueue(`${orders.name}.dead`));
    expect([worker.failures, await target.admin.depth(orders.name)]).toEqual([1, 0]);
    await expect.poll(() => target.admin.depth(`${orders.name}.dead`)).toBe(1);
  });
});

describe.each(classics)('a pool on a RabbitMQ stream', (target) => {
  async function filledStream() {
    const events = stream(uniqueName('pool'), { declare: true, offset: 'first' });
    onTestFinished(() => target.admin.deleteQueue(events.name));
    await fill(target, events, 30);
    return events;
  }

  test('retries locally, and passes a rejected message', async () => {
    const options = { maxSession: 1, redelivery: { ...quickly, maxAttempts: 3 } };
    const worker = await startPool(target, await filledStream(), options, (n) => n === 0 && fail());
    await worker.untilHandled(29);
    expect(worker.begun).toEqual([0, 0, ...range(30)]);
  });

  test('skips none through an outage and a reconnect', async () => {
    const proxy = await proxyTo(target, { record: false });
    let down = true;
    const options = { maxSession: 4, maxSequentialMessageFailure: 3, resumeAfterMs: 1 };
    const worker = await startPool(proxy, await filledStream(), options, (n) => down && n >= 5 && fail());
    await expect.poll(() => worker.failures).toBeGreaterThan(20);
    proxy.cut();
    await expect.poll(() => worker.failures).toBeGreaterThan(worker.failures + 5);
    down = false;
    await worker.untilHandled(30);
    await worker.untilStats({ state: 'running', unacknowledged: 0 });
  });
});

describe.each(quorums)('a pool on $name', (target) => {
  test('keeps, and shows, what 30 pauses would otherwise have got dropped', async () => {
    const orders = queueOn(target);
    await orders.send(4, inGroups(1));
    let down = true;
    const worker = await startPool(target, orders.destination, { maxSession: 4, start: false }, async (n, { pool }) => {
      if (!down) return;
      await expect.poll(() => pool.stats().buffered).toBe(3 - n);
      for (const _ of range(30)) {
        await pool.pause();
        await pool.resume();
        await expect.poll(() => pool.stats().buffered, { interval: 1 }).toBe(3);
      }
      await pool.pause();
      down = false;
    });
    await worker.connection.start();
    await worker.untilStats({ state: 'paused', acknowledged: 1, kept: 3, credit: 0 });
    await worker.pool.resume();
    await worker.untilHandled(4);
    expect(worker.begun).toEqual(range(4));
    expect(await orders.deadLetters()).toBe(0);
  });
});
