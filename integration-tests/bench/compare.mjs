import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue, stream } from '../../dist/index.js';
import { clientNames, comparisons } from './cases.mjs';
import { atDistance } from './distance.mjs';
import { bodyOf, groupOf, propertiesOf } from './message.mjs';
import { inRounds, median } from './method.mjs';
import { pipeline } from './pipeline.mjs';

const WORKER_TIMEOUT_MS = 120_000;
const SETTLE_TIMEOUT_MS = 5000;
const units = { cpu: 'µs of CPU', time: 'µs', rate: 'a second' };
const totalOf = ({ warmUp, count, window }) => warmUp + count + window;

async function fill(broker, name, load) {
  const context = await new ConnectionFactory({ url: broker.url }).createContext();
  try {
    const destination = load.stream ? stream(name, { declare: true }) : queue(name);
    const producer = await context.createProducer(destination, { persistent: false });
    const body = bodyOf(load);
    const send = (n, confirmed) => {
      const properties = propertiesOf(n);
      if (load.traced) properties.traceparent = `00-${`${n + 1}`.padStart(32, '0')}-00f067aa0ba902b7-01`;
      const groupId = load.ordered === 'groups' ? groupOf(n) : undefined;
      producer.send(body, { properties, groupId }).then(confirmed);
    };
    await pipeline(send, totalOf(load), load.window, () => {});
  } finally {
    await context.close();
  }
}

/** The process loads its client while `prepare` runs, and connects after that. */
async function inFreshProcess(job, prepare) {
  const worker = fork(new URL('worker.mjs', import.meta.url), [JSON.stringify(job)], { timeout: WORKER_TIMEOUT_MS });
  const exited = once(worker, 'exit');
  const answer = () =>
    Promise.race([
      once(worker, 'message'),
      exited.then(([code, signal]) => Promise.reject(new Error(`${job.client} ended with ${code ?? signal}`))),
    ]);
  try {
    await Promise.all([answer(), prepare?.()]);
    worker.send('go');
    return (await answer())[0];
  } finally {
    worker.kill('SIGKILL');
    await exited;
  }
}

async function expectDepth({ admin }, name, expected) {
  const endsAt = performance.now() + SETTLE_TIMEOUT_MS;
  for (; (await admin.depth(name)) !== expected; await sleep(20))
    if (performance.now() > endsAt) throw new Error(`${name} does not have ${expected} messages`);
}

/** Runs a client's tasks in turn on new queues, and checks what each leaves there. */
export async function trial(broker, postgres, client, load, tasks) {
  const name = `bench.${randomUUID()}`;
  const queues = { main: name, other: `${name}.other` };
  const total = totalOf(load);
  const { kind, url, host, port, tls } = broker;
  const results = {};
  try {
    if (!load.stream) await broker.admin.createQueue(queues.main);
    await broker.admin.createQueue(queues.other);
    for (const task of tasks) {
      const needsFill = ['consume', 'replay'].includes(task) && !tasks.includes('send');
      results[task] = await atDistance({ kind, url, host, port, tls }, load.roundTripMs, (seen) =>
        inFreshProcess(
          { broker: seen, postgresUrl: postgres?.url, client, task, queues, load },
          needsFill ? () => fill(broker, name, load) : undefined,
        ),
      );
      if (!load.stream) await expectDepth(broker, queues.main, ['send', 'start'].includes(task) ? total : 0);
      if (task === 'replay') await expectDepth(broker, queues.other, total);
    }
    return results;
  } finally {
    for (const each of Object.values(queues)) await broker.admin.deleteQueue(each);
  }
}

async function compare({ load, rows }, broker, postgres) {
  const clients = [...new Set(rows.flatMap(({ ours, peers }) => [ours, ...peers]))];
  const tasks = [...new Set(rows.map(({ task }) => task))];
  const samples = await inRounds(clients, (client) => trial(broker, postgres, client, load, tasks));
  return rows.map(({ label, task, ours, peers, by }) => {
    const of = (client) => samples.get(client).map((sample) => sample[task][by]);
    const [best] = peers.toSorted((a, b) => (median(of(a)) - median(of(b))) * (by === 'rate' ? -1 : 1));
    return { label, by, unit: units[by], ours: of(ours), against: clientNames[best] ?? best, theirs: of(best) };
  });
}

export const comparisonCases = comparisons.map((comparison) => ({
  name: comparison.name,
  broker: comparison.broker ?? 'rabbitmq',
  needsPostgres: comparison.load.postgres,
  measure: (broker, postgres) => compare(comparison, broker, postgres),
}));
