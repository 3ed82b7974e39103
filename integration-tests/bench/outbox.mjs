import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { ConnectionFactory, queue } from '../../dist/index.js';
import { openOutbox } from '../../dist/postgres.js';
import { loadLaunchers } from '../../scripts/launchers.mjs';
import { propertiesOf } from './message.mjs';
import { brokerNames, figure, table } from './tables.mjs';
import { medianOf, pipeline, quantile } from './workloads.mjs';

/** About a second of direct sends, so that the relay's start and its last deletion weigh little. */
const BACKLOG = 40_000;
const WINDOW = 1000;
const SINGLES = 200;
/** The relay must reach this share of the direct rate, and may add this much to the time until a listener is called. */
const [RATE_BOUND, DELAY_BOUND_MS] = [0.5, 5];
const body = Buffer.alloc(100);
export const newQueue = () => queue(`bench.${randomUUID()}`, { declare: true });

async function perSecond(work) {
  const began = performance.now();
  await work();
  return BACKLOG / ((performance.now() - began) / 1000);
}

export async function commit(pool, work) {
  const client = await pool.connect();
  await client.query('begin');
  await work(client);
  const committingAt = performance.now();
  await client.query('commit');
  client.release();
  return committingAt;
}

/** Fails unless the queue holds the backlog, once and in order. */
async function emptyOut(context, destination) {
  const consumer = await context.createConsumer(destination, { prefetch: WINDOW });
  for (let n = 0; n <= BACKLOG; n++) {
    const message = await (n < BACKLOG ? consumer.receive({ timeoutMs: 30_000 }) : consumer.receiveNoWait());
    if ((message?.properties.n ?? BACKLOG) !== n) throw new Error(`Message ${n} of the backlog was not in its place`);
  }
  await consumer.close();
}

async function rates({ context, pool, outbox }) {
  const [direct, relayed] = [newQueue(), newQueue()];
  const producer = await context.createProducer(direct);
  const send = (bytes, n, confirmed) => producer.send(bytes, { properties: propertiesOf(n) }).then(confirmed);
  const directRate = await perSecond(() => pipeline(send, body, BACKLOG, WINDOW));
  await producer.close();
  await emptyOut(context, direct);

  await commit(pool, async (client) => {
    const add = (n) => outbox.send(client, relayed, body, { properties: propertiesOf(n) });
    for (let from = 0; from < BACKLOG; from += WINDOW)
      await Promise.all(Array.from({ length: WINDOW }, (_, n) => add(from + n)));
  });
  let relay;
  const relayRate = await perSecond(async () => {
    relay = await outbox.startRelay(context.connection);
    while ((await pool.query('select max(id) from rhea_jms_outbox')).rows[0].max !== null) await sleep(10);
  });
  await relay.close();
  await emptyOut(context, relayed);
  return { directRate, relayRate };
}

/** The two ways take turns, so that a slow moment of the machine meets both. */
async function latencies({ context, pool, outbox }) {
  const destination = newQueue();
  const relay = await outbox.startRelay(context.connection);
  const consumer = await context.createConsumer(destination);
  let arrived;
  consumer.setMessageListener(() => arrived(performance.now()));
  const timed = async (send) => {
    const arrival = new Promise((resolve) => {
      arrived = resolve;
    });
    const began = await send();
    return (await arrival) - began;
  };
  const sendDirectly = async () => {
    const began = performance.now();
    await context.send(destination, body);
    return began;
  };
  const [direct, relayed] = [[], []];
  for (let n = 0; n < SINGLES; n++) {
    direct.push(await timed(sendDirectly));
    relayed.push(await timed(() => commit(pool, (client) => outbox.send(client, destination, body))));
  }
  await Promise.all([relay.close(), consumer.close()]);
  return { directMs: quantile(direct, 0.5), relayMs: quantile(relayed, 0.5) };
}

export async function withOutbox(broker, measure) {
  const postgres = await (await loadLaunchers()).launchPostgres();
  const pool = new pg.Pool({ connectionString: postgres.url });
  const context = await new ConnectionFactory({ url: broker.url }).createContext();
  try {
    return await measure({ context, pool, outbox: await openOutbox(pool) });
  } finally {
    await context.close();
    await pool.end();
    await postgres.stop();
  }
}

/** One sample a round, after a round that warms up. */
function measureOutbox(broker, rounds) {
  return withOutbox(broker, async (parts) => {
    const samples = [];
    for (let round = 0; round <= rounds; round++)
      samples.push({ ...(await rates(parts)), ...(await latencies(parts)) });
    const medians = medianOf(samples.slice(1));
    const ratio = medians.relayRate / medians.directRate;
    return { ...medians, ratio, met: ratio >= RATE_BOUND && medians.relayMs - medians.directMs <= DELAY_BOUND_MS };
  });
}

export const outboxCase = {
  name: 'outbox',
  measure: measureOutbox,
  describe(results) {
    const rows = results.map(({ broker, directRate, relayRate, ratio, directMs, relayMs, met }) => [
      brokerNames[broker],
      ...[directRate, relayRate].map(figure),
      ratio.toFixed(2),
      ...[directMs, relayMs].map(figure),
      `${RATE_BOUND} and ${DELAY_BOUND_MS} ms, ${met ? 'met' : 'MISSED'}`,
    ]);
    const head = [
      '',
      'Direct sends a second',
      'Relayed',
      'Ratio',
      'Send to listener, p50 ms',
      'COMMIT to listener',
      'Bounds',
    ];
    return `The outbox on PostgreSQL: 100 B, persistent, with no group.\n\n${table(head, rows)}`;
  },
};
