// One process of the outbox's fault run. Usage: node outbox-service.mjs shop|relay|worker <settings as JSON>
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { ConnectionFactory, queue } from '../../dist/index.js';
import { openInbox, openOutbox } from '../../dist/postgres.js';

const LANES = 8;
const GROUPS = 400;

const [role, settings] = process.argv.slice(2);
const { databaseUrl, brokerUrl, queueName, declare, transactions, seed } = JSON.parse(settings);
const pool = new pg.Pool({ connectionString: databaseUrl });
const orders = queue(queueName, { declare });
// The run's end, or its death, ends this process too.
process.stdin.resume().on('end', () => process.exit());

async function connect() {
  const connection = await new ConnectionFactory({ url: brokerUrl }).createConnection();
  connection.setExceptionListener(({ code }) => console.log(code));
  return connection;
}

/**
 * Every fifth order, and each that is rolled back, schedules a reminder that the seed makes due within 400 ms. The lane's
 * next order moves a quarter of them and cancels half, which races the relays.
 * The table `reminders` has those that must be sent, as negative numbers.
 */
async function remind(outbox, client, n) {
  const dice = createHash('sha256').update(`${seed} ${n}`).digest();
  const schedule = async (order, key) => {
    const at = new Date(Date.now() + (dice[0] / 255) ** 3 * 400);
    await outbox.schedule(client, orders, { n: -order - 1, at: at.getTime() }, { at, key });
    await client.query('insert into reminders values ($1) on conflict do nothing', [-order - 1]);
  };
  if (n % 5 === 0 || n % 10 === 9) await schedule(n, `reminder-${n}`);
  const earlier = n - LANES;
  if (earlier % 5 !== 0 || dice[1] < 64) return;
  if (!(await outbox.cancel(client, `reminder-${earlier}`)))
    return client.query("insert into cancels values ('too late')");
  if (dice[1] < 128) return schedule(earlier, `reminder-${earlier}`);
  await client.query('delete from reminders where n = $1', [-earlier - 1]);
  await client.query("insert into cancels values ('in time')");
}

/** Places every LANES-th order, and rolls back each tenth. After a fault, the table says where it had got to. */
async function placeOrders(outbox, lane) {
  const client = await pool.connect();
  client.on('error', () => {});
  try {
    const { rows } = await client.query(`select max(n) from orders where n % ${LANES} = $1`, [lane]);
    for (let n = (rows[0].max ?? lane - LANES) + LANES; n < transactions; n += LANES) {
      await client.query('begin');
      await client.query('insert into orders values ($1)', [n]);
      await outbox.send(client, orders, { n }, { groupId: `customer-${n % GROUPS}` });
      await remind(outbox, client, n);
      await client.query(n % 10 === 9 ? 'rollback' : 'commit');
    }
  } finally {
    client.release(true);
  }
}

const roles = {
  async shop() {
    const outbox = await openOutbox(pool);
    const persist = (lane) => placeOrders(outbox, lane).catch(() => sleep(200).then(() => persist(lane)));
    for (let lane = 0; lane < LANES; lane++) void persist(lane);
  },
  async relay() {
    await (await openOutbox(pool)).startRelay(await connect());
  },
  async worker() {
    const [inbox, connection] = [await openInbox(pool, 'billing'), await connect()];
    await connection.createListenerPool(orders, {
      maxSession: 8,
      maxSequentialMessageFailure: 8,
      resumeAfterMs: 500,
      onMessage: inbox.once(({ body }, { client }) =>
        client.query('insert into effects values ($1, $2)', [body.n, Date.now() < body.at]),
      ),
    });
    await connection.start();
  },
};

await roles[role]();
console.log('ready');
