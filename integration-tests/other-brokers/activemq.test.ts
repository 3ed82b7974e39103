import { queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { activemqTarget, fail, next, open } from '../src/kit';

test('with its scheduler on, ActiveMQ Classic delays a message', async () => {
  const [orders, session] = [activemqTarget.queue(), await open(activemqTarget)];
  const consumer = await session.createConsumer(orders);
  await session.send(orders, 'never', { deliveryDelayMs: 3_600_000 });
  const { deliveryTime } = await session.send(orders, 'later', { deliveryDelayMs: 700 });
  expect(await next(consumer)).toMatchObject({ body: 'later', deliveryTime });
  expect(Date.now()).toBeGreaterThanOrEqual(deliveryTime);
});

test('it delays each retry of a message, and not only the first', async () => {
  const [orders, session] = [activemqTarget.queue(), await open(activemqTarget)];
  const consumer = await session.createConsumer(orders, { redelivery: { delaysMs: [600, 600] } });
  const times = [];
  consumer.setMessageListener(() => times.push(Date.now()) && fail());
  await session.send(orders, 'a');
  const dead = await session.createConsumer(queue(`${orders.name}.dead`));
  expect((await next(dead)).deadLetter).toMatchObject({ attempts: 3 });
  expect(Math.min(times[1] - times[0], times[2] - times[1])).toBeGreaterThanOrEqual(600);
});
