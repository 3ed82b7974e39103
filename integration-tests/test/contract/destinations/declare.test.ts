import { InvalidDestinationError, queue, stream, UnsupportedFeatureError } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  bodiesIn,
  eachBroker,
  fullJmsBrokers,
  next,
  open,
  rabbitmq,
  range,
  sendAll,
  uniqueName,
} from '../../../src/kit';

describe.each(eachBroker)('$name', (target) => {
  test('declare: true makes the queue for a producer, a consumer or a send, also for several at once', async () => {
    const [first, second] = [await open(target), await open(target)];
    const [produced, consumed, sent] = [target.queue(), target.queue(), target.queue()];
    await Promise.all(
      [first, second].flatMap((session) => [
        session.createProducer(produced),
        session.createConsumer(consumed),
        session.send(sent, 'a'),
      ]),
    );
    expect(await Promise.all([produced, consumed, sent].map(({ name }) => target.admin.depth(name)))).toEqual([
      0, 0, 2,
    ]);
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test.each([{ type: 'quorum' }, { arguments: { 'x-max-length': 1 } }, { deadLetterQueue: 'dead' }] as const)(
    'declare: %j is refused, not ignored',
    async (declare) => {
      const [orders, session] = [queue(uniqueName(), { declare }), await open(target)];
      await expect(session.createConsumer(orders)).rejects.toThrow(UnsupportedFeatureError);
      await expect(session.send(orders, 'a')).rejects.toThrow(UnsupportedFeatureError);
    },
  );
});

describe.each(rabbitmq ? [rabbitmq] : [])('RabbitMQ', (broker) => {
  const { admin } = broker;

  test('with no declare, a missing queue fails the creation, and is not made', async () => {
    const [missing, session] = [queue(uniqueName()), await open(broker)];
    await expect(session.createProducer(missing)).rejects.toThrow(InvalidDestinationError);
    await expect(session.createConsumer(missing)).rejects.toThrow(InvalidDestinationError);
    expect(await admin.hasQueue(missing.name)).toBe(false);
  });

  test("a missing queue costs the session's other consumers nothing", async () => {
    const [orders, missing] = [queue(uniqueName(), { declare: true }), queue(uniqueName())];
    const session = await open(broker, { acknowledge: 'individual' });
    await session.send(orders, 'a');
    const held = await next(await session.createConsumer(orders));
    await expect(session.createProducer(missing)).rejects.toThrow(InvalidDestinationError);
    await expect(session.createConsumer(missing)).rejects.toThrow(InvalidDestinationError);
    await expect(held.acknowledge()).resolves.toBeUndefined();
  });

  describe.each(['classic', 'quorum'] as const)('a %s queue', (type) => {
    test('is made durable, with its type and arguments, as an AMQP 0-9-1 client would make it', async () => {
      const given = {
        'x-max-length-bytes': 2 ** 33,
        'x-message-ttl': 60_000,
        'x-single-active-consumer': true,
        'x-overflow': 'reject-publish',
      };
      const [orders, session] = [queue(uniqueName(), { declare: { type, arguments: given } }), await open(broker)];
      await session.createProducer(orders);
      await session.createConsumer(orders);
      await admin.createQueue(orders.name, { ...given, 'x-queue-type': type });
      await expect(admin.createQueue(orders.name, { 'x-queue-type': type })).rejects.toThrow('inequivalent');
    });

    test('that exists is taken by declare: true, and refused by a declaration that differs', async () => {
      const [name, session] = [uniqueName(), await open(broker)];
      await admin.createQueue(name, { 'x-queue-type': type, 'x-max-length': 5 });
      await session.send(queue(name, { declare: true }), 'kept');
      const differing = queue(name, { declare: { type, arguments: { 'x-max-length': 6 } } });
      await expect(session.createConsumer(differing)).rejects.toThrow(/x-max-length/);
      await expect(session.send(differing, 'lost')).rejects.toThrow(InvalidDestinationError);
      await expect(session.createConsumer(stream(name, { declare: true }))).rejects.toThrow(InvalidDestinationError);
      expect(await bodiesIn(broker, queue(name))).toEqual(['kept']);
    });

    test('sends rejected and expired messages to its deadLetterQueue, which is made too', async () => {
      const [deadLetterQueue, session] = [uniqueName('dead /é'), await open(broker, { acknowledge: 'individual' })];
      const orders = queue(uniqueName(), { declare: { type, deadLetterQueue } });
      await session.send(orders, 'expired', { timeToLiveMs: 1 });
      await expect.poll(() => admin.depth(deadLetterQueue)).toBe(1);
      await session.send(orders, 'rejected');
      await (await next(await session.createConsumer(orders))).reject('no such customer');
      await expect.poll(() => admin.depth(deadLetterQueue)).toBe(2);
      const limit = type === 'quorum' ? { 'x-delivery-limit': -1 } : {};
      await admin.createQueue(deadLetterQueue, { 'x-queue-type': type, ...limit });
      expect(await bodiesIn(broker, queue(deadLetterQueue))).toEqual(['expired', 'rejected']);
    });
  });

  test('a dead letter outlasts any number of returns, and its reader may declare the queue too', async () => {
    const [deadLetterQueue, session] = [uniqueName('dead'), await open(broker, { acknowledge: 'individual' })];
    await session.createProducer(queue(uniqueName(), { declare: { type: 'quorum', deadLetterQueue } }));
    const dead = queue(deadLetterQueue, { declare: { type: 'quorum' } });
    await session.send(dead, 'kept');
    const consumer = await session.createConsumer(dead);
    for (const _ of range(25)) await (await next(consumer)).release();
    expect((await next(consumer)).body).toBe('kept');
    const limited = queue(deadLetterQueue, { declare: { type: 'quorum', arguments: { 'x-delivery-limit': 5 } } });
    await expect(session.createConsumer(limited)).rejects.toThrow(/x-delivery-limit/);
  });

  test('a deadLetterQueue that exists with a delivery limit is taken as it is', async () => {
    const [deadLetterQueue, session] = [uniqueName('dead'), await open(broker)];
    await admin.createQueue(deadLetterQueue, { 'x-queue-type': 'quorum' });
    await session.send(queue(deadLetterQueue), 'old');
    await session.createProducer(queue(uniqueName(), { declare: { type: 'quorum', deadLetterQueue } }));
    expect(await bodiesIn(broker, queue(deadLetterQueue, { declare: { type: 'quorum' } }))).toEqual(['old']);
  });

  test.each([
    ['classic', {}],
    ['quorum', { 'x-delivery-limit': -1 }],
  ])('a deadLetterQueue has no delivery limit where the default type is %s', async (type, limit) => {
    const [vhost, deadLetterQueue] = [uniqueName(), uniqueName('dead')];
    await admin.rabbitmqctl('add_vhost', vhost, '--default-queue-type', type);
    onTestFinished(async () => void (await admin.rabbitmqctl('delete_vhost', vhost)));
    await admin.rabbitmqctl('set_permissions', '--vhost', vhost, 'test', '.*', '.*', '.*');
    const session = await open(broker, { vhost });
    await session.createProducer(queue(uniqueName(), { declare: { deadLetterQueue } }));
    expect(await admin.inVhost(vhost).hasQueue(deadLetterQueue)).toBe(true);
    await admin.inVhost(vhost).createQueue(deadLetterQueue, { 'x-queue-type': type, ...limit });
  });

  test('a virtual host that may have no more queues names its limit', async () => {
    const vhost = uniqueName();
    await admin.rabbitmqctl('add_vhost', vhost);
    onTestFinished(async () => void (await admin.rabbitmqctl('delete_vhost', vhost)));
    await admin.rabbitmqctl('set_permissions', '--vhost', vhost, 'test', '.*', '.*', '.*');
    await admin.rabbitmqctl('set_vhost_limits', '--vhost', vhost, '{"max-queues": 0}');
    const session = await open(broker, { vhost });
    await expect(session.createProducer(queue(uniqueName(), { declare: true }))).rejects.toMatchObject({
      code: 'RESOURCE_ALLOCATION',
      message: expect.stringMatching(/queue limit in vhost .* \(0\) is reached/),
    });
  });

  test('an argument that the broker refuses is named, and the session goes on', async () => {
    const session = await open(broker);
    const bad = queue(uniqueName(), { declare: { arguments: { 'x-message-ttl': -1 } } });
    await expect(session.createProducer(bad)).rejects.toThrow(/x-message-ttl/);
    await expect(session.createProducer(queue('amq.reserved', { declare: true }))).rejects.toThrow(/amq\./);
    await session.send(queue(uniqueName(), { declare: true }), 'a');
  });

  test('sends wait in order for the declaration, and a queue that is deleted is declared again', async () => {
    const [orders, session] = [queue(uniqueName(), { declare: true }), await open(broker)];
    await sendAll(session, orders, range(20));
    expect(await bodiesIn(broker, orders)).toEqual(range(20));
    await admin.deleteQueue(orders.name);
    await expect(session.send(orders, 'lost')).rejects.toMatchObject({ code: 'SEND_RELEASED' });
    await session.send(orders, 'kept');
    expect(await bodiesIn(broker, orders)).toEqual(['kept']);
  });
});
