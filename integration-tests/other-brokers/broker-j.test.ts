import { IllegalStateError, InvalidDestinationError, queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import {
  accounts,
  bodiesIn,
  brokerJ,
  brokerJTarget,
  failure,
  newTopic,
  next,
  open,
  range,
  uniqueName,
  urlFor,
} from '../src/kit';

test("Broker-J's default logins, which leave out PLAIN, take the right password and no other", async () => {
  const port = { host: brokerJ.host, port: brokerJ.scramPort };
  const [orders, session] = [brokerJTarget.queue(), await open({ url: urlFor(port) })];
  await session.send(orders, 'a');
  expect((await next(await session.createConsumer(orders))).body).toBe('a');
  const error = await failure(open({ url: urlFor(port, { ...accounts.main, password: 'wrong' }) }));
  expect(error).toMatchObject({ name: 'SecurityError', message: expect.stringContaining('SCRAM-SHA-256') });
});

test.for([
  ['the path', '/tenant', {}],
  ['the option', '', { vhost: 'tenant' }],
  ["Qpid's option", '?amqp.vhost=tenant', {}],
])('%s chooses a virtual host of Broker-J', async ([, ending, options]) => {
  const [orders, session] = [brokerJTarget.queue(), await open({ url: urlFor(brokerJ) + ending }, options)];
  await session.send(orders, 'a');
  expect(await brokerJ.admin.hasQueue(orders.name)).toBe(false);
  expect((await next(await session.createConsumer(orders))).body).toBe('a');
});

test('a virtual host that Broker-J lacks is named as it was given', async () => {
  expect((await failure(open({ url: `${urlFor(brokerJ)}/nowhere` }))).message).toContain("'nowhere'");
});

test('on Broker-J a rejected message is kept as a dead letter, and does not come again', async () => {
  const [orders, session] = [brokerJTarget.queue(), await open(brokerJ, { acknowledge: 'individual' })];
  await session.send(orders, 'a');
  await session.send(orders, 'b');
  const consumer = await session.createConsumer(orders);
  await (await next(consumer)).reject();
  await consumer.close();
  expect(await bodiesIn(brokerJTarget, orders)).toEqual(['b']);
  expect(await bodiesIn(brokerJTarget, queue(`${orders.name}.dead`))).toEqual(['a']);
});

test("with deadLetter: 'broker', Broker-J delivers a rejected message up to its queue's limit, and moves it", async () => {
  const [orders, session] = [brokerJTarget.queue(), await open(brokerJ, { acknowledge: 'individual' })];
  await session.send(orders, 'a');
  const consumer = await session.createConsumer(orders, { deadLetter: 'broker' });
  for (const attempt of range(10, 1)) {
    const message = await next(consumer);
    expect(message.deliveryCount).toBe(attempt);
    await message.reject();
  }
  await expect.poll(() => brokerJ.admin.depth(`DLQ.${orders.name}`)).toBe(1);
  expect(await bodiesIn(brokerJTarget, queue(`DLQ.${orders.name}`))).toEqual(['a']);
});

test('Broker-J refuses a queue with a slash in its name', async () => {
  await expect((await open(brokerJ)).send(brokerJTarget.queue('a/b'), 'a')).rejects.toThrow(InvalidDestinationError);
});

test('unsubscribe on Broker-J fails while the subscription is in use, and afterwards deletes it', async () => {
  const [news, name, user, remover] = [newTopic(), uniqueName(), await open(brokerJ), await open(brokerJ)];
  const consumer = await user.createSharedDurableConsumer(news, name);
  await expect(remover.unsubscribe(name)).rejects.toThrow(IllegalStateError);
  await consumer.close();
  await remover.unsubscribe(name);
  await user.send(news, 'for nobody');
  const anew = await user.createSharedDurableConsumer(news, name);
  await user.send(news, 'first');
  expect((await next(anew)).body).toBe('first');
});
