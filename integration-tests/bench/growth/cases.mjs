// Work that costs a pool the square of its size if any step scans all its messages or listeners.
// Message `n` has the body `{ n }`.
import { setTimeout as sleep } from 'node:timers/promises';

/** Ten times the work may cost this many times the CPU. */
const LINEAR = 15;
/** The same work may cost the same CPU, give or take the noise that docs/performance.md states. */
const LEVEL = 1.15;
/** One sample scatters by more than that bound allows, so it takes many. */
const LEVEL_ROUNDS = 41;

const quickly = { initialDelayMs: 1, maxDelayMs: 1 };

async function until(condition) {
  while (!condition()) await sleep(5);
}

function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/**
 * Each case runs at `size` and at ten times that. `prepare` brings a pool to the point where the timing begins, and
 * gives the function that is timed. `startPool(options, work)` gives the pool, and a promise that all is handled.
 */
export const cases = [
  ...[
    { name: 'growth-pause-100', size: 100, order: 'oldest' },
    { name: 'growth-pause-1000', size: 1000, order: 'oldest' },
    // RabbitMQ itself takes quadratic time over acknowledgements in reverse order: 19 s for 10,000.
    { name: 'growth-pause-reversed', size: 2000, order: 'newest', runsOn: (kind) => kind === 'artemis' },
  ].map(({ name, size, order, runsOn }) => ({
    name,
    runsOn,
    title: `N listeners all await \`pause()\`, the ${order} first`,
    size,
    bound: LINEAR,
    // It takes only milliseconds, so one sample says little.
    rounds: size < 1000 ? 21 : 9,
    messages: (size) => size,
    groupOf: () => undefined,
    async prepare(startPool, size) {
      const waiting = [];
      const { pool, allHandled } = await startPool({ maxSession: size }, async () => {
        await new Promise((resolve) => waiting.push(resolve));
        await pool.pause();
      });
      await until(() => pool.stats().running === size);
      if (order === 'newest') waiting.reverse();
      return () => {
        for (const goOn of waiting) goOn();
        return allHandled;
      };
    },
  })),
  {
    name: 'growth-hot-group',
    title: '20,000 messages of one hot group, N lanes',
    size: 1000,
    bound: LEVEL,
    rounds: LEVEL_ROUNDS,
    messages: () => 20_000,
    groupOf: () => 'hot',
    prepare: (startPool, size) => async () => (await startPool({ maxSession: size })).allHandled,
  },
  {
    // More lanes also hold more messages, which the garbage collector has to move. This case leaves that cost out.
    // Both pools have the same prefetch, because it also decides how often they grant credit.
    name: 'growth-hot-group-lanes',
    title: 'The same, with a prefetch that lets both pools hold all the messages',
    size: 1000,
    bound: LEVEL,
    rounds: LEVEL_ROUNDS,
    messages: () => 20_000,
    groupOf: () => 'hot',
    prepare: (startPool, size) => async () => (await startPool({ maxSession: size, prefetch: 20_000 })).allHandled,
  },
  {
    name: 'growth-failures',
    title: 'N messages in N groups and lanes each fail once',
    size: 1000,
    bound: LINEAR,
    messages: (size) => size,
    groupOf: (n) => `group-${n}`,
    prepare: (startPool, size) => async () => {
      const failed = new Set();
      const { pool, allHandled } = await startPool({ maxSession: size, redelivery: quickly }, (n) => {
        if (failed.has(n)) return;
        failed.add(n);
        throw new Error('The first attempt fails.');
      });
      pool.on('failure', () => {});
      await allHandled;
    },
  },
  {
    name: 'growth-resume',
    title: 'Resuming a pool of 50 groups with prefetch N',
    size: 2000,
    bound: LINEAR,
    messages: (size) => size,
    groupOf: (n) => `group-${n % 50}`,
    async prepare(startPool, size) {
      const pausing = latch();
      const { pool, allHandled } = await startPool({ prefetch: size }, () => pausing.opened);
      await until(() => pool.stats().received === size);
      const paused = pool.pause();
      pausing.open();
      await paused;
      return async () => {
        await pool.resume();
        await allHandled;
      };
    },
  },
];
