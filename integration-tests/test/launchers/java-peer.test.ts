import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import rhea from 'rhea';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  artemis,
  canLaunch,
  connectPlain,
  type JavaConnection,
  type JavaDestination,
  type JavaMessage,
  type JavaPeer,
  launchJavaPeer,
  newPlainQueue,
  present,
  terminus,
} from '../../src/kit';

describe.each(canLaunch('javaPeer') ? present(artemis) : [])('the Java peer on $kind', (broker) => {
  let peer: JavaPeer;
  let java: JavaConnection;
  beforeAll(async () => {
    peer = await launchJavaPeer();
    java = await peer.connect(broker);
  });
  afterAll(() => peer.stop());

  const newDestination = async (): Promise<JavaDestination> => ({ kind: 'queue', name: await newPlainQueue(broker) });
  const receiveOnRhea = async ({ name }: JavaDestination) => {
    const [{ message }] = await once(
      (await connectPlain(broker)).open_receiver({ source: terminus(broker, name) }),
      'message',
    );
    return message;
  };
  const properties = {
    flag: { boolean: true },
    tiny: { byte: -128 },
    small: { short: -32768 },
    whole: { int: 2 ** 31 - 1 },
    huge: { long: 2n ** 63n - 1n },
    rough: { float: Math.fround(0.1) },
    fine: { double: 1e-320 },
    zero: { double: -0 },
    nan: { double: Number.NaN },
    words: { string: 'ünï\n\u2028😀' },
    nothing: null,
  };
  const values = { ...properties, letter: { char: 'é' }, blob: { bytes: Buffer.from([0, 255]) } };

  test.each([
    ['empty', null, 0],
    ['object', { long: 7n }, 1],
    ['map', values, 2],
    ['bytes', Buffer.from([0, 1, 255]), 3],
    ['bytes', Buffer.alloc(0), 3],
    ['stream', Object.values(values), 4],
    ['text', 'héllo 😀', 5],
    ['text', '', 5],
    ['text', null, 5],
  ])('sends and receives a body of kind %s, and every property type (%#)', async (kind, body, typeOnWire) => {
    const queue = await newDestination();
    await java.send(queue, { kind, body, properties } as JavaMessage);
    await java.send(queue, { kind, body } as JavaMessage);
    const received = await java.receive(queue);
    expect([received?.kind, received?.body, received?.properties]).toEqual([kind, body, properties]);
    expect((await receiveOnRhea(queue)).message_annotations['x-opt-jms-msg-type']).toBe(typeOnWire);
  });

  test('sends and receives every header', async () => {
    const destination = await newDestination();
    const group = { JMSXGroupID: { string: 'g' }, JMSXGroupSeq: { int: 3 } };
    const headers = {
      type: 'order',
      correlationId: 'c',
      replyTo: { kind: 'topic', name: 'r' } as const,
      persistent: false,
      priority: 8,
    };
    const times = { timeToLiveMs: 60_000, deliveryDelayMs: 10 };
    const sent = await java.send(destination, { kind: 'empty', ...headers, ...times, properties: group });
    expect(sent).toMatchObject({
      ...headers,
      destination,
      expiration: sent.timestamp + 60_000,
      deliveryTime: sent.timestamp + 10,
    });
    expect(await java.receive(destination)).toMatchObject({
      ...sent,
      properties: group,
      redelivered: false,
      deliveryCount: 1,
    });

    await java.send(destination, { kind: 'empty', disableMessageId: true, disableTimestamp: true });
    expect(await java.receive(destination)).toMatchObject({
      messageId: null,
      timestamp: 0,
      persistent: true,
      priority: 4,
    });
  });

  test.each([
    ['DEFAULT', /^ID:[\w-]+:\d/],
    ['UUID', /^ID:AMQP_UUID:/],
    ['UUID_STRING', /^ID:AMQP_NO_PREFIX:/],
    ['PREFIXED_UUID_STRING', /^ID:[\w-]{36}$/],
  ] as const)('makes message ids of type %s', async (messageIdType, form) => {
    const queue = await newDestination();
    const { messageId } = await (await peer.connect(broker, { messageIdType })).send(queue, { kind: 'empty' });
    expect(messageId).toMatch(form);
    expect(await java.receive(queue)).toMatchObject({ messageId });
  });

  test.each([
    ['ID:AMQP_ULONG:7', 7],
    ['ID:AMQP_UUID:00000000-0000-0000-0000-000000000000', Buffer.alloc(16)],
    ['ID:AMQP_BINARY:01FF', Buffer.from([1, 255])],
    [Buffer.from([2]), Buffer.from([2])],
  ])('sends the correlation id %s in its own type', async (correlationId, onWire) => {
    const queue = await newDestination();
    await java.send(queue, { kind: 'empty', correlationId });
    expect((await receiveOnRhea(queue)).correlation_id).toEqual(onWire);
  });

  test('shows what rhea sent, and names a type that JMS lacks', async () => {
    const queue = await newDestination();
    const sender = (await connectPlain(broker)).open_sender({ target: terminus(broker, queue.name) });
    await once(sender, 'sendable');
    const application_properties = { signed: rhea.types.wrap_short(7), unsigned: rhea.types.wrap_uint(7) };
    sender.send({ body: 'hi', message_id: 9, application_properties });
    expect(await java.receive(queue)).toMatchObject({
      kind: 'text',
      body: 'hi',
      messageId: 'ID:AMQP_ULONG:9',
      properties: { signed: { short: 7 }, unsigned: { other: 'UnsignedInteger 7' } },
    });
    expect(await java.receive(queue, { timeoutMs: 1 })).toBeNull();
  });

  test.each([false, true])('shares a subscription with rhea (durable: %s)', async (durable) => {
    const topic: JavaDestination = { kind: 'topic', name: `launchers.${randomUUID()}` };
    const name = randomUUID();
    const consumer = await java.createConsumer(topic, { subscription: { name, shared: true, durable } });
    const lifetime = durable ? { durable: 2, expiry_policy: 'never' } : { expiry_policy: 'link-detach' };
    const receiver = (await connectPlain(broker)).open_receiver({
      name: `${name}|${durable ? 'global' : 'global-volatile1'}`,
      source: { address: topic.name, capabilities: ['topic', 'shared', 'global'], ...lifetime },
      credit_window: 0,
    });
    await once(receiver, 'receiver_open');
    for (const body of ['first', 'second']) await java.send(topic, { kind: 'text', body });
    expect((await consumer.receive())?.body).toBe('first');
    receiver.add_credit(1);
    expect((await once(receiver, 'message'))[0].message.body).toBe('second');

    receiver.close();
    await once(receiver, 'receiver_close');
    await consumer.close();
    if (durable) await java.unsubscribe(name);
    await expect(java.unsubscribe(name)).rejects.toThrow('InvalidDestinationException');
  });

  test('keeps a durable subscription with a selector', async () => {
    const topic: JavaDestination = { kind: 'topic', name: `launchers.${randomUUID()}` };
    const named = await peer.connect(broker, { clientId: randomUUID() });
    const options = { subscription: { name: 'kept' }, selector: 'n = 2' };
    await (await named.createConsumer(topic, options)).close();
    for (const int of [1, 2]) await java.send(topic, { kind: 'empty', properties: { n: { int } } });
    const consumer = await named.createConsumer(topic, options);
    expect((await consumer.receive())?.properties).toEqual({ n: { int: 2 } });
    await consumer.close();
    await named.unsubscribe('kept');
  });

  test('answers requests from rhea and from itself', async () => {
    const queue = await newDestination();
    const responder = await java.respond(queue);
    const connection = await connectPlain(broker);
    const replies = connection.open_receiver({ source: { address: '', dynamic: true } });
    const requests = connection.open_sender({ target: terminus(broker, queue.name) });
    await Promise.all([once(replies, 'receiver_open'), once(requests, 'sendable')]);
    requests.send({ body: 'ping', correlation_id: 'c1', reply_to: replies.source.address });
    const [{ message }] = await once(replies, 'message');
    expect(message).toMatchObject({
      body: 'ping',
      correlation_id: 'c1',
      application_properties: { answeredBy: 'java' },
    });

    const { request, reply } = await java.request(queue, { kind: 'map', body: values });
    expect(reply).toMatchObject({ body: values, correlationId: request.messageId });
    expect(request.replyTo).toMatchObject({ kind: 'queue', temporary: true });
    await responder.close();
  });

  test('a Java exception rejects the call, as does a stopped peer', async () => {
    const other = await launchJavaPeer();
    onTestFinished(other.stop);
    await expect(other.connect(broker, { account: { username: 'test', password: 'wrong' } })).rejects.toThrow(
      'Security',
    );
    await other.stop();
    await expect(other.connect(broker)).rejects.toThrow('has exited');
  });
});
