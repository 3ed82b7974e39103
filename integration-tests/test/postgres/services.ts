import { openOutbox } from 'rhea-jms/postgres';
import { expect, onTestFinished } from 'vitest';
import { connect, errorsOf, inTransaction, newSchema } from '../../src/kit';

export async function relayOf(outbox, broker, options?) {
  const connection = await connect(broker, options);
  const errors = errorsOf(connection);
  const relay = await outbox.startRelay(connection);
  onTestFinished(() => relay.close());
  return { connection, errors, relay };
}

export const columnOf = (pool) => async (text) => (await pool.query({ text, rowMode: 'array' })).rows.flat();

/** An outbox on `pool`, and the ways in which tests use and watch it. */
export async function outboxOn(pool, options?) {
  const outbox = await openOutbox(pool, options);
  const commit = (work) => inTransaction(pool, work);
  const write = (destination, numbers, optionsOf?) =>
    commit((client) => Promise.all(numbers.map((n) => outbox.send(client, destination, { n }, optionsOf?.(n)))));
  const untilPending = (pending) => expect.poll(() => outbox.stats()).toMatchObject({ pending });
  const column = columnOf(pool);
  const leaseholder = async () => (await column('select relay from rhea_jms_outbox_lease'))[0];
  /** Repeats the newest row, in a group that is an expression of `n`. */
  const repeat = (count, group = 'group_id') =>
    pool.query(`insert into rhea_jms_outbox (message_id, destination, group_id, send)
      select message_id, destination, ${group}, send
      from (select * from rhea_jms_outbox order by id desc limit 1) newest, generate_series(1, ${count}) n`);
  return { outbox, commit, write, untilPending, column, leaseholder, repeat };
}

export async function outboxInNewSchema(postgres) {
  const database = await newSchema(postgres);
  return { ...database, ...(await outboxOn(database.pool)) };
}
