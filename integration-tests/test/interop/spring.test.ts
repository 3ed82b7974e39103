import { queue, TimeoutError, topic } from 'rhea-jms';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  artemis,
  canLaunch,
  deadLetterQueueOf,
  launchSpringPeer,
  listen,
  next,
  open,
  present,
  startedReader,
  uniqueName,
} from '../../src/kit';

const order = { id: 7, customer: 'Zoë', items: ['a-1'] };
const large = { ...order, customer: 'z'.repeat(500_000) };
const typeId = { _type: 'order' };

describe.each(canLaunch('javaPeer') ? present(artemis) : [])('Spring over CORE', (broker) => {
  let spring: Awaited<ReturnType<typeof launchSpringPeer>>;
  beforeAll(async () => {
    spring = await launchSpringPeer(broker);
  }, 600_000);
  afterAll(() => spring.stop());
  const newQueue = () => queue(uniqueName(), { format: 'json' });

  test.each(['TEXT', 'BYTES'] as const)('its JSON as %s is an object, and goes back as an order', async (as) => {
    const [orders, copies, session] = [newQueue(), newQueue(), await open(broker)];
    const headers = { type: 'created', correlationId: 'c' };
    await spring.send(orders.name, { order, as, ...headers, properties: { JMSXGroupID: 'g', count: 2 } });
    const message = await next(await session.createConsumer(orders));
    expect(message).toMatchObject({ kind: 'json', body: order, groupId: 'g', ...headers });
    expect(message.properties).toEqual({ ...typeId, count: 2 });
    await session.send(copies, message, { keepHeaders: true });
    expect(await spring.receive(copies.name)).toMatchObject({ order, ...headers, properties: { count: 2 } });
  });

  test('it reads our objects, with their headers and properties', async () => {
    const [orders, session] = [newQueue(), await open(broker)];
    const properties = { ...typeId, JMSXGroupID: 'g', rush: true };
    await session.send(orders, order, { type: 'created', userId: 'test', properties });
    const received = await spring.receive(orders.name);
    expect(received).toMatchObject({
      order,
      as: 'TEXT',
      type: 'created',
      properties: { JMSXGroupID: 'g', rush: true },
    });
  });

  test('what it publishes reaches a subscriber', async () => {
    const news = topic(uniqueName(), { format: 'json' });
    const subscriber = await (await open(broker)).createConsumer(news);
    await spring.send(news.name, { order, topic: true });
    expect(await next(subscriber)).toMatchObject({ body: order, destination: topic(news.name) });
  });

  test('its request is answered', async () => {
    const [service, session] = [newQueue(), await open(broker)];
    listen(await session.createConsumer(service), (request) => session.reply(request, order, { properties: typeId }));
    expect(await spring.request(service.name, { order: { ...order, id: 1 } })).toMatchObject({ order });
  });

  test('it answers by correlation id; by the id that Artemis shows it, only with correlate: false', async () => {
    const [service, session, options] = [newQueue(), await open(broker), { properties: typeId }];
    const requestor = await session.createRequestor(service);
    const ask = (asker, by, timeoutMs?) =>
      Promise.all([asker.request(order, { ...options, timeoutMs }), spring.answer(service.name, by)]);
    expect((await ask(requestor, 'correlationId'))[0].body).toEqual(order);
    const error = await ask(requestor, 'messageId', 2000).catch((error) => error);
    expect(error).toBeInstanceOf(TimeoutError);
    expect(error.message).toMatch(/the correlation id "ID:.*correlate: false/);
    const [reply] = await ask(await session.createRequestor(service, { correlate: false }), 'messageId');
    expect(reply.body).toEqual(order);
  });

  test('a compressed text message is whole, and so is any way of sending it on', async () => {
    const [orders, copies, session] = [newQueue(), newQueue(), await open(broker)];
    await spring.send(orders.name, { order: large }, 'compressLargeMessage=true');
    const message = await next(await session.createConsumer(orders));
    expect(message.properties._AMQ_LARGE_COMPRESSED).toBe(true);
    await session.send(copies, message);
    await session.send(copies, message, { keepHeaders: true });
    await session.send(copies, message.body, { properties: message.properties });
    for (let copy = 0; copy < 3; copy++) expect((await spring.receive(copies.name))?.order).toEqual(large);
  });

  test('a compressed bytes message, which Artemis does not unpack, is unreadable', async () => {
    const orders = queue(uniqueName());
    await spring.send(orders.name, { order: large, as: 'BYTES' }, 'compressLargeMessage=true');
    await spring.send(orders.name, { order: large, as: 'BYTES' });
    const { consumer, errors } = await startedReader(broker, orders);
    expect(JSON.parse((await next(consumer)).text())).toEqual(large);
    expect(errors[0]?.message).toMatch(/500038 were sent.*compressLargeMessage/);
  });

  test('its message says where it came from when the broker has made it a dead letter', async () => {
    const orders = newQueue();
    await spring.send(orders.name, { order });
    const { consumer, session } = await startedReader(broker, orders, { acknowledge: 'individual' });
    await (await next(consumer)).reject();
    await expect.poll(() => broker.admin.hasQueue(deadLetterQueueOf(orders.name))).toBe(true);
    const letter = await next(await session.createConsumer(queue(`DLQ::${deadLetterQueueOf(orders.name)}`)));
    expect([letter.deadLetter?.source, letter.properties]).toEqual([queue(orders.name), typeId]);
  });
});
