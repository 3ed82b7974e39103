import { RejectError, RemoteError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { artemisTarget, classics, errorsOf, memory, next, open, present, quickly, startPool } from '../../../src/kit';

const refuse = () => Promise.reject(new RejectError('No such price'));

async function refusalFrom(target, service, options?, requestorOptions?) {
  const requestor = await (await open(target)).createRequestor(service, requestorOptions);
  const refusal = await requestor.request({ n: 0 }, options).catch((error) => error);
  expect(refusal).toBeInstanceOf(RemoteError);
  return refusal;
}

describe.each(present(memory, ...classics, artemisTarget))('$name', (target) => {
  test.each([true, false])(
    'with correlate %s, the caller hears of the last failure, without secrets',
    async (correlate) => {
      const [service, deadLetter] = [target.queue(), target.queue()];
      const options = { deadLetter, redelivery: { maxAttempts: 2, delaysMs: [0] } };
      const fail = (_, { message }) => Promise.reject(new Error(`try ${message.deliveryCount}: pg://app:hunter2@db/x`));
      await startPool(target, service, options, fail);
      const refusal = await refusalFrom(target, service, {}, { correlate });
      expect(refusal).toMatchObject({ code: 'REMOTE', retryable: false, destination: service });
      expect(refusal.message).toContain('try 2: pg://');
      expect(refusal.message).not.toContain('hunter2');
      const dead = await next(await (await open(target)).createConsumer(deadLetter));
      expect(dead.messageId).toBe(refusal.messageId);
    },
  );

  test('no other client gets such a reply, not even by forwarding our request', async () => {
    const [front, service, session] = [target.queue(), target.queue(), await open(target)];
    const responder = await startPool(target, service, { deadLetter: target.queue() }, refuse);
    const [replyTo, requests] = [await session.createTemporaryQueue(), await session.createConsumer(front)];
    const replies = await session.createConsumer(replyTo);
    (await session.createRequestor(front)).request({ n: 0 }).catch(() => {});
    await session.send(service, await next(requests), { keepHeaders: true, replyTo });
    await session.send(service, { n: 1 }, { replyTo });
    await responder.untilStats({ deadLettered: 2 });
    await responder.connection.close();
    await session.send(replyTo, 'marker');
    expect((await next(replies)).body).toBe('marker');
  });

  test('a requestor that has gone troubles nobody', async () => {
    const [service, client] = [target.queue(), await open(target)];
    const requestor = await client.createRequestor(service);
    const responder = await startPool(target, service, { deadLetter: target.queue() }, (n) =>
      n === 1 ? requestor.close().then(refuse) : refuse(),
    );
    await expect(requestor.request({ n: 1 })).rejects.toThrow('closed');
    await responder.untilStats({ deadLettered: 1 });
    await refusalFrom(target, service);
    expect(responder.errors).toEqual([]);
  });
});

test.each(['auto', 'client', 'individual', 'dups-ok', 'none', 'transacted'])(
  "a listener's refusal reaches the caller with acknowledge: '%s'",
  async (acknowledge) => {
    const [service, server] = [memory.queue(), await open(memory, { acknowledge })];
    errorsOf(server.connection);
    (await server.createConsumer(service)).setMessageListener(refuse);
    expect((await refusalFrom(memory, service)).message).toContain('No such price');
  },
);

test.each([
  ["deadLetter: 'broker'", { deadLetter: 'broker' }],
  ['a batch', { batch: { waitMs: 0 } }],
  ['a transaction', { transacted: true }],
])("a pool's refusal reaches the caller with %s", async (_, options) => {
  const service = memory.queue();
  await startPool(memory, service, options, refuse);
  expect((await refusalFrom(memory, service)).message).toContain('No such price');
});

test("a body that fails the responder's schema is named", async () => {
  const service = memory.queue();
  await startPool(
    memory,
    { ...service, schema: z.object({ sku: z.string() }) },
    { redelivery: { ...quickly, maxAttempts: 1 } },
  );
  expect((await refusalFrom(memory, service)).message).toContain('sku');
});

test('a request that would expire during its back-off is given up at once', async () => {
  const service = memory.queue();
  const redelivery = { initialDelayMs: 60_000, maxDelayMs: 60_000 };
  await startPool(memory, service, { redelivery }, () => Promise.reject(new Error('down')));
  expect((await refusalFrom(memory, service)).message).toContain('down');
});

test('a failure that a retry mends is not told', async () => {
  const service = memory.queue();
  await startPool(memory, service, {}, (_, { message, session }) =>
    message.deliveryCount === 1 ? Promise.reject(new Error('once')) : session.reply(message, 'ok'),
  );
  const requestor = await (await open(memory)).createRequestor(service);
  expect((await requestor.request({ n: 0 })).body).toBe('ok');
});
