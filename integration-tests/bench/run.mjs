// Usage: npm run bench -- [--list] [--node 24] [--only small,large] [--broker artemis]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadLaunchers } from '../../scripts/launchers.mjs';
import { cases } from './all-cases.mjs';
import { withBrokers } from './brokers.mjs';
import { tableOf } from './report.mjs';

const NODE_MAJORS = ['20', '24'];
const page = new URL('../../docs/performance.md', import.meta.url);

const { values: options } = parseArgs({
  options: {
    list: { type: 'boolean' },
    node: { type: 'string' },
    only: { type: 'string' },
    broker: { type: 'string' },
  },
});

function refuse(problem) {
  console.error(problem);
  process.exit(1);
}

const names = options.only?.split(',') ?? cases.map(({ name }) => name);
const jobs = names
  .map((name) => cases.find((each) => each.name === name) ?? refuse(`There is no case "${name}". --list shows them.`))
  .map(({ name, broker }) => ({ name, kind: broker ?? options.broker ?? 'rabbitmq' }))
  .filter(({ kind }) => kind === (options.broker ?? kind));
if (!['rabbitmq', 'artemis', undefined].includes(options.broker)) refuse('--broker must be rabbitmq or artemis.');
if (![...NODE_MAJORS, undefined].includes(options.node)) refuse(`--node must be ${NODE_MAJORS.join(' or ')}.`);
if (jobs.length === 0) refuse(`None of these cases runs on ${options.broker}. --list shows where each runs.`);

async function measureOn(major, brokers) {
  const execPath = join(await (await loadLaunchers()).nodeDirectory(Number(major)), 'node');
  const child = fork(new URL('measure.mjs', import.meta.url), { execPath });
  const rows = [];
  child.on('message', (more) => rows.push(...more));
  child.send({ jobs, brokers });
  const [code] = await once(child, 'close');
  const machine = `The clients and the broker share ${availableParallelism()} cores of ${cpus()[0].model.trim()}.`;
  const figures = `${tableOf(rows)}\n\n${machine}`;
  console.log(`## Node ${major}\n\n${figures}\n`);
  if (code !== 0) process.exitCode = 1;
  // Only a whole run is written, so the page never mixes the best of several.
  else if (options.only === undefined && options.broker === undefined) await write(major, figures);
}

async function write(major, figures) {
  const between = new RegExp(`(<!-- Node ${major} -->\\n)[\\s\\S]*?(<!-- end -->)`);
  const text = await readFile(page, 'utf8');
  await writeFile(
    page,
    text.replace(between, (_, start, end) => `${start}${figures}\n${end}`),
  );
}

if (options.list) {
  for (const { name, kind } of jobs) console.log(`${name} on ${kind}`);
} else {
  await withBrokers(async (brokers) => {
    for (const major of options.node ? [options.node] : NODE_MAJORS) await measureOn(major, brokers);
  });
}
