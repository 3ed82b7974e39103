import { randomBytes } from 'node:crypto';
import { prepareSend, queue } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, test } from 'vitest';
import { next, open, proxyTo, range, take, targets, watchConnection } from '../../../src/kit';

const same = (messages, bodies) => messages.map(({ body }, n) => body.equals(bodies[n]));

describe.each(targets)('$name', (target) => {
  test('a large body may be changed as soon as the call returns, though sends share memory', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const bodies = [300_000, 65_536, 300_000, 290_000, 65_535, 1_100_000].map((size) => randomBytes(size));
    const buffer = Buffer.alloc(1_100_000);
    const send = (body) => session.send(orders, buffer.subarray(0, body.copy(buffer)));
    for (const at of [0, 2, 4]) await Promise.all(bodies.slice(at, at + 2).map(send));
    expect(same(await take(await session.createConsumer(orders), 6), bodies)).toEqual(bodies.map(() => true));
  });

  test('copyBody: false gives the same message, at once, delayed and prepared', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const consumer = await session.createConsumer(orders);
    const body = randomBytes(300_000).subarray(7);
    const options = { copyBody: false, properties: { n: 1 } };
    for (const send of [
      () => session.send(orders, body, options),
      () => session.send(orders, body, { ...options, deliveryDelayMs: 1 }),
      async () => session.sendPrepared((await prepareSend(orders, body, options)).bytes),
    ]) {
      await send();
      const message = await next(consumer);
      expect([message.body.equals(body), message.properties]).toEqual([true, { n: 1 }]);
    }
  });
});

test("copyBody: false sends the caller's own memory, and never lends that to another send", async () => {
  await using broker = await startTestBroker();
  await using session = await open(broker);
  const body = Buffer.alloc(131_072, 1);
  const sending = session.send(queue('q'), body, { copyBody: false });
  // This breaks the promise, to show that there is no copy.
  body.fill(2);
  await sending;
  await session.send(queue('q'), Buffer.alloc(131_072, 3));
  const [first] = await take(await session.createConsumer(queue('q')), 2);
  expect([first.body.at(-1), body.at(-1)]).toEqual([2, 2]);
});

test('large bodies are sent again whole after a lost connection, also in the smallest frames', async () => {
  await using broker = await startTestBroker();
  const proxy = await proxyTo(broker);
  const { connection } = await watchConnection(`${proxy.url}?amqp.maxFrameSize=512`);
  const producer = await (await connection.createSession()).createProducer(queue('q'));
  const bodies = range(4).map(() => randomBytes(70_000));
  const send = (body) => producer.send(body, { properties: { note: 'x'.repeat(1000) } });
  await send(bodies[0]);
  proxy.blackHole();
  const sends = bodies.slice(1, 3).map(send);
  proxy.cut();
  proxy.heal();
  await Promise.all(sends);
  await send(bodies[3]);
  await using session = await open(broker);
  expect(same(await take(await session.createConsumer(queue('q')), 4), bodies)).toEqual(bodies.map(() => true));
});
