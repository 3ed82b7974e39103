import {
  byte,
  char,
  type Destination,
  double,
  float,
  IllegalStateError,
  int,
  long,
  type MessageOptions,
  queue,
  short,
  streamBody,
} from 'rhea-jms';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  artemis,
  canLaunch,
  type JavaConnection,
  type JavaMessage,
  type JavaPeer,
  type JavaValue,
  launchJavaPeer,
  newTopic,
  next,
  open,
  range,
  sendAll,
  uniqueName,
} from '../../src/kit';

const HOUR_MS = 3_600_000;

/** A value as Node sends it, as Java has it, and as Node reads it if that differs from the first. */
type Value = [sent: unknown, inJava: JavaValue, read?: unknown];

const propertyValues: Record<string, Value> = {
  yes: [true, { boolean: true }],
  no: [false, { boolean: false }],
  aByte: [byte(-128), { byte: -128 }, -128],
  aShort: [short(-32768), { short: -32768 }, -32768],
  anInt: [int(7), { int: 7 }, 7],
  positive: [200, { int: 200 }],
  negative: [-5, { int: -5 }],
  pastInt: [2 ** 31, { long: 2n ** 31n }],
  smallLong: [long(7), { long: 7n }, 7],
  hugeLong: [2n ** 63n - 1n, { long: 2n ** 63n - 1n }],
  aFloat: [float(0.1), { float: Math.fround(0.1) }, Math.fround(0.1)],
  fraction: [1.5, { double: 1.5 }],
  wholeDouble: [double(1), { double: 1 }, 1],
  negativeZero: [-0, { double: -0 }],
  notANumber: [Number.NaN, { double: Number.NaN }],
  text: ['größe 注文 😀', { string: 'größe 注文 😀' }],
  blank: ['', { string: '' }],
  nothing: [null, null],
};
const bodyValues: Record<string, Value> = {
  ...propertyValues,
  letter: [char('é'), { char: 'é' }, 'é'],
  blob: [Buffer.of(0, 255), { bytes: Buffer.of(0, 255) }],
};

function sidesOf(values: Record<string, Value>) {
  const side = <Side>(pick: (value: Value) => Side) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, pick(value)]));
  return {
    sent: side(([sent]) => sent as never),
    inJava: side(([, inJava]) => inJava),
    read: side(([sent, , read = sent]) => read),
  };
}

const properties = sidesOf(propertyValues);
const items = sidesOf(bodyValues);
const mapOf = (record: object) => new Map(Object.entries(record));
const large = Buffer.alloc(300_000, 'many frames');

/** Bodies that both sides can make. Each has the same kind on both. */
const bodies: [title: string, sent: unknown, inJava: JavaMessage, read?: unknown][] = [
  ['text', 'héllo 注文 😀', { kind: 'text', body: 'héllo 注文 😀' }],
  ['empty text', '', { kind: 'text', body: '' }],
  ['large text', large.toString(), { kind: 'text', body: large.toString() }],
  ['bytes', Buffer.of(0, 1, 255), { kind: 'bytes', body: Buffer.of(0, 1, 255) }],
  ['no bytes', Buffer.alloc(0), { kind: 'bytes', body: Buffer.alloc(0) }],
  ['large bytes', large, { kind: 'bytes', body: large }],
  ['a map', mapOf(items.sent), { kind: 'map', body: items.inJava }, mapOf(items.read)],
  ['an empty map', new Map(), { kind: 'map', body: {} }],
  [
    'a stream',
    streamBody(Object.values(items.sent)),
    { kind: 'stream', body: Object.values(items.inJava) },
    Object.values(items.read),
  ],
  ['an empty stream', streamBody([]), { kind: 'stream', body: [] }, []],
  ['no body', null, { kind: 'empty', body: null }],
];

const idForms = [
  'ID:own',
  'ID:AMQP_UUID:00112233-4455-6677-8899-aabbccddeeff',
  'ID:AMQP_ULONG:18446744073709551615',
  'ID:AMQP_BINARY:01FF',
  'ID:AMQP_STRING:ID:AMQP_ULONG:7',
];

describe.each(artemis && canLaunch('javaPeer') ? [artemis] : [])('Qpid JMS, through Artemis', (broker) => {
  let peer: JavaPeer;
  let java: JavaConnection;
  beforeAll(async () => {
    peer = await launchJavaPeer();
    java = await peer.connect(broker);
  });
  afterAll(() => peer.stop());

  async function connectJava(options: Parameters<JavaPeer['connect']>[1]) {
    const connection = await peer.connect(broker, options);
    onTestFinished(connection.close);
    return connection;
  }

  async function setUp(options = {}) {
    const [there, here, node] = [queue(uniqueName()), queue(uniqueName()), await open(broker, options)];
    const consumer = await node.createConsumer(here);
    return {
      node,
      there,
      here,
      toJava: (body: unknown, sendOptions?: MessageOptions) =>
        node.send(there, body, sendOptions).then(() => java.receive(there)),
      fromJava: (message: JavaMessage, sender = java) => sender.send(here, message).then(() => next(consumer)),
      consumer,
    };
  }

  describe('bodies', () => {
    test.each(bodies)('%s goes both ways, and is forwarded as it was', async (_, sent, inJava, read = sent) => {
      const { toJava, fromJava } = await setUp();
      const message = await fromJava(inJava);
      expect([message.kind, message.body]).toEqual([inJava.kind, read]);
      for (const seen of [await toJava(sent), await toJava(message)])
        expect({ kind: seen?.kind, body: seen?.body }).toEqual(inJava);
    });

    test('JSON reaches Java as text, or as bytes if it is sent so', async () => {
      const [{ toJava, fromJava }, json] = [await setUp(), '{"größe":[1,null,"😀"]}'];
      const labelled = { contentType: 'application/json' };
      expect(await toJava(JSON.parse(json))).toMatchObject({ kind: 'text', body: json });
      expect(await toJava(json, labelled)).toMatchObject({ kind: 'text', body: json });
      expect(await toJava(Buffer.from(json), labelled)).toMatchObject({ kind: 'bytes', body: Buffer.from(json) });
      expect((await fromJava({ kind: 'bytes', body: Buffer.from(json) })).text()).toBe(json);
    });

    test('a TextMessage with no text stays one', async () => {
      const { toJava, fromJava } = await setUp();
      const message = await fromJava({ kind: 'text', body: null });
      for (const seen of [message, await toJava(message)]) expect(seen).toMatchObject({ kind: 'text', body: null });
    });

    test('a serialised object is bytes here, and an object again when it is forwarded', async () => {
      const { toJava, fromJava } = await setUp();
      const message = await fromJava({ kind: 'object', body: { long: 7n } });
      expect([message.kind, message.bytes().toString('hex', 0, 2)]).toEqual(['bytes', 'aced']);
      expect(await toJava(message)).toMatchObject({ kind: 'object', body: { long: 7n } });
    });

    test.each([
      [7, { int: 7 }],
      [7n, { long: 7n }],
      [true, { boolean: true }],
    ])('the bare value %s is an ObjectMessage', async (value, body) => {
      expect(await (await setUp()).toJava(value)).toMatchObject({ kind: 'object', body });
    });
  });

  describe('properties', () => {
    test('each type goes both ways, and is forwarded as it was', async () => {
      const { toJava, fromJava } = await setUp();
      const message = await fromJava({ kind: 'empty', properties: properties.inJava });
      expect({ ...message.properties }).toEqual(properties.read);
      for (const seen of [await toJava(null, { properties: properties.sent }), await toJava(message)])
        expect(seen?.properties).toEqual(properties.inJava);
    });

    test("Java's numeric selector matches them", async () => {
      const { node, there } = await setUp();
      await node.send(there, 'other', { properties: { ...properties.sent, positive: 201 } });
      await node.send(there, 'wanted', { properties: properties.sent });
      const selector = 'positive = 200 AND negative < 0 AND pastInt > 2147483647 AND fraction * wholeDouble = 1.5';
      expect((await (await java.createConsumer(there, { selector })).receive())?.body).toBe('wanted');
    });

    test.each(['auto', 'bigint'])('longs read exactly with longs: %j, and reach Java again', async (longs) => {
      const { toJava, fromJava } = await setUp({ longs });
      const exact = [1n, -1n, 2n ** 53n + 1n, -(2n ** 63n), 2n ** 63n - 1n];
      const sent = Object.fromEntries(exact.map((value, at) => [`long${at}`, { long: value }]));
      const message = await fromJava({ kind: 'map', body: sent, properties: sent });
      for (const record of [message.properties, Object.fromEntries(message.body as Map<string, unknown>)]) {
        expect(Object.keys(sent).map((name) => record[name])).toEqual(
          longs === 'bigint' ? exact : [1, -1, ...exact.slice(2)],
        );
      }
      expect(await toJava(message)).toMatchObject({ body: sent, properties: sent });
    });
  });

  describe('headers', () => {
    const defaults = { persistent: true, priority: 4, expiration: 0, redelivered: false, deliveryCount: 1 };
    const chosen = { persistent: false, priority: 8, type: 'order', correlationId: 'c ü' };
    const times = { timeToLiveMs: HOUR_MS, deliveryDelayMs: 10 };
    const group = { groupId: 'g', groupSequence: 3 };
    const groupInJava = { JMSXGroupID: { string: 'g' }, JMSXGroupSeq: { int: 3 } };

    test('Java reads each one that Node sets, and the defaults', async () => {
      const { node, there } = await setUp();
      const plain = await node.send(there, 'a');
      const unset = { type: null, correlationId: null, replyTo: null };
      expect(await java.receive(there)).toMatchObject({ ...plain, ...defaults, ...unset, destination: named(there) });
      const full = await node.send(there, 'a', { ...chosen, ...times, ...group });
      const seen = await java.receive(there);
      expect(seen).toMatchObject({ ...full, ...chosen, destination: named(there) });
      expect(seen?.properties).toEqual(groupInJava);
    });

    test('Node reads each one that Java sets, and the defaults', async () => {
      const { here, consumer, fromJava } = await setUp();
      const { replyTo, ...sent } = await java.send(here, {
        kind: 'empty',
        ...chosen,
        ...times,
        properties: groupInJava,
      });
      expect(await next(consumer)).toMatchObject({ ...sent, ...chosen, ...group, replyTo: undefined });
      expect(await fromJava({ kind: 'empty', disableMessageId: true, disableTimestamp: true })).toMatchObject({
        ...defaults,
        messageId: undefined,
        timestamp: 0,
      });
    });

    test('the sequence -1, which ends a group, goes both ways', async () => {
      const { toJava, fromJava } = await setUp();
      const last = { ...groupInJava, JMSXGroupSeq: { int: -1 } };
      expect((await toJava('a', { ...group, groupSequence: -1 }))?.properties).toEqual(last);
      expect((await fromJava({ kind: 'empty', properties: last })).groupSequence).toBe(-1);
    });

    test('a reply-to keeps its kind both ways', async () => {
      const { node, toJava, fromJava } = await setUp();
      const temporary = [await node.createTemporaryQueue(), await node.createTemporaryTopic()];
      for (const replyTo of [queue(uniqueName()), newTopic(), ...temporary]) {
        expect((await toJava('a', { replyTo }))?.replyTo).toEqual(named(replyTo));
        expect((await fromJava({ kind: 'empty', replyTo })).replyTo).toEqual(named(replyTo));
      }
    });

    test("Java counts Node's failed delivery", async () => {
      const { here, consumer, fromJava } = await setUp({ acknowledge: 'individual', prefetch: 0 });
      await (await fromJava({ kind: 'empty' })).retry();
      await consumer.close();
      expect(await java.receive(here)).toMatchObject({ redelivered: true, deliveryCount: 2 });
    });
  });

  describe('ids', () => {
    test.each(['DEFAULT', 'UUID', 'UUID_STRING', 'PREFIXED_UUID_STRING'] as const)(
      "Java's id of type %s reads the same here, and correlates a reply as Java's own would",
      async (messageIdType) => {
        const { here, consumer, toJava, fromJava } = await setUp();
        const { messageId } = await (await connectJava({ messageIdType })).send(here, { kind: 'empty' });
        expect((await next(consumer)).messageId).toBe(messageId);
        const correlationId = messageId as string;
        const ofJava = await fromJava({ kind: 'empty', correlationId });
        expect((await toJava('a', { correlationId }))?.correlationId).toBe(ofJava.correlationId);
      },
    );

    test.each([...idForms, 'plain'])('the id %s means the same on both sides', async (id) => {
      const { toJava, fromJava } = await setUp();
      const messageId = id === 'plain' ? 'ID:AMQP_NO_PREFIX:plain' : id;
      expect(await toJava('a', { messageId: id, correlationId: id })).toMatchObject({ messageId, correlationId: id });
      expect((await fromJava({ kind: 'empty', correlationId: id })).correlationId).toBe(id);
    });

    test('a correlation id of bytes reads as hex', async () => {
      const message = await (await setUp()).fromJava({ kind: 'empty', correlationId: Buffer.of(1, 255) });
      expect(message.correlationId).toBe('ID:AMQP_BINARY:01FF');
    });
  });

  describe('topics', () => {
    test('each side publishes to the other', async () => {
      const [news, node] = [newTopic(), await open(broker)];
      const [here, there] = [await node.createConsumer(news, { noLocal: true }), await java.createConsumer(news)];
      await node.send(news, 'from Node');
      await java.send(news, { kind: 'text', body: 'from Java' });
      expect(await there.receive()).toMatchObject({ body: 'from Node', destination: named(news) });
      expect(await next(here)).toMatchObject({ body: 'from Java', destination: news });
    });

    test.each([
      ['createSharedConsumer', false],
      ['createSharedDurableConsumer', true],
    ] as const)('%s shares one subscription with Java', async (create, durable) => {
      const [news, name, node] = [newTopic(), uniqueName(), await open(broker, { prefetch: 0 })];
      const selector = 'skip IS NULL';
      const there = await java.createConsumer(news, { selector, subscription: { name, shared: true, durable } });
      const here = await node[create](news, name, { selector });
      await node.send(news, 'skipped', { properties: { skip: true } });
      await sendAll(node, news, range(6).map(String));
      const taken: unknown[] = [];
      for (const _ of range(3)) taken.push((await there.receive())?.body, (await next(here)).body);
      expect(taken).toEqual(range(6).map(String));

      await here.close();
      if (durable) await expect(node.unsubscribe(name)).rejects.toThrow(IllegalStateError);
      await node.send(news, 'for Java alone');
      expect((await there.receive())?.body).toBe('for Java alone');
      await there.close();
      if (durable) await node.unsubscribe(name);
      await expect(java.unsubscribe(name)).rejects.toThrow('InvalidDestinationException');
    });

    test.each([
      ['createDurableConsumer', false],
      ['createSharedDurableConsumer', true],
    ] as const)("%s takes over Java's subscription and backlog, and hands them back", async (create, shared) => {
      const [news, clientId] = [newTopic(), uniqueName()];
      const options = { subscription: { name: 'billing', shared, durable: true } };
      const before = await connectJava({ clientId });
      await before.createConsumer(news, options);
      await before.close();
      for (const body of ['first', 'second']) await java.send(news, { kind: 'text', body });

      const node = await open(broker, { clientId });
      expect((await next(await node[create](news, 'billing'))).body).toBe('first');
      await node.close();

      const after = await (await connectJava({ clientId })).createConsumer(news, options);
      expect(await after.receive()).toMatchObject({ body: 'second', redelivered: false });
    });
  });

  describe('request and reply', () => {
    test("Java answers Node's requests", async () => {
      const { node, there } = await setUp();
      onTestFinished((await java.respond(there)).close);
      const requestor = await node.createRequestor(there);
      const replies = await Promise.all(range(20).map((n) => requestor.request(new Map([['n', n]]))));
      expect(replies.map(({ body, properties }) => [body, properties.answeredBy])).toEqual(
        range(20).map((n) => [new Map([['n', n]]), 'java']),
      );
    });

    test.each([
      ['DEFAULT', undefined],
      ['UUID', undefined],
      ['DEFAULT', 'order 7'],
    ] as const)("Node answers Java's request, with a %s id and the correlation id %s", async (messageIdType, given) => {
      const { node, here, consumer } = await setUp();
      consumer.setMessageListener((request) => node.reply(request, request.text().toUpperCase()));
      const requester = await connectJava({ messageIdType });
      const { request, reply } = await requester.request(here, { kind: 'text', body: 'ping', correlationId: given });
      expect(reply).toMatchObject({
        body: 'PING',
        correlationId: given ?? request.messageId,
        destination: request.replyTo,
      });
    });
  });
});

/** A destination as either side reads it from a message. */
function named({ kind, name, temporary }: Destination) {
  return { kind, name, temporary };
}
