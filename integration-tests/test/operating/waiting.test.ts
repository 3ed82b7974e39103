import { queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  classic,
  connect,
  fill,
  memory,
  memoryQuorum,
  newVhost,
  next,
  open,
  present,
  range,
  startPool,
} from '../../src/kit';

const HOUR_MS = 3_600_000;

/** A look reads the whole ladder, which other tests must not share. */
const placeFor = async (target) => (target === classic ? newVhost({ policy: { 'delivery-limit': 3 } }) : target);

describe.each(present(memory, classic, artemisTarget))('$name', (target) => {
  test('retries are counted and shown, however often one looks, and then come when they are due', async () => {
    const [place, orders, other] = [await placeFor(target), target.queue(), target.queue()];
    const [admin, session] = [await createAdmin(await connect(place)), await open(place)];
    await fill(place, orders, 3, { optionsOf: (n) => ({ messageId: `ID:${n}`, properties: { n } }) });
    expect(await admin.info(orders)).toEqual({ depth: 3, waiting: 0, consumers: 0 });
    const { pool, untilStats } = await startPool(place, orders, { redelivery: { delaysMs: [HOUR_MS] } }, (n) => {
      throw new Error(`Cannot bill ${n}`, { cause: new Error('no database') });
    });
    await untilStats({ retried: 3 });
    await pool.close();
    const bound = target === classic && { waitingIsUpperBound: true };
    await expect.poll(() => admin.info(orders)).toEqual({ depth: 0, waiting: 3, consumers: 0, ...bound });
    await session.send(other, 'not ours', { deliveryDelayMs: HOUR_MS });

    const look = async (options = {}) =>
      (await admin.peek(orders, { waiting: true, ...options }))
        .map(({ messageId, deliveryCount, deliveryTime, lastError }) => ({
          messageId,
          deliveryCount,
          deliveryTime,
          lastError,
        }))
        .sort((one, other) => one.messageId.localeCompare(other.messageId));
    const first = await look();
    expect(first).toMatchObject(
      range(3).map((n) => ({
        messageId: `ID:${n}`,
        deliveryCount: 2,
        lastError: expect.stringMatching(`bill ${n}.+no database`),
      })),
    );
    expect(first[0].deliveryTime).toBeGreaterThan(Date.now() + HOUR_MS / 2);
    for (const _ of range(5)) expect(await look()).toEqual(first);
    expect([await look({ selector: 'n = 1' }), await look({ id: 'ID:2' })]).toEqual([[first[1]], [first[2]]]);
    expect(await admin.peek(orders)).toEqual([]);

    const consumer = await session.createConsumer(other);
    const { deliveryTime, messageId } = await session.send(other, 'soon', { deliveryDelayMs: 1900 });
    for (const _ of range(6)) await admin.peek(other, { waiting: true });
    const early = [];
    session.connection.setExceptionListener((error) => early.push(error));
    expect(await next(consumer)).toMatchObject({ messageId, deliveryCount: 1, destination: { name: other.name } });
    expect([Date.now() >= deliveryTime, early]).toEqual([true, []]);
  });
});

test("a partition's delayed messages wait for the queue", async () => {
  const [ledger, session] = [memoryQuorum.queue('ledger', { partitions: 3 }), await open(memoryQuorum)];
  const { messageId } = await session.send(ledger, 'later', { groupId: 'g', deliveryDelayMs: 60_000 });
  const admin = await createAdmin(session.connection);
  expect((await admin.info(queue(ledger.name))).waiting).toBeGreaterThan(0);
  for (const _ of range(3))
    expect(await admin.peek(queue(ledger.name), { waiting: true })).toMatchObject([{ messageId, body: 'later' }]);
});
