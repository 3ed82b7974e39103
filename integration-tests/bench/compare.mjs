import { comparisons } from './plan.mjs';
import { brokerNames, clientName, figure, table } from './tables.mjs';
import { trial } from './trials.mjs';
import { medianOf, shuffled } from './workloads.mjs';

const taskNames = {
  send: 'Pipelined send',
  sendOne: 'Send',
  consume: 'Consume',
  request: 'Request and reply',
  start: 'Starting',
};

const columns = {
  cpuMicros: 'CPU µs a message',
  perSecond: 'Messages a second',
  peakMegabytes: 'Peak MB',
  p50Ms: 'p50 ms',
  p99Ms: 'p99 ms',
  importMs: 'Import, ms',
  firstSendMs: 'To the first confirmed send, ms',
};

/** Gives the medians by task and client. The clients take turns, so that a slow minute of the machine meets them all. */
async function compare({ load, tasks, ...byBroker }, broker, rounds) {
  const { clients } = byBroker[broker.kind];
  const samples = new Map(clients.map((client) => [client, []]));
  for (let round = 0; round < rounds; round++)
    for (const client of shuffled(clients)) samples.get(client).push(await trial(broker, client, load, tasks));
  const medians = (task) => [...samples].map(([client, each]) => [client, medianOf(each.map((all) => all[task]))]);
  return Object.fromEntries(
    tasks.filter((task) => task in taskNames).map((task) => [task, Object.fromEntries(medians(task))]),
  );
}

function describeTask(title, task, results) {
  const cells = results.flatMap((result) =>
    Object.entries(result[task]).map(([client, cell]) => ({ ...cell, client, broker: result.broker })),
  );
  const shown = Object.keys(columns).filter((key) => key in cells[0]);
  const rows = cells.map((cell) => [
    brokerNames[cell.broker],
    clientName(cell.client),
    ...shown.map((key) => (key in cell ? figure(cell[key]) : '')),
  ]);
  return `${taskNames[task]}: ${title}.\n\n${table(['Broker', 'Client', ...shown.map((key) => columns[key])], rows)}`;
}

export const comparisonCases = comparisons.map((comparison) => ({
  name: comparison.name,
  runsOn: (kind) => kind in comparison,
  roundsOn: (kind) => comparison[kind].rounds,
  measure: (broker, rounds) => compare(comparison, broker, rounds),
  describe: (results) =>
    comparison.tasks
      .filter((task) => task in taskNames)
      .map((task) => describeTask(comparison.title, task, results))
      .join('\n\n'),
}));
