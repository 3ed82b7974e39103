import { setTimeout as sleep } from 'node:timers/promises';
import { commit, newQueue, withOutbox } from './outbox.mjs';
import { brokerNames, figure, table } from './tables.mjs';
import { medianOf, quantile } from './workloads.mjs';

const SIZES = [10_000, 100_000];
const OTHERS = 40;
/** The larger backlog may make another message take this many times as long as the case that it is compared with. */
const WAITING_BOUND = 2;
const GROUP_ROWS = 2000;
const LOOP_BATCH = 100;
/** The relay may take this many times as long as the loop. */
const GROUP_BOUND = 1.1;
const body = Buffer.alloc(100);

/** Leaves just `count` rows of one group in the table. */
async function fill({ pool, outbox }, destination, count) {
  await pool.query('truncate rhea_jms_outbox restart identity');
  if (count === 0) return;
  await commit(pool, (client) => outbox.send(client, destination, body, { groupId: 'backlog' }));
  await pool.query(`insert into rhea_jms_outbox (message_id, destination, group_id, send)
    select message_id, destination, group_id, send from rhea_jms_outbox, generate_series(2, ${count})`);
}

const isEmpty = async (pool) => (await pool.query('select max(id) from rhea_jms_outbox')).rows[0].max === null;

/** The time from COMMIT to listener of messages in another group. The first is committed as the relay starts. */
async function timeOthers(parts, count, behind) {
  const { context, pool, outbox } = parts;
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
  return { firstMs: times[0], usualMs: quantile(times.slice(1), 0.5) };
}

const situations = [[0, 'nothing'], ...['refused', 'busy'].flatMap((behind) => SIZES.map((count) => [count, behind]))];

/** One sample of each situation a round, after a round that warms up. */
function measureWaiting(broker, rounds) {
  return withOutbox(broker, async (parts) => {
    const samples = situations.map(() => []);
    for (let round = 0; round <= rounds; round++)
      for (const [at, [count, behind]] of situations.entries())
        samples[at].push(await timeOthers(parts, count, behind));
    const times = samples.map((each) => medianOf(each.slice(1)));
    const [none, , refused, lessBusy, busy] = times.map(({ usualMs }) => usualMs);
    // A busy group takes its share of the machine whatever its length, so it is compared with the shorter one.
    const ratios = [refused / none, busy / lessBusy];
    return { times, ratios, met: ratios.every((ratio) => ratio <= WAITING_BOUND) };
  });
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

/** The two ways take turns at going first. */
function measureGroup(broker, rounds) {
  return withOutbox(broker, async (parts) => {
    const samples = [];
    for (let round = 0; round <= rounds; round++) {
      const ways = Object.entries({ relayMs: byRelay, loopMs: byLoop });
      const sample = {};
      for (const [name, way] of round % 2 ? ways : ways.reverse()) {
        const destination = newQueue();
        await (await parts.context.createProducer(destination)).close();
        await fill(parts, destination, GROUP_ROWS);
        const began = performance.now();
        await way(parts, destination);
        sample[name] = performance.now() - began;
      }
      samples.push({ ...sample, ratio: sample.relayMs / sample.loopMs });
    }
    const medians = medianOf(samples.slice(1));
    return { ...medians, met: medians.ratio <= GROUP_BOUND };
  });
}

const verdict = (bound, met) => `${bound}, ${met ? 'met' : 'MISSED'}`;

export const outboxBacklogCases = [
  {
    name: 'outbox-waiting',
    measure: measureWaiting,
    describe(results) {
      const rows = results.map(({ broker, times, ratios, met }) => [
        brokerNames[broker],
        ...times.map(({ usualMs, firstMs }) => `${figure(usualMs)} (${figure(firstMs)})`),
        ratios.map((ratio) => ratio.toFixed(2)).join(' and '),
        verdict(WAITING_BOUND, met),
      ]);
      const titles = situations.map(([count, behind]) => (count ? `${figure(count)}, ${behind}` : 'None waiting'));
      const head = ['', ...titles, 'Ratios', 'Bound'];
      return `COMMIT to listener in ms, beside rows that wait behind a refused row or in a busy group: p50, and in brackets the first message of a new relay. The ratios are of the most refused to none, and of the busiest to the less busy.\n\n${table(head, rows)}`;
    },
  },
  {
    name: 'outbox-group',
    measure: measureGroup,
    describe(results) {
      const rows = results.map(({ broker, relayMs, loopMs, ratio, met }) => [
        brokerNames[broker],
        ...[relayMs, loopMs].map(figure),
        ratio.toFixed(2),
        verdict(GROUP_BOUND, met),
      ]);
      const head = ['', 'Relay, ms', 'Loop, ms', 'Ratio', 'Bound'];
      return `${figure(GROUP_ROWS)} rows of one group, against a loop that confirms each send in turn.\n\n${table(head, rows)}`;
    },
  },
];
