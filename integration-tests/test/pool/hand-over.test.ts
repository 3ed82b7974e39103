import { queue } from 'rhea-jms';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  canLaunch,
  classics,
  connect,
  fail,
  fill,
  launchArtemisCluster,
  quorums,
  range,
  sorted,
  startPool,
  uniqueName,
} from '../../src/kit';

/** A plain consumer with the part of a pool's record that these tests use. */
async function startConsumer(target, destination, { start = true, ...options }) {
  const connection = await connect(target);
  const consumer = await (await connection.createSession()).createConsumer<{ n: number }>(destination, options);
  const handled: number[] = [];
  consumer.setMessageListener(({ body }) => void handled.push(body.n));
  if (start) await connection.start();
  return { connection, handled, pool: consumer };
}

const readers = [
  { reader: 'consumer', open: startConsumer },
  { reader: 'pool', open: startPool },
];
const holds = [
  { hold: 'never-started', begin: async () => {}, end: ({ connection }) => connection.start() },
  { hold: 'stopped', begin: ({ connection }) => connection.stop(), end: ({ connection }) => connection.start() },
  { hold: 'paused', begin: ({ pool }) => pool.pause(), end: ({ pool }) => pool.resume() },
];
const cases = readers.flatMap((reader) => holds.map((hold) => ({ ...reader, ...hold })));

describe.each(canLaunch('artemisCluster') ? ['two Artemis nodes'] : [])('%s', () => {
  let cluster: Awaited<ReturnType<typeof launchArtemisCluster>>;
  beforeAll(async () => {
    cluster = await launchArtemisCluster();
  }, 300_000);
  afterAll(() => cluster?.stop());

  async function sharedQueue() {
    const name = uniqueName('cluster');
    const [a, b] = cluster.nodes;
    await Promise.all([a.admin.createQueue(name), b.admin.createQueue(name)]);
    return { a, b, name, orders: queue(name) };
  }

  /** Sends until each of the workers has had a message, which shows that the node routes to all of them. */
  async function sendUntilAllTakePart(node, orders, workers) {
    const producer = await (await (await connect(node)).createSession()).createProducer(orders);
    await expect
      .poll(async () => {
        await producer.send({ n: -1 });
        return workers.every(({ handled }) => handled.includes(-1));
      })
      .toBe(true);
  }

  const backlogOf = ({ handled }) => sorted(handled.filter((n) => n >= 0));

  test.each(cases)(
    'the backlog behind a $hold $reader moves, and it takes part again',
    async ({ open, hold, begin, end }) => {
      const { a, b, name, orders } = await sharedQueue();
      const onA = await open(a, orders, { start: hold !== 'never-started', detachAfterMs: 200 });
      await begin(onA);
      await fill(a, orders, 50);
      const onB = await startPool(b, orders);
      await onB.untilHandled(50);
      expect([onA.handled, await a.admin.consumerCount(name)]).toEqual([[], 0]);
      await end(onA);
      await sendUntilAllTakePart(b, orders, [onA, onB]);
      expect(backlogOf(onB)).toEqual(range(50));
    },
  );

  test.each(cases)(
    'with detachAfterMs: Infinity it stays behind a $hold $reader',
    async ({ open, hold, begin, end }) => {
      const { a, b, name, orders } = await sharedQueue();
      const onA = await open(a, orders, { start: hold !== 'never-started', detachAfterMs: Number.POSITIVE_INFINITY });
      await begin(onA);
      await fill(a, orders, 50);
      const onB = await startPool(b, orders);
      await sendUntilAllTakePart(a, orders, [onB]);
      expect([backlogOf(onB), await a.admin.consumerCount(name)]).toEqual([[], 1]);
      await end(onA);
      await expect.poll(() => backlogOf(onA)).toEqual(range(50));
    },
  );

  test('by default the backlog moves from a pool that has paused itself', async () => {
    const { a, b, orders } = await sharedQueue();
    await fill(a, orders, 50);
    const onA = await startPool(a, orders, { maxSequentialMessageFailure: 3 }, fail);
    await onA.untilStats({ state: 'paused', link: 'attached' });
    const onB = await startPool(b, orders);
    await onB.untilHandled(50);
    expect(onA.pool.stats().link).toBe('detached');
  });

  test('only messages that match a selector on the other node move', async () => {
    const { a, b, name, orders } = await sharedQueue();
    const onA = await startPool(a, orders, { detachAfterMs: 0, start: false });
    await fill(a, orders, 20, { optionsOf: (n) => ({ properties: { region: n < 10 ? 'EU' : 'US' } }) });
    const onB = await startPool(b, orders, { selector: "region = 'EU'" });
    await onB.untilHandled(10);
    await expect.poll(() => a.admin.depth(name)).toBe(10);
    await onA.connection.start();
    await onA.untilHandled(10);
    expect([backlogOf(onB), backlogOf(onA)]).toEqual([range(10), range(10, 10)]);
  });

  test('grouped messages never move', async () => {
    const { a, b, orders } = await sharedQueue();
    const onA = await startPool(a, orders, { detachAfterMs: 0, start: false });
    await fill(a, orders, 20, { optionsOf: (n) => (n < 10 ? { groupId: 'a' } : {}) });
    const onB = await startPool(b, orders);
    await onB.untilHandled(10);
    await onA.connection.start();
    await onA.untilHandled(10);
    expect([backlogOf(onB), onA.handled]).toEqual([range(10, 10), range(10)]);
  });
});

describe.each([...classics, ...quorums])('a single active consumer on $name', (target) => {
  async function activeAndStandby(open, detachAfterMs) {
    const { name, declare } = target.queue('single');
    const orders = queue(name, { declare: { ...declare, arguments: { 'x-single-active-consumer': true } } });
    onTestFinished(() => target.admin.deleteQueue(name));
    const active = await open(target, orders, { detachAfterMs });
    const standby = await open(target, orders, { detachAfterMs });
    await fill(target, orders, 5);
    await expect.poll(() => active.handled).toEqual(range(5));
    await active.connection.stop();
    await fill(target, orders, 5, { from: 5 });
    return { name, active, standby };
  }

  test.each(readers)('a $reader with detachAfterMs: 0 hands over on stop', async ({ open }) => {
    const { standby } = await activeAndStandby(open, 0);
    await expect.poll(() => standby.handled).toEqual(range(5, 5));
  });

  test.each(readers)('a $reader that stays attached does not', async ({ open }) => {
    const { name, active, standby } = await activeAndStandby(open, undefined);
    await expect.poll(() => target.admin.depth(name)).toBe(5);
    await active.connection.start();
    await expect.poll(() => active.handled).toEqual(range(10));
    expect(standby.handled).toEqual([]);
  });
});
