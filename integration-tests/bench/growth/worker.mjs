// One growth measurement in a fresh process. The job comes as JSON in the first argument, and the result goes to stdout.
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue } from '../../../dist/index.js';
import { measure } from '../workloads.mjs';
import { cases } from './cases.mjs';

const IDLE_CHECK_MS = 20;
const { url, name: caseName, warmUp, timed } = JSON.parse(process.argv[2]);
const { prepare, messages, groupOf } = cases.find((each) => each.name === caseName);

/** V8 compiles on threads of its own, and what the set-up has left them to do must not count as the timed work. */
async function untilIdle() {
  for (let busy = true; busy; ) {
    const { cpuMicros } = await measure(1, () => sleep(IDLE_CHECK_MS));
    busy = cpuMicros / 1000 > IDLE_CHECK_MS / 10;
  }
}

async function run({ name, size }) {
  const connection = await new ConnectionFactory({ url }).createConnection();
  await connection.start();
  const handled = new Set();
  const latestOfGroup = new Map();
  let outOfOrder = 0;

  async function startPool(options, work) {
    let onAllHandled;
    const allHandled = new Promise((resolve) => (onAllHandled = resolve));
    const pool = await connection.createListenerPool(queue(name), {
      ...options,
      async onMessage({ body: { n } }) {
        await work?.(n);
        const group = groupOf(n);
        if (group !== undefined && latestOfGroup.get(group) >= n) outOfOrder++;
        latestOfGroup.set(group, n);
        if (handled.add(n).size === messages(size)) onAllHandled();
      },
    });
    return { pool, allHandled };
  }

  const work = await prepare(startPool, size);
  await untilIdle();
  const { cpuMicros } = await measure(1, work);
  await connection.close();
  return { cpuMs: cpuMicros / 1000, outOfOrder };
}

await run(warmUp);
process.stdout.write(JSON.stringify(await run(timed)));
