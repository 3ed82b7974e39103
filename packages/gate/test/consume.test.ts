import { once } from 'node:events';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { delayAfter } from '../src/handlers';
import { connect, connectPromised, heldHandler, inbox, promiseRheas, range, rheas } from './libraries';
import { deliver, RABBITMQ, startPeer } from './peer';
import { startQueuePeer } from './queue-peer';
import { catchWarnings } from './warnings';

const [{ rhea }] = rheas;

async function consuming(handler, options?, { linkOptions, gateOptions } = {}) {
  const peer = await startQueuePeer(RABBITMQ);
  const connection = await connect(rhea, peer, { reconnect: true, initial_reconnect_delay: 1 });
  const gate = createGate(gateOptions);
  const receiver = gate.consume(connection.open_receiver({ source: 'q', ...linkOptions }), handler, options);
  await gate.start();
  await peer.credited();
  return { peer, gate, receiver };
}

function fail() {
  throw new Error('the database is down');
}

test('no more handlers run, and no more is fetched, than the concurrency; each is accepted when it resolves', async () => {
  const handler = heldHandler();
  const { peer, gate } = await consuming(handler, { concurrency: 3 });
  peer.publish(range(10));
  await expect.poll(() => handler.bodies).toEqual(range(3));
  expect([peer.queue.length, peer.outcomes(), gate.stats().unsettled]).toEqual([7, [], 3]);
  handler.calls[1].resolve();
  await expect.poll(() => handler.bodies).toEqual(range(4));
  expect([peer.queue.length, peer.outcomes()]).toEqual([6, [[1, 'accepted']]]);
});

test('a credit_window fetches ahead, and the concurrency still holds', async () => {
  const handler = heldHandler();
  const { peer, gate } = await consuming(handler, undefined, { linkOptions: { credit_window: 5 } });
  peer.publish(range(10));
  await expect.poll(() => gate.stats().kept).toBe(4);
  expect([handler.bodies, peer.queue.length]).toEqual([[0], 5]);
});

test.each(promiseRheas)("$name: the contexts are the library's, and its default window is not used", async (each) => {
  const peer = await startQueuePeer();
  const connection = await connectPromised(each.library, peer);
  const gate = createGate();
  await gate.start();
  const handler = heldHandler();
  const receiver = gate.consume(await gate.createReceiver(connection, { source: 'q' }), handler, { concurrency: 2 });
  peer.publish(range(5));
  await expect.poll(() => handler.bodies).toEqual([0, 1]);
  expect(peer.flows()).toEqual(['grant 2']);
  expect(handler.calls[0].context.receiver).toBe(receiver);
});

test("the handler's own outcome stands, whether it resolves or throws", async () => {
  const handler = ({ message, delivery }) => [delivery.reject(), message.body === 1 && fail()];
  const { peer, gate } = await consuming(handler, { onError() {} });
  peer.publish(range(2));
  await expect.poll(() => peer.outcomes().length).toBe(2);
  await gate.shutdown();
  expect(peer.outcomes()).toEqual(range(2).map((id) => [id, 'rejected']));
});

test('a message that fails lets healthy ones pass, and is tried again here until it succeeds', async () => {
  const errors = [];
  const onError = (error, { message }) => errors.push([error.message, message.body]);
  const got = inbox(() => got.bodies.length === 1 && fail());
  const { peer } = await consuming(got, { onError }, { gateOptions: { maxUnsettled: 1 } });
  peer.publish(range(2));
  await expect.poll(peer.outcomes).toEqual([
    [1, 'accepted'],
    [0, 'accepted'],
  ]);
  expect([got.bodies, errors]).toEqual([[0, 1, 0], [['the database is down', 0]]]);
});

test('a message that keeps failing is never reported to the broker as failed', async () => {
  const got = inbox(fail);
  const { peer, gate } = await consuming(got, { onError() {} }, { gateOptions: { prefetchedOnStop: 'keep' } });
  peer.publish(['poison']);
  for (const attempts of range(25, 1)) {
    await expect.poll(() => got.bodies.length, { interval: 1 }).toBeGreaterThanOrEqual(attempts);
    // A stop ends the message's wait.
    await gate.stop();
    await gate.start();
  }
  expect(peer.outcomes()).toEqual([]);
  expect(await gate.shutdown()).toEqual({ returned: 1, delivered: 0, abandoned: 0 });
  await expect.poll(peer.outcomes).toEqual([[0, 'modified']]);
});

test("an async onError can leave the message to the broker's own limit", async () => {
  const got = inbox(fail);
  const onError = (_error, { delivery }) => Promise.resolve().then(() => delivery.modified({ delivery_failed: true }));
  const { peer, gate } = await consuming(got, { onError });
  peer.publish([0]);
  await expect.poll(peer.outcomes).toEqual([[0, 'failed']]);
  expect(await gate.shutdown()).toEqual({ returned: 0, delivered: 0, abandoned: 0 });
  expect(got.bodies).toEqual([0]);
});

test('a stop gives failed messages back at once and uncounted, after the credit is gone', async () => {
  const errors = [];
  const { peer, gate } = await consuming(fail, { onError: (error) => errors.push(error) });
  (await peer.link()).deliver(rhea.message.encode({ body: 0, delivery_count: 9 }));
  await expect.poll(() => errors.length).toBe(1);
  await gate.stop();
  await gate.idle({ timeoutMs: 10_000 });
  await expect.poll(peer.outcomes).toEqual([[0, 'modified']]);
  expect(peer.received.frames.slice(-2)).toMatchObject([{ type: 'flow', drain: true }, { type: 'disposition' }]);
});

test('the wait doubles with each failure of a message', () => {
  expect(range(8, 1).map(delayAfter)).toEqual([500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
});

test('a presettled message that fails is tried again here', async () => {
  const got = inbox(() => got.bodies.length === 1 && fail());
  const { peer } = await consuming(got, { onError() {} }, { linkOptions: { snd_settle_mode: 1 } });
  peer.publish(['only copy']);
  await expect.poll(() => got.bodies).toEqual(['only copy', 'only copy']);
});

test('a presettled message is not given up, however often it fails', async () => {
  const got = inbox(fail);
  const { peer, gate } = await consuming(got, { onError() {} }, { linkOptions: { snd_settle_mode: 1 } });
  peer.publish(['only copy']);
  for (const attempts of range(15, 1)) {
    await expect.poll(() => got.bodies.length).toBeGreaterThanOrEqual(attempts);
    // A stop ends the message's wait.
    await gate.stop();
    expect(gate.stats().kept).toBe(1);
    await gate.start();
  }
});

test('a handler whose link was lost keeps its place, and settles nothing on the new link', async () => {
  const handler = heldHandler();
  const { peer, receiver } = await consuming(handler, { concurrency: 2 });
  peer.publish([0]);
  await expect.poll(() => handler.bodies).toEqual([0]);
  peer.cut();
  await once(receiver, 'receiver_open');
  peer.publish(range(3, 1));
  await expect.poll(() => handler.bodies).toEqual([0, 1]);
  expect(peer.queue).toEqual([2, 3]);
  handler.calls[0].resolve();
  await expect.poll(() => handler.bodies).toEqual([0, 1, 2]);
  expect(peer.outcomes()).toEqual([]);
});

describe('a process warning, once on a connection', () => {
  test.each([
    ['a handler throws and there is no onError', undefined, 'has no onError: "the database is down"'],
    ['onError throws', async () => Promise.reject(new Error('no\nlogger')), 'failed: "no\\nlogger"'],
  ])('when %s', async (_name, onError, text) => {
    const warnings = catchWarnings();
    const got = inbox(fail);
    const { peer } = await consuming(got, { onError });
    peer.publish(range(3));
    await expect.poll(() => got.bodies.length).toBe(3);
    expect(warnings.codes()).toEqual(['RHEA_JMS_HANDLER_FAILED']);
    expect(warnings[0].message).toContain(text);
  });

  test('when the application adds credit under consume', async () => {
    const warnings = catchWarnings();
    const { peer } = await consuming(({ receiver }) => receiver.add_credit(100));
    peer.publish(range(3));
    await expect.poll(() => peer.outcomes().length).toBe(3);
    expect([warnings.codes(), new Set(peer.flows())]).toEqual([['RHEA_JMS_CREDIT_IGNORED'], new Set(['grant 1'])]);
  });

  test('when a drain times out and no call waits for it', async () => {
    const warnings = catchWarnings();
    const peer = await startPeer();
    const connection = await connect(rhea, peer);
    const [heard, unheard] = [connection.open_receiver('a'), connection.open_receiver('b')];
    await expect.poll(() => peer.flows().length).toBe(2);
    peer.withhold('flow');
    const gate = createGate({ drainTimeoutMs: 20 });
    gate.wrap(heard);
    await expect(gate.stop()).rejects.toMatchObject({ code: 'TIMEOUT' });
    expect(warnings.codes()).toEqual([]);
    gate.wrap(unheard);
    await expect.poll(warnings.codes).toEqual(['RHEA_JMS_TIMEOUT']);
    expect(warnings[0].message).toContain('the drain of "b"');
  });
});

describe('maxUnsettled', () => {
  test('bounds what a handler has and what is fetched, whatever the window', async () => {
    const peer = await startQueuePeer();
    const gate = createGate({ maxUnsettled: 3 });
    const got = inbox();
    gate.openReceiver(await connect(rhea, peer), { source: 'q', autoaccept: false }).on('message', got);
    await gate.start();
    peer.publish(range(10));
    await expect.poll(() => got.bodies).toEqual(range(3));
    expect(peer.queue.length).toBe(7);
    got.contexts[1].delivery.accept();
    await expect.poll(() => got.bodies).toEqual(range(4));
    expect([peer.queue.length, gate.stats()]).toEqual([6, { receivers: 1, credit: 0, kept: 0, unsettled: 3 }]);
  });

  test('holds under a higher concurrency, and the messages that wait for room leave the event loop free', async () => {
    const handler = heldHandler();
    const { peer, gate } = await consuming(handler, { concurrency: 5 }, { gateOptions: { maxUnsettled: 2 } });
    peer.publish(range(2));
    await expect.poll(() => handler.bodies).toEqual(range(2));
    const other = gate.consume((await connect(rhea, peer)).open_receiver('other'), handler);
    await expect.poll(peer.flows).toEqual(['grant 2', 'grant 1']);
    peer.publish([2]);
    await expect.poll(gate.stats).toMatchObject({ kept: 1, unsettled: 2 });
    handler.calls[0].resolve();
    await expect.poll(() => handler.calls[2]?.context.receiver).toBe(other);
  });

  test('is shared by all receivers, which take turns', async () => {
    const peer = await startPeer();
    const connection = await connect(rhea, peer);
    const gate = createGate({ maxUnsettled: 2 });
    const got = inbox();
    const names = ['a', 'b', 'c'];
    for (const source of names) gate.openReceiver(connection, { source, autoaccept: false }).on('message', got);
    await gate.start();
    await expect.poll(() => peer.flows().length).toBe(3);
    for (const name of names) deliver(await peer.link(({ source }) => source.address === name), [name, name]);
    await expect.poll(gate.stats).toMatchObject({ kept: 4, unsettled: 2 });
    for (const index of range(4)) {
      got.contexts[index].delivery.accept();
      await expect.poll(() => got.bodies.length).toBe(index + 3);
    }
    expect(got.bodies.join('')).toBe('aabcbc');
  });
});
