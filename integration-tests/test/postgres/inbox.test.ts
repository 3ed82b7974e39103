import pg from 'pg';
import { topic } from 'rhea-jms';
import { openInbox } from 'rhea-jms/postgres';
import { describe, expect, test } from 'vitest';
import {
  connect,
  errorsOf,
  inTransaction,
  latch,
  memory,
  newSchema,
  postgresForFile,
  range,
  uniqueName,
} from '../../src/kit';

const postgres = await postgresForFile();

async function billing(options?) {
  const { pool } = await newSchema(postgres);
  await pool.query('create table bills (n integer)');
  const inbox = await openInbox(pool, 'billing', options);
  const column = async (select) => (await pool.query({ text: select, rowMode: 'array' })).rows.flat();
  return { pool, inbox, column, bills: () => column('select n from bills order by n') };
}

const bill = ({ body }, { client }) => client.query('insert into bills values ($1)', [body.n]);
const call = (listener, n, signal = new AbortController().signal) =>
  listener({ messageId: `ID:${n}`, body: { n } }, { signal });

describe.runIf(postgres)('the inbox', () => {
  test('gives repeats that run at once one effect, and acknowledges them all', async () => {
    const { inbox, bills } = await billing();
    const connection = await connect(memory);
    const errors = errorsOf(connection);
    const [orders, session] = [memory.queue(), await connection.createSession()];
    await Promise.all(range(60).map((i) => session.send(orders, { n: i >> 2 }, { messageId: `order-${i >> 2}` })));
    const pool = await connection.createListenerPool(orders, { onMessage: inbox.once(bill) });
    await connection.start();
    await expect.poll(() => pool.stats().acknowledged).toBe(60);
    expect([await bills(), errors]).toEqual([range(15), []]);
  });

  test.each([
    ['throws', () => Promise.reject(new Error('No stock.')), 'No stock.'],
    ['swallows an error of SQL', (client) => client.query('select 1 / 0').catch(() => {}), 'transaction is aborted'],
    ['loses its connection', (client) => client.query('select pg_terminate_backend(pg_backend_pid())'), 'terminating'],
  ])('fails and keeps nothing of a handler that %s', async (_title, failure, reason) => {
    const { inbox, bills } = await billing();
    const failing = inbox.once((message, context) => bill(message, context).then(() => failure(context.client)));
    await expect(call(failing, 1)).rejects.toThrow(reason);
    expect(await bills()).toEqual([]);
    await call(inbox.once(bill), 1);
    expect(await bills()).toEqual([1]);
  });

  test.each([
    'BEGIN',
    'start transaction isolation level serializable',
    'commit',
    'end work',
    'rollback',
    'abort',
    'rollback and chain',
    "select ';'; /* a /* nested */ note */ -- another\n COMMIT;",
    { text: 'commit' },
  ])('fails and keeps nothing of a handler that issues %j, though it swallows the error', async (statement) => {
    const { inbox, bills } = await billing();
    const meddling = inbox.once(async (message, { client }) => {
      await bill(message, { client });
      await client.query(statement).catch(() => {});
      await bill(message, { client }).catch(() => {});
    });
    await expect(call(meddling, 1)).rejects.toThrow(/inbox.once.*savepoint/s);
    expect(await bills()).toEqual([]);
    await call(inbox.once(bill), 1);
    expect(await bills()).toEqual([1]);
  });

  test('lets a handler use savepoints, and those words in its data', async () => {
    const { inbox, bills } = await billing();
    const careful = inbox.once(async (message, { client }) => {
      expect(client).toBeInstanceOf(pg.Client);
      await client.query('savepoint a; insert into bills values (0); rollback work to a; release a');
      await client.query(`select '; commit', e'\\'; commit', 1 as "; commit" -- ; commit`);
      await client.query('do $x$ begin perform $$;$$; end $x$; select case when true then 1 end');
      await bill(message, { client });
    });
    await call(careful, 1);
    expect(await bills()).toEqual([1]);
  });

  test("keeps a handler's client from being released, or used after its transaction", async () => {
    const { inbox, bills } = await billing();
    let kept = null;
    const releasing = inbox.once((_message, { client }) => {
      kept = client;
      client.release();
    });
    await expect(call(releasing, 1)).rejects.toThrow('release()');
    await expect(bill({ body: { n: 1 } }, { client: kept })).rejects.toThrow('has ended');
    expect(await bills()).toEqual([]);
  });

  test('says how to take a batch', async () => {
    const { inbox, pool } = await billing();
    const batch = [{ messageId: 'ID:1' }];
    await expect(inbox.once(bill)(batch, {})).rejects.toThrow(/"onBatch".*inbox.claim/);
    await expect(inTransaction(pool, (client) => inbox.claim(client, batch))).rejects.toThrow('for each');
  });

  test.each(['retry', 'release', 'reject'])('keeps nothing of a handler that calls message.%s()', async (decline) => {
    const { inbox, bills } = await billing();
    const connection = await connect(memory);
    const errors = errorsOf(connection);
    const [orders, session] = [memory.queue(), await connection.createSession()];
    let calls = 0;
    const onMessage = inbox.once(async (message, { client }) => {
      await bill({ body: { n: ++calls } }, { client });
      if (calls === 1) await message[decline]();
    });
    const pool = await connection.createListenerPool(orders, { onMessage });
    await connection.start();
    const send = () => session.send(orders, {}, { messageId: 'order-1' });
    await send();
    if (decline === 'reject')
      await expect
        .poll(() => pool.stats().rejected)
        .toBe(1)
        .then(send);
    await expect.poll(() => pool.stats().acknowledged).toBe(1);
    const reported = decline === 'reject' ? [{ code: 'ATTEMPTS_EXHAUSTED' }] : [];
    expect([await bills(), errors]).toMatchObject([[2], reported]);
  });

  test('rolls back a handler whose signal aborts, which can then write no more', async () => {
    const { inbox, bills } = await billing();
    const [controller, stuck] = [new AbortController(), latch()];
    let kept = null;
    const hanging = inbox.once(async (message, context) => {
      await bill(message, context);
      kept = context;
      controller.abort(new Error('Too slow.'));
      await stuck.opened;
    });
    await expect(call(hanging, 1, controller.signal)).rejects.toThrow('Too slow.');
    await call(inbox.once(bill), 1);
    await expect(bill({ body: { n: 2 } }, kept)).rejects.toThrow();
    expect(await bills()).toEqual([1]);
  });

  test('keeps consumers apart, and knows a message by any key', async () => {
    const { pool, inbox, bills } = await billing();
    await call(inbox.once(bill), 1);
    await call((await openInbox(pool, 'shipping')).once(bill), 1);
    const keyed = inbox.once(bill, { key: ({ body }) => `\0'${'long'.repeat(3000)}${body.n % 2}` });
    for (const n of [2, 3, 4]) await call(keyed, n);
    await expect(call(inbox.once(bill, { key: () => undefined }), 5)).rejects.toThrow('has no id');
    expect(await bills()).toEqual([1, 1, 2, 3]);
  });

  test.each([
    ['once for each', undefined, [1, 1]],
    ['once in all by a key', { key: ({ body }) => String(body.n) }, [1]],
  ])('runs a message that two subscriptions get %s', async (_title, options, expected) => {
    const { inbox, bills } = await billing();
    const [connection, events] = [await connect(memory), topic(uniqueName('events'))];
    const pools = [];
    for (const name of [uniqueName('mail'), uniqueName('ledger')]) {
      const subscription = { name, durable: true };
      pools.push(await connection.createListenerPool(events, { subscription, onMessage: inbox.once(bill, options) }));
    }
    await connection.start();
    const session = await connection.createSession();
    for (const _ of range(3)) await session.send(events, { n: 1 }, { messageId: 'event-1' });
    await expect.poll(() => pools.map((pool) => pool.stats().acknowledged)).toEqual([3, 3]);
    expect(await bills()).toEqual(expected);
  });

  test("claims a batch in the caller's transaction, and forgets it on a rollback", async () => {
    const { pool, inbox, bills } = await billing();
    const [connection, orders] = [await connect(memory), memory.queue()];
    const session = await connection.createSession();
    for (const n of [1, 1, 2, 3, 2, 1]) await session.send(orders, { n }, { messageId: `order-${n}` });
    let calls = 0;
    const onBatch = (messages) =>
      inTransaction(pool, async (client) => {
        for (const message of messages) if (await inbox.claim(client, message)) await bill(message, { client });
        if (++calls === 1) throw new Error('No stock.');
      });
    errorsOf(connection);
    const listeners = await connection.createListenerPool(orders, {
      onBatch,
      maxSession: 1,
      batch: { size: 3, waitMs: 50 },
    });
    await connection.start();
    await expect.poll(() => listeners.stats().acknowledged).toBe(6);
    expect(await bills()).toEqual([1, 2, 3]);
  });

  test('refuses a claim that no rollback would undo', async () => {
    const { pool, inbox, column } = await billing();
    await expect(inbox.claim(pool, { messageId: 'ID:1' })).rejects.toThrow('not a pool');
    const client = await pool.connect();
    await expect(inbox.claim(client, { messageId: 'ID:1' }).finally(client.release)).rejects.toThrow('BEGIN');
    expect(await column('table rhea_jms_inbox')).toEqual([]);
  });

  test('removes its own old rows, however many', async () => {
    const { pool, column } = await billing();
    await pool.query(`insert into rhea_jms_inbox
      select 'billing', n::text, now() - interval '15 days' from generate_series(1, 2500) n
      union values ('billing', 'recent', now() - interval '13 days'), ('shipping', 'other', now() - interval '15 days')`);
    const listener = (await openInbox(pool, 'billing')).once(bill);
    for (const n of [1, 2]) await call(listener, n);
    const ids = () => column('select message_id from rhea_jms_inbox order by 1');
    expect(await ids()).toEqual(['ID:1', 'ID:2', 'other', 'recent']);
    await openInbox(pool, 'billing', { retentionMs: 3_600_000 });
    expect(await ids()).toEqual(['ID:1', 'ID:2', 'other']);
  });

  test('refuses what cannot begin transactions, and a missing name', async () => {
    const { pool } = await billing();
    await expect(openInbox(new pg.Client(postgres.url), 'a')).rejects.toThrow('needs a pg Pool or PGlite');
    await expect(openInbox(pool)).rejects.toThrow('needs the name');
    await expect(openInbox(pool, 'a', { retentionMs: '1d' })).rejects.toThrow('"retentionMs"');
  });
});
