// The peer plays what RabbitMQ 4.3 does, since the brokers of `npm test` are older.
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { connect, heldHandler, range, rheas } from './libraries';
import { startQueuePeer } from './queue-peer';

describe.each(rheas)('$name', ({ rhea }) => {
  /** The handler has message 0, and the gate has 1 to 3. */
  async function busy(version = '4.3.5') {
    const peer = await startQueuePeer({ open: { properties: { product: 'RabbitMQ', version } } });
    const gate = createGate();
    const handler = heldHandler();
    const receiver = gate.openReceiver(await connect(rhea, peer), { source: 'q', credit_window: 5 });
    gate.consume(receiver, handler, { onError() {} });
    await gate.start();
    const link = await peer.credited();
    peer.publish(range(4));
    await expect.poll(() => gate.stats().kept).toBe(3);
    const takeBack = (first, last) =>
      link.wire.send({ type: 'disposition', role: 'sender', first, last, settled: false, state: { type: 'released' } });
    return { peer, gate, handler, takeBack };
  }

  test.each([
    ['4.3.5', 1],
    ['4.2.5', 0],
  ])('a shutdown on %s ends with %i detaches, and a start goes on', async (version, detaches) => {
    const { peer, gate, handler } = await busy(version);
    const ended = gate.shutdown();
    handler.calls[0].resolve();
    expect(await ended).toEqual({ returned: 3, delivered: 0, abandoned: 0 });
    expect(peer.received.ofType('detach')).toHaveLength(detaches);
    await gate.start();
    peer.publish([4]);
    await expect.poll(() => handler.bodies).toEqual([0, 4]);
  });

  test('buffered messages that the broker takes back are answered, and not handed over', async () => {
    const { peer, handler, takeBack } = await busy();
    takeBack(0, 2);
    await expect.poll(peer.outcomes).toEqual([1, 2].map((id) => [id, 'modified']));
    handler.calls[0].resolve();
    await expect.poll(() => handler.bodies).toEqual([0, 3]);
  });

  test.each(['before', 'after'])('a message that fails %s it is taken back is not tried again here', async (when) => {
    const { peer, gate, handler, takeBack } = await busy();
    if (when === 'before') {
      handler.calls[0].reject(new Error('down'));
      await expect.poll(() => handler.bodies).toEqual([0, 1]);
    }
    takeBack(0, 3);
    await expect.poll(() => gate.stats().kept).toBe(0);
    if (when === 'after') handler.calls[0].reject(new Error('down'));
    await expect.poll(peer.outcomes).toContainEqual([0, 'modified']);
    expect(gate.stats().kept).toBe(0);
  });
});
