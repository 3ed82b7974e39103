import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { labelledJson, latch, queueOn, range, realTargets, sendForeign, startPool, targets } from '../../src/kit';

// With no JMS type, RabbitMQ's group id could be an app id, which gives a warning.
const inGroup = (text) => labelledJson(text, { group_id: 'a', message_annotations: { 'x-opt-jms-msg-type': 5 } });
const numbered = (n) => inGroup(JSON.stringify({ n }));

/** Declares the queue, so that another client can send to it. */
async function declared(target) {
  const orders = queueOn(target);
  await orders.send(0);
  return orders;
}

describe.each(realTargets)('a pool on $name', (target) => {
  test('decodes a message only when its turn comes, and not to give it back', async () => {
    const orders = await declared(target);
    await sendForeign(target, orders.destination.name, range(20).map(numbered));
    const parse = vi.spyOn(JSON, 'parse');
    onTestFinished(() => parse.mockRestore());
    const decoded = () => parse.mock.calls.flatMap(([text]) => /^{"n":(\d+)}$/.exec(text)?.[1] ?? []).map(Number);
    const held = latch();
    const worker = await startPool(target, orders.destination, { maxSession: 20 }, () => held.opened);
    await worker.untilStats({ running: 1, buffered: 19 });
    expect(decoded()).toEqual([0]);

    const paused = worker.pool.pause();
    held.open();
    await paused;
    expect(decoded()).toEqual([0]);
    await worker.pool.resume();
    await worker.untilHandled(20);
    expect([worker.begun, decoded()]).toEqual([range(20), range(20)]);
  });
});

describe.each(targets)('a pool on $name', (target) => {
  test.each([{ maxSession: 4 }, { maxSession: 1, prefetch: 5 }, { batch: { size: 2, waitMs: 10 } }])(
    'with %j lets a group go on, in order, past a message that cannot be decoded',
    async (options) => {
      const orders = await declared(target);
      await sendForeign(target, orders.destination.name, [numbered(0), inGroup('{'), numbered(1), numbered(2)]);
      const held = latch();
      const redelivery = { initialDelayMs: 60_000, maxDelayMs: 60_000 };
      const worker = await startPool(target, orders.destination, { ...options, redelivery }, () => held.opened);
      await worker.untilStats({ running: 1, received: 4 });
      const paused = worker.pool.pause();
      held.open();
      await paused;
      await worker.pool.resume();
      await worker.untilHandled(3);
      expect(worker.begun).toEqual([0, 1, 2]);
      expect(new Set(worker.errors.map(({ code }) => code))).toEqual(new Set(['MESSAGE_FORMAT']));
    },
  );

  test('leaves a message readable after its listener has ended, and names it in a late error', async () => {
    const orders = queueOn(target);
    await orders.send(1);
    const kept = [];
    const worker = await startPool(target, orders.destination, {}, (_, { message }) => {
      kept.push(message, message.body);
    });
    await worker.untilStats({ acknowledged: 1 });
    const [message, body] = kept;
    expect(message.body).toBe(body);
    expect(message.messageId).toMatch(/^ID:/);
    await expect(message.retry()).rejects.toMatchObject({ name: 'IllegalStateError', messageId: message.messageId });
  });
});
