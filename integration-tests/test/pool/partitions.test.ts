import { setTimeout } from 'node:timers/promises';
import {
  ConfigurationError,
  InvalidDestinationError,
  prepareSend,
  queue,
  RejectError,
  UnsupportedFeatureError,
} from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  artemisTarget,
  connect,
  fail,
  fill,
  latch,
  memory,
  memoryQuorum,
  newTopic,
  open,
  present,
  quorum,
  quorums,
  randomFrom,
  range,
  startPool,
  uniqueName,
} from '../../src/kit';

const PARTITIONS = 4;
const inGroups = (groups) => (n) => ({ groupId: `customer-${n % groups}` });

function removeLater(target, name) {
  const names = [name, ...(target === quorum ? range(PARTITIONS).map((index) => `${name}.partition.${index}`) : [])];
  onTestFinished(async () => void (await Promise.all(names.map((each) => target.admin.deleteQueue(each)))));
}

function ledgerOn(target) {
  const name = uniqueName('unlimited');
  removeLater(target, name);
  return queue(name, { declare: true, partitions: PARTITIONS });
}

/** A queue or a subscription with partitions, as a destination and the options of its pools. */
function sourceOn(target, kind) {
  if (kind === 'queue') return { destination: ledgerOn(target), options: {} };
  const name = uniqueName();
  if (target === quorum) removeLater(target, `rhea-jms.durable::${name}`);
  const subscription = { name, durable: true, partitions: PARTITIONS };
  return { destination: newTopic('unlimited'), options: { subscription } };
}

describe.each(present(memory, memoryQuorum, quorum, artemisTarget))('$name', (target) => {
  test.each(range(Number(process.env.POOL_RUNS ?? 2), 1))(
    'a group runs on one replica at a time and in order, while replicas fail, stop, come and go (seed %i)',
    async (seed) => {
      const [random, groups] = [randomFrom(seed * 7919), 12];
      const { destination, options } = sourceOn(target, seed % 2 === 1 ? 'queue' : 'subscription');
      const [next, running, failed, broken] = [range(groups), new Set(), new Set(), []];
      let done = 0;
      const work = async (n) => {
        const group = n % groups;
        if (running.has(group)) broken.push(`${n} overlaps its group`);
        if (n !== next[group]) broken.push(`${n} came in place of ${next[group]}`);
        running.add(group);
        await setTimeout(random(12));
        running.delete(group);
        if (random(12) === 0 && !failed.has(n) && failed.add(n)) fail();
        next[group] = n + groups;
        done++;
      };
      const rateLimit = seed % 3 === 2 ? { max: 6, perMs: 20 } : undefined;
      const all = [];
      const start = async () => {
        const replica = await startPool(target, destination, { ...options, maxSession: 3, rateLimit }, work);
        all.push(replica);
        return replica;
      };
      const replicas = await Promise.all([start(), start()]);
      const actions = [
        async ({ pool }) => [await pool.pause(), await setTimeout(random(300)), await pool.resume()],
        async ({ connection }) => [await connection.stop(), await setTimeout(random(300)), await connection.start()],
        async (old) => [replicas.splice(replicas.indexOf(old), 1, await start()), await old.connection.close()],
        async () => replicas.push(await start()),
      ];
      for (const round of range(6)) {
        await fill(target, destination, 60, { from: 60 * round, optionsOf: inGroups(groups) });
        await actions[random(actions.length)](replicas[random(replicas.length)]);
      }
      await expect.poll(() => broken[0] ?? done).toBe(360);
      expect(Math.max(...all.map(({ peak }) => peak))).toBeLessThanOrEqual(3);
      expect(all.flatMap(({ errors }) => errors)).toEqual([]);
    },
  );

  test('a newcomer gets a share, and one that stops holds none', async () => {
    const [ledger, session] = [ledgerOn(target), await open(target)];
    const replicas = [await startPool(target, ledger)];
    let sent = 0;
    /** Sends one message to each of many groups, and says how many of them each replica got. */
    async function shares() {
      for (const { handled } of replicas) handled.length = 0;
      await Promise.all(range(40).map((n) => session.send(ledger, { n: sent++ }, inGroups(40)(n))));
      await expect.poll(() => replicas.flatMap(({ handled }) => handled)).toHaveLength(40);
      return replicas.map(({ handled }) => handled.length);
    }
    // A broker that deals the groups itself can give the newcomer more, while the other attaches again.
    const leastOf = (all, newcomer) => (target.family === 'rabbitmq' ? Math.min(...all) : all[newcomer]);
    const untilShared = (newcomer) => expect.poll(async () => leastOf(await shares(), newcomer)).toBeGreaterThan(14);
    expect(await shares()).toEqual([40]);
    replicas.push(await startPool(target, ledger));
    await untilShared(1);
    await replicas[0].connection.stop();
    expect(await shares()).toEqual([0, 40]);
    await replicas[0].connection.start();
    await untilShared(0);
  });

  test('it is one destination to the outbox, retries, dead letters, replay and info', async () => {
    const [ledger, session] = [ledgerOn(target), await open(target)];
    const admin = await createAdmin(session.connection);
    await fill(target, ledger, 8, { optionsOf: inGroups(8) });
    await session.sendPrepared((await prepareSend(ledger, { n: 8 }, { groupId: 'customer-0' })).bytes);
    // As a publisher that knows nothing of partitions.
    await fill(target, queue(ledger.name), 3, { from: 9, optionsOf: inGroups(8) });
    await expect.poll(() => admin.info(queue(ledger.name))).toEqual({ depth: 12, waiting: 0, consumers: 0 });
    expect(await admin.peek(ledger)).toHaveLength(12);
    expect(await admin.peek(ledger, { max: 5 })).toHaveLength(5);

    const [seen, names] = [new Set(), new Set()];
    const dead = queue(`${ledger.name}.dead`);
    onTestFinished(() => target.admin.deleteQueue(dead.name));
    const worker = await startPool(target, ledger, { redelivery: { delaysMs: [0, 1] } }, (n, { message }) => {
      if (n < 9) names.add(message.destination.name);
      if (n === 3 && message.deliveryCount < 3) fail();
      if (n === 5 && !seen.has(n) && seen.add(n)) throw new RejectError('Not yet');
    });
    await worker.untilStats({ acknowledged: 11, retried: 2, deadLettered: 1 });
    expect(await admin.peek(dead)).toMatchObject([{ deadLetter: { source: { name: ledger.name } } }]);
    await admin.replay(dead);
    await worker.untilHandled(12);
    await expect.poll(() => admin.info(ledger)).toMatchObject({ depth: 0, consumers: 1 });
    expect(await admin.peek(ledger, { waiting: true })).toEqual([]);
    expect([...names]).toEqual([ledger.name]);
  });
});

describe.each(quorums)('$name', (target) => {
  test('groups go to the partitions that their hash names, and other messages to any', async () => {
    const ledger = ledgerOn(target);
    const admin = await createAdmin(await connect(target));
    const depths = () =>
      Promise.all(
        range(PARTITIONS).map(async (at) => (await admin.info(queue(`${ledger.name}.partition.${at}`))).depth),
      );
    // Java's hash codes of these are -1581185534 and 1996812.
    await fill(target, ledger, 3, { optionsOf: (n) => ({ groupId: ['customer-1', 'customer-1', 'é😀'][n] }) });
    await expect.poll(depths).toEqual([1, 0, 2, 0]);
    await fill(target, ledger, 100);
    await expect.poll(async () => Math.min(...(await depths()))).toBeGreaterThan(2);
    expect(await admin.purge(ledger, { max: 60 })).toBe(60);
    await expect.poll(() => admin.info(ledger)).toMatchObject({ depth: 43 });
    expect(await admin.purge(ledger)).toBe(43);
  });

  test('another number of partitions is refused, with the way to change it', async () => {
    const [ledger, session] = [ledgerOn(target), await open(target)];
    await session.send(ledger, { n: 0 });
    const advice = 'Give partitions: 4, or use a new name';
    for (const declare of [true, false]) {
      const other = queue(ledger.name, { declare, partitions: 5 });
      await expect(session.send(other, { n: 1 })).rejects.toThrow(advice);
      await expect(session.createProducer(other)).rejects.toThrow(advice);
      await expect(startPool(target, other)).rejects.toThrow(advice);
    }
    await expect(startPool(target, queue(ledger.name, { declare: true }))).rejects.toThrow(advice);
    await expect(session.createConsumer(ledger)).rejects.toThrow(UnsupportedFeatureError);
    const plain = queue(uniqueName(), { declare: true });
    await session.send(plain, { n: 0 });
    await expect(startPool(target, queue(plain.name, { partitions: 4 }))).rejects.toThrow('has no partitions');
  });

  test('a subscription selects, keeps its number, and goes with its partitions', async () => {
    const { destination, options } = sourceOn(target, 'subscription');
    const chosen = { ...options, selector: 'wanted = TRUE' };
    const worker = await startPool(target, destination, chosen);
    await fill(target, destination, 6, { optionsOf: (n) => ({ groupId: 'a', properties: { wanted: n % 2 === 1 } }) });
    await expect.poll(() => worker.handled).toEqual([1, 3, 5]);
    for (const partitions of [undefined, 2]) {
      const subscription = { ...options.subscription, partitions };
      await expect(startPool(target, destination, { ...chosen, subscription })).rejects.toThrow('Give partitions: 4');
    }
    await worker.pool.close();
    const session = await open(target);
    await session.unsubscribe(options.subscription.name);
    const partition = queue(`rhea-jms.durable::${options.subscription.name}.partition.3`);
    await expect((await createAdmin(session.connection)).info(partition)).rejects.toThrow(InvalidDestinationError);
  });
});

test('the lanes and the breaker are for all partitions together', async () => {
  const [ledger, busy] = [ledgerOn(memoryQuorum), latch()];
  await fill(memoryQuorum, ledger, 40, { optionsOf: inGroups(40) });
  let broken = true;
  const options = { maxSession: 2, maxSequentialMessageFailure: 3 };
  const worker = await startPool(memoryQuorum, ledger, options, () => busy.opened.then(() => broken && fail()));
  await worker.untilStats({ running: 2, buffered: 6 });
  busy.open();
  await worker.untilStats({ state: 'paused', buffered: 0, running: 0, link: 'detached' });
  expect(worker.failures).toBeLessThanOrEqual(4);
  broken = false;
  await worker.pool.resume();
  await worker.untilHandled(40);
  expect(worker.peak).toBe(2);
});

test.each([{}, { maxSequentialMessageFailure: 3, resumeAfterMs: 1 }])(
  'a probe ends an outage with %o',
  async (given) => {
    const ledger = ledgerOn(memoryQuorum);
    await fill(memoryQuorum, ledger, 40, { optionsOf: inGroups(40) });
    let failuresLeft = 30;
    const worker = await startPool(memoryQuorum, ledger, given, () => failuresLeft-- > 0 && fail());
    await worker.untilHandled(40);
    expect(worker.events).toMatchObject([{ reason: 'failures' }, { reason: 'probe' }]);
  },
);

test('a message whose partition is full stays, ahead of its group, and the pool says why', async () => {
  const declare = { type: 'classic', arguments: { 'x-max-length': 3, 'x-overflow': 'reject-publish' } };
  const [ledger, busy] = [queue(uniqueName(), { declare, partitions: 1 }), latch()];
  const worker = await startPool(memoryQuorum, ledger, { maxSession: 1 }, () => busy.opened);
  const session = await open(memoryQuorum);
  for (const n of range(7)) await session.send(queue(ledger.name), { n }, { groupId: 'a' });
  await expect.poll(() => worker.connection.health().reasons).toEqual([expect.stringContaining('to its partition')]);
  busy.open();
  await expect.poll(() => worker.handled).toEqual(range(7));
  expect(worker.errors).toMatchObject([{ code: 'COPY_FAILED' }]);
});

test('the test broker shows partitions as one queue', async () => {
  await using broker = await startTestBroker({ like: 'rabbitmq' });
  const ledger = queue('ledger', { declare: true, partitions: 3 });
  await fill({ url: broker.url.replace('//', '//test:test@') }, ledger, 9, { optionsOf: inGroups(9) });
  expect([broker.depth('ledger'), broker.messages(ledger).length]).toEqual([9, 9]);
  broker.deleteQueue('ledger');
  expect(() => broker.depth('ledger.partition.0')).toThrow(InvalidDestinationError);
});

test('what partitions cannot go with is refused', async () => {
  expect(() => queue('ledger', { partitions: 0 })).toThrow(ConfigurationError);
  await expect(startPool(memory, ledgerOn(memory), { groupBy: () => 'a' })).rejects.toThrow('leave out "groupBy"');
  const subscription = { name: 'billing', partitions: 2 };
  await expect(startPool(memory, newTopic(), { subscription })).rejects.toThrow('needs durable: true');
});

test.each(present(artemisTarget))(
  'on $name, a batch that fails while its group moves follows it whole',
  async (target) => {
    const [ledger, mayFail] = [ledgerOn(target), latch()];
    const old = await startPool(target, ledger, { batch: { size: 4, waitMs: 10_000 } }, () =>
      mayFail.opened.then(fail),
    );
    await fill(target, ledger, 4, { optionsOf: inGroups(1) });
    await old.untilStats({ unacknowledged: 4 });
    const newcomer = await startPool(target, ledger);
    await old.untilStats({ credit: 0 });
    mayFail.open();
    await newcomer.untilHandled(4);
    expect([old.begun, newcomer.begun]).toEqual([[0], range(4)]);
  },
);
