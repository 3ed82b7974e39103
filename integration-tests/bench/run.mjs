// Usage: npm run bench -- [--list] [--only small,large] [--broker rabbitmq] [--rounds 5] [--write]
import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { withBrokers } from './brokers.mjs';
import { chartOf } from './chart.mjs';
import { comparisonCases } from './compare.mjs';
import { growthCases } from './growth/measure.mjs';
import { limitCases } from './limits.mjs';
import { outboxCase } from './outbox.mjs';
import { outboxBacklogCases } from './outbox-backlog.mjs';
import { standardLoad } from './plan.mjs';
import { prefetchCases } from './prefetch.mjs';
import { replicasCase } from './replicas.mjs';
import { retriesCase } from './retries.mjs';
import { summaryOf } from './summary.mjs';
import { brokerNames } from './tables.mjs';
import { trial } from './trials.mjs';

const USUAL_ROUNDS = 3;

/**
 * A case has a `name`, `measure(broker, rounds)` and `describe(results)`, and may have `runsOn(kind)` and
 * `roundsOn(kind)`. A result with `met: false` fails the run. The retries come last, since they stay on the broker.
 */
const cases = [
  ...comparisonCases,
  ...prefetchCases,
  ...limitCases,
  outboxCase,
  ...outboxBacklogCases,
  ...growthCases,
  replicasCase,
  retriesCase,
];

const { values: options } = parseArgs({
  options: {
    list: { type: 'boolean' },
    only: { type: 'string' },
    broker: { type: 'string' },
    rounds: { type: 'string' },
    write: { type: 'boolean' },
  },
});

function refuse(problem) {
  console.error(problem);
  process.exit(1);
}

/** A name that is no case's own, such as `growth`, stands for all that begin with it. */
function casesNamed(name) {
  const exact = cases.filter((each) => each.name === name);
  const found = exact.length > 0 ? exact : cases.filter((each) => each.name.startsWith(`${name}-`));
  return found.length > 0 ? found : refuse(`There is no case "${name}". --list shows their names.`);
}

const named = options.only?.split(',').flatMap((name) => casesNamed(name.trim()));
const chosen = cases.filter((each) => named?.includes(each) ?? true);
const kinds = options.broker === undefined ? Object.keys(brokerNames) : [options.broker];
const jobs = chosen.flatMap((each) => kinds.filter((kind) => each.runsOn?.(kind) ?? true).map((kind) => [each, kind]));
if (!kinds.every((kind) => Object.hasOwn(brokerNames, kind))) refuse('--broker must be rabbitmq or artemis.');
if (!/^[1-9]\d*$/.test(options.rounds ?? '1')) refuse('--rounds must be a whole number from 1.');
if (jobs.length === 0) refuse(`None of these cases runs on ${options.broker}. --list shows where each runs.`);

/** A case that fails is reported, and does not cost the run its other results. */
async function measureAll(brokers) {
  for (const kind of new Set(jobs.map(([, kind]) => kind))) {
    if (!brokers[kind]) throw new Error(`${brokerNames[kind]} is not running.`);
    // A broker that has just started is slow, whoever its client is.
    if (!process.env.RHEA_JMS_BROKERS) await trial(brokers[kind], 'rhea-jms', standardLoad, ['send', 'consume']);
  }
  const results = [];
  for (const [{ name, measure, roundsOn }, kind] of jobs) {
    const rounds = Number(options.rounds ?? roundsOn?.(kind) ?? USUAL_ROUNDS);
    const began = performance.now();
    try {
      results.push({ name, broker: kind, rounds, ...(await measure(brokers[kind], rounds)) });
      console.error(`${name} on ${brokerNames[kind]}: ${Math.round((performance.now() - began) / 1000)} s`);
    } catch (error) {
      console.error(`${name} on ${brokerNames[kind]} FAILED:`, error);
      process.exitCode = 1;
    }
  }
  return results;
}

function tablesOf(results) {
  const sections = chosen.flatMap(({ name, describe }) => {
    const own = results.filter((result) => result.name === name);
    const rounds = own.map(({ broker, rounds }) => `${rounds} on ${brokerNames[broker]}`).join(', ');
    return own.length > 0 ? [`## ${name}\n\n${describe(own)}\n\nRounds: ${rounds}.`] : [];
  });
  return sections.join('\n\n');
}

async function write(results, tables, summary, machine) {
  const heading = `# Benchmark results\n\nWritten by \`npm run bench\`, with [this method](../../docs/performance.md#method). Figures are medians.\n${machine}.`;
  await writeFile(new URL('results.md', import.meta.url), `${heading}\n\n${tables}\n`);
  const page = new URL('../../docs/performance.md', import.meta.url);
  const between = /(<!-- figures -->\n)[\s\S]*(<!-- end of figures -->)/;
  const text = await readFile(page, 'utf8');
  await writeFile(
    page,
    text.replace(between, (_, start, end) => `${start}${summary}\n${end}`),
  );
  await writeFile(new URL('performance.svg', page), chartOf(results));
  console.error(
    'Wrote integration-tests/bench/results.md, docs/performance.svg and the figures of docs/performance.md.',
  );
}

if (options.list) {
  for (const [{ name }, kind] of jobs) console.log(`${name} on ${kind}`);
} else {
  const results = await withBrokers(measureAll);
  const machine = `Node ${process.versions.node} and the broker share ${availableParallelism()} cores of ${cpus()[0].model.trim()}`;
  const [tables, summary] = [tablesOf(results), summaryOf(results, machine)];
  console.log(`${tables}\n\n## Summary\n\n${summary}`);
  if (options.write || Object.keys(options).length === 0) await write(results, tables, summary, machine);
  for (const { name, broker, met } of results) {
    if (met !== false) continue;
    console.error(`${name} on ${brokerNames[broker]} MISSED its bound.`);
    process.exitCode = 1;
  }
}
