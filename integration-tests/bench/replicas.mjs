// Whether replicas of a pool with partitions add up, and how soon the others have the groups of one that goes.
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue } from '../../dist/index.js';
import { brokerNames, figure, table } from './tables.mjs';
import { median } from './workloads.mjs';

const [RATIO_BOUND, HANDOVER_BOUND_MS] = [3.5, 1000];
const [REPLICAS, PARTITIONS, GROUPS, LANES, WORK_MS] = [4, 12, 200, 4, 20];
/** For each replica: about five seconds of work. */
const MESSAGES = 1000;
const TIME_LIMIT_MS = 120_000;

async function measure({ url }, rounds) {
  const ledger = queue(`bench.${randomUUID()}`, { declare: true, partitions: PARTITIONS });
  const context = await new ConnectionFactory({ url }).createContext();
  const replicas = [];
  let handledAt = [];

  async function ask(replica, command) {
    replica.send(command);
    while ((await once(replica, 'message', { signal: AbortSignal.timeout(TIME_LIMIT_MS) }))[0] !== 'done');
  }
  const askAll = (command) => Promise.all(replicas.map((replica) => ask(replica, command)));
  async function scaleTo(count) {
    while (replicas.length < count) {
      const replica = fork(new URL('replica-worker.mjs', import.meta.url));
      replica.on('message', (message) => message === 'handled' && handledAt.push(performance.now()));
      replicas.push(replica);
      await ask(replica, { open: { url, name: ledger.name, partitions: PARTITIONS, workMs: WORK_MS } });
    }
  }
  function send(count) {
    handledAt = [];
    return Promise.all(Array.from({ length: count }, (_, n) => context.send(ledger, n, { groupId: `${n % GROUPS}` })));
  }
  async function untilHandled(count) {
    const endsAt = performance.now() + TIME_LIMIT_MS;
    for (; handledAt.length < count; await sleep(20))
      if (performance.now() > endsAt) throw new Error(`The replicas were not done in ${TIME_LIMIT_MS / 1000} s`);
  }

  /** From the first message of a backlog to the last, so an uneven share counts against it. */
  async function rate() {
    const count = MESSAGES * replicas.length;
    await askAll({ stop: true });
    await send(count);
    await askAll({ lanes: LANES });
    await untilHandled(count);
    return (count - 1) / ((handledAt[count - 1] - handledAt[0]) / 1000);
  }

  /** From the signal to one replica until every group has had a message handled, with a lane for each. */
  async function handover(signal) {
    await scaleTo(REPLICAS);
    await askAll({ lanes: GROUPS });
    await send(GROUPS).then(() => untilHandled(GROUPS));
    const leaver = replicas.shift();
    const began = performance.now();
    leaver.kill(signal);
    await once(leaver, 'exit');
    await send(GROUPS).then(() => untilHandled(GROUPS));
    return handledAt.at(-1) - began;
  }

  const repeat = async (trial) => {
    const results = [];
    for (let round = 0; round < rounds; round++) results.push(await trial());
    return median(results);
  };
  try {
    await scaleTo(1);
    const one = await repeat(rate);
    await scaleTo(REPLICAS);
    const many = await repeat(rate);
    const [closedMs, killedMs] = [await repeat(() => handover('SIGTERM')), await repeat(() => handover('SIGKILL'))];
    const met = many / one >= RATIO_BOUND && Math.max(closedMs, killedMs) < HANDOVER_BOUND_MS;
    return { one, many, ratio: many / one, closedMs, killedMs, met };
  } finally {
    for (const replica of replicas) replica.kill('SIGKILL');
    await context.close();
  }
}

export const replicasCase = {
  name: 'replicas',
  measure,
  describe(results) {
    const rows = results.map(({ broker, one, many, ratio, closedMs, killedMs, met }) => [
      brokerNames[broker],
      ...[one, many].map(figure),
      ratio.toFixed(2),
      ...[closedMs, killedMs].map(figure),
      `${RATIO_BOUND} and ${HANDOVER_BOUND_MS} ms, ${met ? 'met' : 'MISSED'}`,
    ]);
    const head = [
      '',
      'One replica',
      `${REPLICAS} replicas`,
      'Ratio',
      'Handover after a close, ms',
      'After SIGKILL, ms',
      'Bounds',
    ];
    return `Messages a second, in ${GROUPS} groups and ${PARTITIONS} partitions, with ${LANES} lanes a replica and a listener of ${WORK_MS} ms.\n\n${table(head, rows)}`;
  },
};
