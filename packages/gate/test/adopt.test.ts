import { once } from 'node:events';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, connectPromised, inbox, libraries, promiseRheas, rheas } from './libraries';
import { startPeer } from './peer';
import { catchWarnings } from './warnings';

const CONTROL_SOURCES = [
  '/management',
  '$cbs',
  'orders/$management',
  'activemq.management',
  { dynamic: true, capabilities: ['rabbitmq:volatile-queue'] },
];
const refusal = (text) => expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(text) });
const opened = (receivers) => Promise.all(receivers.map((receiver) => once(receiver, 'receiver_open')));

describe.each(libraries)('$name', (library) => {
  test.each(['connection', 'session'])('a %s has its old receivers drained and its new ones held', async (kind) => {
    const peer = await startPeer();
    const connection = await library.connect(peer);
    const parent = kind === 'session' ? await library.session(connection) : connection;
    await library.open(undefined, parent, { source: 'old', credit_window: 3 }, inbox());
    await peer.credited();
    const gate = createGate();
    gate.adopt(parent);
    await library.open(undefined, parent, { source: 'new', credit_window: 4 }, inbox());
    await gate.stop();
    expect(peer.flows()).toEqual(['grant 3', 'drain 3']);
    await gate.start();
    await expect.poll(() => peer.flows().slice(2)).toEqual(['grant 3', 'grant 4']);
  });
});

// Each version of rhea-promise has its own rhea, and `import * as` puts a module under `default`.
const modules = promiseRheas.flatMap(({ name, library }, index) => [
  [`${name}: its rhea module`, library, { default: rheas[index].rhea }],
  [`${name}: its own module`, library, library],
  [`${name}: its own imported module`, library, { ...library, default: library }],
]);

test.each(modules)('%s covers connections and containers made later', async (_name, library, adopted) => {
  const peer = await startPeer();
  const gate = createGate();
  onTestFinished(gate.adopt(adopted));
  function InContainer(options) {
    return new library.Container().createConnection(options);
  }
  for (const maker of [library, { Connection: InContainer }]) {
    await (await connectPromised(maker, peer)).createReceiver({ source: 'q' });
  }
  await gate.stop();
  expect([gate.stats().receivers, peer.flows()]).toEqual([2, []]);
});

describe.each(rheas)('$name', ({ rhea }) => {
  test("a container's older connection is taken over at the first event that reaches the container", async () => {
    const peer = await startPeer();
    const connection = await connect(rhea, peer);
    const receiver = connection.open_receiver('q');
    const gate = createGate();
    gate.adopt(connection.container);
    await opened([receiver]);
    await gate.stop();
    expect([gate.stats().receivers, peer.flows()]).toEqual([1, []]);
  });

  test('management, token and reply links are left out', async () => {
    const peer = await startPeer();
    const connection = await connect(rhea, peer);
    const gate = createGate();
    gate.adopt(connection);
    const sources = [...CONTROL_SOURCES, { dynamic: true }, 'management', 'orders'];
    await opened(sources.map((source) => connection.open_receiver({ source })));
    await expect.poll(() => peer.flows().length).toBe(6);
    expect(gate.stats().receivers).toBe(2);
  });

  test('a filter chooses among all but the management and token links, and one that throws warns', async () => {
    const warnings = catchWarnings();
    const connection = await connect(rhea, await startPeer());
    const gate = createGate();
    const seen = [];
    const filter = (found) => seen.push(found) && (found.name === 'c' ? JSON.parse('{') : found.reply);
    gate.adopt(connection, { filter });
    const sources = { a: 'orders', b: { dynamic: true }, c: 'audit', d: '$cbs' };
    await opened(Object.entries(sources).map(([name, source]) => connection.open_receiver({ name, source })));
    expect(seen).toEqual([
      { name: 'a', address: 'orders', reply: false },
      { name: 'b', address: '', reply: true },
      { name: 'c', address: 'audit', reply: false },
    ]);
    expect([gate.stats().receivers, warnings.codes()]).toEqual([1, ['RHEA_JMS_NOT_ADOPTED']]);
  });

  test.each(CONTROL_SOURCES)('gating %j by hand is refused, and nothing is attached', async (source) => {
    const peer = await startPeer();
    const connection = await connect(rhea, peer);
    const gate = createGate();
    expect(() => gate.openReceiver(connection, { source })).toThrow(refusal('cannot be gated'));
    const plain = connection.open_receiver({ source });
    expect(() => gate.wrap(plain)).toThrow(refusal('cannot be gated'));
    await expect.poll(peer.flows).toEqual(['grant 1000']);
    expect(peer.received.ofType('attach')).toHaveLength(1);
  });

  test('it changes no prototype, and undoing it leaves every parent as it was', async () => {
    const peer = await startPeer();
    const before = await connect(rhea, peer);
    const prototypes = () =>
      [rhea, before, before.create_session()].map((it) => Object.getOwnPropertyDescriptors(Object.getPrototypeOf(it)));
    const [original, members] = [prototypes(), Reflect.ownKeys(rhea)];
    const gate = createGate();
    const undo = gate.adopt(rhea);
    onTestFinished(undo);
    const connection = await connect(rhea, peer);
    const gated = connection.open_receiver('gated');
    expect(prototypes()).toEqual(original);
    undo();
    expect(Reflect.ownKeys(rhea)).toEqual(members);
    expect([Object.hasOwn(connection, 'create_session'), Object.hasOwn(gated.session, 'open_receiver')]).toEqual([
      false,
      false,
    ]);
    await opened([gated, connection.open_receiver({ source: 'free', credit_window: 7 })]);
    await expect.poll(peer.flows).toEqual(['grant 7']);
  });

  test('two gates share a connection, and either can be undone first', async () => {
    const connection = await connect(rhea, await startPeer());
    const gates = [createGate(), createGate()];
    const [undo] = gates.map((gate, index) =>
      gate.adopt(connection, { filter: ({ address }) => address === `q${index}` }),
    );
    const openBoth = () => opened(['q0', 'q1'].map((source) => connection.open_receiver(source)));
    await openBoth();
    undo();
    await openBoth();
    expect(gates.map((gate) => gate.stats().receivers)).toEqual([1, 2]);
  });

  test('the receivers of a rhea listener in the same process are left alone', async () => {
    const gate = createGate();
    onTestFinished(gate.adopt(rhea));
    const container = rhea.create_container().on('disconnected', () => {});
    const server = container.listen({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    (await connect(rhea, server.address())).open_sender('q').send({ body: 'hello' });
    server.close();
    expect((await once(container, 'message'))[0].message.body).toBe('hello');
  });

  test("a connection's open_receiver can be pointed at the gate", async () => {
    const connection = await connect(rhea, await startPeer());
    const gate = createGate();
    connection.open_receiver = (options) => gate.openReceiver(connection, options);
    await opened([connection.open_receiver('q')]);
    expect(gate.stats().receivers).toBe(1);
  });
});

test.each(promiseRheas)(
  "$name: a connection's or session's createReceiver can be pointed at the gate",
  async (each) => {
    const connection = await connectPromised(each.library, await startPeer());
    const gate = createGate();
    for (const parent of [connection, await connection.createSession()]) {
      parent.createReceiver = (options) => gate.createReceiver(parent, options);
      await parent.createReceiver({ source: 'q' });
    }
    expect(gate.stats().receivers).toBe(2);
  },
);

test('wrong arguments are named', async () => {
  const [{ library }] = promiseRheas;
  const connection = await connectPromised(library, await startPeer());
  const gate = createGate();
  const receiver = await connection.createReceiver({ source: 'q' });
  expect(() => gate.adopt(undefined)).toThrow(refusal('gate.adopt needs the module, a container'));
  expect(() => gate.adopt({ ...library })).toThrow(refusal('give it the rhea module'));
  expect(() => gate.adopt(receiver)).toThrow(refusal('not an instance of Receiver'));
  expect(() => gate.adopt(connection, { filter: 'q' })).toThrow('"filter" of gate.adopt() must be a function');
  await expect(gate.createReceiver(connection, { source: '$cbs' })).rejects.toEqual(refusal('cannot be gated'));
  expect(() => gate.consume(receiver)).toThrow(refusal('needs a function'));
  expect(() => gate.consume(receiver, inbox(), { concurrency: 0 })).toThrow(
    '"concurrency" of gate.consume() must be a whole number',
  );
  gate.consume(receiver, inbox());
  expect(() => gate.consume(receiver, inbox())).toThrow(refusal('already being consumed'));
  expect(() => createGate({ maxUnsettled: 0 })).toThrow('"maxUnsettled" of createGate() must be a whole number from 1');
  await expect(gate.shutdown({ timeout: 5 })).rejects.toThrow('Unknown option "timeout"');
});
