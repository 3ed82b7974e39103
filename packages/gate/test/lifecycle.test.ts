import { once } from 'node:events';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { connect, inbox, range, rheas } from './libraries';
import { deliver, RABBITMQ, startPeer } from './peer';
import { startQueuePeer } from './queue-peer';

const RECONNECT = { reconnect: true, initial_reconnect_delay: 1 };

describe.each(rheas)('$name', ({ rhea }) => {
  async function running({ defaults, gateOptions, connectOptions, credit = 0, ...options } = {}) {
    const peer = await startPeer(defaults);
    const connection = await connect(rhea, peer, connectOptions);
    const gate = createGate(gateOptions);
    const got = inbox();
    const receiver = gate.openReceiver(connection, { source: 'q', credit_window: 10, ...options }).on('message', got);
    receiver.add_credit(credit);
    await gate.start();
    return { peer, connection, gate, got, receiver, link: await peer.credited() };
  }

  test('an unanswered drain fails the stop and keeps the gate shut; a late answer finishes the work', async () => {
    const { peer, gate, got, link } = await running({ gateOptions: { drainTimeoutMs: 30 } });
    const answer = peer.withhold('flow');
    const stopped = gate.stop();
    deliver(link, [0]);
    const message = 'The broker did not answer the drain of "q" within 30 ms (drainTimeoutMs)';
    await expect(stopped).rejects.toMatchObject({ name: 'GateError', code: 'TIMEOUT', message });
    await expect.poll(() => gate.stats().kept).toBe(1);
    expect(peer.outcomes()).toEqual([]);
    answer();
    await expect.poll(peer.outcomes).toEqual([[0, 'released']]);
    expect(got.bodies).toEqual([]);
  });

  test('on RabbitMQ a stop asks for nothing more, and messages in flight go back in order', async () => {
    const { peer, gate, link } = await running({ defaults: RABBITMQ });
    peer.once('flow', ({ answer }) => [deliver(link, range(3)), answer()]);
    await gate.stop();
    expect(peer.flows()).toEqual(['grant 10', 'drain 0']);
    await expect.poll(peer.outcomes).toEqual(range(3).map((id) => [id, 'modified']));
  });

  test('a signal ends the wait of stop and of idle', async () => {
    const { peer, gate, got, link } = await running({ autoaccept: false });
    deliver(link, [0]);
    await expect.poll(() => got.bodies).toEqual([0]);
    peer.withhold('flow');
    const controller = new AbortController();
    const waits = [gate.stop({ signal: controller.signal }), gate.idle({ signal: controller.signal })];
    controller.abort('enough');
    for (const wait of waits) await expect(wait).rejects.toMatchObject({ code: 'ABORTED', cause: 'enough' });
    expect(gate.state).toBe('stopped');
  });

  test.each([
    ['the broker closes the link', ({ link }) => link.detach()],
    ['the broker ends the session', ({ peer }) => peer.connections[0].endSession(0)],
    ['the broker closes the connection', ({ peer }) => peer.connections[0].close()],
    ['the socket drops', ({ peer }) => peer.connections[0].destroy()],
    ['the application closes the receiver', ({ receiver }) => receiver.close()],
    ['the application closes the session', ({ receiver }) => receiver.session.close()],
    ['the application closes the connection', ({ connection }) => connection.close()],
  ])('when %s, stop and idle end and the receiver leaves', async (_name, end) => {
    const scene = await running({ autoaccept: false });
    const { peer, gate, got, link } = scene;
    deliver(link, [0]);
    await expect.poll(() => got.bodies).toEqual([0]);
    peer.withhold('flow');
    const waits = Promise.all([gate.stop(), gate.idle()]);
    end(scene);
    await waits;
    await expect.poll(gate.stats).toEqual({ receivers: 0, credit: 0, kept: 0, unsettled: 0 });
  });

  test('presettled messages that were kept are handed over although the broker has closed the link', async () => {
    const { peer, gate, got, link, receiver } = await running({ snd_settle_mode: 1 });
    peer.once('flow', ({ answer }) => [deliver(link, range(3)), answer()]);
    await gate.stop();
    link.detach();
    await once(receiver, 'receiver_close');
    await peer.received.waitFor('detach');
    await gate.start();
    await expect.poll(() => got.bodies).toEqual(range(3));
    expect(gate.stats().receivers).toBe(0);
  });

  test('a receiver that the application revives after a disconnect is still gated', async () => {
    const { peer, gate, connection, receiver } = await running();
    peer.connections[0].destroy();
    await expect.poll(() => gate.stats().receivers).toBe(0);
    await gate.stop();
    connection.reconnect();
    await once(receiver, 'receiver_open');
    expect(gate.stats()).toMatchObject({ receivers: 1, credit: 0 });
    await gate.start();
    await expect.poll(peer.flows).toEqual(['grant 10', 'grant 10']);
  });

  test.each([1, 3])('refills of %i go on after a reconnect, however many handlers then run at once', async (batch) => {
    const [peer, gate] = [await startQueuePeer(RABBITMQ), createGate()];
    const receiver = gate.openReceiver(await connect(rhea, peer, RECONNECT), { source: 'q', credit_window: 0 });
    let count = 0;
    receiver.on('message', () => {
      if (++count % batch === 0) receiver.add_credit(batch);
      return new Promise(() => {});
    });
    receiver.add_credit(batch);
    await gate.start();
    peer.publish(range(3));
    await expect.poll(() => count).toBe(3);
    peer.cut();
    await once(receiver, 'receiver_open');
    peer.publish(range(30));
    await expect.poll(() => count).toBe(33);
  });

  test('credit that the application adds again on each open does not pile up over reconnects', async () => {
    const peer = await startPeer();
    const gate = createGate();
    const receiver = gate.openReceiver(await connect(rhea, peer, RECONNECT), { source: 'q', credit_window: 0 });
    receiver.on('receiver_open', () => receiver.add_credit(5));
    await gate.start();
    await peer.credited();
    peer.connections[0].destroy();
    await expect.poll(peer.flows).toEqual(['grant 5', 'grant 5']);
  });

  test('credit that is added late on each open does not pile up, although messages come before it', async () => {
    const peer = await startQueuePeer();
    const gate = createGate();
    const got = inbox();
    const options = { source: 'q', credit_window: 0, autoaccept: false };
    const receiver = gate.openReceiver(await connect(rhea, peer, RECONNECT), options).on('message', got);
    await gate.start();
    receiver.add_credit(5);
    await peer.credited();
    peer.cut();
    peer.publish(range(20));
    await expect.poll(() => got.bodies).toEqual(range(5));
    receiver.add_credit(5);
    expect(gate.stats().credit).toBe(0);
    got.contexts[0].delivery.accept();
    receiver.add_credit(1);
    await expect.poll(() => got.bodies).toEqual(range(6));
  });

  test('a refill for a message of the old link adds to the credit that carries over', async () => {
    const { peer, got, link, receiver } = await running({ credit_window: 0, connectOptions: RECONNECT, credit: 5 });
    deliver(link, [0]);
    await expect.poll(() => got.bodies).toEqual([0]);
    peer.connections[0].destroy();
    await expect.poll(peer.flows).toEqual(['grant 5', 'grant 4']);
    receiver.add_credit(1);
    await expect.poll(peer.flows).toEqual(['grant 5', 'grant 4', 'grant 5']);
  });

  test("a stop during the application's own drain has it made again after the start", async () => {
    const { peer, gate, got, receiver } = await running({ defaults: RABBITMQ, credit_window: 0, credit: 5 });
    peer.once('flow', ({ link, answer }) => [gate.stop(), deliver(link, [0]), answer()]);
    receiver.drain_credit();
    await expect.poll(peer.outcomes).toEqual([[0, 'modified']]);
    peer.once('flow', ({ link, answer }) => [deliver(link, [0]), answer()]);
    await Promise.all([once(receiver, 'receiver_drained'), gate.start()]);
    expect([got.bodies, receiver.credit, peer.flows()]).toEqual([[0], 0, ['grant 5', 'drain 5', 'drain 5']]);
  });

  test("credit that is added during the application's own drain is drained too", async () => {
    const peer = await startPeer();
    const gate = createGate();
    await gate.start();
    const receiver = gate.openReceiver(await connect(rhea, peer), { source: 'q', credit_window: 0 });
    receiver.on('message', () => receiver.add_credit(1));
    peer.once('flow', ({ link, answer }) => [deliver(link, [0]), answer()]);
    receiver.add_credit(3);
    receiver.drain_credit();
    await once(receiver, 'receiver_drained');
    expect([receiver.credit, gate.stats().credit, (await peer.link()).credit]).toEqual([0, 0, 0]);
  });

  test('an application that drains again on each receiver_drained, with no credit, leaves the event loop free', async () => {
    const peer = await startQueuePeer();
    const gate = createGate();
    await gate.start();
    const receiver = gate.openReceiver(await connect(rhea, peer), { source: 'q', credit_window: 0 });
    await once(receiver, 'receiver_open');
    let [drains, busy] = [0, true];
    receiver.on('receiver_drained', () => {
      if (drains++ === 0) setImmediate(() => (busy = false));
      if (busy && drains < 1000) receiver.drain_credit();
    });
    receiver.drain_credit();
    await expect.poll(() => busy).toBe(false);
    expect(drains).toBeLessThan(3);
  });

  test('wrap counts what was handed over before it, and does not detach under it', async () => {
    const peer = await startPeer();
    const got = inbox();
    const receiver = (await connect(rhea, peer)).open_receiver({ source: 'q', autoaccept: false }).on('message', got);
    deliver(await peer.credited(), [0]);
    await expect.poll(() => got.bodies).toEqual([0]);
    const gate = createGate({ detachAfterMs: 0 });
    gate.wrap(receiver);
    await gate.stop();
    expect([gate.stats().unsettled, peer.flows()]).toEqual([1, ['grant 1000', 'drain 999']]);
    got.contexts[0].delivery.accept();
    await peer.received.waitFor('detach');
    const types = peer.received.frames.map(({ type }) => type);
    expect(types.slice(-2)).toEqual(['disposition', 'detach']);
  });

  test('wrap holds back credit that was added and not yet sent', async () => {
    const peer = await startPeer();
    const receiver = (await connect(rhea, peer)).open_receiver({ source: 'q', credit_window: 0 });
    receiver.add_credit(4);
    const gate = createGate();
    await once(gate.wrap(receiver), 'receiver_open');
    await gate.stop();
    await gate.start();
    await expect.poll(peer.flows).toEqual(['grant 4']);
  });

  test('wrap inside receiver_open sends the credit that rhea was about to', async () => {
    const peer = await startPeer();
    const gate = createGate();
    await gate.start();
    (await connect(rhea, peer)).open_receiver('q').on('receiver_open', ({ receiver }) => gate.wrap(receiver));
    await expect.poll(peer.flows).toEqual(['grant 1000']);
  });

  test('a handler that throws on the end of a drain is treated as rhea treats it', async () => {
    const { peer, connection, receiver } = await running({ defaults: RABBITMQ });
    const failure = new Error('the handler failed');
    receiver.on('receiver_drained', () => {
      throw failure;
    });
    const reported = once(connection, 'error');
    receiver.drain_credit();
    expect(await reported).toEqual([failure]);
    await peer.connections[0].closed;
  });

  test('a queue that vanishes during a detach reaches the application as a receiver error', async () => {
    const { peer, gate, receiver } = await running({ defaults: RABBITMQ, gateOptions: { detachAfterMs: 0 } });
    await gate.stop();
    peer.once('attach', ({ link }) => link.refuse({ condition: 'amqp:not-found' }));
    await gate.start();
    await once(receiver, 'receiver_error');
    expect([receiver.error.condition, gate.stats().receivers]).toEqual(['amqp:not-found', 0]);
    expect(peer.flows()).toEqual(['grant 10', 'drain 0']);
  });

  test('a delivery count that wraps does not upset credit', async () => {
    const peer = await startPeer();
    peer.once('attach', ({ answer }) => answer({ initialDeliveryCount: 2 ** 32 - 2 }));
    const gate = createGate();
    gate.openReceiver(await connect(rhea, peer), { source: 'q', credit_window: 10 });
    await gate.start();
    const link = await peer.credited();
    expect(link.credit).toBe(10);
    await gate.stop();
    await gate.start();
    await expect.poll(() => link.credit).toBe(10);
  });

  test('a rhea listener, which names no source in its answer, is credited', async () => {
    const container = rhea.create_container();
    container.on('disconnected', () => {}).once('sendable', ({ sender }) => sender.send({ body: 'hello' }));
    const server = container.listen({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    const gate = createGate();
    const receiver = gate.openReceiver(await connect(rhea, server.address()), 'q');
    server.close();
    await gate.start();
    expect((await once(receiver, 'message'))[0].message.body).toBe('hello');
  });
});
