import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { drizzle } from 'drizzle-orm/node-postgres';
import pg from 'pg';
import { queue } from 'rhea-jms';
import { fromDrizzle, openInbox, openOutbox } from 'rhea-jms/postgres';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  canLaunch,
  connect,
  errorsOf,
  inGroups,
  inTransaction,
  latch,
  launchPgBouncer,
  memory,
  newSchema,
  next,
  numbersOf,
  poolOn,
  postgresForFile,
  range,
  startedReader,
  take,
} from '../../src/kit';
import { columnOf, outboxInNewSchema, outboxOn, relayOf } from './services';

const postgres = await postgresForFile();

async function listenersOn(onMessage, count) {
  const [connection, orders] = [await connect(memory), memory.queue()];
  const [errors, session] = [errorsOf(connection), await connection.createSession()];
  await Promise.all(range(count).map((n) => session.send(orders, { n })));
  const listeners = await connection.createListenerPool(orders, { maxSession: 15, onMessage });
  await connection.start();
  return { connection, errors, done: () => expect.poll(() => listeners.stats().acknowledged).toBe(count) };
}

/** A repeat can claim the message only once the first transaction has ended. */
async function expectAbortToEndStatement(pool) {
  const [inbox, controller] = [await openInbox(pool, 'slow'), new AbortController()];
  const call = (handler, signal) => inbox.once(handler)({ messageId: 'ID:1' }, { signal });
  const slow = call((_message, { client }) => client.query('select pg_sleep(600)'), controller.signal);
  const sleepers = () => columnOf(pool)("select count(*) from pg_stat_activity where wait_event = 'PgSleep'");
  await expect.poll(sleepers).toEqual(['1']);
  controller.abort(new Error('Too slow.'));
  await expect(slow).rejects.toThrow('Too slow.');
  await expect.poll(sleepers).toEqual(['0']);
  const repeat = () => Promise.reject(new Error('It ran.'));
  await expect(call(repeat, new AbortController().signal)).rejects.toThrow('It ran.');
}

describe.runIf(postgres)("in the application's pool", () => {
  test.each([
    [10, 0],
    [2, 0],
    [4, 2],
  ])('handlers can use a pool of %i too, while the application keeps %i', async (max, kept) => {
    const pool = await poolOn((await newSchema(postgres)).url, { max });
    await relayOf(await openOutbox(pool), memory);
    for (const _ of range(kept)) onTestFinished((await pool.connect()).release.bind(null, false));
    const inboxes = [await openInbox(pool, 'a'), await openInbox(pool, 'b')];
    const services = await Promise.all(
      inboxes.map((inbox) =>
        listenersOn(
          inbox.once(() => pool.query('select 1')),
          20,
        ),
      ),
    );
    for (const { done } of services) await done();
    expect(services.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test('pool.end() ends with a relay open, and so does the relay', async () => {
    const database = await outboxInNewSchema(postgres);
    const pool = new pg.Pool({ connectionString: database.url, application_name: database.schema });
    const { errors } = await relayOf(await openOutbox(pool), memory);
    const queries = () =>
      database.column(`select query from pg_stat_activity where application_name = '${database.schema}'`);
    await expect.poll(queries).toContain('listen "rhea_jms_outbox"');
    await pool.end();
    await expect.poll(queries).toEqual([]);
    expect(errors).toEqual([]);
  });

  test('a connection that dies as it opens fails the call, and not the process', async () => {
    const url = new URL((await newSchema(postgres)).url);
    const fields = Buffer.from('SFATAL\0C57P01\0Mterminating connection\0\0');
    const fatal = Buffer.concat([Buffer.from('E'), Buffer.of(0, 0, 0, fields.length + 4), fields]);
    const ready = Buffer.from('Z\0\0\0\x05I');
    let isDying = false;
    const proxy = createServer((client) => {
      const server = createConnection(postgres.port, postgres.host);
      for (const socket of [client, server]) socket.on('error', () => {});
      client.pipe(server);
      server.on('data', (bytes) =>
        isDying && bytes.includes(ready) ? client.end(Buffer.concat([bytes, fatal])) : client.write(bytes),
      );
      server.on('end', () => client.end());
    }).listen(0, postgres.host);
    await once(proxy, 'listening');
    onTestFinished(() => void proxy.close());
    url.port = String(proxy.address().port);
    const pool = await poolOn(url.href, { maxUses: 1 });
    const [outbox, inbox] = [await openOutbox(pool), await openInbox(pool, 'billing')];
    const handle = () => inbox.once(() => {})({ messageId: 'ID:1' }, { signal: new AbortController().signal });
    isDying = true;
    for (const call of [() => outbox.stats(), handle]) await expect(call()).rejects.toMatchObject({ code: 'DATABASE' });
    isDying = false;
    expect(await outbox.stats()).toMatchObject({ pending: 0 });
  });

  test('an abort ends the running statement', async () => expectAbortToEndStatement((await newSchema(postgres)).pool));

  test('connections that have become read-only are discarded, at no cost to a message', async () => {
    const { pool, outbox, url } = await outboxInNewSchema(postgres);
    const inbox = await openInbox(pool, 'billing');
    async function spoil() {
      const clients = await Promise.all(range(8).map(() => pool.connect()));
      for (const client of clients) await client.query('set default_transaction_read_only = on');
      for (const client of clients) client.release();
    }
    await spoil();
    const { done, errors } = await listenersOn(
      inbox.once(() => {}),
      20,
    );
    await done();
    await spoil();
    const [relay, orders] = [await relayOf(outbox, memory), memory.queue()];
    const { write, untilPending } = await outboxOn(await poolOn(url));
    await write(orders, [0]);
    await untilPending(0);
    expect([...errors, ...relay.errors]).toEqual([]);
  });

  test("a send notifies outside the caller's transaction, since that would serialise commits", async () => {
    const { pool, outbox, url } = await outboxInNewSchema(postgres);
    const listener = new pg.Client(url);
    onTestFinished(() => listener.end());
    const senders = [];
    await listener.on('notification', ({ processId }) => senders.push(processId)).connect();
    await listener.query('listen rhea_jms_outbox');
    const writer = await inTransaction(await poolOn(url), async (client) => {
      await outbox.send(client, queue('q'), {});
      return client.processID;
    });
    await expect.poll(() => senders).toHaveLength(1);
    expect([senders[0] === writer, pool.totalCount]).toEqual([false, 1]);
  });

  test('health() shows a relay and an inbox that make no progress, until they do', async () => {
    const { pool, outbox, commit } = await outboxInNewSchema(postgres);
    const inbox = await openInbox(pool, 'billing');
    const relay = await relayOf(outbox, memory);
    const reasons = (service) => [relay, service].flatMap(({ connection }) => connection.health().reasons);
    const service = await commit(async (client) => {
      await client.query('lock rhea_jms_outbox, rhea_jms_inbox');
      const service = await listenersOn(
        inbox.once(() => {}),
        1,
      );
      const expected = ['relay is waiting for the database', 'inbox "billing" makes no progress'];
      await expect.poll(() => reasons(service)).toEqual(expected.map((text) => expect.stringContaining(text)));
      return service;
    });
    await service.done();
    await expect.poll(() => reasons(service)).toEqual([]);
  });

  test('health() shows listeners that have claimed with all connections, and wait for another', async () => {
    const { url } = await newSchema(postgres);
    async function deadlock(databaseOf) {
      const pool = await poolOn(url, { max: 2 });
      const [inbox, full, freed] = [await openInbox(databaseOf(pool), 'billing'), latch(), latch()];
      let claims = 0;
      const onMessage = (message) =>
        inTransaction(pool, async (client) => {
          await inbox.claim(client, message);
          if (++claims === 2) full.open();
          await full.opened;
          await Promise.race([pool.query('select 1'), freed.opened]);
        });
      const { connection, done } = await listenersOn(onMessage, 3);
      onTestFinished(() => freed.open());
      const reasons = () => connection.health().reasons;
      await full.opened;
      expect(reasons()).toEqual([]);
      await expect.poll(reasons).toEqual([expect.stringMatching(/inbox "billing" makes no progress.*maxSession/)]);
      freed.open();
      await done();
      await expect.poll(reasons).toEqual([]);
    }
    await Promise.all([deadlock((pool) => pool), deadlock((pool) => fromDrizzle(drizzle(pool)))]);
  });

  test.runIf(canLaunch('pgBouncer'))(
    'all works behind PgBouncer in transaction mode',
    { timeout: 700_000 },
    async () => {
      const bouncer = await launchPgBouncer(postgres);
      onTestFinished(() => bouncer.stop());
      const pool = await poolOn(bouncer.url);
      const { outbox, write, commit, column } = await outboxOn(pool);
      const [inbox, orders] = [await openInbox(pool, 'billing'), memory.queue()];
      const relays = [await relayOf(outbox, memory), await relayOf(outbox, memory)];
      const { consumer } = await startedReader(memory, orders);
      const expiries = new Set();
      for (const n of range(10)) {
        await write(orders, [n], inGroups(2));
        const message = await next(consumer);
        const claim = () => commit((client) => inbox.claim(client, message));
        expect([message.body.n, await claim(), await claim()]).toEqual([n, true, false]);
        expiries.add((await column('select expires_at::text from rhea_jms_outbox_lease'))[0]);
      }
      // A relay that trusted its LISTEN would have waited for a tick each time.
      expect(expiries.size).toBeLessThan(10);
      await commit((client) => outbox.schedule(client, orders, { n: 10 }, { at: new Date() }));
      expect(numbersOf(await take(consumer, 1))).toEqual([10]);
      await expectAbortToEndStatement(pool);
      expect(relays.flatMap(({ errors }) => errors)).toEqual([]);
    },
  );
});

/** A database that counts the rows which each statement reads, and can hold its answers back. */
function metered(pool, answering = async (_rows) => {}) {
  const total = 'select sum(seq_tup_read + idx_tup_fetch)::integer as rows from pg_stat_xact_user_tables';
  const reads = [];
  const query = (text, values) =>
    inTransaction(pool, async (client) => {
      const before = (await client.query(total)).rows[0].rows;
      const result = await client.query(text, values);
      reads.push((await client.query(total)).rows[0].rows - before);
      await answering(result.rows);
      return result;
    });
  return { reads, query };
}

describe.runIf(postgres)('a backlog', () => {
  const WAITING = 10_000;
  const refuse = (where) =>
    `update rhea_jms_outbox set attempts = 1, retry_at = now() + interval '1 day' where ${where}`;

  test.each([
    ['behind a refused row', 'group_id', refuse('id = 1')],
    ['behind 5000 refused rows', "'customer-' || n % 5000", refuse('id <= 5001')],
    ['that are refused', 'null', refuse('true')],
    [
      'that are not yet due',
      'null',
      `with moved as (delete from rhea_jms_outbox returning *) insert into rhea_jms_outbox_schedule (due_at, message_id, destination, send)
       select now() + interval '1 day', message_id, destination, send from moved`,
    ],
  ])('of rows %s is not read again for other messages', async (_title, group, holdBack) => {
    const { pool, write, repeat } = await outboxInNewSchema(postgres);
    const orders = memory.queue();
    await write(orders, [-1], () => ({ groupId: 'held' }));
    await repeat(WAITING, group);
    // Statistics from before the rows were held back mislead the planner most.
    await pool.query(`analyze rhea_jms_outbox; ${holdBack}`);
    const database = metered(pool);
    await relayOf(await openOutbox(database), memory);
    const { consumer } = await startedReader(memory, orders);
    const pass = async (n) => {
      await write(orders, [n], () => (n % 2 ? { groupId: 'free' } : {}));
      expect(numbersOf(await take(consumer, 1))).toEqual([n]);
    };
    // Only the walk over the ids finds a line whose name is after so many others, so that walk is then over.
    for (const n of [0, 1, 2, 3]) await pass(n);
    database.reads.length = 0;
    for (const n of [4, 5, 6]) await pass(n);
    expect(Math.max(...database.reads)).toBeLessThan(WAITING / 10);
  });

  test('of one group does not keep another waiting, and a deleted refused row frees its group', async () => {
    const { pool, outbox, write, repeat } = await outboxInNewSchema(postgres);
    const [busy, orders] = [memory.queue(), memory.queue()];
    await write(orders, [1, 2], () => ({ groupId: 'held' }));
    await pool.query(refuse('id = 1'));
    await write(busy, [0], () => ({ groupId: 'busy' }));
    await repeat(WAITING);
    await write(orders, [0], () => ({ groupId: 'other' }));
    const { consumer } = await startedReader(memory, orders);
    const { relay } = await relayOf(outbox, memory);
    expect(numbersOf(await take(consumer, 1))).toEqual([0]);
    expect(await memory.admin.depth(busy.name)).toBeLessThan(WAITING / 4);
    await pool.query("delete from rhea_jms_outbox where id = 1 or group_id = 'busy'");
    expect(numbersOf(await take(consumer, 1))).toEqual([2]);
    await relay.close();
  });

  test('of large rows is read in small parts over a slow network', async () => {
    const { pool, outbox, commit, repeat, untilPending } = await outboxInNewSchema(postgres);
    await commit((client) => outbox.send(client, memory.queue(), Buffer.alloc(2 ** 20)));
    await repeat(2);
    const counts = [];
    const slowly = async (rows) => {
      if (!(rows[0]?.json.length > 2 ** 20)) return;
      counts.push(rows.length);
      await new Promise((resolve) => setTimeout(resolve, 600 * rows.length));
    };
    await relayOf(await openOutbox(metered(pool, slowly)), memory);
    await untilPending(0);
    expect(counts).toEqual([1, 1, 1]);
  });
});
