import { setImmediate } from 'node:timers/promises';
import { type JmsError, MessageFormatError, queue, topic } from 'rhea-jms';
import { describe, expect, expectTypeOf, test } from 'vitest';
import { z } from 'zod';
import { bodiesIn, eachBroker, next, open, range, sendAll, takeBodies, uniqueName } from '../../../src/kit';

const order = z.object({ id: z.number(), placed: z.iso.date().transform((text) => new Date(text)) });
const slowlyEven = z.number().refine(async (n) => {
  for (let turns = 10 - n; turns > 0; turns--) await setImmediate();
  return n % 2 === 0;
});

describe.each(eachBroker)('$name', (target) => {
  test("the schema's input is sent, and its output is the body", async () => {
    const [orders, session] = [queue(uniqueName(), { declare: true, schema: order }), await open(target)];
    await (await session.createProducer(orders)).send({ id: 7, placed: '2030-01-02' });
    const message = await next(await session.createConsumer(orders));
    expectTypeOf(message.body).toEqualTypeOf<{ id: number; placed: Date }>();
    expect(message.body).toEqual({ id: 7, placed: new Date('2030-01-02') });
    expect(message.text()).toBe('{"id":7,"placed":"2030-01-02"}');
  });

  test('a message that was read through a schema can be forwarded to it', async () => {
    const [orders, session] = [queue(uniqueName(), { declare: true, schema: order }), await open(target)];
    const consumer = await session.createConsumer(orders);
    await session.send(orders, { id: 7, placed: '2030-01-02' });
    await session.send(orders, (await next(consumer)) as never);
    expect((await next(consumer)).body.id).toBe(7);
  });

  test('a body that does not fit is not sent, and the error names the field', async () => {
    const [orders, session] = [queue(uniqueName(), { declare: true, schema: order }), await open(target)];
    const [producer, requestor] = [await session.createProducer(orders), await session.createRequestor(orders)];
    const bad = { id: '7', placed: '2030-01-02' };
    // @ts-expect-error The schema types what may be sent.
    for (const sending of [producer.send(bad), session.send(orders, bad), requestor.request(bad)].map((send) =>
      send.catch((error) => error),
    )) {
      expect(await sending).toBeInstanceOf(MessageFormatError);
      expect(await sending).toMatchObject({ code: 'SCHEMA_MISMATCH', message: expect.stringContaining('"id: ') });
    }
    expect(await bodiesIn(target, queue(orders.name))).toEqual([]);
  });

  test('a received body that does not fit is reported, never seen, and dead-lettered after maxAttempts', async () => {
    const [name, session] = [uniqueName(), await open(target, { redelivery: { maxAttempts: 2, initialDelayMs: 1 } })];
    const deadLetterQueue = `DLQ.${name}`;
    const untyped = queue(name, { declare: target.family === 'rabbitmq' ? { deadLetterQueue } : true });
    const [errors, seen]: [JmsError[], number[]] = [[], []];
    session.connection.setExceptionListener((error) => errors.push(error));
    await sendAll(session, untyped, ['bad', 1]);
    (await session.createConsumer(queue(name, { schema: z.number() }))).setMessageListener(({ body }) =>
      seen.push(body),
    );
    await expect.poll(() => target.admin.depth(deadLetterQueue)).toBe(1);
    const codes = [
      'SCHEMA_MISMATCH',
      'SCHEMA_MISMATCH',
      ...(target.family === 'rabbitmq' ? [] : ['ATTEMPTS_EXHAUSTED']),
    ];
    expect([seen, errors.map(({ code }) => code)]).toEqual([[1], codes]);
  });

  test('an asynchronous schema keeps the order, on send and on receipt', async () => {
    const [news, session] = [topic(uniqueName(), { schema: slowlyEven }), await open(target)];
    const consumer = await session.createConsumer(news);
    const outcomes = await Promise.allSettled(range(10).map((n) => session.send(news, n)));
    expect(outcomes.map(({ status }) => status === 'fulfilled')).toEqual(range(10).map((n) => n % 2 === 0));
    expect(await takeBodies(consumer, 5)).toEqual([0, 2, 4, 6, 8]);
  });

  test.each([
    ['throws', () => JSON.parse('{')],
    ['rejects', async () => JSON.parse('{')],
    ['gives no result', () => undefined],
  ])('a schema that %s is a mismatch', async (_, validate) => {
    const orders = target.queue('test', { schema: { '~standard': { version: 1, vendor: 'test', validate } } as never });
    await expect((await open(target)).send(orders, 1)).rejects.toMatchObject({ code: 'SCHEMA_MISMATCH' });
  });
});
