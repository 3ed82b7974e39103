import { connect as connectSocket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { FrameLog } from '../src/wire/frame-log';
import { encodeFrame, FrameReader, protocolHeaders } from '../src/wire/frames';
import { range } from './numbers';
import { bodiesOf, encode, setUp } from './rhea-client';

/** A session written frame by frame, for what rhea cannot send. */
async function rawSession(incomingWindow = 100) {
  const { broker, client } = await setUp();
  const socket = connectSocket({ port: broker.port, host: '127.0.0.1', noDelay: true }).on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const log = new FrameLog();
  const reader = new FrameReader(512);
  socket.on('data', (chunk) => {
    for (const frame of reader.read(chunk)) log.record(frame, 0);
  });
  const send = (performative, payload?, channel = 0) => socket.write(encodeFrame(performative, channel, payload));
  const windows = { nextOutgoingId: 0, incomingWindow, outgoingWindow: 100 };
  socket.write(protocolHeaders.amqp);
  send({ type: 'open', containerId: 'raw', maxFrameSize: 512 });
  send({ type: 'begin', ...windows });
  let spareChannel = 0;
  return {
    broker,
    client,
    log,
    send,
    flow: (fields) => send({ type: 'flow', ...windows, ...fields }),
    attach: (role, fields?) =>
      send({
        type: 'attach',
        name: role,
        handle: 0,
        role,
        source: { type: 'source', address: 'q' },
        target: { type: 'target', address: 'q' },
        ...fields,
      }),
    /** Waits until the broker has answered all that was sent. */
    async roundTrip() {
      const channel = ++spareChannel;
      send({ type: 'begin', ...windows }, undefined, channel);
      await log.waitFor('begin', ({ remoteChannel }) => remoteChannel === channel);
    },
  };
}

test('transfers keep to the session window, and the end of a drain waits for them', async () => {
  const { client, log, attach, flow, roundTrip } = await rawSession(2);
  const body = 'x'.repeat(1000);
  await client.send('q', body, 'next');
  attach('receiver');
  flow({ handle: 0, linkCredit: 5, drain: true });
  await roundTrip();
  expect(log.ofType('transfer').map(({ more }) => more)).toEqual([true, true]);
  expect(log.ofType('flow')).toEqual([]);
  flow({ nextIncomingId: 2, incomingWindow: 1 });
  await roundTrip();
  expect([log.ofType('transfer').length, log.ofType('flow').length]).toEqual([3, 0]);
  expect(Buffer.concat(log.ofType('transfer').map(({ payload }) => payload)).includes(body)).toBe(true);
  flow({ nextIncomingId: 3, incomingWindow: 1 });
  expect(await log.waitFor('flow')).toMatchObject({ nextOutgoingId: 4, deliveryCount: 5, linkCredit: 0, drain: true });
});

test('echo is answered, and credit counts from the delivery count that the client gives', async () => {
  const { client, log, attach, flow, roundTrip } = await rawSession();
  await client.send('q', ...range(2));
  attach('receiver');
  attach('sender', { handle: 1, initialDeliveryCount: 7 });
  await roundTrip();
  log.clear();
  flow({ handle: 0, linkCredit: 5, echo: true });
  flow({ handle: 0, deliveryCount: 0, linkCredit: 3, echo: true });
  flow({ handle: 0, deliveryCount: 0, linkCredit: 0, echo: true });
  flow({ handle: 1, echo: true });
  flow({ echo: true });
  await roundTrip();
  expect(
    log.ofType('flow').map(({ handle, deliveryCount, linkCredit }) => [handle, deliveryCount, linkCredit]),
  ).toEqual([
    [0, 2, 3],
    [0, 2, 1],
    [0, 2, 0],
    [1, 7, 1000],
    [undefined, undefined, undefined],
  ]);
});

test('an aborted delivery is dropped, and delivery ids may wrap', async () => {
  const { client, log, attach, send, roundTrip } = await rawSession();
  const bytes = encode('whole');
  attach('sender');
  send({ type: 'transfer', handle: 0, deliveryId: 0xffffffff, more: true }, bytes.subarray(0, 3));
  send({ type: 'transfer', handle: 0, aborted: true });
  send({ type: 'transfer', handle: 0, deliveryId: 0, more: true }, bytes.subarray(0, 3));
  send({ type: 'transfer', handle: 0 }, bytes.subarray(3));
  await roundTrip();
  expect(log.ofType('disposition')).toMatchObject([{ first: 0, state: { type: 'accepted' } }]);
  expect(bodiesOf(await client.takeAll('q'))).toEqual(['whole']);
});

test('a disposition of every possible id settles the deliveries in it', async () => {
  const { broker, client, attach, flow, send, roundTrip } = await rawSession();
  await client.send('q', ...range(3));
  attach('receiver');
  flow({ handle: 0, linkCredit: 3 });
  send({
    type: 'disposition',
    role: 'receiver',
    first: 1,
    last: 0xffffffff,
    settled: true,
    state: { type: 'rejected' },
  });
  await roundTrip();
  expect(broker.depth('DLQ.q')).toBe(2);
});

test.each([
  ['link recovery', ({ attach }) => attach('sender', { unsettled: new Map([[Buffer.from('tag'), null]]) })],
  [
    'resumed deliveries',
    ({ attach, send }) => attach('sender') && send({ type: 'transfer', handle: 0, deliveryId: 0, resume: true }),
  ],
  [
    'transactional acquisition',
    ({ attach, flow }) => attach('receiver') && flow({ handle: 0, properties: { 'txn-id': Buffer.from('id') } }),
  ],
])('it says that it does not model %s', async (feature, ask) => {
  const session = await rawSession();
  ask(session);
  const { error } = await session.log.waitFor('detach');
  expect(error.description).toBe(`The test broker does not model ${feature}.`);
});
