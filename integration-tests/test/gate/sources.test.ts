import { once } from 'node:events';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { inbox, libraries } from '../../../packages/gate/test/libraries';
import { artemisSites, RECONNECT, rabbitSites, range, sites, sorted, uniqueName } from '../../src/kit';

const [rhea3] = libraries;

/** A receiver that stops its gate at the first message, with the others in flight. */
async function stoppingAtFirst(connection, gateOptions, options, library = rhea3) {
  const gate = createGate(gateOptions);
  await gate.start();
  const got = inbox(() => got.bodies.length === 1 && gate.pause(receiver));
  const receiver = await library.open(gate, connection, options, got);
  const paused = async () => {
    await expect.poll(() => got.bodies.length).toBe(1);
    await gate.pause(receiver);
  };
  return { gate, got, receiver, paused, resume: () => gate.resume(receiver) };
}

describe.each(sites)('$name', (site) => {
  test.each([
    ["prefetchedOnStop: 'keep'", { prefetchedOnStop: 'keep' }, {}],
    ['a presettled receiver', {}, { snd_settle_mode: 1 }],
  ])('%s keeps what is in flight, stays attached and gets it first', async (_name, gateOptions, options) => {
    const queue = await site.queue(20);
    const { gate, got, paused, resume } = await stoppingAtFirst(
      await rhea3.connect(site),
      { ...gateOptions, detachAfterMs: 0 },
      { ...options, source: queue.address },
    );
    await paused();
    expect(gate.stats().kept).toBeGreaterThan(0);
    expect([gate.stats().kept + (await queue.depth()), await queue.consumers()]).toEqual([19, 1]);
    await resume();
    await expect.poll(() => got.bodies).toEqual(range(20));
  });

  test('deferPrefetchUntilStarted: false fetches early and hands over nothing', async () => {
    const queue = await site.queue(8);
    const gate = createGate({ deferPrefetchUntilStarted: false });
    const got = inbox();
    await rhea3.open(gate, await rhea3.connect(site), { source: queue.address, credit_window: 5 }, got);
    await expect.poll(() => gate.stats().kept).toBe(5);
    expect([await queue.depth(), got.bodies]).toEqual([3, []]);
    await gate.start();
    await expect.poll(() => got.bodies).toEqual(range(8));
  });

  test.each(libraries)(
    '$name: a held link detaches once all is settled, unseen by the application',
    async (library) => {
      const queue = await site.queue(1);
      const gate = createGate({ detachAfterMs: 0 });
      await gate.start();
      const got = inbox();
      const options = { source: queue.address, autoaccept: false };
      const receiver = await library.open(gate, await library.connect(site), options, got);
      const events = [];
      for (const name of ['receiver_open', 'receiver_close']) receiver.on(name, () => events.push(name));
      await expect.poll(() => got.bodies).toEqual([0]);
      await gate.stop();
      expect(await queue.consumers()).toBe(1);
      got.contexts[0].delivery.accept();
      await expect.poll(queue.consumers).toBe(0);

      await queue.send([1]);
      await gate.start();
      await expect.poll(() => got.bodies).toEqual([0, 1]);
      got.contexts[1].delivery.accept();
      await gate.stop();
      await expect.poll(queue.consumers).toBe(0);
      expect([events, receiver.source.address]).toEqual([[], queue.address]);

      await library.close(receiver);
      await gate.start();
      expect([events, gate.stats().receivers, await queue.depth()]).toEqual([['receiver_close'], 0, 0]);
    },
  );

  test('a temporary queue keeps its messages and its link', async () => {
    const source = { dynamic: true, capabilities: ['temporary-queue'] };
    const connection = await rhea3.connect(site);
    const { gate, got, receiver, paused, resume } = await stoppingAtFirst(connection, { detachAfterMs: 0 }, { source });
    await site.send({ address: receiver.source.address }, range(10));
    await paused();
    expect(gate.stats().credit).toBe(0);
    await site.send({ address: receiver.source.address }, range(10, 10));
    await resume();
    await expect.poll(() => got.bodies).toEqual(range(20));
  });
});

describe.each(rabbitSites)('$name', (site) => {
  test('a stop keeps the order of a quorum queue that has no delivery limit', async () => {
    const queue = await site.queue(30, { 'x-queue-type': 'quorum', 'x-delivery-limit': -1 });
    const gate = createGate();
    const got = inbox(({ message }) => void (message.body === 2 && gate.stop()));
    await rhea3.open(gate, await rhea3.connect(site), { source: queue.address, credit_window: 10 }, got);
    await gate.start();
    await expect.poll(queue.depth).toBe(27);
    await gate.start();
    await expect.poll(() => got.bodies).toHaveLength(30);
    expect(got.bodies).toEqual(range(30));
  });

  test('thirty stops drop nothing from a quorum queue, whose limit is twenty returns', async () => {
    const queue = await site.queue(50, { 'x-queue-type': 'quorum' });
    const gate = createGate();
    const got = inbox(() => got.bodies.length <= 30 && gate.stop().then(gate.start));
    await rhea3.open(gate, await rhea3.connect(site), { source: queue.address }, got);
    await gate.start();
    await expect.poll(() => sorted(got.bodies)).toEqual(range(50));
    const returns = got.contexts.map(({ message }) => message.message_annotations?.['x-delivery-count'] ?? 0);
    expect(Math.max(...returns)).toBe(2);
  });

  test.each(libraries)('$name: a stream loses and repeats nothing over a stop or a reconnect', async (library) => {
    const [stream, proxy] = await Promise.all([site.queue(0, { 'x-queue-type': 'stream' }), site.proxy()]);
    const connection = await library.connect(proxy, RECONNECT);
    const { gate, got, receiver, paused, resume } = await stoppingAtFirst(
      connection,
      { detachAfterMs: 0 },
      { source: stream.address },
      library,
    );
    await stream.send(range(30));
    await paused();
    await resume();
    await expect.poll(() => got.bodies).toEqual(range(30));

    receiver.once('message', () => gate.stop());
    await stream.send(range(30, 30));
    await expect.poll(() => gate.state).toBe('stopped');
    await gate.stop();
    await stream.send(range(30, 60));
    proxy.cut();
    await once(receiver, 'receiver_open');
    await gate.start();
    await expect.poll(() => got.bodies).toEqual(range(90));
    expect(proxy.toBroker.ofType('detach')).toEqual([]);
  });

  test('a topic subscriber gets what was published while it was paused', async () => {
    const address = `/topic/${uniqueName()}`;
    const connection = await rhea3.connect(site);
    const { got, paused, resume } = await stoppingAtFirst(connection, { detachAfterMs: 0 }, { source: address });
    await site.send({ address }, range(10));
    await paused();
    await site.send({ address }, range(10, 10));
    await resume();
    await expect.poll(() => got.bodies).toEqual(range(20));
  });
});

describe.each(artemisSites)('$name', (site) => {
  async function newTopic() {
    const address = uniqueName();
    await site.admin.manage('broker', 'createAddress', address, 'MULTICAST');
    onTestFinished(() => site.admin.manage('broker', 'deleteAddress', address, true));
    return { address, capabilities: ['topic'] };
  }

  test.each([
    ['named as a topic', (topic) => topic],
    ['given by its bare address', (topic) => topic.address],
  ])('a subscription %s is never detached and loses nothing', async (_name, sourceOf) => {
    const topic = await newTopic();
    const connection = await rhea3.connect(site);
    const { got, paused, resume } = await stoppingAtFirst(
      connection,
      { detachAfterMs: 0 },
      { source: sourceOf(topic) },
    );
    await site.send(topic, range(10));
    await paused();
    await site.send(topic, range(10, 10));
    await resume();
    await expect.poll(() => got.bodies).toEqual(range(20));
    expect(await site.admin.manage(`address.${topic.address}`, 'getRoutingTypes')).toEqual(['MULTICAST']);
  });

  test.each([
    ['a topic keeps its unseen messages, and so their order', async () => (await newTopic()).address, 9],
    ['a queue gives its unseen messages back', async () => (await site.queue(0)).address, 0],
  ])('given by its bare address, %s', async (_name, newAddress, kept) => {
    const address = await newAddress();
    const gate = createGate({ deferPrefetchUntilStarted: false });
    const got = inbox(() => gate.stop());
    await rhea3.open(gate, await rhea3.connect(site), { source: address }, got);
    await site.send({ address }, range(10));
    await expect.poll(() => gate.stats().kept).toBe(10);
    await gate.start();
    await expect.poll(() => got.bodies).toEqual([0]);
    await gate.stop();
    expect(gate.stats().kept).toBe(kept);
  });

  test("a subscriber's kept messages outlive the connection", async () => {
    const [topic, proxy] = await Promise.all([newTopic(), site.proxy()]);
    const gate = createGate({ deferPrefetchUntilStarted: false });
    const got = inbox();
    const receiver = await rhea3.open(gate, await rhea3.connect(proxy, RECONNECT), { source: topic }, got);
    await site.send(topic, range(5));
    await expect.poll(() => gate.stats().kept).toBe(5);
    proxy.cut();
    await once(receiver, 'receiver_open');
    await site.send(topic, [5]);
    await gate.start();
    await expect.poll(() => got.bodies).toEqual(range(6));
    await gate.idle();
  });

  test('a durable subscription is detached without being closed, and goes on collecting', async () => {
    const [topic, proxy] = await Promise.all([newTopic(), site.proxy()]);
    const gate = createGate({ detachAfterMs: 0 });
    const got = inbox();
    const source = { ...topic, durable: 2, expiry_policy: 'never' };
    await rhea3.open(gate, await rhea3.connect(proxy), { name: 'audit', source }, got);
    await gate.stop();
    expect(proxy.toClient.ofType('detach').map(({ closed }) => Boolean(closed))).toEqual([false]);
    await site.send(topic, range(5));
    await gate.start();
    await expect.poll(() => got.bodies).toEqual(range(5));
  });

  test('by default a stopped queue receiver detaches in the end', async () => {
    const queue = await site.queue();
    await rhea3.open(createGate(), await rhea3.connect(site), { source: queue.address }, inbox());
    expect(await queue.consumers()).toBe(1);
    await expect.poll(queue.consumers, { interval: 250 }).toBe(0);
  });
});
