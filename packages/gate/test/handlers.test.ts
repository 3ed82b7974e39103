import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { connect, connectPromised, heldHandler, inbox, libraries, promiseRheas, range, rheas } from './libraries';
import { RABBITMQ } from './peer';
import { startQueuePeer } from './queue-peer';
import { catchWarnings } from './warnings';

const [{ rhea }] = rheas;
const accepted = (ids) => ids.map((id) => [id, 'accepted']);

async function started() {
  const [peer, gate] = [await startQueuePeer(RABBITMQ), createGate()];
  await gate.start();
  return { peer, gate };
}

describe.each(libraries)("$name, with rhea's default autoaccept", (library) => {
  async function receiving(handler, count) {
    const { peer, gate } = await started();
    await library.open(gate, await library.connect(peer), { source: 'q' }, handler);
    peer.publish(range(count));
    await expect.poll(() => handler.bodies).toEqual(range(count));
    return { peer, gate };
  }

  test('a message is accepted when its promise resolves, and a shutdown waits for that', async () => {
    const handler = heldHandler();
    const { peer, gate } = await receiving(handler, 20);
    let ended = false;
    const shutdown = gate.shutdown().finally(() => (ended = true));
    for (const { resolve } of handler.calls.slice(1)) resolve();
    await expect.poll(peer.outcomes).toEqual(accepted(range(19, 1)));
    expect(ended).toBe(false);
    handler.calls[0].resolve();
    expect(await shutdown).toMatchObject({ abandoned: 0, returned: 0 });
    await expect.poll(() => peer.outcomes().at(-1)).toEqual([0, 'accepted']);
  });

  test('a shutdown that runs out of time counts the unfinished, and has accepted none', async () => {
    const { peer, gate } = await receiving(heldHandler(), 20);
    expect(await gate.shutdown({ timeoutMs: 0 })).toMatchObject({ abandoned: 20 });
    expect(peer.outcomes()).toEqual([]);
  });

  test('a handler that returns no promise is accepted at once, even if it closes its receiver', async () => {
    const { peer } = await receiving(
      inbox(({ receiver }) => void receiver.close()),
      1,
    );
    await expect.poll(() => peer.received.ofType('detach').length).toBe(1);
    expect(peer.outcomes()).toEqual(accepted([0]));
  });
});

const failure = new Error('no');
const ways = {
  throws: () => {
    throw failure;
  },
  rejects: () => Promise.reject(failure),
};

describe.each(libraries)('$name', (library) => {
  const styles = [{ autoaccept: true }, { autoaccept: false }, { autoaccept: false, consumed: true }];

  test.each(styles.flatMap((style) => Object.keys(ways).map((way) => ({ ...style, way }))))(
    'a handler that $way gets its message again, and others pass (autoaccept: $autoaccept, consume: $consumed)',
    async ({ autoaccept, consumed, way }) => {
      const warnings = catchWarnings();
      const { peer, gate } = await started();
      const bodies = [];
      const handler = ({ message, delivery }) => {
        if (bodies.push(message.body) === 1) return ways[way]();
        if (!autoaccept) delivery.accept();
      };
      const receiver = await library.open(gate, await library.connect(peer), { source: 'q', autoaccept }, handler);
      if (consumed) gate.consume(receiver, () => {});
      peer.publish(range(3));
      await expect.poll(peer.outcomes).toEqual(accepted([1, 2, 0]));
      expect([bodies, peer.connections.length]).toEqual([[0, 1, 2, 0], 1]);
      expect(warnings.codes()).toEqual(['RHEA_JMS_HANDLER_FAILED']);
    },
  );

  test('without autoaccept, a shutdown waits for the promise and for the outcome', async () => {
    const { peer, gate } = await started();
    const handler = heldHandler();
    await library.open(gate, await library.connect(peer), { source: 'q', autoaccept: false }, handler);
    peer.publish(range(3));
    await expect.poll(() => handler.bodies).toEqual(range(3));
    const [settled, resolved, neither] = handler.calls;
    settled.context.delivery.accept();
    resolved.resolve();
    expect(await gate.shutdown({ timeoutMs: 0 })).toMatchObject({ abandoned: 3 });
    expect(peer.outcomes()).toEqual(accepted([0]));
    for (const { resolve } of [settled, neither]) resolve();
    for (const { context } of [resolved, neither]) context.delivery.accept();
    expect(await gate.shutdown()).toMatchObject({ abandoned: 0 });
  });
});

test('a promise that rejects gives a warning, and its message is handed over again', async () => {
  const warnings = catchWarnings();
  const { peer, gate } = await started();
  const handler = heldHandler();
  gate.openReceiver(await connect(rhea, peer), { source: 'q' }).on('message', handler);
  peer.publish([0]);
  await expect.poll(() => handler.bodies).toEqual([0]);
  handler.calls[0].reject(new Error('no', { cause: new Error('https://app:hunter2@api/pay?key=hunter2') }));
  await expect.poll(() => handler.bodies).toEqual([0, 0]);
  expect([peer.outcomes(), warnings.codes()]).toEqual([[], ['RHEA_JMS_HANDLER_FAILED']]);
  expect(warnings[0].message).toContain('"no; caused by: https://api/pay"');
  handler.calls[1].resolve();
  await expect.poll(peer.outcomes).toEqual(accepted([0]));
});

test.each(['session', 'connection', 'container'])(
  'a handler on the %s of an adopted receiver is awaited',
  async (on) => {
    const { peer, gate } = await started();
    const connection = await connect(rhea, peer);
    gate.adopt(connection);
    const { session } = connection.open_receiver('q');
    const handler = heldHandler();
    ({ session, connection, container: connection.container })[on].on('message', handler);
    peer.publish(range(2));
    await expect.poll(() => handler.bodies).toEqual([0, 1]);
    handler.calls[1].resolve();
    await expect.poll(peer.outcomes).toEqual(accepted([1]));
  },
);

test.each(promiseRheas)('$name: the handler of a wrapped receiver is awaited', async ({ library }) => {
  const { peer, gate } = await started();
  const connection = await connectPromised(library, peer);
  const handler = heldHandler();
  gate.wrap(await connection.createReceiver({ source: 'q' })).on('message', handler);
  peer.publish(range(2));
  await expect.poll(() => handler.bodies).toEqual([0, 1]);
  handler.calls[1].resolve();
  await expect.poll(peer.outcomes).toEqual(accepted([1]));
});

test("every handler must resolve, and a handler's own outcome stands", async () => {
  const { peer, gate } = await started();
  const [first, second] = [heldHandler(), heldHandler()];
  gate
    .openReceiver(await connect(rhea, peer), { source: 'q' })
    .on('message', first)
    .on('message', second);
  peer.publish(range(3));
  await expect.poll(() => second.bodies).toEqual(range(3));
  first.calls[1].context.delivery.reject();
  for (const { resolve } of [...first.calls, ...second.calls.slice(1)]) resolve();
  await expect.poll(peer.outcomes).toEqual([[1, 'rejected'], ...accepted([2])]);
});

test.each(libraries)('$name: a message that comes before its handler is added is not lost', async (library) => {
  const warnings = catchWarnings();
  const { peer, gate } = await started();
  const handler = inbox();
  const receiver = await library.open(gate, await library.connect(peer), { source: 'q' }, handler);
  receiver.removeAllListeners('message');
  peer.publish(range(2));
  await expect.poll(warnings.codes).toEqual(['RHEA_JMS_HANDLER_FAILED']);
  expect([warnings[0].message, peer.outcomes()]).toEqual([expect.stringContaining('has no'), []]);
  receiver.on('message', handler);
  await expect.poll(peer.outcomes).toEqual(accepted([0, 1]));
  expect(handler.bodies).toEqual([0, 1]);
});

test('a failure gives no extra credit to a handler that has made up for it', async () => {
  catchWarnings();
  const { peer, gate } = await started();
  const receiver = gate.openReceiver(await connect(rhea, peer), { source: 'q', credit_window: 0 });
  const handler = inbox(({ message }) => {
    if (message.body > 0) return;
    setImmediate(() => receiver.add_credit(1));
    ways.throws();
  });
  receiver.on('message', handler).add_credit(1);
  peer.publish(range(2));
  await expect.poll(() => gate.stats().kept).toBe(1);
  await new Promise(setImmediate);
  expect([handler.bodies, receiver.credit]).toEqual([[0, 1], 0]);
});

test('failed messages leave their room under maxUnsettled to the others', async () => {
  catchWarnings();
  const [peer, gate] = [await startQueuePeer(RABBITMQ), createGate({ maxUnsettled: 2 })];
  const handler = ({ message }) => (message.body < 2 ? ways.throws() : undefined);
  gate.openReceiver(await connect(rhea, peer), { source: 'q' }).on('message', handler);
  await gate.start();
  peer.publish(range(5));
  await expect.poll(peer.outcomes).toEqual(accepted([2, 3, 4]));
});

test('unfinished handlers do not stall their session', async () => {
  const { peer, gate } = await started();
  const handler = heldHandler();
  gate.openReceiver(await connect(rhea, peer), { source: 'q' }).on('message', handler);
  peer.publish(range(3000));
  await expect.poll(() => gate.stats().kept).toBeGreaterThan(0);
  expect([handler.bodies.length, gate.stats().unsettled]).toEqual([1000, 1000]);
  handler.calls[0].resolve();
  await expect.poll(() => handler.bodies.length).toBe(1001);
});
