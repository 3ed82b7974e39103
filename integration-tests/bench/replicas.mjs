// Whether replicas of a pool with partitions add up, and how soon the others have the groups of one that goes.
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue } from '../../dist/index.js';
import { inRounds } from './method.mjs';

const [REPLICAS, PARTITIONS, GROUPS, LANES, WORK_MS] = [4, 12, 200, 4, 20];
/** For each replica: about two seconds of work. */
const MESSAGES = 400;
const TIME_LIMIT_MS = 120_000;

async function measure({ url }) {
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

  // Replicas are only added, so one and many cannot take turns.
  const rates = async () => (await inRounds([rate], rate)).get(rate);
  try {
    await scaleTo(1);
    const one = await rates();
    await scaleTo(REPLICAS);
    const many = await rates();
    const [closed, killed] = (await inRounds(['SIGTERM', 'SIGKILL'], handover)).values();
    return [
      {
        label: `${REPLICAS} replicas with partitions`,
        by: 'rate',
        unit: 'a second',
        ours: many,
        against: 'One replica',
        theirs: one,
      },
      { label: "Handing over a replica's groups after a close", by: 'time', unit: 'ms', ours: closed },
      { label: 'The same after SIGKILL', by: 'time', unit: 'ms', ours: killed },
    ];
  } finally {
    for (const replica of replicas) replica.kill('SIGKILL');
    await context.close();
  }
}

export const replicasCase = { name: 'replicas', measure };
