import { isWhole } from './message.mjs';

export function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  return (sorted[Math.floor(at)] + sorted[Math.ceil(at)]) / 2;
}

export function median(values) {
  return quantile(values, 0.5);
}

/** The median of each member. */
export function medianOf(samples) {
  return Object.fromEntries(Object.keys(samples[0]).map((key) => [key, median(samples.map((sample) => sample[key]))]));
}

export function shuffled(items) {
  return items
    .map((item) => [Math.random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
}

/** Keeps `window` sends unconfirmed until `count` are confirmed. */
export function pipeline(send, body, count, window) {
  return new Promise((resolve) => {
    let sent = 0;
    let confirmed = 0;
    const onConfirmed = () => {
      if (++confirmed === count) resolve();
      else if (sent < count) send(body, sent++, onConfirmed);
    };
    while (sent < Math.min(window, count)) send(body, sent++, onConfirmed);
  });
}

/** Fails unless every message arrives, whole and in order. */
export function drain(client, queue, load, count) {
  return new Promise((resolve, reject) => {
    let expected = 0;
    const onMessage = (body, n) => {
      if (n !== expected || !isWhole(body, load))
        reject(new Error(`Message ${n} came as number ${expected}, or not whole`));
      if (++expected === count) resolve();
    };
    client.consume(queue, load.window, onMessage).catch(reject);
  });
}

/** Gives the time of each call, in milliseconds. */
export async function oneAtATime(call, count) {
  const times = [];
  for (let n = 0; n < count; n++) {
    const began = performance.now();
    await call(n);
    times.push(performance.now() - began);
  }
  return times;
}

/** CPU is that of the whole process, with its compiler and garbage collector threads. */
export async function measure(count, work) {
  const cpuBefore = process.cpuUsage();
  const began = performance.now();
  const times = await work();
  const seconds = (performance.now() - began) / 1000;
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    cpuMicros: (user + system) / count,
    perSecond: count / seconds,
    peakMegabytes: process.resourceUsage().maxRSS / 1024,
    ...(times && { p50Ms: quantile(times, 0.5), p99Ms: quantile(times, 0.99) }),
  };
}
