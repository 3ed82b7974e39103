import { PGlite } from '@electric-sql/pglite';
import { CompiledQuery, Kysely, PostgresDialect } from 'kysely';
import { exchange, queue } from 'rhea-jms';
import { inboxSql, openInbox, openOutbox, outboxSql } from 'rhea-jms/postgres';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import {
  accounts,
  artemisTarget,
  byGroup,
  classic,
  eachBroker,
  emptyOut,
  inGroups,
  inTransaction,
  latch,
  memory,
  newSchema,
  newVhost,
  next,
  numbersOf,
  poolOn,
  postgresForFile,
  present,
  proxyTo,
  range,
  remainder,
  startedReader,
  take,
  uniqueName,
  urlFor,
} from '../../src/kit';
import { outboxInNewSchema, relayOf } from './services';

const postgres = await postgresForFile();

const newOutbox = () => outboxInNewSchema(postgres);

describe.runIf(postgres)('the outbox', () => {
  test.each(eachBroker)('sends to $name what was committed, in the order of each group, once', async (target) => {
    const { pool, outbox, write, untilPending } = await newOutbox();
    const orders = target.queue();
    const relays = [await relayOf(outbox, target), await relayOf(outbox, target)];
    await inTransaction(pool, (client) => outbox.send(client, orders, { n: -2 }), 'rollback');
    const [first] = await write(orders, range(100), inGroups(5));
    await write(orders, range(100, 100), inGroups(5));
    await untilPending(0);
    const messages = await remainder(target, orders, 200);
    expect(byGroup(numbersOf(messages), 5)).toEqual(byGroup(range(200), 5));
    expect(messages[0].toJSON()).toMatchObject({ messageId: first.messageId, timestamp: first.timestamp });
    expect(relays.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test('misses no transaction that commits after later ones', async () => {
    const { pool, outbox, write } = await newOutbox();
    const orders = memory.queue();
    await relayOf(outbox, memory);
    const { consumer } = await startedReader(memory, orders);
    const [written, mayCommit] = [latch(), latch()];
    const late = inTransaction(pool, async (client) => {
      await outbox.send(client, orders, { n: 0 });
      written.open();
      await mayCommit.opened;
    });
    await written.opened;
    await write(orders, [1, 2]);
    expect(numbersOf(await take(consumer, 2))).toEqual([1, 2]);
    mayCommit.open();
    await late;
    expect(numbersOf(await take(consumer, 1))).toEqual([0]);
  });

  test('wakes on a commit', async () => {
    const { pool, outbox, write } = await newOutbox();
    const orders = memory.queue();
    await relayOf(outbox, memory);
    const { consumer } = await startedReader(memory, orders);
    const expiries = new Set();
    for (const n of range(30)) {
      await write(orders, [n]);
      await next(consumer);
      expiries.add((await pool.query('select expires_at::text from rhea_jms_outbox_lease')).rows[0].expires_at);
    }
    // A relay that waited for its tick would have renewed its lease for each.
    expect(expiries.size).toBeLessThan(15);
  });

  test('fails the call for a bad message, and leaves the transaction usable and the order of calls kept', async () => {
    const { pool, outbox } = await newOutbox();
    const slowFirst = z.any().refine(({ n }) => new Promise((resolve) => setTimeout(resolve, n ? 0 : 20, true)));
    const orders = memory.queue('orders', { schema: slowFirst });
    await inTransaction(pool, async (client) => {
      await expect(outbox.send(client, queue('q'), { n: Number.NaN })).rejects.toMatchObject({
        code: 'MESSAGE_FORMAT',
      });
      await expect(outbox.send(client, orders, {}, { priority: -1 })).rejects.toThrow('"priority"');
      await expect(outbox.send(pool, orders, {})).rejects.toThrow('not a pool');
      await expect(outbox.send(orders, {})).rejects.toThrow('takes first the client');
      const groupId = `'; drop table x; --\0${'long'.repeat(2000)}`;
      await Promise.all([0, 1].map((n) => outbox.send(client, orders, { n }, { groupId })));
    });
    await relayOf(outbox, memory);
    expect(numbersOf(await remainder(memory, queue(orders.name), 2))).toEqual([0, 1]);
  });

  test.each([
    ['a bad message', (outbox, client) => outbox.send(client, queue('q'), {}, { priority: -1 }), '"priority"'],
    ['a statement', (_outbox, client) => client.query('select 1 / 0'), 'division by zero'],
  ])('keeps no row of sends that are made together with %s that fails', async (_title, failure, reason) => {
    const { pool, outbox } = await newOutbox();
    const client = await pool.connect();
    onTestFinished(() => client.release());
    await client.query('begin');
    const work = [failure(outbox, client), ...range(5).map((n) => outbox.send(client, queue('q'), { n }))];
    const error = await Promise.all(work).catch((error) => client.query('rollback').then(() => error));
    await Promise.allSettled(work);
    expect([error.message, (await outbox.stats()).pending]).toEqual([expect.stringContaining(reason), 0]);
  });

  test('writes 17,000 sends that are made at once in their order, with no queue of statements', {
    timeout: 240_000,
  }, async () => {
    const { outbox, commit, column } = await newOutbox();
    await commit(async (client) => {
      const counted = { query: vi.fn((text, values) => client.query(text, values)) };
      await Promise.all(range(17_000).map((n) => outbox.send(counted, queue('q'), { n }, { messageId: `ID:${n}` })));
      // The first send, the mark of the others, and their rows.
      expect(counted.query.mock.calls.length).toBe(3);
    });
    expect(await column('select message_id from rhea_jms_outbox order by id')).toEqual(
      range(17_000).map((n) => `ID:${n}`),
    );
  });

  test('moves more rows and bytes than a relay holds at once', async () => {
    const { pool, outbox, commit, untilPending } = await newOutbox();
    const orders = memory.queue();
    for (const body of ['small', Buffer.alloc(6 * 2 ** 20)])
      await commit((client) => outbox.send(client, orders, body));
    const copy = (id, count) =>
      pool.query(`insert into rhea_jms_outbox (message_id, destination, send)
        select message_id, destination, send from rhea_jms_outbox, generate_series(1, ${count}) where id = ${id}`);
    await copy(2, 3);
    await copy(1, 2500);
    await relayOf(outbox, memory);
    await untilPending(0);
    expect(await memory.admin.depth(orders.name)).toBe(2505);
  });

  describe.each(present(classic, artemisTarget))('on $name', (target) => {
    test('reports refused rows, holds back only their groups, and sends them once it can', async () => {
      const { pool, outbox, write, untilPending } = await newOutbox();
      const [orders, missing] = [target.queue(), queue(uniqueName('missing'))];
      const { consumer } = await startedReader(target, orders);
      await write(missing, [0], () => ({ groupId: 'held' }));
      await write((target === classic ? exchange : queue)(uniqueName('forbidden')), [1]);
      await write(orders, [2], () => ({ groupId: 'held' }));
      await write(orders, [3, 4], () => ({ groupId: 'free' }));
      const { errors } = await relayOf(outbox, {
        url: urlFor({ host: '127.0.0.1', port: target.port }, accounts.restricted),
      });
      expect(numbersOf(await take(consumer, 2))).toEqual([3, 4]);
      await expect
        .poll(() => errors.map(({ message }) => message))
        .toContainEqual(expect.stringMatching(/row 1 .* attempt 2.*group waits/));
      expect(errors).toContainEqual(expect.objectContaining({ code: 'SECURITY' }));
      expect(await outbox.stats()).toMatchObject({ pending: 3, failing: 2 });
      const { rows } = await pool.query('select last_error from rhea_jms_outbox where id = 1');
      expect(rows[0].last_error).toContain(missing.name);

      await target.admin.createQueue(missing.name);
      expect(numbersOf(await take(consumer, 1))).toEqual([2]);
      expect(await target.admin.depth(missing.name)).toBe(1);
      await untilPending(1);
    });
  });

  test.runIf(artemisTarget)('goes on beside a destination that takes no more', async () => {
    const { outbox, commit, repeat, write } = await newOutbox();
    const [orders, blocked] = [artemisTarget.queue(), artemisTarget.queue('block')];
    onTestFinished(() => artemisTarget.admin.deleteQueue(blocked.name));
    await commit((client) => outbox.send(client, blocked, 'x'.repeat(1000)));
    await repeat(4000);
    await repeat(4000, "'customer-' || n");
    await write(orders, [0]);
    const { connection } = await relayOf(outbox, artemisTarget, { closeTimeoutMs: 100 });
    expect(numbersOf(await take((await startedReader(artemisTarget, orders)).consumer, 1))).toEqual([0]);
    await connection.close();
  });

  test.runIf(classic)('goes on beside a queue that confirms nothing, and then sends its rows once', async () => {
    const { outbox, write, untilPending } = await newOutbox();
    const vhost = await newVhost();
    const [orders, stalled] = [queue('orders', { declare: true }), queue('stalled')];
    await vhost.admin.createQueue(stalled.name, { 'x-queue-type': 'quorum' });
    const { errors } = await relayOf(outbox, vhost);
    await write(stalled, [-1]);
    await untilPending(0);
    const resume = await vhost.admin.suspendQueue(stalled.name);
    await write(stalled, range(2500));
    await write(orders, range(500), inGroups(1));
    await untilPending(2500).finally(resume);
    await untilPending(0);
    expect(numbersOf(await emptyOut(vhost, orders))).toEqual(range(500));
    expect([await vhost.admin.depth(stalled.name), errors]).toEqual([2501, []]);
  });

  test('refuses a row that it cannot read when its turn comes, and sends those before it', async () => {
    const { pool, outbox, write, column } = await newOutbox();
    const orders = memory.queue();
    await write(orders, range(4), inGroups(1));
    await pool.query('update rhea_jms_outbox set send = set_byte(send, 0, 9) where id = 3');
    const { errors } = await relayOf(outbox, memory);
    await expect.poll(() => errors[0]?.message).toMatch(/row 3 .*group waits.*its version is 9/);
    expect(await column('select id::integer from rhea_jms_outbox order by id')).toEqual([3, 4]);
    expect(numbersOf(await emptyOut(memory, orders))).toEqual([0, 1]);
  });

  test('hands over when a relay loses its broker, and when it closes', async () => {
    const { outbox, write, untilPending, leaseholder } = await newOutbox();
    const orders = memory.queue();
    const proxy = await proxyTo(memory);
    const first = await relayOf(outbox, proxy);
    await expect.poll(leaseholder).toBeDefined();
    const second = await relayOf(outbox, memory);
    proxy.blackHole();
    await write(orders, [0, 1]);
    await expect.poll(() => first.connection.stats().pendingSends).toBe(2);
    proxy.refuse();
    proxy.cut();
    await untilPending(0);
    await second.relay.close();
    expect(await leaseholder()).toBeUndefined();
    await write(orders, [2]);
    proxy.heal();
    await untilPending(0);
    expect(numbersOf(await remainder(memory, orders, 3))).toEqual([0, 1, 2]);
    expect([...first.errors, ...second.errors]).toEqual([]);
  });

  test('keeps the order of each group while two relays are cut off in turn', async () => {
    const { outbox, write, untilPending } = await newOutbox();
    const orders = memory.queue();
    const proxies = [await proxyTo(memory, { record: false }), await proxyTo(memory, { record: false })];
    await write(orders, range(400), inGroups(4));
    for (const proxy of proxies) await relayOf(outbox, proxy);
    let cuts = 0;
    // The confirmations are cut, so that the broker has messages whose rows stay.
    for (const proxy of proxies) {
      void (async () => {
        for (let left = 3; left > 0; left--, cuts++) await proxy.cutAfter(1200, 'toClient');
      })();
    }
    await untilPending(0);
    expect(cuts).toBeGreaterThan(1);
    const firstArrivals = [...new Set(numbersOf(await emptyOut(memory, orders)))];
    expect(byGroup(firstArrivals, 4)).toEqual(byGroup(range(400), 4));
  });

  test('sends large integers as they were, and refuses an invalid Date before it writes a row', async () => {
    const { pool, outbox, write, untilPending } = await newOutbox();
    const orders = memory.queue();
    const invalid = inTransaction(pool, (client) => outbox.send(client, orders, { at: new Date(Number.NaN) }));
    await expect(invalid).rejects.toMatchObject({ code: 'MESSAGE_FORMAT' });
    const numbers = [1234567890123456789n, 1e20];
    await write(orders, [numbers]);
    await untilPending(1);
    await relayOf(outbox, memory);
    expect((await next((await startedReader(memory, orders)).consumer)).body).toEqual({ n: numbers });
  });

  test('takes over the lease of a relay that died, and outlasts the loss of the database', async () => {
    const { pool, url, write, untilPending } = await newOutbox();
    const orders = memory.queue();
    await pool.query(`insert into rhea_jms_outbox_lease values (1, 'dead', now() + interval '100 ms')`);
    const proxy = await proxyTo({ port: postgres.port, url }, { record: false });
    const { errors } = await relayOf(await openOutbox(await poolOn(proxy.url)), memory);
    await write(orders, [0]);
    await untilPending(0);
    proxy.refuse();
    proxy.cut();
    await write(orders, [1]);
    await expect.poll(() => errors.length).toBe(1);
    proxy.heal();
    await untilPending(0);
    expect(errors).toMatchObject([{ code: 'DATABASE', retryable: true }]);
    expect(numbersOf(await remainder(memory, orders, 2))).toEqual([0, 1]);
  });

  test('gives its database connections back when the broker connection closes', async () => {
    const { pool, outbox, leaseholder } = await newOutbox();
    const { connection } = await relayOf(outbox, memory);
    await expect.poll(leaseholder).toBeDefined();
    await connection.close();
    await expect.poll(leaseholder).toBeUndefined();
    await expect.poll(() => pool.totalCount - pool.idleCount).toBe(0);
  });

  test.each([
    ['nothing but query', async ({ pool }) => ({ query: (text, values) => pool.query(text, values) })],
    ['a pool of one', ({ url }) => poolOn(url, { max: 1 })],
    ['parsers that give raw text', ({ url }) => poolOn(url, { types: { getTypeParser: () => (text) => text } })],
    ['binary results', ({ url }) => poolOn(url, { binary: true })],
  ])('works with %s, and with a client that has nothing but query', async (_title, databaseOf) => {
    const database = await newSchema(postgres);
    const outbox = await openOutbox(await databaseOf(database));
    const { errors } = await relayOf(outbox, memory);
    const orders = memory.queue();
    const db = new Kysely({ dialect: new PostgresDialect({ pool: database.pool }) });
    const place = (n) =>
      db.transaction().execute(async (trx) => {
        const client = { query: (text, values) => trx.executeQuery(CompiledQuery.raw(text, values)) };
        await outbox.send(client, orders, { n });
        if (n === 0) throw new Error('No stock.');
      });
    await expect(place(0)).rejects.toThrow('No stock.');
    await place(1);
    expect(numbersOf(await remainder(memory, orders, 1))).toEqual([1]);
    await expect.poll(() => outbox.stats()).toEqual({ pending: 0, failing: 0, oldestMs: 0 });
    expect(errors).toEqual([]);
  });
});

describe.runIf(postgres)('the tables', () => {
  test.each(['read committed', 'repeatable read', 'serializable'])(
    'are made once by replicas that start together at %s, in the schema that is asked for',
    async (isolation) => {
      const { schema } = await newSchema(postgres);
      const pool = await poolOn(postgres.url, {
        options: `-cdefault_transaction_isolation=${isolation.replace(' ', '\\ ')}`,
      });
      const start = async () => relayOf(await openOutbox(pool, { schema }), memory);
      await Promise.all(range(4).flatMap(() => [start(), openInbox(pool, 'a', { schema })]));
      const { rows } = await pool.query(`select name, version from ${schema}.rhea_jms_versions order by name`);
      expect(rows).toEqual([
        { name: 'inbox', version: 2 },
        { name: 'outbox', version: 2 },
      ]);
    },
  );

  test("can come from the application's migrations, and a later version opens unless it says otherwise", async () => {
    const { pool } = await newSchema(postgres);
    const open = () => Promise.all([openOutbox(pool, { migrate: false }), openInbox(pool, 'a', { migrate: false })]);
    await expect(openOutbox(pool, { migrate: false })).rejects.toThrow('Run the statements of outboxSql()');
    await pool.query(outboxSql() + inboxSql() + outboxSql());
    await open();
    await pool.query('update rhea_jms_versions set version = 3');
    await open();
    await pool.query('update rhea_jms_versions set oldest_reader = 3');
    await expect(open()).rejects.toThrow('Upgrade rhea-jms');
  });

  test('refuse options that are unknown or not names', async () => {
    const pool = await poolOn(postgres.url);
    await expect(openOutbox(pool, { migrat: false })).rejects.toThrow('Unknown option "migrat"');
    await expect(openOutbox(pool, { schema: 'a"; drop' })).rejects.toThrow('"schema"');
    await expect(openOutbox(postgres.url)).rejects.toThrow('needs a pg Pool');
    await expect(openOutbox(pool, { name: 'a"; drop' })).rejects.toThrow('"name"');
  });

  test('give a final error for a missing schema, database or right', async () => {
    const { pool, schema, url } = await newSchema(postgres);
    const final = { code: 'DATABASE', retryable: false };
    await expect(openOutbox(pool, { schema: 'absent' })).rejects.toMatchObject(final);
    await expect(openOutbox(await poolOn(`${postgres.url}_absent`))).rejects.toMatchObject(final);
    await pool.query(`${inboxSql()} create role ${schema}; grant usage on schema ${schema} to ${schema};
      grant select on rhea_jms_versions to ${schema}; grant select, insert, delete on rhea_jms_inbox to ${schema}`);
    const limited = await poolOn(`${url}%20-crole%3D${schema}`);
    await expect(openInbox(limited, 'a')).rejects.toMatchObject(final);
    await pool.query(`grant update on rhea_jms_inbox to ${schema}`);
    const inbox = await openInbox(limited, 'a');
    expect(await inTransaction(limited, (client) => inbox.claim(client, { messageId: 'ID:1' }))).toBe(true);
  });
});

test('outbox and inbox work on PGlite', async () => {
  const db = await PGlite.create();
  onTestFinished(() => db.close());
  const [outbox, inbox] = [await openOutbox(db), await openInbox(db, 'billing')];
  const [orders, bills] = [memory.queue(), memory.queue()];
  const { connection, errors } = await relayOf(outbox, memory);
  const pool = await connection.createListenerPool(orders, {
    onMessage: inbox.once(({ body }, { client }) => outbox.send(client, bills, body)),
  });
  await connection.start();
  for (const n of [0, 0, 1]) await db.transaction((tx) => outbox.send(tx, orders, { n }, { messageId: `order-${n}` }));
  await expect.poll(() => pool.stats().acknowledged).toBe(3);
  await expect.poll(() => outbox.stats()).toEqual({ pending: 0, failing: 0, oldestMs: 0 });
  expect(numbersOf(await remainder(memory, bills, 2))).toEqual([0, 1]);
  expect(errors).toEqual([]);
  const committing = inbox.once((_message, { client }) => client.exec('commit'));
  await expect(committing({ messageId: 'ID:1' }, { signal: new AbortController().signal })).rejects.toThrow('COMMIT');
});
