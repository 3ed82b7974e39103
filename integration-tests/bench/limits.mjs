// What must stay level as a consumer runs long, has idle neighbours, or is stopped.
import { standardLoad } from './plan.mjs';
import { brokerNames, figure, table } from './tables.mjs';
import { trial } from './trials.mjs';
import { median, shuffled } from './workloads.mjs';

const MEMORY_COUNT = 200_000;

const run = (broker, load, tasks) => trial(broker, 'rhea-jms', { ...standardLoad, ...load }, tasks);

function tableOf(results, head, cellsOf) {
  return table(
    ['', ...head],
    results.map((result) => [brokerNames[result.broker], ...cellsOf(result).map(figure)]),
  );
}

export const limitCases = [
  {
    name: 'memory',
    roundsOn: () => 1,
    measure: async (broker) => (await run(broker, { count: MEMORY_COUNT }, ['memory'])).memory,
    describe: (results) =>
      `MB after ${figure(MEMORY_COUNT / 10)} and ${figure(MEMORY_COUNT)} messages, sent and consumed by one process.\n\n${tableOf(
        results,
        ['Heap and buffers, early', 'Late', 'Resident, early', 'Late'],
        ({ early, late }) => [early.heapMegabytes, late.heapMegabytes, early.rssMegabytes, late.rssMegabytes],
      )}`,
  },
  {
    name: 'idle',
    runsOn: (kind) => kind === 'artemis',
    roundsOn: () => 2,
    async measure(broker, rounds) {
      const rates = { 0: [], 100: [] };
      for (let round = 0; round < rounds; round++) {
        for (const idleConsumers of shuffled([0, 100]))
          rates[idleConsumers].push((await run(broker, { idleConsumers }, ['fill', 'consume'])).consume.perSecond);
      }
      return { alone: median(rates[0]), beside: median(rates[100]) };
    },
    describe: (results) =>
      `Messages a second of one consumer.\n\n${tableOf(results, ['Alone', 'Beside 100 idle ones'], ({ alone, beside }) => [alone, beside])}`,
  },
  {
    name: 'stop',
    roundsOn: () => 1,
    measure: async (broker) => (await run(broker, { count: 40_000 }, ['stop'])).stop,
    describe: (results) =>
      `\`stop()\` with prefetch 1000 on a deep queue.\n\n${tableOf(results, ['Median ms', 'Longest ms'], ({ times }) => [median(times), Math.max(...times)])}`,
  },
];
