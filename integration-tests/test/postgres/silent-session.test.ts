import { openOutbox } from 'rhea-jms/postgres';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  emptyOut,
  HEADER_BYTES,
  inGroups,
  numbersOf,
  postgresForFile,
  present,
  quorum,
  range,
  rewriting,
} from '../../src/kit';
import { outboxInNewSchema, relayOf } from './services';

const postgres = await postgresForFile();

const [BEGIN, DISPOSITION, END] = [0x11, 0x15, 0x17];

/** A relay that has sent message 0 to each queue, on a session whose sends are no longer confirmed. */
async function ignoredRelay(target, queues, { ignoresNewSessions = false } = {}) {
  const database = await outboxInNewSchema(postgres);
  const [sessions, ignored] = [new Set(), new Set()];
  let isIgnoring = false;
  const broker = await rewriting(target, (frame) => {
    const [performative, channel] = [frame[HEADER_BYTES + 2], frame.readUInt16BE(6)];
    if (performative === BEGIN) sessions.add(channel);
    if (performative === END) for (const each of [sessions, ignored]) each.delete(channel);
    if (performative !== DISPOSITION) return frame;
    if (!isIgnoring) ignored.add(channel);
    return isIgnoring && (ignoresNewSessions || ignored.has(channel)) ? Buffer.alloc(0) : frame;
  });
  const relay = await relayOf(await openOutbox(database.pool), broker, { sendTimeoutMs: 2000 });
  for (const queue of queues) await database.write(queue, [0]);
  await database.untilPending(0);
  isIgnoring = true;
  return { ...database, ...relay, sessions, sessionsAtFirst: sessions.size };
}

describe.runIf(postgres).each(present(quorum, artemisTarget))(
  'a relay whose sends $name has ceased to answer',
  (target) => {
    test('moves to a new session, which then reports its health', async () => {
      const orders = target.queue();
      const { pool, write, untilPending, connection, errors } = await ignoredRelay(target, [orders]);
      await write(orders, range(3, 1), inGroups(1));
      await untilPending(0);
      expect(errors.map(({ code }) => code)).toEqual(['SEND_OUTCOME_UNKNOWN']);
      expect(numbersOf(await emptyOut(target, orders))).toEqual([0, 1, 1, 2, 3]);

      await pool.query("insert into rhea_jms_outbox (message_id, destination, send) values ('x', 'queue x', 'x')");
      await expect.poll(() => connection.health().reasons).toEqual([expect.stringContaining('has refused rows')]);
    });

    test('moves several queues, keeps the order of each group, and leaves no session behind', async () => {
      const queues = range(3).map(() => target.queue());
      const { write, untilPending, sessions, sessionsAtFirst } = await ignoredRelay(target, queues);
      for (const queue of queues) await write(queue, range(3, 1), () => ({ groupId: queue.name }));
      await untilPending(0);
      for (const queue of queues) expect([...new Set(numbersOf(await emptyOut(target, queue)))]).toEqual(range(4));
      await expect.poll(() => sessions.size).toBe(sessionsAtFirst);
    });

    test('closes the new session too if it is closed while it tries one, and keeps the row', async () => {
      const orders = target.queue();
      const { write, outbox, relay, sessions, sessionsAtFirst } = await ignoredRelay(target, [orders], {
        ignoresNewSessions: true,
      });
      await write(orders, [1]);
      await expect.poll(() => sessions.size).toBe(sessionsAtFirst + 1);
      await relay.close();
      await expect.poll(() => sessions.size).toBe(sessionsAtFirst - 1);
      expect(await outbox.stats()).toMatchObject({ pending: 1 });
    });
  },
);
