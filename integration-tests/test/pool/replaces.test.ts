import { ConfigurationError, InvalidDestinationError, queue, topic, UnsupportedFeatureError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  asRestricted,
  classics,
  latch,
  memory,
  memoryClassic,
  newTopic,
  open,
  present,
  range,
  startPool,
  uniqueName,
} from '../../src/kit';

const durable = (name, more?) => ({ subscription: { name, durable: true, ...more } });

/** On a slow machine the retry may be due before its replica has closed. */
const failsOnce = (_, { message }) => message.deliveryCount === 1 && Promise.reject(new Error('not yet'));

async function setUp(target) {
  const [news, v1, v2, session] = [newTopic(), uniqueName(), uniqueName(), await open(target)];
  const publish = (numbers, kind, to = news, options = {}) =>
    Promise.all(numbers.map((n) => session.send(to, { n }, { properties: { kind }, ...options })));
  const exists = async (name) => {
    const { runtime } = session.connection[Symbol.for('rhea-jms.admin-port')];
    return (await runtime.failover.dialect.predecessor(name).catch(() => true)) !== undefined;
  };
  const untilGone = (name) => expect.poll(() => exists(name), { interval: 100 }).toBe(false);
  const leaveBacklog = async (numbers, from = news, to = from) => {
    await (await session.createSharedDurableConsumer(from, v1, { selector: "kind = 'a'" })).close();
    await publish(numbers, 'a', to);
  };
  return { news, v1, v2, session, publish, exists, untilGone, leaveBacklog };
}

describe.each(present(memory, ...classics, artemisTarget))('$name', (target) => {
  test('the backlog comes first and in order, under its own topic and selector, and then its subscription goes', async () => {
    const { v1, v2, session, publish, untilGone, leaveBacklog } = await setUp(target);
    const [before, after, prefix] = [newTopic(), newTopic(), uniqueName()];
    const [from, to] =
      target === memory ? [before, before] : [topic(`${prefix}.*`, { wildcard: true }), topic(`${prefix}.x`)];
    await leaveBacklog(range(20), from, to);
    await publish([99], 'c', to);
    const options = { ...durable(v2, { replaces: v1 }), selector: "kind = 'b'", maxSession: 1, start: false };
    const next = await startPool(target, after, options);
    await publish([20, 21], 'b', after);
    await next.connection.start();
    await next.untilHandled(22);
    await untilGone(v1);
    expect(next).toMatchObject({ handled: range(22), peak: 1, errors: [], events: [] });
    await expect(session.unsubscribe(v1)).rejects.toThrow(InvalidDestinationError);
  });

  test('a rolling deploy of two replicas under traffic, and back again, loses nothing', async () => {
    const { news, v1, v2, publish, exists, untilGone } = await setUp(target);
    const first = (replaces?) => ({ ...durable(v1, { replaces }), selector: "kind = 'a'" });
    const second = { ...durable(v2, { replaces: v1 }), selector: "kind IN ('a', 'b')" };
    const all = [];
    const start = async (options) => {
      all.push(
        await startPool(target, news, options, () => new Promise((done) => setTimeout(done, 30)), {
          detachAfterMs: Infinity,
        }),
      );
      return all.at(-1);
    };
    const old = [await start(first()), await start(first())];
    let [sent, flowing] = [0, true];
    const traffic = (async () => {
      while (flowing) await Promise.all([publish([sent++], 'a'), new Promise((done) => setTimeout(done, 20))]);
    })();
    async function roll(replicas, options, name) {
      const successors = [];
      for (const replica of replicas) {
        // What collects meanwhile is older than the new subscription.
        for (const each of replicas) if (each.pool.state !== 'closed') await each.pool.pause();
        await publish(
          range(10).map(() => sent++),
          'a',
        );
        successors.push(await start(options));
        expect(await exists(name)).toBe(true);
        await replica.connection.close();
      }
      await untilGone(name);
      return successors;
    }
    try {
      await roll(await roll(old, second, v1), first(v2), v2);
    } finally {
      flowing = false;
      await traffic;
    }
    await expect.poll(() => new Set(all.flatMap(({ handled }) => handled)).size).toBe(sent);
    expect(all.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test('a retry that waits on the broker reaches the successor, whose selector it does not match', async () => {
    const { news, v1, v2, publish, untilGone } = await setUp(target);
    const options = { ...durable(v1), selector: "kind = 'a'", redelivery: { delaysMs: [700] } };
    const old = await startPool(target, news, options, failsOnce);
    await publish([0], 'a');
    await old.untilStats({ retried: 1 });
    await old.connection.close();
    const next = await startPool(target, news, { ...durable(v2, { replaces: v1 }), selector: "kind = 'b'" });
    await publish([1], 'b');
    await expect.poll(() => new Set([...old.handled, ...next.handled])).toEqual(new Set([0, 1]));
    await untilGone(v1);
  });

  test('the refusal of a changed subscription points to it', async () => {
    const { news, v1, leaveBacklog } = await setUp(target);
    await leaveBacklog([0]);
    await expect(startPool(target, news, durable(v1))).rejects.toThrow(`replaces: "${v1}"`);
    const running = await startPool(target, news, { ...durable(v1), selector: "kind = 'a'" });
    await expect(startPool(target, news, durable(v1))).rejects.toThrow(`replaces: "${v1}"`);
    const again = running.connection.createListenerPool(news, { ...durable(v1), onMessage() {} });
    await expect(again).rejects.toThrow(`replaces: "${v1}"`);
  });
});

describe.each([memory, memoryClassic])('$name', (target) => {
  test('a pause and a close apply to the backlog, whose rest is kept for the next replica', async () => {
    const { news, v1, v2, untilGone, leaveBacklog } = await setUp(target);
    await leaveBacklog(range(6));
    const options = { ...durable(v2, { replaces: v1 }), maxSession: 1 };
    const [gate, pauses] = [latch(), latch()];
    const one = await startPool(target, news, options, async (n, { pool }) => {
      if (n === 1) await pool.pause().then(pauses.open);
      if (n === 3) await gate.opened;
    });
    await pauses.opened;
    await one.untilHandled(2);
    expect(one).toMatchObject({ begun: [0, 1], pool: { state: 'paused' } });
    await one.pool.resume();
    await expect.poll(() => one.begun).toContain(3);
    const closing = one.pool.close();
    gate.open();
    await closing;
    expect(one).toMatchObject({ handled: range(4), events: [{ name: 'paused' }, { name: 'resumed' }] });
    expect(one.connection.stats().pools).toEqual([]);
    const other = await startPool(target, news, options);
    await untilGone(v1);
    expect(other.handled).toEqual([4, 5]);
  });

  test('failures in the backlog pause the pool, and resume goes on with it', async () => {
    const { news, v1, v2, untilGone, leaveBacklog } = await setUp(target);
    await leaveBacklog([0]);
    let broken = true;
    const options = { ...durable(v2, { replaces: v1 }), maxSequentialMessageFailure: 2 };
    const next = await startPool(target, news, options, () => broken && Promise.reject(new Error('down')));
    await expect.poll(() => next.pool.state).toBe('paused');
    broken = false;
    await next.pool.resume();
    await untilGone(v1);
    expect(next).toMatchObject({ handled: [0], failures: 2, events: [{ reason: 'failures' }, { name: 'resumed' }] });
  });

  test('with no old subscription it is an ordinary pool', async () => {
    const { news, v1, v2, publish, exists } = await setUp(target);
    const next = await startPool(target, news, durable(v2, { replaces: v1 }));
    await publish([0], 'a');
    await next.untilHandled(1);
    expect(await exists(v1)).toBe(false);
  });
});

test.runIf(artemisTarget)('Artemis: a user who may not manage is told so, and nothing is made', async () => {
  const { news, v1, v2, exists, leaveBacklog } = await setUp(artemisTarget);
  await leaveBacklog([0]);
  const opening = startPool(asRestricted(artemisTarget), news, durable(v2, { replaces: v1 }));
  await expect(opening).rejects.toThrow('manage permission');
  expect([await exists(v1), await exists(v2)]).toEqual([true, false]);
});

describe.each(classics)('$name', (target) => {
  test('declare makes a quorum queue, and a conflict says how to get one', async () => {
    const { news, v1, v2, session, untilGone, leaveBacklog } = await setUp(target);
    const declare = { type: 'quorum', arguments: { 'x-max-length': 1000 } };
    const options = (name, more?) => ({ ...durable(name, { declare, ...more }), selector: "kind = 'a'" });
    await leaveBacklog([0]);
    await expect(startPool(target, news, options(v1))).rejects.toThrow(new RegExp(`cannot change.*replaces: "${v1}"`));
    const next = await startPool(target, news, options(v2, { replaces: v1 }));
    await next.untilHandled(1);
    await untilGone(v1);
    const declaring = (as) => session.createProducer(queue(`rhea-jms.durable:${v2}`, { declare: as }));
    await declaring(declare);
    await expect(declaring({ type: 'classic' })).rejects.toThrow(/inequivalent.*cannot change.*a new name/);
    await (await startPool(target, news, options(v2))).pool.close();
    await next.pool.close();
    await session.unsubscribe(v2);
  });
});

describe.each(present(...classics, artemisTarget))('$name', (target) => {
  test('another number of partitions takes over what waits in the old ones, before them and for a retry', async () => {
    const { news, v1, v2, publish, untilGone } = await setUp(target);
    const declare = target.family === 'rabbitmq' && { arguments: { 'x-max-length': 1000 } };
    const before = { ...durable(v1, { partitions: 2, declare }), maxSession: 1, redelivery: { delaysMs: [1000] } };
    const gate = latch();
    const old = await startPool(target, news, before, (n, context) => (n === 0 ? failsOnce(n, context) : gate.opened));
    await publish([0], 'a');
    await old.untilStats({ retried: 1 });
    await publish([1, 2, 3], 'a', news, { groupId: 'g' });
    await old.untilStats({ running: 1 });
    const closing = old.connection.close();
    gate.open();
    await closing;
    await publish([4], 'a', news, { groupId: 'g' });
    const next = await startPool(target, news, {
      ...durable(v2, { partitions: 3, replaces: v1 }),
      selector: "kind = 'b'",
    });
    await publish([5], 'b', news, { groupId: 'g' });
    const handled = () => [...new Set([...old.handled, ...next.handled])];
    await expect.poll(() => handled().length).toBe(6);
    expect(handled().filter((n) => n > 0)).toEqual([1, 2, 3, 4, 5]);
    await untilGone(v1);
    expect(next.errors).toEqual([]);
  });
});

test('the backlog and the new messages share one rate limit', async () => {
  const { news, v1, v2, publish, untilGone, leaveBacklog } = await setUp(memory);
  await leaveBacklog([0, 1]);
  const next = await startPool(memory, news, {
    ...durable(v2, { replaces: v1 }),
    rateLimit: { max: 3, perMs: 3_600_000 },
  });
  await untilGone(v1);
  await publish([2, 3, 4], 'b');
  await next.untilStats({ acknowledged: 1, credit: 0, running: 0 });
  expect(next.begun).toEqual([0, 1, 2]);
});

test.each([false, true])('a backlog goes on when its rate limit has room again, with shared: %s', async (shared) => {
  const { news, v1, v2, untilGone, leaveBacklog } = await setUp(memory);
  await leaveBacklog(range(6));
  const options = { ...durable(v2, { replaces: v1 }), name: v2, rateLimit: { max: 2, perMs: 50, shared } };
  const next = await startPool(memory, news, options);
  await untilGone(v1);
  expect(next.handled).toEqual(range(6));
});

test.each([
  [{ name: 'a', replaces: 'b' }, ConfigurationError, 'durable: true'],
  [{ name: 'a', declare: { type: 'quorum' } }, ConfigurationError, 'durable: true'],
  [{ name: 'a', durable: true, replaces: 'a' }, ConfigurationError, 'itself'],
  [{ name: 'a', durable: true, replaces: 'b|c' }, ConfigurationError, 'vertical bar'],
  [{ name: 'a', durable: true, declare: { type: 'stream' } }, ConfigurationError, '"type"'],
  [{ name: 'a', durable: true, declare: { bindings: [] } }, ConfigurationError, '"bindings"'],
  [{ name: 'a', durable: true, declare: { type: 'quorum' } }, UnsupportedFeatureError, 'declare.type'],
])('%j is refused', async (subscription, type, text) => {
  const refusal = await startPool(memory, newTopic(), { subscription }).catch((error) => error);
  expect(refusal).toBeInstanceOf(type);
  expect(refusal.message).toContain(text);
});
