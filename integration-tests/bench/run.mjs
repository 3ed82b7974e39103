// Usage: npm run bench -- [--rounds 5] [--broker rabbitmq] [--only "100 B, transient" | limits | growth | outbox] [--write]
import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { withBrokers } from './brokers.mjs';
import { chartOf } from './chart.mjs';
import { cases } from './growth/cases.mjs';
import { measureGrowth } from './growth/measure.mjs';
import { measureOutbox } from './outbox.mjs';
import { standardLoad, trialsFor } from './plan.mjs';
import { brokerNames, reportOf } from './report.mjs';
import { trial } from './trials.mjs';
import { quantile } from './workloads.mjs';

const { values: options } = parseArgs({
  options: {
    rounds: { type: 'string', default: '5' },
    broker: { type: 'string' },
    only: { type: 'string', default: '' },
    write: { type: 'boolean', default: false },
  },
});
const rounds = Number(options.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds must be a whole number from 1.');
if (options.write && (options.only || options.broker)) throw new Error('--write needs a whole run.');

function shuffled(items) {
  return items
    .map((item) => [Math.random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
}

function medianOf(samples) {
  return Object.fromEntries(
    Object.keys(samples[0]).map((key) => [
      key,
      quantile(
        samples.map((sample) => sample[key]),
        0.5,
      ),
    ]),
  );
}

async function compareClients(broker) {
  const chosen = ({ rows, message }) => `${Object.values(rows)}, ${message}`.match(options.only);
  const trials = trialsFor(broker)
    .filter(chosen)
    .map((each) => ({ ...each, samples: [] }));
  if (trials.length === 0) return [];
  // A broker that has just started is slow, whoever its client is.
  for (const persistent of [false, true])
    await trial(broker, 'rhea-jms', { ...standardLoad, persistent }, ['send', 'consume']);
  for (let round = 1; round <= rounds; round++) {
    console.error(`${brokerNames[broker.kind]}: round ${round} of ${rounds}`);
    // The clients of one message run close together, so that a slow minute of the machine meets them all.
    for (const message of new Set(trials.map((each) => each.message))) {
      for (const each of shuffled(trials.filter((other) => other.message === message))) {
        each.samples.push(await trial(broker, each.client, each.load, each.tasks));
      }
    }
  }
  return trials.flatMap(({ client, message, rows, samples }) =>
    Object.entries(rows).map(([task, workload]) => ({
      broker: broker.kind,
      workload,
      message,
      client,
      ...medianOf(samples.map((sample) => sample[task])),
    })),
  );
}

async function measureLimits(broker) {
  console.error(`${brokerNames[broker.kind]}: memory, idle consumers and stop`);
  const run = (load, tasks) => trial(broker, 'rhea-jms', { ...standardLoad, ...load }, tasks);
  const rates = { 0: [], 100: [] };
  for (let round = 0; round < rounds; round++) {
    for (const idleConsumers of shuffled([0, 100]))
      rates[idleConsumers].push((await run({ idleConsumers }, ['send', 'consume'])).consume.perSecond);
  }
  const { memory } = await run({ count: 1_000_000 }, ['memory']);
  const { times } = (await run({ count: 40_000 }, ['stop'])).stop;
  return {
    broker: broker.kind,
    memory,
    idleRate: quantile(rates[100], 0.5) / quantile(rates[0], 0.5),
    stop: { medianMs: quantile(times, 0.5), longestMs: Math.max(...times) },
  };
}

async function writeDocs(results, report) {
  const page = new URL('../../docs/performance.md', import.meta.url);
  const between = /(<!-- figures -->\n)[\s\S]*(<!-- end of figures -->)/;
  await writeFile(
    page,
    (await readFile(page, 'utf8')).replace(between, (_, start, end) => `${start}${report}\n${end}`),
  );
  await writeFile(new URL('performance.svg', page), chartOf(results));
}

await withBrokers(async (described) => {
  const kinds = options.broker ? [options.broker] : Object.keys(brokerNames);
  const missing = kinds.find((kind) => !(kind in brokerNames && described[kind]));
  if (missing) throw new Error(`There is no broker "${missing}". The benchmark runs on rabbitmq and artemis.`);
  const machine = `Node ${process.versions.node} and the broker share ${availableParallelism()} cores of ${cpus()[0].model.trim()}`;
  const results = { machine, rounds, brokers: kinds, cells: [], limits: [], growth: [], outbox: [] };
  for (const kind of kinds) {
    results.cells.push(...(await compareClients(described[kind])));
    if ('limits'.match(options.only)) results.limits.push(await measureLimits(described[kind]));
    if ('outbox'.match(options.only)) {
      console.error(`${brokerNames[kind]}: the outbox`);
      results.outbox.push({ broker: kind, ...medianOf(await measureOutbox(described[kind], rounds)) });
    }
    for (const each of cases.filter(({ title }) => `growth: ${title}`.match(options.only))) {
      console.error(`${brokerNames[kind]}: ${each.title}`);
      results.growth.push(await measureGrowth(described[kind], each, rounds));
    }
  }
  const report = reportOf(results);
  console.log(report);
  if (options.write) await writeDocs(results, report);
  if (results.growth.some(({ met }) => !met)) process.exitCode = 1;
});
