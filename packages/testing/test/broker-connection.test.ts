import { ConfigurationError, ConnectionError, InvalidDestinationError } from '@rhea-jms/client/message/errors';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, test } from 'vitest';
import { encodeFrame, FrameReader, protocolHeaders } from '../src/wire/frames';
import { connect, countsOf, dial, event, exchangeBytes, setUp, startBroker } from './rhea-client';

const framesIn = (bytes) => [...new FrameReader(Infinity).read(bytes)];
const open = encodeFrame({ type: 'open', containerId: 'raw' });
const begin = encodeFrame({ type: 'begin', nextOutgoingId: 0, incomingWindow: 10, outgoingWindow: 10 });

describe('starting and closing', () => {
  test('it names itself and its capabilities', async () => {
    const { broker, client } = await setUp();
    expect(broker.url).toBe(`amqp://127.0.0.1:${broker.port}`);
    expect(client.connection.properties).toEqual({ product: 'rhea-jms-test-broker' });
    expect(client.connection.offered_capabilities).toEqual([
      'sole-connection-for-container',
      'ANONYMOUS-RELAY',
      'SHARED-SUBS',
      'DELAYED_DELIVERY',
      'rhea-jms:qualified-subscriptions',
      'rhea-jms:management',
    ]);
    expect(await client.close()).toBeUndefined();
  });

  test('closing tells clients why and frees the port', async () => {
    const { broker, client } = await setUp();
    await broker[Symbol.asyncDispose]();
    await client.ended;
    expect(client.connection.error.condition).toBe('amqp:connection:forced');
    expect((await startBroker({ port: broker.port })).port).toBe(broker.port);
  });

  test('a port in use is named', async () => {
    const { port } = await startBroker();
    const error = await startTestBroker({ port }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConnectionError);
    expect(error.message).toContain(`${port}: EADDRINUSE`);
  });

  test.each([
    [{ autocreate: false }, /Did you mean "autoCreate"/],
    [{ port: '5672' }, /"port"/],
    [{ users: { ann: 1 } }, /maps user names to passwords/],
    [null, /must be an object/],
  ])('the options %j are refused', async (options, message) => {
    await expect(startTestBroker(options)).rejects.toThrow(message);
  });

  test('reading a queue that is missing, or is not a name, throws', async () => {
    const broker = await startBroker();
    expect(() => broker.depth('ordrs')).toThrow(InvalidDestinationError);
    expect(() => broker.consumerCount('ordrs')).toThrow(/no queue "ordrs"/);
    expect(() => broker.createQueue({ name: 'orders' })).toThrow(ConfigurationError);
  });

  test('dropConnections cuts with no close frame, and what was unsettled comes back counted', async () => {
    const { broker, client } = await setUp();
    await client.send('q', 'a', 'b', 'c');
    await (await client.receiver('q', { credit: 2 })).received(2);
    broker.dropConnections();
    expect([broker.depth('q'), broker.consumerCount('q')]).toEqual([3, 0]);
    await client.ended;
    expect(client.connection.remote.close).toBeUndefined();
    expect(countsOf(await (await connect(broker)).takeAll('q'))).toEqual([
      ['a', 1],
      ['b', 1],
      ['c', 0],
    ]);
  });
});

describe('logging in', () => {
  const users = { ann: 'sécret' };

  test.each([
    ['no SASL', undefined, {}],
    ['ANONYMOUS', undefined, { username: 'anyone' }],
    ['any PLAIN login', undefined, { username: 'anyone', password: 'anything' }],
    ['a listed user', { ann: 'secret' }, { username: 'ann', password: 'secret' }],
  ])('%s is admitted', async (_, users, login) => {
    const client = await connect(await startBroker({ users }), login);
    expect(client.connection.is_open()).toBe(true);
  });

  test.each([
    ['ann', 'wrong'],
    ['constructor', 'secret'],
  ])('%s with %s is refused', async (username, password) => {
    const { error } = await dial(await startBroker({ users }), { username, password }).ended;
    expect(error.condition).toBe('amqp:unauthorized-access');
  });

  test.each([
    ['PLAIN', '\0ann\0sécret', 0],
    ['PLAIN', 'ann', 1],
    ['ANONYMOUS', '', 1],
    ['EXTERNAL', '', 1],
  ])('with users, %s and %j give the code %i', async (mechanism, response, code) => {
    const init = encodeFrame({ type: 'sasl-init', mechanism, initialResponse: Buffer.from(response) });
    const answer = await exchangeBytes(await startBroker({ users }), protocolHeaders.sasl, init, protocolHeaders.sasl);
    expect(framesIn(answer).slice(1, 3)).toMatchObject([{ mechanisms: ['PLAIN'] }, { type: 'sasl-outcome', code }]);
  });

  test('with users, SASL cannot be left out', async () => {
    expect(await exchangeBytes(await startBroker({ users }), protocolHeaders.amqp, open)).toEqual(protocolHeaders.sasl);
  });

  test('a sole connection keeps its container id until it closes', async () => {
    const broker = await startBroker();
    const sole = { container_id: 'app', desired_capabilities: ['sole-connection-for-container'] };
    const first = await connect(broker, sole);
    for (const options of [sole, { container_id: 'app' }]) {
      const { connection, ended } = dial(broker, options);
      await ended;
      expect(connection.properties['amqp:connection-establishment-failed']).toBe(true);
      expect(connection.error.condition).toBe('amqp:invalid-field');
      expect(connection.error.info).toEqual({ 'invalid-field': 'container-id' });
    }
    await first.send('q', 'unharmed');
    await first.close();
    await (await connect(broker, sole)).send('q', 'free again');
  });
});

describe('idle time-outs', () => {
  test('it sends heartbeats, and takes them as a sign of life', async () => {
    const broker = await startBroker({ idleTimeoutMs: 1000 });
    const client = await connect(broker, { idle_time_out: 400 });
    expect(client.connection.idle_time_out).toBe(500);
    for (let beats = 0; beats < 7; beats++) {
      expect(
        framesIn(Buffer.concat([protocolHeaders.amqp, await event(client.connection.socket, 'data')]))[1].type,
      ).toBe('heartbeat');
    }
    await client.send('q', 'alive');
  });

  test('it closes a silent connection', async () => {
    const answer = await exchangeBytes(await startBroker({ idleTimeoutMs: 200 }), protocolHeaders.amqp, open);
    expect(framesIn(answer).at(-1).error.condition).toBe('amqp:resource-limit-exceeded');
  });
});

describe('bad input', () => {
  const attach = encodeFrame({ type: 'attach', name: 'n', handle: 0, role: 'sender', target: { type: 'target' } });

  test('another protocol is answered with the AMQP header', async () => {
    expect(await exchangeBytes(await startBroker(), Buffer.from('GET / HTTP/1.1\r\n\r\n'))).toEqual(
      protocolHeaders.amqp,
    );
  });

  test.each([
    ['a frame of no size', [open, Buffer.alloc(8)], 'amqp:connection:framing-error'],
    ['a frame past the limit', [open, Buffer.from('7fffffff02000000', 'hex')], 'amqp:connection:framing-error'],
    ['an unknown performative', [open, Buffer.from('0000000c0200000000539945', 'hex')], 'amqp:decode-error'],
    ['an open with no container id', [Buffer.from('0000000c0200000000531045', 'hex')], 'amqp:decode-error'],
    ['a tiny frame size', [encodeFrame({ type: 'open', containerId: 'c', maxFrameSize: 8 })], 'amqp:invalid-field'],
    ['a begin before the open', [begin], 'amqp:illegal-state'],
    ['a second open', [open, open], 'amqp:illegal-state'],
    ['an attach with no session', [open, attach], 'amqp:illegal-state'],
    ['a handle used twice', [open, begin, attach, attach], 'amqp:session:handle-in-use'],
    ['an unknown handle', [open, begin, encodeFrame({ type: 'detach', handle: 9 })], 'amqp:session:unattached-handle'],
  ])('%s closes that connection alone', async (_, parts, condition) => {
    const { broker, client } = await setUp();
    const frames = framesIn(await exchangeBytes(broker, protocolHeaders.amqp, ...parts));
    expect(frames[1].type).toBe('open');
    expect(frames.at(-1)).toMatchObject({ type: 'close', error: { condition } });
    await client.send('q', 'still here');
  });
});
