// Usage: npm run bench -- [--list] [--resume] [--node 24] [--only small,large] [--broker artemis]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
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
/** A line for each case that a whole run has measured so far. */
const journal = new URL('journal.jsonl', import.meta.url);

const { values: options } = parseArgs({
  options: {
    list: { type: 'boolean' },
    resume: { type: 'boolean' },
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

// Only a whole run is written, so the page never mixes the best of several.
const isWhole = options.only === undefined && options.broker === undefined;
if (options.resume && !isWhole) refuse('--resume continues a whole run, so it goes with neither --only nor --broker.');

function measuredOn(major) {
  if (!options.resume || !existsSync(journal)) return [];
  const entries = readFileSync(journal, 'utf8').trimEnd().split('\n').map(JSON.parse);
  return entries.filter((entry) => entry.major === major);
}

async function measureOn(major, brokers) {
  const execPath = join(await (await loadLaunchers()).nodeDirectory(Number(major)), 'node');
  const child = fork(new URL('measure.mjs', import.meta.url), { execPath });
  const measured = new Map(measuredOn(major).map(({ name, rows }) => [name, rows]));
  child.on('message', ({ name, rows }) => {
    measured.set(name, rows);
    if (isWhole) appendFileSync(journal, `${JSON.stringify({ major, name, rows })}\n`);
  });
  child.send({ jobs: jobs.filter(({ name }) => !measured.has(name)), brokers });
  const [code] = await once(child, 'close');
  const machine = `The clients and the broker share ${availableParallelism()} cores of ${cpus()[0].model.trim()}.`;
  const figures = `${tableOf(jobs.flatMap(({ name }) => measured.get(name) ?? []))}\n\n${machine}`;
  console.log(`## Node ${major}\n\n${figures}\n`);
  if (code !== 0) process.exitCode = 1;
  else if (isWhole) await write(major, figures);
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
  if (isWhole && !options.resume) rmSync(journal, { force: true });
  await withBrokers(async (brokers) => {
    for (const major of options.node ? [options.node] : NODE_MAJORS) await measureOn(major, brokers);
  });
}
