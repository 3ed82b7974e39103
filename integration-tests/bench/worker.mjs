// One sample in a fresh process. The job comes as JSON in the first argument, and the result goes to the parent.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf, GROUPS, isWhole, MATCHING } from './message.mjs';
import { pipeline } from './pipeline.mjs';

const job = JSON.parse(process.argv[2]);
const { queues, load } = job;
const { warmUp, count, window, awaits = 0, workMs, ordered = true } = load;
const [file, method] = job.client.split(':');
const total = warmUp + count + window;
const body = bodyOf(load);
const marks = [];

/** CPU is that of the whole process, with its compiler and garbage collector threads. */
function mark(done) {
  const { user, system } = process.cpuUsage();
  marks.push({ done, cpu: user + system, time: performance.now() * 1000 });
}

function progress(done) {
  if (marks.length < 2 && done >= warmUp + marks.length * count) mark(done);
}

/** A listener that ends the process unless every message comes once, whole, and in the order that the load asks for. */
function listenerUntil(resolve) {
  const step = load.stream ? MATCHING : 1;
  const stride = ordered === 'groups' ? GROUPS : step;
  const seen = new Uint8Array(total);
  let done = 0;
  return async (body, n) => {
    if (seen[n] !== 0 || n % step !== step - 1 || (ordered && seen[n - stride] === 0) || !isWhole(body, load)) {
      console.error(`Message ${n} came twice, out of order, unasked or not whole.`);
      process.exit(1);
    }
    for (let turn = 0; turn < awaits; turn++) await turn;
    if (workMs) await sleep(workMs);
    seen[n] = 1;
    done += step;
    progress(done);
    // The client has yet to acknowledge this one.
    if (done === total) setTimeout(resolve, 10);
  };
}

const tasks = {
  async start(client) {
    const send = await client.sender(queues.main);
    await new Promise((resolve) => send(body, 0, resolve));
    mark(1);
  },

  async send(client) {
    const send = await client[method ?? 'sender'](queues.main);
    await pipeline((n, confirmed) => send(body, n, confirmed), total, window, progress);
  },

  consume: (client) =>
    new Promise((resolve, reject) => client[method ?? 'consume'](queues.main, listenerUntil(resolve)).catch(reject)),

  async request(client, connect) {
    const responder = await connect(job);
    await responder[method ?? 'respond'](queues.main);
    const request = await client.requester(queues.main);
    for (let n = 0; n < total; progress(++n))
      if (!isWhole(await request(body, n), load)) throw new Error(`The reply to request ${n} is not whole`);
    await responder.close();
  },

  replay: (client) => client.replay(queues.main, queues.other, total, progress),

  async store(client) {
    const store = await client.storer(queues.main);
    for (let n = 0; n < total; progress(++n)) await store(body, n);
  },
};

const loadClient = () => import(`./clients/${file}.mjs`);
if (job.task !== 'start') await loadClient();
process.send('ready');
await once(process, 'message');
if (job.task === 'start') mark(0);
const { connect } = await loadClient();
const client = await connect(job);
await tasks[job.task](client, connect);
await client.close();
const [first, last] = marks;
const [cpu, time] = ['cpu', 'time'].map((key) => (last[key] - first[key]) / (last.done - first.done));
process.send({ cpu, time, rate: 1e6 / time });
