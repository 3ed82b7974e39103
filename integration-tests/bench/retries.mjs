// Whether messages that wait on the broker for a retry slow the healthy ones of their pool.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue } from '../../dist/index.js';
import { standardLoad } from './plan.mjs';
import { brokerNames, figure, table } from './tables.mjs';
import { fill } from './trials.mjs';
import { median, shuffled } from './workloads.mjs';

const BOUND = 0.9;
const WAITING = 10_000;
const HEALTHY = 10_000;
/** Longer than the case runs. */
const DELAY_MS = 600_000;
const TIME_LIMIT_MS = 180_000;
const load = { ...standardLoad, persistent: true };

async function until(condition) {
  const endsAt = performance.now() + TIME_LIMIT_MS;
  while (!condition()) {
    if (performance.now() > endsAt) throw new Error(`The pool was not done in ${TIME_LIMIT_MS / 1000} s`);
    await sleep(20);
  }
}

/** A pool with default settings, on a queue of its own. */
async function startPool(context) {
  const name = `bench.${randomUUID()}`;
  let failing = false;
  let handled = 0;
  let handledAt = 0;
  const pool = await context.connection.createListenerPool(queue(name, { declare: true }), {
    redelivery: { delaysMs: [DELAY_MS] },
    async onMessage() {
      if (failing) throw new Error('This one is to wait.');
      handled++;
      handledAt = performance.now();
    },
  });
  pool.on('failure', () => {});
  return {
    async fail(count) {
      failing = true;
      await fill(context, name, count, load);
      await until(() => pool.stats().retried === count);
      failing = false;
    },
    async rate() {
      await pool.pause();
      await fill(context, name, HEALTHY, load);
      handled = 0;
      const began = performance.now();
      await pool.resume();
      await until(() => handled === HEALTHY);
      return HEALTHY / ((handledAt - began) / 1000);
    },
  };
}

/**
 * Two pools take turns, of which one has the waiting messages. `before` is their rate while the broker has none, which
 * shows a cost that would meet both.
 */
async function measure({ url }, rounds) {
  const context = await new ConnectionFactory({ url }).createContext();
  try {
    await context.connection.start();
    const pools = { usual: await startPool(context), burdened: await startPool(context) };
    const takeTurns = async (turns) => {
      const rates = { usual: [], burdened: [] };
      for (let turn = 0; turn < turns; turn++)
        for (const which of shuffled(Object.keys(pools))) rates[which].push(await pools[which].rate());
      return rates;
    };
    await takeTurns(1);
    const before = median(Object.values(await takeTurns(2)).flat());
    await pools.burdened.fail(WAITING);
    const rates = await takeTurns(rounds);
    const [usual, burdened] = [median(rates.usual), median(rates.burdened)];
    return { before, usual, burdened, ratio: burdened / usual, met: burdened / usual >= BOUND };
  } finally {
    await context.close();
  }
}

export const retriesCase = {
  name: 'retries',
  // A round takes half a second, and the rates of so short a time scatter by more than the bound allows.
  roundsOn: () => 41,
  measure,
  describe(results) {
    const rows = results.map(({ broker, before, usual, burdened, ratio, met }) => [
      brokerNames[broker],
      ...[before, usual, burdened].map(figure),
      ratio.toFixed(2),
      `${BOUND}, ${met ? 'met' : 'MISSED'}`,
    ]);
    const head = ['', 'Before any wait', 'A pool with none', `The pool with ${figure(WAITING)}`, 'Ratio', 'Bound'];
    return `Healthy messages a second in a pool, while others wait for a retry.\n\n${table(head, rows)}`;
  },
};
