import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { ConnectionFactory, queue } from '../../../dist/index.js';
import { brokerNames, figure, table } from '../tables.mjs';
import { quantile } from '../workloads.mjs';
import { cases } from './cases.mjs';

const TIME_LIMIT_MS = 45_000;
const WARM_UP_SIZE = 100;
const worker = fileURLToPath(new URL('worker.mjs', import.meta.url));

async function filledQueue(context, { messages, groupOf }, size) {
  const name = `bench.${randomUUID()}`;
  const producer = await context.createProducer(queue(name, { declare: true }));
  const send = (_, n) => producer.send({ n }, { groupId: groupOf(n), persistent: false });
  await Promise.all(Array.from({ length: messages(size) }, send));
  return { name, size };
}

/** Takes out what a worker that was ended has left behind, so that it does not weigh on later measurements. */
async function empty(context, { name }) {
  const consumer = await context.createConsumer(queue(name), { prefetch: 1000 });
  while (await consumer.receive({ timeoutMs: 1000 }));
  await consumer.close();
}

/** Gives undefined if the time limit ended it. */
async function sample({ url }, growthCase, size) {
  const context = await new ConnectionFactory({ url }).createContext();
  try {
    const warmUp = await filledQueue(context, growthCase, WARM_UP_SIZE);
    const timed = await filledQueue(context, growthCase, size);
    const job = JSON.stringify({ url, name: growthCase.name, warmUp, timed });
    const limit = { timeout: TIME_LIMIT_MS, killSignal: 'SIGKILL' };
    return await promisify(execFile)(process.execPath, [worker, job], limit).then(
      ({ stdout }) => JSON.parse(stdout),
      async (error) => {
        if (!error.killed) throw error;
        for (const each of [warmUp, timed]) await empty(context, each);
      },
    );
  } finally {
    await context.close();
  }
}

/** The median CPU at the case's size and at ten times that. A size that runs out of time has none, and ends the case. */
async function measureGrowth(broker, growthCase, rounds) {
  const { size, bound } = growthCase;
  const samples = { small: [], large: [] };
  const inTime = () => [...samples.small, ...samples.large].every(Boolean);
  for (let round = 0; round < rounds && inTime(); round++) {
    samples.small.push(await sample(broker, growthCase, size));
    samples.large.push(await sample(broker, growthCase, size * 10));
  }
  const [smallMs, largeMs] = [samples.small, samples.large].map((each) =>
    each.every(Boolean)
      ? quantile(
          each.map(({ cpuMs }) => cpuMs),
          0.5,
        )
      : undefined,
  );
  const ratio = inTime() ? largeMs / smallMs : undefined;
  const outOfOrder = Math.max(...[...samples.small, ...samples.large].map((each) => each?.outOfOrder ?? 0));
  const met = inTime() && ratio <= bound && outOfOrder === 0;
  return { size, smallMs, largeMs, ratio, bound, outOfOrder, met };
}

function describe({ title }, results) {
  const cpu = (ms) => (ms === undefined ? `not done in ${TIME_LIMIT_MS / 1000} s` : figure(ms));
  const verdict = ({ met, outOfOrder }) => (met ? 'met' : `MISSED${outOfOrder ? `: ${outOfOrder} out of order` : ''}`);
  const rows = results.map((row) => [
    brokerNames[row.broker],
    figure(row.size),
    cpu(row.smallMs),
    cpu(row.largeMs),
    row.ratio?.toFixed(2) ?? '',
    `${row.bound}, ${verdict(row)}`,
  ]);
  return `${title}. Client CPU in ms.\n\n${table(['', 'N', 'At N', 'At 10N', 'Ratio', 'Bound'], rows)}`;
}

export const growthCases = cases.map((each) => ({
  name: each.name,
  runsOn: each.runsOn,
  roundsOn: () => each.rounds,
  measure: (broker, rounds) => measureGrowth(broker, each, rounds),
  describe: (results) => describe(each, results),
}));
