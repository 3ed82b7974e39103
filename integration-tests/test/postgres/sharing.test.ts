import { exchange, prepareSend, queue, topic } from 'rhea-jms';
import { openInbox, openOutbox, outboxSql } from 'rhea-jms/postgres';
import { describe, expect, test } from 'vitest';
import {
  accounts,
  artemisTarget,
  classic,
  connect,
  emptyOut,
  inTransaction,
  memory,
  newSchema,
  newVhost,
  numbersOf,
  postgresForFile,
  proxyTo,
  remainder,
  startedReader,
  uniqueName,
  urlFor,
} from '../../src/kit';
import { columnOf, outboxInNewSchema, outboxOn, relayOf } from './services';
import * as version1 from './version-1';

const postgres = await postgresForFile();

describe.runIf(postgres)('services that share a database', () => {
  test.runIf(classic)('send each to its own virtual host, and a relay for another is refused', async () => {
    const { pool } = await newSchema(postgres);
    const orders = queue(uniqueName('orders'), { declare: true });
    const brokers = [await newVhost(), { url: `${classic.url}/tenant` }];
    await pool.query(outboxSql({ name: 'Shop-EU' }));
    const services = [await outboxOn(pool, { name: 'Shop-EU', migrate: false }), await outboxOn(pool)];
    for (const [n, { write }] of services.entries()) await write(orders, [n]);
    for (const [n, { outbox, untilPending }] of services.entries()) {
      await (await relayOf(outbox, brokers[n]).finally(() => untilPending(0))).relay.close();
      await expect(relayOf(outbox, brokers[1 - n])).rejects.toThrow('openOutbox(pool, { name })');
    }
    for (const n of [0, 1]) expect(numbersOf(await emptyOut(brokers[n], orders))).toEqual([n]);
    await expect(openOutbox(pool, { name: 'b', migrate: false })).rejects.toThrow("outboxSql({ name: 'b' })");
  });

  test.runIf(classic && artemisTarget)(
    'reach one broker by any address, and move to another as the error says',
    async () => {
      const { pool, outbox, write } = await outboxInNewSchema(postgres);
      const before = await relayOf(outbox, classic);
      await (await relayOf(outbox, await proxyTo(classic))).relay.close();
      const { message } = await relayOf(outbox, artemisTarget).catch((error) => error);
      await pool.query(message.split('run: ')[1]);
      await expect.poll(() => before.errors).toMatchObject([{ message: expect.stringContaining('is for the broker') }]);
      expect(before.connection.health().reasons).toEqual([expect.stringContaining('relay is not sending')]);
      const orders = artemisTarget.queue();
      await write(orders, [0]);
      await before.relay.close();
      await pool.query('delete from rhea_jms_outbox_lease');
      await relayOf(outbox, artemisTarget);
      await relayOf(outbox, await proxyTo(artemisTarget));
      expect(numbersOf(await remainder(artemisTarget, orders, 1))).toEqual([0]);
    },
  );

  test.runIf(classic)("hear when another's relay is refused their row", async () => {
    const { outbox, write, leaseholder } = await outboxInNewSchema(postgres);
    await relayOf(outbox, { url: urlFor({ host: '127.0.0.1', port: classic.port }, accounts.restricted) });
    await expect.poll(leaseholder).toBeDefined();
    const { errors, connection } = await relayOf(outbox, classic);
    const forbidden = exchange(uniqueName('forbidden'));
    await write(forbidden, [0]);
    await expect.poll(() => errors[0]?.message).toMatch(new RegExp(`another relay.*${forbidden.name}.*name`));
    expect(connection.health().reasons).toEqual([expect.stringContaining('refused rows, such as row 1')]);
  });

  test.runIf(classic)("get few repeats while one subscriber's queue is full", async () => {
    const { pool, outbox, write, untilPending, column } = await outboxInNewSchema(postgres);
    const events = topic(uniqueName('events'));
    const bindings = [{ exchange: 'amq.topic', key: events.name }];
    const limits = { 'x-max-length': 0, 'x-overflow': 'reject-publish' };
    const full = classic.queue('full', { declare: { bindings, arguments: limits } });
    await (await (await connect(classic)).createSession()).createProducer(full);
    const healthy = classic.queue('healthy', { declare: { bindings } });
    await (await startedReader(classic, healthy)).connection.close();
    const { errors } = await relayOf(outbox, classic);
    await write(events, [0]);
    await expect.poll(() => errors[0]?.message).toMatch(/again in 10 s.*full.*get the message at each attempt/);
    expect(await column("select retry_at - created_at >= interval '10 s' from rhea_jms_outbox")).toEqual([true]);
    await classic.admin.deleteQueue(full.name);
    await pool.query('update rhea_jms_outbox set retry_at = now()');
    await untilPending(0);
    expect(numbersOf(await remainder(classic, healthy, 2))).toEqual([0, 0]);
  });
});

describe.runIf(postgres)('the tables of version 1', () => {
  test('are upgraded with their rows, and its relay and writers go on beside the new ones', async () => {
    const { pool } = await newSchema(postgres);
    await pool.query(version1.tables);
    const [orders, session] = [memory.queue(), await (await connect(memory)).createSession()];
    const writeOld = async (n, groupId = 'a') => version1.insert(pool, await prepareSend(orders, { n }, { groupId }));
    for (const n of [0, 1]) await writeOld(n);
    for (const n of [10, 11]) await writeOld(n, 'held');
    await pool.query("update rhea_jms_outbox set attempts = 3, retry_at = now() + interval '1 day' where id = 3");
    expect(await version1.lease(pool, 600_000)).toBe(true);
    await expect(openOutbox(pool, { migrate: false })).rejects.toThrow('out of date');

    const { outbox, write, commit, untilPending, column } = await outboxOn(pool);
    expect(await version1.canOpen(pool)).toBe(true);
    await relayOf(outbox, memory);
    await write(orders, [2], () => ({ groupId: 'a' }));
    await (await outboxOn(pool, { name: 'other' })).write(orders, [-2]);
    await commit(async (client) => {
      await outbox.schedule(client, orders, { n: 3 }, { at: new Date() });
      await outbox.schedule(client, orders, { n: -3 }, { at: new Date('2100-01-01') });
    });
    await expect.poll(() => column('select count(*) from rhea_jms_outbox_schedule')).toEqual(['1']);
    await version1.relay(pool, session);
    expect(numbersOf(await remainder(memory, orders, 4))).toEqual([0, 1, 2, 3]);

    await version1.endLease(pool);
    await writeOld(12, 'held');
    await pool.query('update rhea_jms_outbox set retry_at = now() where id = 3');
    await untilPending(0);
    expect(await version1.lease(pool, 5000)).toBe(false);
    expect(numbersOf(await remainder(memory, orders, 3))).toEqual([10, 11, 12]);
  });

  test('are upgraded between the transactions of its inbox, and each release knows what the other has handled', async () => {
    const { pool } = await newSchema(postgres);
    await pool.query(version1.tables);
    const claimOld = (id) => inTransaction(pool, (client) => version1.claim(client, 'billing', id));
    const waiters = () =>
      columnOf(pool)("select count(*) from pg_locks where relation = 'rhea_jms_inbox'::regclass and not granted");
    let opening = null;
    await inTransaction(pool, async (client) => {
      await version1.claim(client, 'billing', 'ID:old');
      opening = openInbox(pool, 'billing');
      await expect.poll(waiters).toEqual(['1']);
      // It would wait behind a migration that waited for this transaction.
      expect(await claimOld('ID:meanwhile')).toBe(true);
    });
    const inbox = await opening;
    const claim = (messageId, name) =>
      inTransaction(pool, (client) => inbox.claim(client, { messageId, source: queue(name) }));
    expect([await claim('ID:old', 'a'), await claim('ID:old', 'b')]).toEqual([false, false]);
    expect([await claim('ID:new', 'a'), await claimOld('ID:new'), await claim('ID:new', 'b')]).toEqual([
      true,
      false,
      true,
    ]);
    expect(await version1.canOpen(pool)).toBe(true);
  });
});
