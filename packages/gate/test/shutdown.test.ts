import { once } from 'node:events';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { connect, heldHandler, inbox, range, rheas } from './libraries';
import { deliver, RABBITMQ } from './peer';
import { startQueuePeer } from './queue-peer';
import { catchWarnings } from './warnings';

const PRESETTLED = { snd_settle_mode: 1 };
const counts = (some) => ({ returned: 0, delivered: 0, abandoned: 0, ...some });

describe.each(rheas)('$name', ({ rhea }) => {
  async function running(options, use, gateOptions?) {
    const peer = await startQueuePeer(RABBITMQ);
    const connection = await connect(rhea, peer);
    const gate = createGate(gateOptions);
    const receiver = gate.openReceiver(connection, { source: 'q', credit_window: 5, ...options });
    use(receiver, gate);
    await gate.start();
    await peer.credited();
    /** Passes once the peer has answered all that the gate has sent. */
    const roundTrip = () => once(connection.open_sender('other'), 'sendable');
    return { peer, gate, receiver, connection, roundTrip };
  }
  const consumedBy = (handler, options?) => (receiver, gate) => gate.consume(receiver, handler, options);
  const heardBy = (handler) => (receiver) => receiver.on('message', handler);

  test('it gives back what no handler has seen, also what a stop would keep, and waits for the rest', async () => {
    const handler = heldHandler();
    const { peer, gate } = await running({}, consumedBy(handler), { prefetchedOnStop: 'keep' });
    peer.publish(range(9));
    await expect.poll(() => gate.stats().kept).toBe(4);
    const [first, second] = [gate.shutdown(), gate.shutdown()];
    await expect(gate.start()).rejects.toMatchObject({ code: 'SHUTTING_DOWN' });
    await expect.poll(peer.outcomes).toEqual(range(4, 1).map((id) => [id, 'modified']));
    handler.calls[0].resolve();
    expect([await first, await second, gate.state]).toEqual([
      counts({ returned: 4 }),
      counts({ returned: 4 }),
      'stopped',
    ]);
    await expect.poll(() => peer.outcomes().at(-1)).toEqual([0, 'accepted']);
    await gate.start();
    await expect.poll(() => handler.bodies).toEqual([0, 5]);
  });

  test('it hands over presettled messages, of a paused receiver too, and fetches no more from a queue', async () => {
    const got = inbox(({ receiver }) => got.bodies.length === 1 && gate.pause(receiver));
    const { peer, gate } = await running(PRESETTLED, heardBy(got));
    peer.publish(range(9));
    await expect.poll(() => gate.stats().kept).toBe(4);
    expect(await gate.shutdown()).toEqual(counts({ delivered: 4 }));
    expect([got.bodies, peer.queue]).toEqual([range(5), range(4, 5)]);
  });

  test('it hands them over although the broker does not answer the drain', async () => {
    const handler = heldHandler();
    const { peer, gate } = await running(PRESETTLED, consumedBy(handler));
    peer.publish(range(2));
    await expect.poll(() => gate.stats().kept).toBe(1);
    const answer = peer.withhold('flow');
    const ended = gate.shutdown();
    handler.calls[0].resolve();
    await expect.poll(() => handler.bodies).toEqual([0, 1]);
    handler.calls[1].resolve();
    answer();
    expect(await ended).toEqual(counts({ delivered: 1 }));
  });

  test("it works through a subscription's backlog on the broker", async () => {
    const got = inbox(() => got.bodies.length === 1 && gate.stop());
    const { peer, gate } = await running({ source: '/topic/news' }, consumedBy(got));
    peer.publish(range(2500));
    await expect.poll(() => gate.state).toBe('stopped');
    expect(await gate.shutdown()).toEqual(counts({ delivered: 2499 }));
    expect(got.bodies).toEqual(range(2500));
  });

  test('it hands over a message that a quorum queue is about to drop', async () => {
    const got = inbox();
    const { peer, gate } = await running({}, heardBy(got));
    peer.once('flow', ({ link, answer }) => {
      for (const body of [3, 20])
        link.deliver(rhea.message.encode({ body, message_annotations: { 'x-delivery-count': body } }));
      answer();
    });
    expect([await gate.shutdown(), got.bodies]).toEqual([counts({ returned: 1, delivered: 1 }), [20]]);
  });

  test.each([
    ['consume', {}, (handler) => consumedBy(handler)],
    [
      'its own accept',
      { autoaccept: false },
      (handler) => heardBy((it) => handler(it).then(() => it.delivery.accept())),
    ],
  ])('it waits for a handler that ends by %s, after its link was lost', async (_name, options, use) => {
    const handler = heldHandler();
    const { peer, gate, connection } = await running(options, use(handler));
    peer.publish([0]);
    await expect.poll(() => handler.bodies).toEqual([0]);
    peer.cut();
    await once(connection, 'disconnected');
    expect(await gate.shutdown({ timeoutMs: 20 })).toEqual(counts({ abandoned: 1 }));
    const ended = gate.shutdown();
    handler.calls[0].resolve();
    expect([await ended, gate.stats().receivers]).toEqual([counts(), 0]);
  });

  test('it waits for a handler that has yet to accept a presettled message', async () => {
    const got = inbox();
    const { peer, gate } = await running({ ...PRESETTLED, autoaccept: false }, heardBy(got));
    peer.publish([0]);
    await expect.poll(() => got.bodies).toEqual([0]);
    expect(await gate.shutdown({ timeoutMs: 20 })).toEqual(counts({ abandoned: 1 }));
    got.contexts[0].delivery.accept();
    expect(await gate.shutdown()).toEqual(counts());
  });

  test('when the time is up, it counts what is unfinished and hands over no more', async () => {
    const handler = heldHandler();
    const { peer, gate, roundTrip } = await running(PRESETTLED, consumedBy(handler));
    peer.publish(range(3));
    await expect.poll(() => gate.stats().kept).toBe(2);
    expect(await gate.shutdown({ timeoutMs: 20 })).toEqual(counts({ abandoned: 3 }));
    handler.calls[0].resolve();
    await roundTrip();
    expect(handler.bodies).toEqual([0]);
  });

  test.each([
    ['goes back', {}, counts({ returned: 1 }), [0], []],
    ['gets a last attempt if it cannot', PRESETTLED, counts({ abandoned: 1 }), [0, 0], ['RHEA_JMS_MESSAGES_GIVEN_UP']],
  ])('a message that has failed %s', async (_name, options, result, attempts, codes) => {
    const warnings = catchWarnings();
    const got = inbox(() => JSON.parse('{'));
    const { peer, gate } = await running(options, consumedBy(got, { onError() {} }));
    (await peer.link()).deliver(rhea.message.encode({ body: 0, delivery_count: 9 }));
    await expect.poll(() => got.bodies).toEqual([0]);
    expect([await gate.shutdown(), got.bodies, warnings.codes()]).toEqual([result, attempts, codes]);
  });

  test('a warm gate that was never started gives back what it fetched, and fetches no more', async () => {
    const peer = await startQueuePeer(RABBITMQ);
    const gate = createGate({ deferPrefetchUntilStarted: false });
    gate.openReceiver(await connect(rhea, peer), { source: 'q', credit_window: 5 });
    peer.publish(range(3));
    await expect.poll(() => gate.stats().kept).toBe(3);
    expect([await gate.shutdown(), gate.stats().credit]).toEqual([counts({ returned: 3 }), 0]);
  });

  test.each([
    ['warns if the broker will not send them again', PRESETTLED, ['RHEA_JMS_MESSAGES_GIVEN_UP']],
    ['is silent if it will', {}, []],
  ])('closing a stopped receiver with kept messages %s', async (_name, options, codes) => {
    const warnings = catchWarnings();
    const { peer, gate, connection } = await running(options, heardBy(inbox()), { prefetchedOnStop: 'keep' });
    peer.once('flow', ({ link, answer }) => [deliver(link, range(3)), answer()]);
    await gate.stop();
    connection.close();
    await once(connection, 'connection_close');
    expect([warnings.codes(), gate.stats().receivers]).toEqual([codes, 0]);
  });
});
