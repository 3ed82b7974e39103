// What the default prefetch costs a quick listener, beside the largest window that it can reach.
import { standardLoad } from './plan.mjs';
import { brokerNames, figure, table } from './tables.mjs';
import { trial } from './trials.mjs';
import { median, shuffled } from './workloads.mjs';

const BOUND = 0.9;
/** About a second's work on each broker. */
const counts = { rabbitmq: 25_000, artemis: 60_000 };

/** The timed consumer is a new one, so the time that its window takes to grow counts. */
async function measure(broker, rounds, roundTripMs) {
  const rates = { auto: [], 1000: [] };
  for (let round = 0; round < rounds; round++) {
    for (const prefetch of shuffled(['auto', 1000])) {
      const load = { ...standardLoad, count: counts[broker.kind], roundTripMs, defaults: prefetch === 'auto' };
      rates[prefetch].push((await trial(broker, 'rhea-jms', load, ['fill', 'consume'])).consume.perSecond);
    }
  }
  const [auto, fixed] = [median(rates.auto), median(rates[1000])];
  return { auto, fixed, ratio: auto / fixed, met: auto / fixed >= BOUND };
}

function describe(results, where) {
  const rows = results.map(({ broker, auto, fixed, ratio, met }) => [
    brokerNames[broker],
    ...[auto, fixed].map(figure),
    ratio.toFixed(2),
    `${BOUND}, ${met ? 'met' : 'MISSED'}`,
  ]);
  const head = ['', "`prefetch: 'auto'`", '`prefetch: 1000`', 'Ratio', 'Bound'];
  return `Messages a second of a quick listener, ${where}.\n\n${table(head, rows)}`;
}

export const prefetchCases = [
  { name: 'prefetch', roundTripMs: 0, where: 'on loopback' },
  { name: 'prefetch-distant', roundTripMs: 10, where: 'with a 10 ms round trip' },
].map(({ name, roundTripMs, where }) => ({
  name,
  // The margin to the bound is smaller than the scatter of a few samples.
  roundsOn: () => (roundTripMs === 0 ? 41 : 15),
  measure: (broker, rounds) => measure(broker, rounds, roundTripMs),
  describe: (results) => describe(results, where),
}));
