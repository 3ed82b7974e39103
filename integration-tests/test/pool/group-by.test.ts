import { connect as connectAmqplib } from 'amqplib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backlog, classic, latch, memory, present, queueOn, range, startPool } from '../../src/kit';

describe('groupBy', () => {
  test('makes groups of what its function gives', async () => {
    const gate = latch();
    const groupBy = ({ body }) => body.n % 3;
    const worker = await startPool(memory, await backlog(memory, 12), { groupBy }, () => gate.opened);
    await worker.untilStats({ running: 3, buffered: 9 });
    gate.open();
    await worker.untilHandled(12);
    expect(worker.handled.filter((n) => n % 3 === 0)).toEqual([0, 3, 6, 9]);
  });

  test('false runs the messages of one groupId at once', async () => {
    const orders = queueOn(memory);
    await orders.send(5, () => ({ groupId: 'one' }));
    const gate = latch();
    const worker = await startPool(memory, orders.destination, { groupBy: false }, () => gate.opened);
    await worker.untilStats({ running: 5 });
    gate.open();
  });

  test.each([
    ['throws', () => undefined.customer],
    ['gives an object', () => ({})],
    ['rejects', () => Promise.reject(new Error('late'))],
  ])('fails the one message for which it %s', async (_name, broken) => {
    const [source, deadLetter] = [await backlog(memory, 3), await backlog(memory, 0)];
    const groupBy = ({ body }) => (body.n === 1 ? broken() : 'all');
    const worker = await startPool(memory, source, { groupBy, deadLetter });
    await worker.untilStats({ acknowledged: 2, deadLettered: 1 });
    expect([worker.begun, worker.failures]).toEqual([[0, 2], 5]);
  });
});

describe.each(present(classic))("an amqplib publisher's appId on $name", (target) => {
  async function published() {
    const source = await backlog(target, 0);
    const connection = await connectAmqplib(target.url);
    onTestFinished(() => connection.close());
    const channel = await connection.createConfirmChannel();
    for (const n of range(20))
      channel.sendToQueue(source.name, Buffer.from(JSON.stringify({ n })), {
        appId: 'shop',
        contentType: 'application/json',
      });
    await channel.waitForConfirms();
    return source;
  }

  async function held(source, options, stats) {
    const gate = latch();
    const worker = await startPool(target, source, { maxSession: 10, ...options }, () => gate.opened);
    await worker.untilStats(stats);
    gate.open();
    await worker.untilHandled(20);
    return worker.errors;
  }

  test('gives one warning that names groupBy', async () => {
    const errors = await held(await published(), {}, { running: 1, buffered: 9 });
    expect(errors).toMatchObject([{ code: 'SINGLE_GROUP', message: expect.stringMatching(/"shop".*groupBy: false/) }]);
  });

  test('holds no pool with groupBy: false', async () => {
    expect(await held(await published(), { groupBy: false }, { running: 10 })).toEqual([]);
  });

  test('is told from a JMS group, which gives no warning', async () => {
    const orders = queueOn(target);
    await orders.send(20, () => ({ groupId: 'shop' }));
    expect(await held(orders.destination, {}, { running: 1, buffered: 9 })).toEqual([]);
  });
});
