import rhea from 'rhea';
import { describe, expect, test } from 'vitest';
import { range } from './numbers';
import { bodiesOf, connect, countsOf, encode, event, linksOf, selector, setUp } from './rhea-client';

describe('credit', () => {
  test('a consumer gets no more than its credit, and one with none gets nothing', async () => {
    const { broker, client } = await setUp();
    const idle = await client.receiver('q');
    await client.send('q', ...range(5));
    const receiver = await client.receiver('q');
    expect(await receiver.pull(3)).toEqual([0, 1, 2]);
    expect(idle.messages).toEqual([]);
    expect([broker.depth('q'), broker.consumerCount('q')]).toEqual([2, 2]);
  });

  test('consumers take turns', async () => {
    const { client } = await setUp();
    const [a, b] = [await client.receiver('q', { credit: 9 }), await client.receiver('q', { credit: 9 })];
    await client.send('q', ...range(6));
    expect([await a.pull(), await b.pull()]).toEqual([
      [0, 2, 4],
      [1, 3, 5],
    ]);
  });

  test.each([
    [0, 0],
    [5, 0],
    [5, 2],
    [5, 5],
  ])('a drain of %i credit with %i messages is answered, and leaves none', async (credit, count) => {
    const { broker, client } = await setUp();
    await client.send('q', ...range(count));
    const receiver = await client.receiver('q');
    expect(await receiver.pull(credit)).toEqual(range(count));
    expect([receiver.link.credit, receiver.link.delivery_count]).toEqual([0, credit]);
    await client.send('q', 'later');
    expect(broker.depth('q')).toBe(1);
  });

  test('a long run is given credit throughout and stays in order', async () => {
    const { broker, client } = await setUp();
    const receiver = await client.receiver('q', { credit_window: 300, autoaccept: true });
    const sender = await client.sender('q');
    for (let batch = 0; batch < 5; batch++) await Promise.all(range(1000).map((n) => sender.send(batch * 1000 + n)));
    await receiver.received(5000);
    expect(receiver.bodies()).toEqual(range(5000));
    await receiver.close();
    expect(broker.depth('q')).toBe(0);
  });

  test('messages larger than a frame and than the socket buffer all come before the end of a drain', async () => {
    const { broker } = await setUp();
    const client = await connect(broker, { max_frame_size: 4096 });
    const bodies = range(6).map((n) => String(n).repeat(700_000));
    await client.send('q', ...bodies);
    expect(bodiesOf(await client.takeAll('q'))).toEqual(bodies);
  });

  test('presettled messages go both ways and do not come back', async () => {
    const { broker, client } = await setUp();
    (await client.sender('q', { snd_settle_mode: 1 })).send('a');
    const receiver = await client.receiver('q', { snd_settle_mode: 1, credit: 1 });
    await receiver.received(1);
    expect(receiver.deliveries[0].remote_settled).toBe(true);
    await receiver.close();
    expect(broker.depth('q')).toBe(0);
  });
});

describe('outcomes', () => {
  async function holding(...bodies) {
    const { broker, client } = await setUp();
    await client.send('q', ...bodies, 'unsent');
    const receiver = await client.receiver('q');
    await receiver.pull(bodies.length);
    return { broker, client, receiver };
  }

  test('each has its effect, and what comes back keeps its place', async () => {
    const { broker, client, receiver } = await holding('released', 'failed', 'modified', 'accepted', 'rejected');
    expect(broker.depth('DLQ.q')).toBe(0);
    await receiver.settle(4, 'reject');
    await receiver.settle(3, 'accept');
    await receiver.settle(2, 'modified', {});
    await receiver.settle(1, 'modified', { delivery_failed: true });
    await receiver.settle(0, 'release');
    expect(countsOf(await client.takeAll('q'))).toEqual([
      ['released', 0],
      ['failed', 1],
      ['modified', 0],
      ['unsent', 0],
    ]);
    expect(bodiesOf(await client.takeAll('DLQ.q'))).toEqual(['rejected']);
  });

  test('a redelivery changes the delivery count and nothing else', async () => {
    const message = {
      durable: true,
      priority: 7,
      message_id: 'id',
      message_annotations: { 'x-opt-a': 1 },
      application_properties: { a: 'b' },
      body: 'a',
    };
    const { receiver } = await holding({ ...message, delivery_count: 9, delivery_annotations: { 'x-hop': 1 } });
    for (const index of [0, 1]) {
      await receiver.settle(index, 'modified', { delivery_failed: true });
      await receiver.pull(1);
    }
    expect(receiver.messages.map((received) => ({ ...received }))).toEqual([
      message,
      { ...message, delivery_count: 1 },
      { ...message, delivery_count: 2 },
    ]);
  });

  test('undeliverable-here passes over that link alone', async () => {
    const { client, receiver } = await holding('a');
    await receiver.settle(0, 'modified', { undeliverable_here: true });
    expect(await receiver.pull(5)).toEqual(['a', 'unsent']);
    expect(bodiesOf(await client.takeAll('q'))).toEqual(['a']);
  });

  test('settling with no outcome applies the default outcome of the source', async () => {
    const { client } = await setUp();
    await client.send('q', 'a');
    const default_outcome = rhea.message.modified({ delivery_failed: true }).described();
    const receiver = await client.receiver({ address: 'q', default_outcome });
    await receiver.pull(1);
    await receiver.settle(0, 'update', true);
    expect(countsOf(await client.takeAll('q'))).toEqual([['a', 1]]);
  });

  test('an outcome that the client leaves unsettled is settled for it', async () => {
    const { broker, client } = await setUp();
    await client.send('q', 'a');
    const receiver = await client.receiver('q', { rcv_settle_mode: 1 });
    await receiver.pull(1);
    receiver.deliveries[0].accept();
    await event(receiver.link, 'settled');
    await receiver.close();
    expect(broker.depth('q')).toBe(0);
  });

  test.each([
    ['a close of the links', 0, ({ links }) => Promise.all(links.map((link) => link.close()))],
    ['the end of the session', 0, ({ session }) => session.close()],
    ['a close of the connection', 0, ({ other }) => other.close()],
    ['a lost socket', 1, ({ other }) => other.connection.socket.destroy(new Error('cut'))],
  ])('after %s, unsettled messages reach a waiting consumer in order', async (_, count, end) => {
    const { broker, client } = await setUp();
    const other = await connect(broker);
    const session = other.connection.create_session();
    session.begin();
    const links = [await linksOf(session).receiver('q'), await linksOf(session).receiver('q')];
    await client.send('q', ...range(4));
    for (const link of [...links, ...links]) await link.pull(1);
    const waiting = await client.receiver('q', { credit: 9 });
    await client.send('another', 'the credit has arrived');
    await end({ other, session, links });
    await waiting.received(4);
    expect(countsOf(waiting.messages)).toEqual(range(4).map((n) => [n, count]));
  });
});

describe('order and time', () => {
  test('higher priorities overtake a backlog', async () => {
    const { client } = await setUp();
    const priorities = { low: 0, normal: undefined, four: 4, high: 9, beyond: 200, five: 5 };
    await client.send('q', ...Object.entries(priorities).map(([body, priority]) => ({ body, priority })));
    expect(bodiesOf(await client.takeAll('q'))).toEqual(['high', 'beyond', 'five', 'normal', 'four', 'low']);
  });

  test('expired messages are dropped, and the absolute time beats the ttl', async () => {
    const { broker, client } = await setUp();
    await client.send(
      'q',
      { body: 'short', ttl: 20 },
      { body: 'past', ttl: 600_000, absolute_expiry_time: new Date(1) },
      { body: 'future', ttl: 1, absolute_expiry_time: new Date(Date.now() + 600_000) },
    );
    await expect.poll(() => broker.depth('q')).toBe(1);
    await client.send('q', { body: 'past', absolute_expiry_time: new Date(1) });
    expect(bodiesOf(await client.takeAll('q'))).toEqual(['future']);
  });

  test('delayed messages are not delivered or browsed early, and keep their order', async () => {
    const { broker, client } = await setUp();
    const due = Date.now() + 200;
    const at = (body, time) => ({ body, message_annotations: { 'x-opt-delivery-time': rhea.types.wrap_long(time) } });
    const inAYear = { body: 'year', message_annotations: { 'x-opt-delivery-delay': 365 * 86_400_000 } };
    const receiver = await client.receiver('q', { credit: 9 });
    const times = [];
    receiver.link.on('message', () => times.push(Date.now()));
    await client.send('q', inAYear, 'now', at('a', due), at('b', due));
    await receiver.received(3);
    expect(receiver.bodies()).toEqual(['now', 'a', 'b']);
    expect(times[1]).toBeGreaterThanOrEqual(due);
    expect(broker.depth('q')).toBe(1);
    expect(await client.takeAll({ address: 'q', distribution_mode: 'copy' })).toEqual([]);
  });

  test('a group stays with one consumer until it leaves or the group ends', async () => {
    const { client } = await setUp();
    const of = (group_id, body, group_sequence?) => ({ group_id, body, group_sequence });
    await client.send(
      'q',
      of('x', 'x1'),
      of('y', 'y1'),
      of('x', 'x2', 0xffffffff),
      of('x', 'x3'),
      of('x', 'x4'),
      'none',
    );
    const [a, b] = [await client.receiver('q', { autoaccept: true }), await client.receiver('q', { autoaccept: true })];
    expect(await a.pull(1)).toEqual(['x1']);
    expect(await b.pull(9)).toEqual(['y1', 'none']);
    expect(await a.pull(1)).toEqual(['x1', 'x2']);
    expect(await b.pull(1)).toEqual(['y1', 'none', 'x3']);
    expect(await a.pull(9)).toEqual(['x1', 'x2']);
    await b.close();
    expect(await a.pull(9)).toEqual(['x1', 'x2', 'x4']);
  });
});

describe('selectors and browsers', () => {
  const colours = ['red', 'blue', 'red'].map((colour, body) => ({ body, application_properties: { colour } }));

  test('a selector is confirmed, and leaves the rest for others', async () => {
    const { client } = await setUp();
    await client.send('q', ...colours, 'none');
    const reds = await client.receiver({ address: 'q', filter: selector("colour = 'red'") });
    expect(reds.link.source.filter['jms-selector'].value).toBe("colour = 'red'");
    expect(await reds.pull(9)).toEqual([0, 2]);
    expect(bodiesOf(await client.takeAll({ address: 'q', filter: selector(' ') }))).toEqual([1, 'none']);
  });

  test('a body that cannot be decoded is stored, and harms no selector', async () => {
    const { broker, client } = await setUp();
    await client.send('q', Buffer.from('005377ff', 'hex'));
    expect(await client.takeAll({ address: 'q', filter: selector('a = 1') })).toEqual([]);
    expect(broker.depth('q')).toBe(1);
  });

  test('an ill-typed header that a selector names does not match, and harms nothing', async () => {
    const { broker, client } = await setUp();
    const receiver = await client.receiver({ address: 'q', filter: selector("JMSMessageID = 'a'") }, { credit: 1 });
    // The message id is an empty list.
    await client.send('q', Buffer.from('005373c002014500537740', 'hex'));
    expect(await receiver.pull()).toEqual([]);
    expect(broker.depth('q')).toBe(1);
  });

  test.each([0, 1])('a browser in settle mode %i takes nothing, and sees each message once', async (mode) => {
    const { broker, client } = await setUp();
    await client.send('q', ...colours);
    const source = { address: 'q', distribution_mode: 'copy', filter: selector("colour = 'red'") };
    const browser = await client.receiver(source, { snd_settle_mode: mode });
    expect(await browser.pull(1)).toEqual([0]);
    await browser.settle(0, 'reject');
    expect(broker.consumerCount('q')).toBe(0);
    const consumer = await client.receiver('q');
    await consumer.pull(1);
    await consumer.close();
    expect(await browser.pull(9)).toEqual([0, 2]);
    await browser.close();
    expect(countsOf(await client.takeAll('q'))).toEqual(range(3).map((n) => [n, 0]));
  });
});

describe('addresses', () => {
  test('with auto-creation off, a queue must be made first', async () => {
    const { broker, client } = await setUp({ autoCreate: false });
    const [sender, receiver] = [await client.sender('q'), await client.receiver('q')];
    expect((await sender.closed).condition).toBe('amqp:not-found');
    expect((await receiver.closed).condition).toBe('amqp:not-found');
    expect([sender.link.target?.address, receiver.link.source?.address]).toEqual([undefined, undefined]);
    broker.createQueue('q');
    await client.send('q', 'a');
    broker.createQueue('q');
    expect(broker.depth('q')).toBe(1);
  });

  test('an anonymous sender routes each message, and a predicate decides which queues are made', async () => {
    const { broker, client } = await setUp({ autoCreate: (name) => !name.startsWith('missing') });
    const sender = await client.sender({});
    expect((await sender.send({ to: 'missing.q' })).error.condition).toBe('amqp:not-found');
    expect((await sender.send({ body: 'no address' })).error.condition).toBe('amqp:invalid-field');
    expect((await sender.send({ to: '__proto__' })).outcome).toBe('accepted');
    expect(broker.depth('__proto__')).toBe(1);
  });

  test('deleting a queue closes its links and drops its messages', async () => {
    const { broker, client } = await setUp();
    await client.send('q', 'a', 'b');
    const links = [await client.sender('q'), await client.receiver('q')];
    await links[1].pull(1);
    broker.deleteQueue('q');
    broker.deleteQueue('q');
    for (const { closed } of links) expect((await closed).condition).toBe('amqp:resource-deleted');
    expect(await client.takeAll('q')).toEqual([]);
  });
});

describe('refusals', () => {
  const filter = (descriptor, value) => ({ f: rhea.types.wrap_described(value, descriptor) });

  test.each([
    ['a bad selector', { filter: selector('a = = 1') }, {}, 'amqp:invalid-field'],
    ['no address', { address: undefined }, {}, 'amqp:invalid-field'],
    ['two kinds', { capabilities: ['queue', 'topic'] }, {}, 'amqp:invalid-field'],
    ['an unknown filter', { filter: filter('rabbitmq:stream-offset-spec', 'first') }, {}, 'amqp:not-implemented'],
    ['no-local on a queue', { filter: filter('apache.org:no-local-filter:list', '') }, {}, 'amqp:not-implemented'],
    ['a shared queue', { capabilities: ['queue', 'shared'] }, {}, 'amqp:not-implemented'],
    ['an unknown capability', { capabilities: ['stream'] }, {}, 'amqp:not-implemented'],
    ['an unknown distribution mode', { distribution_mode: 'spray' }, {}, 'amqp:not-implemented'],
    ['a consumer priority', {}, { properties: { priority: 5 } }, 'amqp:not-implemented'],
  ])('a receiver with %s is refused, and the session goes on', async (_, source, options, condition) => {
    const { broker, client } = await setUp();
    const receiver = await client.receiver({ address: 'q', ...source }, options);
    expect((await receiver.closed).condition).toBe(condition);
    await client.send('q', 'a');
    expect(broker.consumerCount('q')).toBe(0);
  });

  test.each([
    ['no sections', Buffer.from('not AMQP'), 0, 'amqp:decode-error'],
    ['a header that is cut short', Buffer.from('005370c005', 'hex'), 0, 'amqp:decode-error'],
    ['another format', encode('a'), 7, 'amqp:not-implemented'],
    ['a delay in words', encode({ message_annotations: { 'x-opt-delivery-delay': 'soon' } }), 0, 'amqp:invalid-field'],
  ])('a message with %s is rejected, or closes a presettled link', async (_, bytes, format, condition) => {
    const { broker, client } = await setUp();
    expect((await (await client.sender('q')).send(bytes, { format })).error.condition).toBe(condition);
    const presettled = await client.sender('q', { snd_settle_mode: 1 });
    presettled.send(bytes, { format });
    expect((await presettled.closed).condition).toBe(condition);
    expect(broker.depth('q')).toBe(0);
  });

  test('a message past the limit of either end closes the link', async () => {
    const { broker, client } = await setUp({ maxMessageBytes: 1000 });
    const sender = await client.sender('q');
    expect(sender.link.max_message_size).toBe(1000);
    await sender.send('x'.repeat(900));
    sender.send('x'.repeat(1000));
    expect((await sender.closed).condition).toBe('amqp:link:message-size-exceeded');
    const receiver = await client.receiver('q', { max_message_size: 100, credit: 1 });
    expect((await receiver.closed).condition).toBe('amqp:link:message-size-exceeded');
    expect(broker.depth('q')).toBe(1);
  });
});
