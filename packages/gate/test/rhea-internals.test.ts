// These fail when rhea changes something that the gate relies on, or mends something that the gate works around.

import { once } from 'node:events';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { NEEDED_MEMBERS } from '../src/rhea-shapes';
import { connect, connectPromised, inbox, libraries, promiseRheas, range, rheas } from './libraries';
import { deliver, startPeer } from './peer';

describe.each(rheas)('$name', ({ rhea }) => {
  test('without the gate, the second of two settlements gets the outcome of the first', async () => {
    const peer = await startPeer();
    const got = inbox(({ message, delivery }) => message.body === 1 && settle(delivery));
    const settle = (second) => [got.contexts[0].delivery.accept(), second.release()];
    (await connect(rhea, peer)).open_receiver({ source: 'q', autoaccept: false }).on('message', got);
    deliver(await peer.credited(), range(2));
    await expect.poll(peer.outcomes).toEqual(range(2).map((id) => [id, 'accepted']));
  });

  test('with it, every sequence of three outcomes goes out as given, on every receiver of the session', async () => {
    const peer = await startPeer();
    const connection = await connect(rhea, peer);
    const got = inbox();
    connection.open_receiver({ source: 'ungated', autoaccept: false }).on('message', got);
    createGate().openReceiver(connection, 'gated');
    const settlers = { accepted: 'accept', released: 'release', rejected: 'reject', modified: 'modified' };
    const names = Object.keys(settlers);
    const wanted = range(64).flatMap((n) => [n & 3, (n >> 2) & 3, n >> 4].map((index) => names[index]));
    deliver(await peer.credited(), wanted);
    await expect.poll(() => got.bodies).toEqual(wanted);
    for (const { message, delivery } of got.contexts) {
      delivery[settlers[message.body]]();
      if (delivery.id % 3 === 2) await new Promise(setImmediate);
    }
    await expect.poll(peer.outcomes).toEqual([...wanted.entries()]);
  });

  test('accepts in a row still share a frame, and a handler can still overrule autoaccept', async () => {
    const peer = await startPeer();
    const gate = createGate({ deferPrefetchUntilStarted: false });
    const got = inbox(({ message, delivery }) => message.body === 10 && delivery.release());
    gate.openReceiver(await connect(rhea, peer), 'q').on('message', got);
    deliver(await peer.credited(), range(20));
    await expect.poll(() => gate.stats().kept).toBe(20);
    expect(peer.outcomes()).toEqual([]);
    await gate.start();
    await expect.poll(peer.outcomes).toEqual(range(20).map((id) => [id, id === 10 ? 'released' : 'accepted']));
    expect(peer.received.ofType('disposition')).toHaveLength(3);
  });

  test.each([
    ['shuts the window without the gate', (connection, options) => connection.open_receiver(options), 1],
    ['takes one place with it', (connection, options) => startedGate().openReceiver(connection, options), 2047],
  ])('one unsettled delivery before 2046 settled ones %s', async (_name, open, window) => {
    const peer = await startPeer();
    const got = inbox(({ message, delivery }) => message.body > 0 && delivery.accept());
    const receiver = open(await connect(rhea, peer), { source: 'q', autoaccept: false, credit_window: 4000 });
    receiver.on('message', got);
    deliver(await peer.credited(), range(2047));
    await expect.poll(() => peer.outcomes().length).toBe(2046);
    expect(receiver.session.incoming.window).toBe(window);
  });

  test("the window is found wherever it was set, and rhea's own top-ups end", async () => {
    const peer = await startPeer();
    const connection = await connect(rhea, peer, { credit_window: 7 });
    const gate = startedGate();
    gate.openReceiver(connection, 'inherited');
    const widened = connection.open_receiver({ source: 'widened', credit_window: 0 });
    widened.set_credit_window(9);
    gate.wrap(widened);
    gate.openReceiver(connection, { source: 'later', credit_window: 0 }).set_credit_window(11);
    await expect.poll(peer.flows).toEqual(['grant 7', 'grant 9', 'grant 11']);
  });

  test('no prototype is changed', async () => {
    const connection = await connect(rhea, await startPeer());
    const plain = connection.open_receiver('q');
    const { session } = plain;
    const snapshot = () =>
      [plain, Object.getPrototypeOf(plain), session, session.incoming, connection].map((object) =>
        Object.getOwnPropertyDescriptors(Object.getPrototypeOf(object)),
      );
    const before = snapshot();
    await once(createGate().openReceiver(connection, 'q'), 'receiver_open');
    expect(snapshot()).toEqual(before);
  });

  test('a receiver that lacks any needed member is refused by name, and left as it was', async () => {
    const receiver = (await connect(rhea, await startPeer())).open_receiver('q');
    const gate = createGate();
    for (const [path] of NEEDED_MEMBERS) {
      const names = path.split('.');
      const name = names.pop();
      const owner = names.reduce((object, next) => object[next], receiver);
      const kept = owner[name];
      owner[name] = undefined;
      const message = expect.stringMatching(`works with rhea 2 and 3.* receiver.${path}$`);
      expect(() => gate.wrap(receiver)).toThrow(expect.objectContaining({ code: 'UNSUPPORTED_RHEA', message }));
      owner[name] = kept;
    }
    await once(receiver, 'receiver_open');
    expect([gate.stats().receivers, receiver.credit]).toEqual([0, 1000]);
  });

  test('a receiver that cannot be gated is never attached', async () => {
    const peer = await startPeer();
    const connection = await connect(rhea, peer);
    const session = connection.create_session();
    session.each_link = undefined;
    session.begin();
    expect(() => createGate().openReceiver(session, 'ungateable')).toThrow('receiver.session.each_link');
    await once(connection.open_receiver('other'), 'receiver_open');
    expect(peer.received.ofType('attach').map(({ source }) => source.address)).toEqual(['other']);
  });
});

describe.each(promiseRheas)('$name', ({ library }) => {
  test('the receiver, its options, its session and its contexts are those of the library', async () => {
    const peer = await startPeer();
    const connection = await connectPromised(library, peer);
    const session = await connection.createSession();
    const onMessage = inbox();
    const options = Object.freeze({ source: 'q', credit_window: 3, session, onMessage, onError() {} });
    const receiver = await startedGate().createReceiver(connection, options);
    expect(receiver).toBeInstanceOf(library.Receiver);
    expect(receiver.linkOptions).toBe(options);
    deliver(await peer.credited(), ['a']);
    await expect.poll(() => onMessage.bodies).toEqual(['a']);
    const [context] = onMessage.contexts;
    for (const [name, value] of Object.entries({ receiver, session, connection })) expect(context[name]).toBe(value);
  });

  test("the library's own refusal passes through", async () => {
    const connection = await connectPromised(library, await startPeer());
    const gate = createGate();
    await expect(gate.createReceiver(connection, { source: 'q', onMessage() {} })).rejects.toThrow("both 'onMessage'");
    expect(gate.stats().receivers).toBe(0);
  });
});

test.each(libraries)('$name: the gate adds no listener, and a closed receiver leaves it', async (library) => {
  const peer = await startPeer();
  async function listenersOver(gate) {
    const connection = await library.connect(peer);
    const receiver = await library.open(gate, connection, { source: 'q' }, inbox());
    const link = receiver._link ?? receiver;
    const count = () =>
      [link, link.session, link.session.observers, link.connection].map((emitter) =>
        emitter.eventNames().map((name) => [name, emitter.listenerCount(name)]),
      );
    const open = count();
    await library.close(receiver);
    return [open, count()];
  }
  const gate = startedGate();
  expect(await listenersOver(gate)).toEqual(await listenersOver(undefined));
  expect(gate.stats().receivers).toBe(0);
});

function startedGate() {
  const gate = createGate();
  gate.start();
  return gate;
}
