import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { openOutbox } from 'rhea-jms/postgres';
import { expect, onTestFinished, test } from 'vitest';
import { proxyTo } from '../../packages/client/test/failover/watched';
import { randomFrom } from '../../packages/testing/test/numbers';
import { launchArtemis, launchPostgres, launchRabbitMq } from '../src/launchers';
import { SCALE, SEED, shuffled } from './fault-run';
import { writeFigures } from './figures';

const TRANSACTIONS = 10 * Math.ceil(10_000 * SCALE);
const COMMITS = TRANSACTIONS * 0.9;
const STALL_MS = 180_000;
const program = fileURLToPath(new URL('outbox-service.mjs', import.meta.url));

/** A process behind proxies of its own. Only a kill may end it. */
async function service(role, postgres, broker, settings, log) {
  const [database, amqp] = await Promise.all([postgres, broker].map((server) => proxyTo(server, { record: false })));
  const argument = JSON.stringify({ ...settings, databaseUrl: database.url, brokerUrl: amqp.url });
  let child = null;
  async function start() {
    child = spawn(process.execPath, [program, role, argument], { stdio: ['pipe', 'pipe', 'inherit'] });
    child.once('exit', (code, signal) => signal === 'SIGKILL' || log.crashes.push(`${role} exited with ${code}`));
    const lines = createInterface(child.stdout).on('line', (line) => line === 'ready' || count(log.reported, line));
    await once(lines, 'line', { signal: AbortSignal.timeout(STALL_MS) });
  }
  const kill = () => (child.kill('SIGKILL') ? once(child, 'exit') : undefined);
  onTestFinished(async () => void (await kill()));
  await start();
  return { role, database, amqp, killAndRestart: async () => [await kill(), await start()] };
}

function count(counts, name) {
  counts[name] = (counts[name] ?? 0) + 1;
}

test.for([
  ['RabbitMQ, quorum queue', launchRabbitMq, { type: 'quorum' }],
  ['Artemis', launchArtemis, true],
] as const)(
  '%s: each commit, and each reminder that was not cancelled, has one effect',
  { timeout: 90 * 60_000 },
  async ([title, launch, declare]) => {
    const [broker, postgres] = await Promise.all([launch(), launchPostgres()]);
    const pool = new pg.Pool({ connectionString: postgres.url });
    onTestFinished(async () => void (await pool.end().then(() => Promise.all([broker.stop(), postgres.stop()]))));
    const outbox = await openOutbox(pool);
    await pool.query(`create table orders (n integer primary key); create table reminders (n integer primary key);
      create table cancels (outcome text); create table effects (n integer, early boolean)`);
    const rowsOf = async (select) =>
      (await pool.query(`select count(*)::integer from (${select}) found`)).rows[0].count;

    const began = performance.now();
    const log = { faults: {}, reported: {}, crashes: [] };
    const settings = { queueName: 'orders', declare, transactions: TRANSACTIONS, seed: SEED };
    const services = [];
    for (const role of ['worker', 'worker', 'relay', 'relay', 'shop'])
      services.push(await service(role, postgres, broker, settings, log));

    const crash = (server) => () => server.kill('SIGKILL').then(() => server.restart());
    const times = (number, name, fault) => Array.from({ length: number }, () => [name, fault] as const);
    const plan = [
      ...services.flatMap(({ role, database, amqp, killAndRestart }) => [
        ...times(2, `SIGKILL to a ${role}`, killAndRestart),
        ...times(4, 'cut from the database', () => database.cut()),
        ...times(role === 'shop' ? 0 : 4, 'cut from the broker', () => amqp.cut()),
      ]),
      ...times(1, 'SIGKILL to the broker', crash(broker)),
      ...times(1, 'SIGKILL to PostgreSQL', crash(postgres)),
    ];

    const patiently = { timeout: STALL_MS, interval: 500 };
    const placed = () => rowsOf('select from orders');
    const done = () => rowsOf('select from effects where n >= 0');
    const expected = '(select n from orders union all select n from reminders)';
    const lost = () => rowsOf(`${expected} except select n from effects`);
    // The shop runs ahead of the workers, so its faults are spread over its own progress.
    const progress = async () => ((await placed()) + (await done())) / (2 * COMMITS);
    const [ofShop, others] = [true, false].map((wanted) => plan.filter(([name]) => name.endsWith('shop') === wanted));
    const order = shuffled(others, randomFrom(SEED)).toSpliced(2, 0, ofShop[0]).toSpliced(8, 0, ofShop[1]);
    for (const [index, [name, fault]] of order.entries()) {
      await expect.poll(progress, patiently).toBeGreaterThan((index + 1) / (order.length + 2));
      await fault();
      count(log.faults, name);
    }
    await expect.poll(placed, patiently).toBe(COMMITS);
    await expect.poll(() => rowsOf('select from rhea_jms_outbox_schedule'), patiently).toBe(0);
    await expect.poll(() => outbox.stats(), patiently).toMatchObject({ pending: 0 });
    const whereabouts = async () => ({
      missing: (await pool.query(`${expected} except select n from effects limit 20`)).rows.map(({ n }) => n),
      queued: await broker.admin.depth('orders'),
      deadLettered: (await broker.admin.hasQueue('orders.dead')) && (await broker.admin.depth('orders.dead')),
    });
    await expect
      .poll(lost, patiently)
      .toBe(0)
      .catch(async (cause) => {
        throw new Error(`Effects are missing: ${JSON.stringify({ ...log, ...(await whereabouts()) })}`, { cause });
      });
    await expect.poll(() => broker.admin.depth('orders'), patiently).toBe(0);

    const report = {
      ...log,
      effects: await done(),
      reminders: await rowsOf('select from effects where n < 0'),
      cancelled: await rowsOf("select from cancels where outcome = 'in time'"),
      cancelledTooLate: await rowsOf("select from cancels where outcome = 'too late'"),
      early: await rowsOf('select from effects where early'),
      lost: await lost(),
      repeatedOrUncommitted: await rowsOf(`select n from effects except all ${expected}`),
      seconds: Math.round((performance.now() - began) / 1000),
    };
    writeFigures('outbox', title, report);
    expect(report).toMatchObject({ effects: COMMITS, lost: 0, repeatedOrUncommitted: 0, early: 0, crashes: [] });
    expect(Math.min(report.reminders, report.cancelled, report.cancelledTooLate)).toBeGreaterThan(0);
  },
);
