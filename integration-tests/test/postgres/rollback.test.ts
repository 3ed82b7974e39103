import { queue } from 'rhea-jms';
import { openInbox } from 'rhea-jms/postgres';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { latch, postgresForFile, range } from '../../src/kit';
import { orms } from './orms';
import { outboxInNewSchema } from './services';

const postgres = await postgresForFile();
const at = new Date('2100-01-01');
const ROWS = `select message_id from rhea_jms_outbox union all select key from rhea_jms_outbox_schedule
  union all select message_id from rhea_jms_inbox`;

/** As the manual has it, with no ORM. */
async function plain({ pool }) {
  async function transaction(work) {
    const client = await pool.connect();
    try {
      await client.query('begin');
      await work(client);
      await client.query('commit');
    } catch (error) {
      await client.query('rollback');
      throw error;
    } finally {
      client.release();
    }
  }
  return { from: (client) => client, transaction };
}

async function service(open) {
  const database = await outboxInNewSchema(postgres);
  const [inbox, orm] = [await openInbox(database.pool, 'billing'), await open(database)];
  const { outbox, commit, column } = database;
  await commit((client) => outbox.schedule(client, queue('q'), {}, { at, key: 'kept' }));
  const calls = [
    (client) => outbox.send(client, queue('q'), {}),
    (client) => outbox.schedule(client, queue('q'), {}, { at, key: 'new' }),
    (client) => outbox.cancel(client, 'kept'),
    (client) => inbox.claim(client, { messageId: 'ID:1' }),
  ];
  return { ...database, ...orm, calls, rows: () => column(ROWS) };
}

/** A queue whose schema answers when the test lets it. */
function slowQueue() {
  const answer = latch();
  return { answer, slow: queue('q', { schema: z.any().refine(() => answer.opened.then(() => true)) }) };
}

describe.runIf(postgres)('a rollback', () => {
  test.each(Object.entries({ pg: plain, ...orms }))('by %s undoes calls that have not settled', async (_name, open) => {
    const { outbox, from, transaction, calls, rows } = await service(open);
    const { answer, slow } = slowQueue();
    const [started, late] = [[], []];
    for (const together of [...calls.map((call) => [call]), [...calls, ...calls]]) {
      const failing = transaction((tx) => {
        started.push(Promise.allSettled(together.map((call) => call(from(tx)))));
        throw new Error('No stock.');
      });
      await expect(failing).rejects.toThrow('No stock.');
      await Promise.all(started);
      expect(await rows()).toEqual(['kept']);
    }
    const failing = transaction(async (tx) => {
      late.push(outbox.send(from(tx), slow, {}));
      await Promise.all([Promise.reject(new Error('No stock.')), ...late]);
    });
    await expect(failing).rejects.toThrow('No stock.');
    answer.open();
    await expect(late[0]).rejects.toThrow();
    expect(await rows()).toEqual(['kept']);
  });

  test('to a savepoint undoes the calls since, and no others', async () => {
    const { outbox, commit, rows } = await service(plain);
    const { answer, slow } = slowQueue();
    await commit(async (client) => {
      const send = (to, id) => outbox.send(client, to, {}, { messageId: `ID:${id}` });
      await client.query('savepoint inner_work');
      const undone = Promise.allSettled([send(queue('q'), 0), send(queue('q'), 1), send(slow, 2)]);
      await client.query('rollback to inner_work');
      const kept = Promise.all([3, 4].map((id) => send(queue('q'), id)));
      answer.open();
      await kept;
      expect((await undone)[2].reason.message).toContain('rolled back');
    });
    expect(await rows()).toEqual(['ID:3', 'ID:4', 'kept']);
  });

  test('is not taken for a commit that is issued before the calls have settled', async () => {
    const { outbox, commit } = await service(plain);
    const sends = [];
    await commit(async (client) => void sends.push(...range(3).map(() => outbox.send(client, queue('q'), {}))));
    await Promise.all(sends);
    expect(await outbox.stats()).toMatchObject({ pending: 3 });
  });

  test.each(Object.entries(orms))('by %s leaves a transaction that takes no more calls', async (name, open) => {
    const { from, transaction, calls, rows } = await service(open);
    let ended = null;
    const failing = transaction(async (tx) => {
      ended = tx;
      from(tx);
      throw new Error('No stock.');
    });
    await expect(failing).rejects.toThrow('No stock.');
    // The others refuse it themselves.
    const reason = ['Drizzle', 'TypeORM'].includes(name) ? 'has ended' : /roll|complete/i;
    const expectRefusals = async () => {
      for (const call of calls) await expect(call(from(ended))).rejects.toThrow(reason);
    };
    await expectRefusals();
    // Its connection now serves another transaction.
    await transaction(expectRefusals);
    if (name === 'TypeORM') await expect(calls[0](ended)).rejects.toThrow(reason);
    expect(await rows()).toEqual(['kept']);
  });
});
