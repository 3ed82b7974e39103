import { expect, test } from 'vitest';
import { accounts, brokerJ, brokerJTarget, failure, next, open, urlFor } from '../src/kit';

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
