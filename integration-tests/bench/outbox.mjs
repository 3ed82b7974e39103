import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { ConnectionFactory, queue } from '../../dist/index.js';
import { openOutbox } from '../../dist/postgres.js';
import { commit } from './database.mjs';
import { inRounds, median } from './method.mjs';

const OTHERS = 40;
const GROUP_ROWS = 1000;
const LOOP_BATCH = 100;
const body = Buffer.alloc(100);

async function withOutbox(broker, postgres, measure) {
  const pool = new pg.Pool({ connectionString: postgres.url });
  const context = await new ConnectionFactory({ url: broker.url }).createContext();
  const names = [];
  const newQueue = () => queue(names[names.push(`bench.${randomUUID()}`) - 1], { declare: true });
  try {
    return await measure({ context, pool, newQueue, outbox: await openOutbox(pool) });
  } finally {
    await context.close();
    await pool.end();
    for (const name of names) await broker.admin.deleteQueue(name);
  }
}

/** Leaves just `count` rows of one group in the table. */
async function fill({ pool, outbox }, destination, count) {
  await pool.query('truncate rhea_jms_outbox restart identity');
  if (count === 0) return;
  await commit(pool, (client) => outbox.send(client, destination, body, { groupId: 'backlog' }));
  await pool.query(`insert into rhea_jms_outbox (message_id, destination, group_id, send)
    select message_id, destination, group_id, send from rhea_jms_outbox, generate_series(2, ${count})`);
}

const isEmpty = async (pool) => (await pool.query('select max(id) from rhea_jms_outbox')).rows[0].max === null;

/** The median time from COMMIT to listener of messages in another group, but for the first, which meets the relay's start. */
async function timeOthers(parts, count, behind) {
  const { context, pool, outbox, newQueue } = parts;
  const destination = newQueue();
  await fill(parts, newQueue(), count);
  if (behind === 'refused')
    await pool.query("update rhea_jms_outbox set attempts = 1, retry_at = now() + interval '1 day' where id = 1");
  const consumer = await context.createConsumer(destination);
  let arrived;
  consumer.setMessageListener(() => arrived(performance.now()));
  const relay = await outbox.startRelay(context.connection);
  const times = [];
  for (let n = 0; n <= OTHERS; n++) {
    const arrival = new Promise((resolve) => {
      arrived = resolve;
    });
    const began = await commit(pool, (client) => outbox.send(client, destination, body, { groupId: 'other' }));
    times.push((await arrival) - began);
  }
  await Promise.all([relay.close(), consumer.close()]);
  if (count > 0 && (await isEmpty(pool))) throw new Error('The backlog was gone before the last message was timed');
  return median(times.slice(1));
}

async function byRelay({ context, pool, outbox }) {
  const relay = await outbox.startRelay(context.connection);
  while (!(await isEmpty(pool))) await sleep(20);
  await relay.close();
}

/** What an application would write itself: read some rows, send each and wait for its confirmation, delete them. */
async function byLoop({ context, pool }, destination) {
  const producer = await context.createProducer(destination);
  for (;;) {
    const { rows } = await pool.query(`select id, group_id, send from rhea_jms_outbox order by id limit ${LOOP_BATCH}`);
    if (rows.length === 0) return producer.close();
    for (const row of rows) await producer.send(row.send.subarray(-body.length), { groupId: row.group_id });
    await pool.query('delete from rhea_jms_outbox where id = any($1)', [rows.map(({ id }) => id)]);
  }
}

async function measureWaiting(parts) {
  const situations = [[0], [100_000, 'refused'], [10_000, 'busy'], [100_000, 'busy']];
  const samples = await inRounds(situations, ([count, behind]) => timeOthers(parts, count, behind));
  const [none, refused, lessBusy, busy] = samples.values();
  const label = 'COMMIT to listener, beside 100,000 rows';
  // A busy group takes its share of the machine whatever its length, so it is compared with a shorter one.
  return [
    {
      label: `${label} behind a refused one`,
      by: 'time',
      unit: 'ms',
      ours: refused,
      against: 'An empty outbox',
      theirs: none,
    },
    {
      label: `${label} of a busy group`,
      by: 'time',
      unit: 'ms',
      ours: busy,
      against: '10,000 such rows',
      theirs: lessBusy,
    },
  ];
}

async function measureGroup(parts) {
  const samples = await inRounds([byRelay, byLoop], async (way) => {
    const destination = parts.newQueue();
    await (await parts.context.createProducer(destination)).close();
    await fill(parts, destination, GROUP_ROWS);
    const began = performance.now();
    await way(parts, destination);
    return (performance.now() - began) / GROUP_ROWS;
  });
  const [ours, theirs] = samples.values();
  return [
    { label: 'The relay, one group', by: 'time', unit: 'ms', ours, against: 'A loop that confirms each send', theirs },
  ];
}

export const outboxCases = Object.entries({ 'outbox-waiting': measureWaiting, 'outbox-group': measureGroup }).map(
  ([name, measure]) => ({
    name,
    needsPostgres: true,
    measure: (broker, postgres) => withOutbox(broker, postgres, measure),
  }),
);
