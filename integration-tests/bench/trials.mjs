import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { ConnectionFactory, queue } from '../../dist/index.js';
import { loadLaunchers } from '../../scripts/launchers.mjs';
import { atDistance } from './distance.mjs';
import { bodyOf, propertiesOf } from './message.mjs';
import { pipeline } from './workloads.mjs';

const WORKER_TIMEOUT_MS = 180_000;
/** A JVM needs longer than Node to reach its pace. */
const JAVA_WARM_UP = 50_000;
const worker = fileURLToPath(new URL('worker.mjs', import.meta.url));
const declared = (name) => queue(name, { declare: true });
let javaOptions;

async function commandFor(job) {
  const { client, task, broker, queues, count, bytes, window } = job;
  if (client !== 'qpid-jms')
    return [process.execPath, [...(task === 'memory' ? ['--expose-gc'] : []), worker, JSON.stringify(job)]];
  javaOptions ??= await (await loadLaunchers()).installJava('bench', { fullSpeed: true });
  const uri = `amqp://${broker.host}:${broker.port}`;
  const args = [uri, task, bytes, window, queues.warmUp, JAVA_WARM_UP, queues.timed, count];
  return ['java', [...javaOptions, 'QpidJmsWorker', ...args.map(String)]];
}

async function inFreshProcess(job) {
  const { stdout } = await promisify(execFile)(...(await commandFor(job)), { timeout: WORKER_TIMEOUT_MS });
  return JSON.parse(stdout);
}

/** Sends `count` numbered messages. */
export async function fill(context, name, count, load) {
  const producer = await context.createProducer(declared(name), { persistent: load.persistent });
  const send = (body, n, confirmed) => producer.send(body, { properties: propertiesOf(n) }).then(confirmed);
  await pipeline(send, bodyOf(load), count, load.window);
  await producer.close();
}

async function empty(context, name, count) {
  const consumer = await context.createConsumer(declared(name));
  for (let n = 0; n < count; n++)
    if (!(await consumer.receive({ timeoutMs: 30_000 }))) throw new Error(`Message ${n} of ${count} did not come`);
  await consumer.close();
}

/** The tasks that are not measured, and so need no process of their own. */
const chores = { fill, empty };

/** Runs the tasks in turn on new queues, and checks that they leave nothing there. */
export async function trial(broker, client, load, tasks) {
  const name = `bench.${randomUUID()}`;
  const idle = Array.from({ length: load.idleConsumers ?? 0 }, (_, n) => `${name}.idle${n}`);
  const queues = { warmUp: `${name}.warm-up`, timed: `${name}.timed`, idle };
  const context = await new ConnectionFactory({ url: broker.url }).createContext();
  try {
    for (const each of [queues.warmUp, queues.timed, ...idle])
      await (await context.createProducer(declared(each))).close();
    const results = {};
    for (const task of tasks) {
      if (task in chores) {
        await chores[task](context, queues.warmUp, load.warmUp, load);
        await chores[task](context, queues.timed, load.count, load);
      } else {
        results[task] = await atDistance(broker, load.roundTripMs, ({ kind, url, host, port }) =>
          inFreshProcess({ broker: { kind, url, host, port }, client, task, queues, ...load }),
        );
      }
    }
    const leftOver = await (await context.createConsumer(declared(queues.timed))).receiveNoWait();
    if (leftOver) throw new Error(`${client} left a message unacknowledged`);
    return results;
  } finally {
    await context.close();
  }
}
