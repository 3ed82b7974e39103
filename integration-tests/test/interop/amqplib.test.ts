import { gunzipSync, gzipSync } from 'node:zlib';
import { type ConsumeMessage, connect as connectAmqplib, type Options } from 'amqplib';
import { exchange, prepareSend, queue, short, topic } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import { next, open, present, rabbitmq, startedReader, uniqueName } from '../../src/kit';

describe.each(present(rabbitmq))('amqplib on RabbitMQ', (broker) => {
  async function setUp(queueArguments = {}) {
    const connection = await connectAmqplib(broker.url, { noDelay: true });
    onTestFinished(() => connection.close());
    const [channel, name] = [await connection.createConfirmChannel(), uniqueName()];
    await channel.assertQueue(name, { arguments: queueArguments });
    onTestFinished(() => broker.admin.deleteQueue(name));
    const publish = (body: string | Buffer, options?: Options.Publish, to = ['', name]) => {
      channel.publish(to[0], to[1], Buffer.from(body), options);
      return channel.waitForConfirms();
    };
    const get = (from = name) => channel.get(from, { noAck: true }) as Promise<ConsumeMessage>;
    return { channel, name, publish, get, session: await open(broker) };
  }

  const typed = (type: string, value: unknown) => ({ '!': type, value });
  const headerTypes = [
    ['string', 'é', 'é'],
    ['boolean', true, true],
    ['void', null, null],
    ['byte', typed('int8', -1), -1],
    ['ubyte', typed('uint8', 200), 200],
    ['short', typed('int16', -300), -300],
    ['ushort', typed('uint16', 60_000), 60_000],
    ['int', typed('int32', -70_000), -70_000],
    ['uint', typed('uint32', 4e9), 4e9],
    ['long', typed('int64', 2 ** 40), 2 ** 40],
    ['float', typed('float', 0.5), 0.5],
    ['double', 1.25, 1.25],
    ['timestamp', typed('timestamp', 1_700_000_000), new Date(1_700_000_000_000)],
    ['bytes', Buffer.from('ab'), Buffer.from('ab')],
  ] as const;

  test('every property arrives in its place', async () => {
    const { name, publish, session } = await setUp();
    await publish('a,b', {
      contentType: 'text/csv',
      contentEncoding: 'utf-8',
      persistent: true,
      priority: 200,
      correlationId: 'c',
      replyTo: 'answers',
      expiration: 60_000,
      messageId: 'm',
      timestamp: 1_700_000_000,
      type: 'created',
      userId: 'test',
      appId: 'shop',
      CC: ['other'],
    });
    const message = await next(await session.createConsumer(queue(name)));
    expect(message).toMatchObject({
      body: 'a,b',
      contentType: 'text/csv',
      contentEncoding: 'utf-8',
      persistent: true,
      priority: 200,
      correlationId: 'c',
      replyTo: queue('answers'),
      messageId: 'ID:AMQP_NO_PREFIX:m',
      timestamp: 1_700_000_000_000,
      type: 'created',
      userId: 'test',
      groupId: 'shop',
      destination: queue(name),
      annotations: { 'x-cc': ['other'], 'x-routing-key': name },
    });
    expect(message.properties).toEqual({});
    expect(message.expiration).toBeGreaterThan(Date.now());
  });

  test('every property is sent in its place', async () => {
    const { name, get, session } = await setUp();
    const { timestamp } = await session.send(queue(name, { format: 'text' }), 'héllo', {
      contentEncoding: 'utf-8',
      priority: 200,
      correlationId: 'c',
      replyTo: queue('answers'),
      timeToLiveMs: 60_000,
      messageId: 'm',
      type: 'created',
      userId: 'test',
      groupId: 'shop',
      annotations: { 'x-note': 'n' },
    });
    const { content, properties } = await get();
    expect(String(content)).toBe('héllo');
    expect(properties).toMatchObject({
      contentType: 'text/plain',
      contentEncoding: 'utf-8',
      deliveryMode: 2,
      priority: 200,
      correlationId: 'c',
      replyTo: 'answers',
      expiration: '60000',
      messageId: 'm',
      timestamp: Math.floor(timestamp / 1000),
      type: 'created',
      userId: 'test',
      appId: 'shop',
      headers: { 'x-note': 'n' },
    });
  });

  test.each(['', 'x-'])('a header of every type named "%s…" is a property, and can be sent back', async (prefix) => {
    const { name, publish, get, session } = await setUp();
    const column = (at: 1 | 2) => Object.fromEntries(headerTypes.map((row) => [prefix + row[0], row[at]]));
    const compound = { [`${prefix}table`]: { a: 1 }, [`${prefix}array`]: [1, 'b'] };
    await publish('', { headers: { ...column(1), ...compound } });
    const consumer = await session.createConsumer(queue(name));
    const message = await next(consumer);
    await consumer.close();
    // RabbitMQ drops the other tables and arrays.
    const kept = prefix ? { 'x-table': new Map([['a', 1]]), 'x-array': [1, 'b'] } : {};
    expect(message.properties).toEqual({ ...column(2), ...kept });

    await session.send(queue(name), message);
    await session.send(queue(name), message, { keepHeaders: true });
    await session.send(queue(name), message.body, { properties: message.properties });
    await session.sendPrepared((await prepareSend(queue(name), message)).bytes);
    const changed = { [`${prefix}timestamp`]: typed('timestamp', 1_700_000_000), [`${prefix}bytes`]: 'ab' };
    for (let copy = 0; copy < 4; copy++)
      expect((await get()).properties.headers).toMatchObject({ ...column(2), ...changed, ...(prefix && compound) });
  });

  test('a forward that keeps its headers keeps the type, and can change or remove an x- header', async () => {
    const [{ name, publish, session }, out] = [await setUp(), await setUp()];
    await publish('a', { type: 'created', headers: { 'x-tenant': 'a', 'x-token': 't' } });
    const message = await next(await session.createConsumer(queue(name)));
    const properties = { 'x-tenant': short(2), 'x-token': undefined };
    await session.send(queue(out.name), message, { keepHeaders: true, properties });
    const { type, headers } = (await out.get()).properties;
    expect([type, headers?.['x-tenant'], headers?.['x-token']]).toEqual(['created', 2, undefined]);
  });

  test('a selector sees the type and x- headers, and a wildcard consumer the key that was published to', async () => {
    const [{ publish, session }, root] = [await setUp(), uniqueName()];
    const selector = `JMSType = 'created' AND "x-tenant" = 'a'`;
    const consumer = await session.createConsumer(topic(`${root}.#`, { wildcard: true }), { selector });
    for (const tenant of ['b', 'a'])
      await publish(tenant, { type: 'created', headers: { 'x-tenant': tenant } }, ['amq.topic', `${root}.shipped`]);
    const message = await next(consumer);
    expect([message.text(), message.destination]).toEqual(['a', topic(`${root}.shipped`)]);
  });

  test("a queue's consumer sees the exchange and key, and a dead letter's record is no property", async () => {
    const dead = await setUp();
    const { name, channel, publish } = await setUp({
      'x-dead-letter-exchange': '',
      'x-dead-letter-routing-key': dead.name,
    });
    await channel.bindQueue(name, 'amq.direct', name);
    await publish('a', { headers: { 'x-tenant': 'a' } }, ['amq.direct', name]);
    const message = await next((await startedReader(broker, queue(name), { acknowledge: 'individual' })).consumer);
    expect(message.destination).toEqual(exchange('amq.direct', name));
    await message.reject();
    const letter = await next(await dead.session.createConsumer(queue(dead.name)));
    expect([letter.properties, letter.deadLetter?.reason]).toEqual([{ 'x-tenant': 'a' }, 'rejected']);
  });

  test("JSON with no label, or compressed, is read and written under the format 'json'", async () => {
    const { name, publish, get, session } = await setUp();
    const orders = queue(name, { format: 'json' });
    await session.send(orders, { id: 1 }, { contentEncoding: 'gzip' });
    expect(String(gunzipSync((await get()).content))).toBe('{"id":1}');
    await publish('{"id":2}');
    await publish(gzipSync('{"id":3}'), { contentEncoding: 'gzip' });
    const consumer = await session.createConsumer(orders);
    expect([(await next(consumer)).body, (await next(consumer)).body]).toEqual([{ id: 2 }, { id: 3 }]);
  });

  test('a request is answered in plain text, and with null once its caller has gone', async () => {
    const { name, channel, publish, get, session } = await setUp();
    const { queue: replyTo } = await channel.assertQueue('', { exclusive: true });
    await publish('ping', { replyTo, correlationId: 'c' });
    const request = await next(await session.createConsumer(queue(name, { format: 'text' })));
    await session.reply(request, 'pong');
    expect(await get(replyTo)).toMatchObject({ content: Buffer.from('pong'), properties: { correlationId: 'c' } });
    await channel.deleteQueue(replyTo);
    expect(await session.reply(request, 'pong')).toBeNull();
  });

  test("a responder's unlabelled reply is read in the format of the request", async () => {
    const { name, channel, session } = await setUp();
    await channel.consume(name, (request) => {
      // Null says that the queue has been deleted.
      if (request === null) return;
      const { replyTo, correlationId } = request.properties;
      channel.sendToQueue(replyTo, Buffer.from(`[${request.content}]`), { correlationId });
    });
    const requestor = await session.createRequestor(queue(name, { format: 'json' }));
    expect((await requestor.request(7)).body).toEqual([7]);
  });

  test('an empty replyTo is none', async () => {
    const { name, publish, session } = await setUp();
    await publish('a', { replyTo: '' });
    expect((await next(await session.createConsumer(queue(name)))).replyTo).toBeUndefined();
  });

  test('its direct reply-to is answered', async () => {
    const { name, channel, publish, session } = await setUp();
    const [replyTo, replies] = ['amq.rabbitmq.reply-to', [] as string[]];
    await channel.consume(replyTo, (reply) => replies.push(String(reply?.content)), { noAck: true });
    await publish('ping', { replyTo });
    await session.reply(await next(await session.createConsumer(queue(name, { format: 'text' }))), 'pong');
    await expect.poll(() => replies).toEqual(['pong']);
  });

  test('what would close its connection is refused, and the longest that would not is carried', async () => {
    const { name, get, session } = await setUp();
    const holding = (text: unknown) => [
      { contentType: text as string },
      { contentEncoding: text as string },
      { properties: { table: [new Map([[text, 1]])] } },
      { annotations: { 'x-table': new Map([['a', new Map([[text, 1]])]]) } },
    ];
    for (const options of [...holding('x'.repeat(256)), ...holding(1).slice(2)])
      await expect(session.send(queue(name), Buffer.of(1), options)).rejects.toThrow('AMQP 0-9-1 reader');
    for (const options of holding('x'.repeat(255))) {
      await session.send(queue(name), Buffer.of(1), options);
      expect(JSON.stringify((await get()).properties)).toContain('x'.repeat(255));
    }
  });

  test('a body in an encoding that no format undoes is unreadable, and the error names it', async () => {
    const { name, publish } = await setUp();
    await publish(Buffer.of(0x8b, 0xff), { contentEncoding: 'br' });
    const { consumer, errors } = await startedReader(broker, queue(name, { format: 'json' }));
    consumer.setMessageListener(() => {});
    await expect.poll(() => errors[0]?.message).toContain('content encoding is "br"');
  });

  test('a priority above 9 overtakes', async () => {
    const { name, get, session } = await setUp({ 'x-max-priority': 20 });
    for (const priority of [9, 15, 10]) await session.send(queue(name), [priority], { priority });
    expect([await get(), await get(), await get()].map(({ properties }) => properties.priority)).toEqual([15, 10, 9]);
  });
});
