// Measures cases on this process's version of Node. The parent sends what to measure, and gets each case's rows.
import { once } from 'node:events';
import { loadLaunchers } from '../../scripts/launchers.mjs';
import { cases } from './all-cases.mjs';
import { trial } from './compare.mjs';

const [{ jobs, brokers }] = await once(process, 'message');
const { launchPostgres, viewArtemis, viewRabbitMq } = await loadLaunchers();
const views = { rabbitmq: viewRabbitMq, artemis: viewArtemis };
const warm = new Set();

for (const { name, kind } of jobs) {
  const { measure, needsPostgres } = cases.find((each) => each.name === name);
  const began = performance.now();
  let postgres;
  try {
    if (!brokers[kind]) throw new Error(`${kind} is not running.`);
    const broker = views[kind](brokers[kind]);
    // A broker that has just started is slow, whoever its client is.
    const load = { warmUp: 1, count: 30_000, window: 1000, bytes: 100 };
    if (!warm.has(kind)) await trial(broker, undefined, 'rhea-jms', load, ['send', 'consume']);
    warm.add(kind);
    postgres = needsPostgres ? await launchPostgres() : undefined;
    process.send({ name, rows: await measure(broker, postgres) });
    console.error(`${name}: ${Math.round((performance.now() - began) / 1000)} s`);
  } catch (error) {
    // It does not cost the run its other results.
    console.error(`${name} could not be measured:`, error);
    process.exitCode = 1;
  } finally {
    await postgres?.stop();
  }
}
process.disconnect();
