import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, inbox, libraries, rheas } from '../../../packages/gate/test/libraries';
import { catchWarnings } from '../../../packages/gate/test/warnings';
import { activemqSites, artemisSites, rabbitSites, range, sites, sorted, uniqueName } from '../../src/kit';

const [{ rhea }] = rheas;

async function close(connection) {
  connection.close();
  await once(connection, 'connection_close');
}

/** A slow worker that gets its SIGTERM as it begins message number `last`. */
function workerOf(gate, last, pauseMs = 5) {
  const worker = { begun: 0, finished: [], most: 0 };
  worker.ended = new Promise((resolve) => {
    worker.handle = async ({ message }) => {
      if (++worker.begun === last) resolve(gate.shutdown());
      worker.most = Math.max(worker.most, worker.begun - worker.finished.length);
      await sleep(pauseMs);
      worker.finished.push(message.body);
    };
  });
  return worker;
}

const styles = [
  ['autoaccept', { maxUnsettled: 10 }, {}, (_gate, receiver, handle) => receiver.on('message', handle)],
  ['consume', {}, {}, (gate, receiver, handle) => gate.consume(receiver, handle, { concurrency: 10 })],
  [
    'maxUnsettled',
    { maxUnsettled: 10 },
    { autoaccept: false },
    (_gate, receiver, handle) => receiver.on('message', (it) => handle(it).then(() => it.delivery.accept())),
  ],
];

describe.each([...sites, ...activemqSites])('$name', (site) => {
  test.each(styles)(
    'with %s, a shutdown leaves each message finished or queued',
    async (_name, limits, options, use) => {
      const queue = await site.queue(500);
      const gate = createGate(limits);
      const worker = workerOf(gate, 25);
      const connection = await connect(rhea, site);
      use(gate, gate.openReceiver(connection, { source: queue.address, credit_window: 10, ...options }), worker.handle);
      await gate.start();
      expect(await worker.ended).toMatchObject({ delivered: 0, abandoned: 0 });
      expect([sorted(worker.finished), worker.most <= 10]).toEqual([range(25), true]);
      await close(connection);
      await expect.poll(queue.depth).toBe(475);
    },
  );
});

test.each(rabbitSites)('a shutdown warns before a quorum queue drops a message that keeps failing', async (site) => {
  const warnings = catchWarnings();
  const queue = await site.queue(1, { 'x-queue-type': 'quorum' });
  for (let runs = 0; runs < 20 && !warnings.codes().includes('RHEA_JMS_MESSAGES_GIVEN_UP'); runs++) {
    const [gate, connection, got] = [createGate(), await connect(rhea, site), inbox(() => JSON.parse('{'))];
    gate.openReceiver(connection, { source: queue.address }).on('message', got);
    await gate.start();
    await expect.poll(() => got.bodies.length).toBeGreaterThan(0);
    await gate.shutdown();
    await close(connection);
  }
  expect(warnings.at(-1).message).toContain('near the delivery limit');
  await expect.poll(queue.depth).toBe(1);
});

describe.each(sites)('$name', (site) => {
  test.each(libraries)('$name: messages that always fail neither spin nor hold up the rest', async (library) => {
    const queue = await site.queue(100);
    const gate = createGate();
    const got = inbox();
    const failures = [];
    const receiver = await library.open(gate, await library.connect(site), { source: queue.address }, () => {});
    const handler = async (context) => (context.message.body < 5 ? JSON.parse('{') : got(context));
    gate.consume(receiver, handler, { onError: (_error, { message }) => failures.push(message.body) });
    await gate.start();
    await expect.poll(() => sorted(got.bodies)).toEqual(range(95, 5));
    await expect.poll(() => failures.filter((body) => body === 4).length).toBeGreaterThan(1);
    expect(failures.length).toBeLessThan(40);
    expect(await gate.shutdown()).toMatchObject({ abandoned: 0 });
    await expect.poll(queue.depth).toBe(5);
  });

  test.for([true, false])(
    'a throw loses no message, and a shutdown returns it once (autoaccept: %s)',
    async (autoaccept) => {
      const warnings = catchWarnings();
      const queue = await site.queue(30);
      const gate = createGate();
      const got = inbox(({ message, delivery }) => {
        if (message.body === 3) throw new Error('not JSON');
        if (!autoaccept) delivery.accept();
      });
      const connection = await connect(rhea, site);
      gate.openReceiver(connection, { source: queue.address, autoaccept }).on('message', got);
      await gate.start();
      await expect.poll(() => new Set(got.bodies).size).toBe(30);
      expect(await gate.shutdown()).toEqual({ returned: 1, delivered: 0, abandoned: 0 });
      await close(connection);
      await expect.poll(queue.depth).toBe(1);
      expect(warnings.codes()).toEqual(['RHEA_JMS_HANDLER_FAILED']);
    },
  );

  test("a message that keeps failing outlasts the broker's delivery limit", async () => {
    const queue = await site.queue(1);
    const gate = createGate();
    const got = inbox(() => {
      throw new Error('the database is down');
    });
    const connection = await connect(rhea, site);
    gate.consume(gate.openReceiver(connection, { source: queue.address }), got, { onError() {} });
    for (const attempts of range(25, 1)) {
      await gate.start();
      await expect.poll(() => got.bodies.length, { interval: 1 }).toBeGreaterThanOrEqual(attempts);
      // A stop ends the message's wait.
      await gate.stop();
    }
    expect(await gate.shutdown()).toMatchObject({ abandoned: 0 });
    await close(connection);
    await expect.poll(queue.depth).toBe(1);
  });

  test('a shutdown at message 10 of 300 presettled ones loses none', async () => {
    const queue = await site.queue(300);
    const gate = createGate();
    let ended: Promise<unknown> | undefined;
    const got = inbox(() => {
      if (got.bodies.length === 10) ended = gate.stop().then(() => gate.shutdown());
    });
    const connection = await connect(rhea, site);
    gate.openReceiver(connection, { source: queue.address, snd_settle_mode: 1 }).on('message', got);
    await gate.start();
    await expect.poll(() => ended !== undefined).toBe(true);
    const result = await ended;
    await close(connection);
    expect(result).toEqual({ returned: 0, delivered: got.bodies.length - 10, abandoned: 0 });
    expect([result.delivered > 0, got.bodies.length + (await queue.depth())]).toEqual([true, 300]);
  });

  test('stop, idle and close with presettled messages in hand gives a warning', async () => {
    const warnings = catchWarnings();
    const queue = await site.queue(300);
    const gate = createGate();
    const connection = await connect(rhea, site);
    gate.openReceiver(connection, { source: queue.address, snd_settle_mode: 1 }).on('message', () => gate.stop());
    await gate.start();
    await expect.poll(() => gate.stats().kept).toBeGreaterThan(0);
    await gate.stop();
    await gate.idle();
    const { kept } = gate.stats();
    await close(connection);
    expect(warnings.codes()).toEqual(['RHEA_JMS_MESSAGES_GIVEN_UP']);
    expect(warnings[0].message).toContain(`closed with ${kept} messages`);
  });

  test('after receiver.close(), messages in flight go back to the broker and not to the handler', async () => {
    const queue = await site.queue(30);
    const gate = createGate();
    const got = inbox(({ receiver }) => got.bodies.length === 10 && receiver.close());
    const receiver = gate.openReceiver(await connect(rhea, site), queue.address).on('message', got);
    await Promise.all([gate.start(), once(receiver, 'receiver_close')]);
    await expect.poll(queue.depth).toBe(20);
    expect(got.bodies).toEqual(range(10));
  });

  test('wrap inside receiver_open, on a gate that was never started, fetches nothing', async () => {
    const [queue, proxy] = await Promise.all([site.queue(20), site.proxy()]);
    const gate = createGate();
    const receiver = (await connect(rhea, proxy)).open_receiver({ source: queue.address, snd_settle_mode: 1 });
    await once(
      receiver.on('receiver_open', () => gate.wrap(receiver)),
      'receiver_open',
    );
    await gate.stop();
    expect([await queue.depth(), gate.stats().kept, proxy.linkFlows()]).toEqual([20, 0, []]);
  });

  test.each([
    [
      'a drain flag set after add_credit',
      0,
      (receiver) => [receiver.add_credit(10), Object.assign(receiver, { drain: true })],
    ],
    ['drain_credit under a credit_window', 10, (receiver) => receiver.drain_credit()],
  ])('%s ends in receiver_drained, and the receiver then takes nothing', async (_name, credit_window, drain) => {
    const queue = await site.queue(2);
    const gate = createGate();
    await gate.start();
    const got = inbox();
    const receiver = gate.openReceiver(await connect(rhea, site), { source: queue.address, credit_window });
    await once(receiver.on('message', got), 'receiver_open');
    drain(receiver);
    await once(receiver, 'receiver_drained');
    await queue.send([2]);
    expect([got.bodies, await queue.depth(), gate.stats().credit]).toEqual([[0, 1], 1, 0]);
  });

  test('credit added after an await in receiver_open is 5 after three reconnects', async () => {
    const [queue, proxy] = await Promise.all([site.queue(), site.proxy()]);
    const gate = createGate();
    await gate.start();
    const got = inbox();
    let credited = 0;
    const connection = await connect(rhea, proxy, { reconnect: true, initial_reconnect_delay: 10 });
    const receiver = gate.openReceiver(connection, { source: queue.address, credit_window: 0, autoaccept: false });
    receiver.on('message', got).on('receiver_open', async () => {
      await sleep(5);
      receiver.add_credit(5);
      credited++;
    });
    for (const opens of [1, 2, 3, 4]) {
      await expect.poll(() => credited).toBe(opens);
      if (opens < 4) proxy.cut();
    }
    await queue.send(range(30));
    await expect.poll(() => got.bodies).toEqual(range(5));
    expect([gate.stats().credit, await queue.depth()]).toEqual([0, 25]);
  });
});

async function artemisTopic(site) {
  const address = uniqueName();
  await site.admin.manage('broker', 'createAddress', address, 'MULTICAST');
  onTestFinished(() => site.admin.manage('broker', 'deleteAddress', address, true));
  return address;
}

const subscriptions = [
  ...rabbitSites.map((site) => [site.name, site, async () => ({ address: `/topic/${uniqueName()}` })]),
  ...activemqSites.map((site) => [site.name, site, async () => ({ address: `topic://${uniqueName()}` })]),
  ...artemisSites.flatMap((site) => [
    [site.name, site, async () => ({ address: await artemisTopic(site), capabilities: ['topic'] })],
    [`${site.name}, by a bare address`, site, async () => ({ address: await artemisTopic(site) })],
  ]),
];

describe.each(subscriptions)('a plain subscription on %s', (_broker, site, newTopic) => {
  test.each(styles)('loses none of 300 in a shutdown at message 10, with %s', async (_name, limits, options, use) => {
    const source = await newTopic();
    const gate = createGate(limits);
    const worker = workerOf(gate, 10, 1);
    const connection = await connect(rhea, site);
    await once(use(gate, gate.openReceiver(connection, { source, ...options }), worker.handle), 'receiver_open');
    await site.send(source, range(300));
    await gate.start();
    expect(await worker.ended).toEqual({ returned: 0, delivered: 290, abandoned: 0 });
    expect([sorted(worker.finished), worker.most <= 10]).toEqual([range(300), true]);
    await close(connection);
  });
});

describe.each(rabbitSites)('$name', (site) => {
  test("a publisher's x-stream-offset header does not make a classic queue a stream", async () => {
    const queue = await site.queue();
    const name = queue.address.replace('/queues/', '');
    await site.admin.withChannel(async (channel) => {
      for (const body of range(10))
        channel.sendToQueue(name, Buffer.of(body), { headers: { 'x-stream-offset': body } });
      await channel.checkQueue(name);
    });
    await expect.poll(queue.depth).toBe(10);
    const gate = createGate();
    const got = inbox(() => gate.stop());
    gate.openReceiver(await connect(rhea, site), queue.address).on('message', got);
    await gate.start();
    await expect.poll(() => got.contexts[0]?.message.message_annotations['x-stream-offset']).toBe(0);
    await gate.stop();
    expect(gate.stats().kept).toBe(0);
    await expect.poll(queue.depth).toBe(9);
  });

  test('a stream skips nothing when the gate starts again after a shutdown', async () => {
    const stream = await site.queue(0, { 'x-queue-type': 'stream' });
    const gate = createGate();
    const got = inbox(() => got.bodies.length === 1 && gate.stop());
    const receiver = gate.openReceiver(await connect(rhea, site), stream.address).on('message', got);
    await once(receiver, 'receiver_open');
    // The stream must have them all before the start, or the stop could come when there is nothing to keep.
    await stream.send(range(30));
    await gate.start();
    await expect.poll(() => gate.stats().kept).toBeGreaterThan(0);
    expect(await gate.shutdown()).toEqual({ returned: gate.stats().kept, delivered: 0, abandoned: 0 });
    await gate.start();
    await expect.poll(() => got.bodies).toEqual(range(30));
  });

  test('forty workers that each take one message and shut down drop nothing from a quorum queue', async () => {
    const queue = await site.queue(100, { 'x-queue-type': 'quorum' });
    const seen = [];
    for (let left = 40; left > 0 && seen.length < 100; left--) {
      const gate = createGate();
      const connection = await connect(rhea, site);
      const receiver = gate.openReceiver(connection, queue.address);
      receiver.on('message', ({ message }) => seen.push(message.body));
      await gate.start();
      await new Promise((resolve) => receiver.once('message', () => resolve(gate.shutdown())));
      await close(connection);
    }
    await expect.poll(async () => seen.length + (await queue.depth())).toBe(100);
  });

  test('a stopped gate that has adopted a connection leaves its management link working', async () => {
    const queue = await site.queue(3);
    const connection = await connect(rhea, site);
    const gate = createGate();
    gate.adopt(connection);
    const ends = { source: '/management', target: '/management' };
    const pair = { ...ends, name: 'pair', snd_settle_mode: 1, properties: { paired: true } };
    const sender = connection.open_sender(pair);
    await once(sender, 'sendable');
    // rhea knows a link by its name, and the pair shares one.
    sender.session.links.sender = sender;
    const receiver = connection.open_receiver(pair);
    await once(receiver, 'receiver_open');
    sender.send({ message_id: '1', to: queue.address, subject: 'GET', reply_to: '$me', body: null });
    const [{ message }] = await once(receiver, 'message');
    expect([message.subject, message.body.message_count, gate.stats().receivers]).toEqual(['200', 3, 0]);
  });
});
