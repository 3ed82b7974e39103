import { exchange, queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { bodiesIn, classics, next, open, uniqueName } from '../../../src/kit';

describe.each(classics)('$name', (target) => {
  const declared = (declare, name = uniqueName()) => queue(name, { declare });

  test('refuses a missing queue or exchange, a reserved name and an invalid argument', async () => {
    const session = await open(target);
    for (const [destination, named] of [
      [queue('never.declared'), 'never.declared'],
      [exchange('never.declared', 'key'), 'never.declared'],
      [declared(true, 'amq.reserved'), 'amq.'],
      [declared({ arguments: { 'x-message-ttl': -1 } }), 'x-message-ttl'],
      [declared({ arguments: { 'x-max-length': 'ten' } }), 'x-max-length'],
      [declared({ arguments: { 'x-dead-letter-routing-key': 'dead' } }), 'x-dead-letter-routing-key'],
      [declared({ type: 'quorum', arguments: { 'x-max-priority': 9 } }), 'x-max-priority'],
      [declared({ type: 'classic', arguments: { 'x-delivery-limit': 3 } }), 'x-delivery-limit'],
    ])
      await expect(session.createProducer(destination)).rejects.toThrow(named);
    await session.send(target.queue(), 'the session goes on');
  });

  test('refuses a declaration that differs from the queue, which keeps its messages', async () => {
    const session = await open(target);
    const orders = declared({ type: 'classic', arguments: { 'x-max-length': 5 } });
    await session.send(orders, 'kept');
    const longer = declared({ type: 'classic', arguments: { 'x-max-length': 6 } }, orders.name);
    await expect(session.createConsumer(longer)).rejects.toThrow('x-max-length');
    const replicated = declared({ type: 'quorum', arguments: { 'x-max-length': 5 } }, orders.name);
    await expect(session.createConsumer(replicated)).rejects.toThrow('x-queue-type');
    expect(await bodiesIn(target, declared(true, orders.name))).toEqual(['kept']);
  });

  test('routes a delayed message by its key, and its dead letter by a dead-letter exchange', async () => {
    const session = await open(target, { acknowledge: 'individual' });
    const [shop, graves] = ['topic', 'fanout'].map((type) => exchange(uniqueName(), '', { declare: { type } }));
    const dead = await session.createConsumer(declared({ bindings: [{ exchange: graves }] }));
    const orders = declared({
      arguments: { 'x-dead-letter-exchange': graves.name },
      bindings: [{ exchange: shop, key: 'order.*' }],
    });
    const consumer = await session.createConsumer(orders);
    const { deliveryTime } = await session.send(exchange(shop.name, 'order.eu'), 'a', { deliveryDelayMs: 200 });
    const message = await next(consumer);
    expect(Date.now()).toBeGreaterThanOrEqual(deliveryTime);
    await message.reject();
    expect(await next(dead)).toMatchObject({
      body: 'a',
      deadLetter: { reason: 'rejected', source: { name: orders.name } },
    });
  });
});
