// One measurement in a fresh process. The job comes as JSON in the first argument, and the result goes to stdout.
import { bodyOf, withJson } from './message.mjs';
import { drain, measure, oneAtATime, pipeline } from './workloads.mjs';

const job = JSON.parse(process.argv[2]);
const { broker, queues, count, warmUp, window, persistent } = job;
const body = bodyOf(job);
globalThis.liveObjects = Array.from({ length: job.liveObjects ?? 0 }, (_, n) => ({ n, name: `object ${n}` }));
const importBegan = performance.now();
const { connect } = await import(`./clients/${job.client}.mjs`);
const importMs = performance.now() - importBegan;
const connected = await connect(broker, job);
const client = job.json && !connected.speaksJson ? withJson(connected) : connected;

const tasks = {
  /** Both times count from just before the import. */
  async start() {
    await pipeline(await client.sender(queues.timed, persistent), body, 1, 1);
    return { importMs, firstSendMs: performance.now() - importBegan };
  },

  async send() {
    await pipeline(await client.sender(queues.warmUp, persistent), body, warmUp, window);
    const send = await client.sender(queues.timed, persistent);
    return measure(count, () => pipeline(send, body, count, window));
  },

  async sendOne() {
    const callOn = (send) => (n) => new Promise((resolve) => send(body, n, resolve));
    await oneAtATime(callOn(await client.sender(queues.warmUp, persistent)), warmUp);
    const call = callOn(await client.sender(queues.timed, persistent));
    return measure(count, () => oneAtATime(call, count));
  },

  async consume() {
    for (const queue of queues.idle ?? []) await client.consume(queue, window, () => process.exit(1));
    await drain(client, queues.warmUp, job, warmUp);
    return measure(count, () => drain(client, queues.timed, job, count));
  },

  async request() {
    const responder = await connect(broker, job);
    await responder.respond(queues.timed, persistent, queues.warmUp);
    const request = await client.requester(queues.timed, queues.warmUp, persistent);
    const call = async (n) => {
      if ((await request(body, n)).length !== body.length) throw new Error(`The reply to request ${n} is not whole`);
    };
    await oneAtATime(call, warmUp);
    const result = await measure(count, () => oneAtATime(call, count));
    await responder.close();
    return result;
  },

  /** The heap after a tenth of the messages, and after all, sent and consumed in steps. */
  async memory() {
    const send = await client.sender(queues.timed, persistent);
    const step = 10_000;
    const readings = [];
    let received = 0;
    let stepDone;
    await client.consume(queues.timed, window, () => ++received % step === 0 && stepDone());
    while (received < count) {
      await Promise.all([new Promise((resolve) => (stepDone = resolve)), pipeline(send, body, step, window)]);
      if (received !== count / 10 && received !== count) continue;
      globalThis.gc();
      const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
      readings.push({ heapMegabytes: (heapUsed + arrayBuffers) / 2 ** 20, rssMegabytes: rss / 2 ** 20 });
    }
    return { early: readings[0], late: readings[1] };
  },

  /** How long `stop()` takes on a deep queue, from the moment when a full window has been granted. */
  async stop() {
    await pipeline(await client.sender(queues.timed, persistent), body, count, window);
    const { connection } = client;
    const seen = new Set();
    const times = [];
    let stopAt = 0;
    let onStopped;
    await connection.stop();
    await client.consume(queues.timed, window, (_body, n) => {
      seen.add(n);
      if (seen.size === count) onStopped();
      if (seen.size !== stopAt) return;
      const began = performance.now();
      connection.stop().then(() => onStopped(performance.now() - began));
    });
    const runUntilStopped = () =>
      new Promise((resolve) => {
        onStopped = resolve;
        connection.start();
      });
    for (stopAt = window; stopAt <= count / 2; stopAt += window) times.push(await runUntilStopped());
    stopAt = -1;
    await runUntilStopped();
    return { times };
  },
};

const result = await tasks[job.task]();
await client.close();
process.stdout.write(JSON.stringify(result));
