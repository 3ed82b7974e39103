import { openInbox, openOutbox } from 'rhea-jms/postgres';
import { describe, expect, test } from 'vitest';
import { memory, newSchema, numbersOf, postgresForFile, remainder } from '../../src/kit';
import { orms } from './orms';
import { columnOf, relayOf } from './services';

const postgres = await postgresForFile();

describe.runIf(postgres)('an adapter', () => {
  test.each(Object.keys(orms))(
    'for %s commits and rolls back with its transaction, with no other pool',
    async (name) => {
      const database = await newSchema(postgres);
      await database.pool.query('create table bills (n integer)');
      const { db, from, transaction, run } = await orms[name](database);
      const [outbox, inbox] = [await openOutbox(from(db)), await openInbox(from(db), 'billing')];
      const orders = memory.queue();
      const [message, key, at] = [{ messageId: 'ID:1' }, `deadline ? $1 :name "\\`, new Date('2100-01-01')];
      const bill = (n, fails?) =>
        transaction(async (tx) => {
          if (!(await inbox.claim(from(tx), message))) return 'repeat';
          await run(tx, `insert into bills values (${n})`);
          await Promise.all([0, 1].map((more) => outbox.send(from(tx), orders, { n: n + more }, { groupId: key })));
          await outbox.schedule(from(tx), orders, { n: -n }, { at, key: `${key}${n}` });
          if (fails) throw new Error('No stock.');
          return 'billed';
        });
      await expect(bill(10, true)).rejects.toThrow('No stock.');
      expect([await bill(20), await bill(30)]).toEqual(['billed', 'repeat']);
      const cancel = (n) => transaction((tx) => outbox.cancel(from(tx), `${key}${n}`));
      expect([await cancel(10), await cancel(20), await cancel(20)]).toEqual([false, true, false]);

      await expect(outbox.send(from(db), orders, {})).rejects.toThrow('not a pool');
      await expect(inbox.claim(from(db), message)).rejects.toThrow('not a pool');
      await expect(transaction((tx) => openOutbox(from(tx)))).rejects.toThrow('not one of its transactions');
      await expect(openOutbox(db)).rejects.toThrow(from.name);
      await expect(outbox.send(db, orders, {})).rejects.toThrow(from.name);
      await expect(openOutbox(from(db), { schema: 'absent' })).rejects.toMatchObject({ retryable: false });
      expect(() => from({})).toThrow(`${from.name}() takes`);
      expect(() => inbox.once(() => {})).toThrow('inbox.claim()');

      const { errors, relay } = await relayOf(outbox, memory);
      expect(numbersOf(await remainder(memory, orders, 2))).toEqual([20, 21]);
      await relay.close();
      expect([await columnOf(database.pool)('table bills'), errors]).toEqual([[20], []]);
      expect(await outbox.stats()).toEqual({ pending: 0, failing: 0, oldestMs: 0 });
    },
  );

  test('is not needed for the manager of a TypeORM transaction, or for a client that gives bare rows', async () => {
    const database = await newSchema(postgres);
    const bare = { query: async (text, values) => (await database.pool.query(text, values)).rows };
    const [outbox, orders] = [await openOutbox(bare), memory.queue()];
    await (await orms.TypeORM(database)).transaction((manager) => outbox.send(manager, orders, { n: 1 }));
    await relayOf(outbox, memory);
    expect(numbersOf(await remainder(memory, orders, 1))).toEqual([1]);
    await expect(openOutbox({ query: async () => {} })).rejects.toThrow('must resolve with { rows }');
  });
});
