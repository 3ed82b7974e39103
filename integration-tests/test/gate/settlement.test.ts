import { once } from 'node:events';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { connect, inbox, rheas } from '../../../packages/gate/test/libraries';
import { range, sites } from '../../src/kit';

describe.each(sites)('$name', (site) => {
  describe.each(rheas)('$name', ({ rhea }) => {
    async function acceptThenRelease(open) {
      const queue = await site.queue(2);
      const got = inbox();
      const receiver = open(await connect(rhea, site), { source: queue.address, autoaccept: false, credit_window: 0 });
      await once(receiver.on('message', got), 'receiver_open');
      receiver.add_credit(2);
      await expect.poll(() => got.bodies).toEqual([0, 1]);
      got.contexts[0].delivery.accept();
      got.contexts[1].delivery.release();
      receiver.close();
      await once(receiver, 'receiver_close');
      return queue.depth;
    }

    test('accept then release in one tick loses the second message without the gate, and not with it', async () => {
      const gate = createGate();
      await gate.start();
      await expect.poll(await acceptThenRelease(gate.openReceiver)).toBe(1);
      await expect.poll(await acceptThenRelease((parent, options) => parent.open_receiver(options))).toBe(0);
    });

    test('one unsettled delivery does not stall the rest, and idle waits for it', async () => {
      const queue = await site.queue(2500);
      const gate = createGate();
      const got = inbox(({ message, delivery }) => message.body > 0 && delivery.accept());
      gate.openReceiver(await connect(rhea, site), { source: queue.address, autoaccept: false }).on('message', got);
      await gate.start();
      await expect.poll(() => got.bodies.length).toBe(2500);
      await gate.stop();

      const timeout = { code: 'TIMEOUT', message: 'gate.idle timed out after 20 ms with 1 unsettled' };
      await expect(gate.idle({ timeoutMs: 20 })).rejects.toMatchObject(timeout);
      const idle = gate.idle();
      const [{ delivery, receiver }] = got.contexts;
      delivery.accept();
      await idle;
      receiver.close();
      await once(receiver, 'receiver_close');
      expect(await queue.depth()).toBe(0);
    });
  });

  const [{ rhea }] = rheas;

  test('unsettled deliveries still bound what is handed over, and a stop gets through the shut window', async () => {
    const queue = await site.queue(300);
    const connection = await connect(rhea, site, { session_buffer_size: 40 });
    const gate = createGate();
    const got = inbox();
    gate.openReceiver(connection, { source: queue.address, autoaccept: false, credit_window: 50 }).on('message', got);
    await gate.start();
    await expect.poll(() => got.bodies.length).toBeGreaterThanOrEqual(40);
    await queue.depth();
    await gate.stop();
    expect([got.bodies.length, gate.stats().credit]).toEqual([40, 0]);
    await expect.poll(queue.depth).toBe(260);
  });

  test('handlers on the receiver, session, connection and container get the contexts that rhea gives', async () => {
    const queue = await site.queue(4);
    const connection = await connect(rhea, site);
    const gate = createGate();
    const receiver = gate.openReceiver(connection, { source: queue.address, credit_window: 0 });
    const { session } = receiver;
    await gate.start();
    for (const [body, emitter] of [connection.container, connection, session, receiver].entries()) {
      const got = inbox();
      emitter.on('message', got);
      receiver.add_credit(1);
      await expect.poll(() => got.bodies).toEqual([body]);
      const { message, delivery, ...rest } = got.contexts[0];
      expect(Object.keys(rest)).toEqual(['receiver', 'session', 'connection', 'container']);
      for (const [name, value] of Object.entries({ receiver, session, connection })) expect(rest[name]).toBe(value);
      expect(delivery.link).toBe(receiver);
    }
  });

  test('one receiver is paused and resumed alone, and start does not undo the pause', async () => {
    const [first, second] = await Promise.all([site.queue(), site.queue()]);
    const connection = await connect(rhea, site);
    const gate = createGate();
    const got = inbox();
    const paused = gate.openReceiver(connection, first.address);
    gate.openReceiver(connection, second.address);
    connection.on('message', got);
    await gate.start();
    await first.send(['a']);
    await expect.poll(() => got.bodies).toEqual(['a']);

    await gate.pause(paused);
    await gate.stop();
    await gate.start();
    await first.send(['b']);
    await second.send(['c']);
    await expect.poll(() => got.bodies).toEqual(['a', 'c']);
    expect(await first.depth()).toBe(1);
    await gate.resume(paused);
    await expect.poll(() => got.bodies).toEqual(['a', 'c', 'b']);
  });

  test('stops and starts that overlap under live traffic lose, repeat and reorder nothing', async () => {
    const queue = await site.queue(300);
    const gate = createGate();
    const got = inbox(({ message }) => {
      expect(gate.state).toBe('started');
      if (message.body % 17 > 0) return;
      const stopped = gate.stop();
      if (message.body % 2 === 0) stopped.then(gate.start);
      else setImmediate(gate.start);
    });
    gate.openReceiver(await connect(rhea, site), { source: queue.address, credit_window: 25 }).on('message', got);
    await gate.start();
    await queue.send(range(300, 300));
    await expect.poll(() => got.bodies.length).toBe(600);
    expect(got.bodies).toEqual(range(600));
  });

  test("the application's own drain ends with receiver_drained, and the gate's is silent", async () => {
    const queue = await site.queue(2);
    const gate = createGate();
    const events = [];
    const receiver = gate.openReceiver(await connect(rhea, site), { source: queue.address, credit_window: 0 });
    receiver.on('message', ({ message }) => events.push(message.body));
    receiver.on('receiver_drained', () => events.push('drained'));
    receiver.add_credit(10);
    receiver.drain_credit();
    await gate.start();
    await expect.poll(() => events).toEqual([0, 1, 'drained']);
    expect([receiver.credit, gate.stats().credit]).toEqual([0, 0]);

    receiver.drain = false;
    receiver.add_credit(10);
    await queue.send([2]);
    await expect.poll(() => events.at(-1)).toBe(2);
    await gate.stop();
    expect(events).toEqual([0, 1, 'drained', 2]);
  });

  test('a refused receiver leaves the gate and does not harm its session', async () => {
    const queue = await site.queue(1);
    const connection = await connect(rhea, site);
    const gate = createGate();
    await gate.start();
    const missing = gate.openReceiver(connection, queue.address.replace('gate.', 'missing.'));
    await once(missing, 'receiver_error');
    expect([missing.error.condition, gate.stats().receivers]).toEqual(['amqp:not-found', 0]);
    const [{ session }] = await once(gate.openReceiver(connection, queue.address), 'message');
    expect(session).toBe(missing.session);
  });
});
