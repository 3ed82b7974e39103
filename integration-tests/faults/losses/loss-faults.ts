import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '@rhea-jms/testing/fault-proxy';
import type { LossRun } from './loss-run';
import type { Conditions } from './setup';

/** It begins while a batch of messages is flowing, and resolves once it has struck and its cause is gone. */
export type LossFault = (run: LossRun) => Promise<void>;

/** A killer that has killed nothing for this long is taken to be gone. */
const KILLER_QUIET_MS = 700;

async function connectedProxy(run: LossRun): Promise<FaultProxy> {
  // A send that is repeated after a cut is a second message, which rightly has an effect of its own.
  const { proxy } = run.below(3) === 0 && !run.scenario.transacted ? run.sender : run.anyConsumer();
  await run.until('a client connected', () => proxy.openConnections > 0);
  return proxy;
}

/** Cuts at a random one of the next bytes. On a connection that has fallen silent, it cuts anyway. */
async function cutWithin(run: LossRun, proxy: FaultProxy, bytes: number): Promise<void> {
  const cutting = proxy.cutAfter(1 + run.below(bytes), run.below(2) ? 'toBroker' : 'toClient');
  if (await Promise.race([cutting, sleep(300, true)])) proxy.cut();
  proxy.heal();
}

async function during(run: LossRun, outage: Conditions['outage'], action: () => Promise<unknown>): Promise<void> {
  run.change({ outage, only: (['pool', 'listener', null] as const)[run.below(3)] });
  run.releaseRest();
  await action();
  run.change({ outage: null, only: null });
}

function afterCopy(command: 'die after a copy' | 'cut after a copy'): LossFault {
  return async (run) => {
    await run.untilStarted();
    let struck = false;
    // One process may get every failing message of the batch, so all are asked.
    for (const consumer of run.consumers) void consumer.ask(command).then(() => (struck = true));
    run.sender.flaws.push('poison', 'poison', 'poison', 'poison', 'poison');
    run.releaseRest();
    // A copy that is made later is struck then, among the next faults.
    const goingOnAt = performance.now() + 500;
    await run.until('a copy was made', () => struck || performance.now() > goingOnAt);
  };
}

export const lossFaults = {
  async cut(run) {
    await cutWithin(run, await connectedProxy(run), 3000);
  },
  async 'cut, and cut the reconnect'(run) {
    const proxy = await connectedProxy(run);
    proxy.cut();
    await cutWithin(run, proxy, 1000);
  },
  async 'black hole, then cut'(run) {
    const proxy = await connectedProxy(run);
    proxy.blackHole(run.below(2) ? 'toBroker' : 'toClient');
    await sleep(run.below(300));
    proxy.cut();
    proxy.heal();
  },
  async 'killed process'(run) {
    const consumer = run.anyConsumer();
    await run.until('the process started', () => consumer.ready);
    await consumer.ask('settle calls');
    run.releaseRest();
    await sleep(run.below(50));
    await consumer.ask('die');
  },
  async 'deleted queue'(run) {
    run.releaseRest();
    await run.target.admin.deleteQueue(run.scratch.name);
  },
  async 'forbidden call'(run) {
    await run.anyConsumer().ask('call forbidden');
  },
  'cut after a copy': afterCopy('cut after a copy'),
  'kill after a copy': afterCopy('die after a copy'),
  async 'poison messages'(run) {
    for (let left = 1 + run.below(20); left > 0; left--) run.sender.flaws.push('poison');
  },
  outage: (run) => during(run, 'failing', () => sleep(100 + run.below(700))),
  throttling: (run) => during(run, 'throttled', () => sleep(100 + run.below(300))),
  'cuts in an outage': (run) =>
    during(run, 'failing', async () => {
      for (let left = 2 + run.below(10); left > 0; left--) {
        await sleep(run.below(100));
        for (const { proxy } of run.consumers) proxy.cut();
      }
    }),
  async 'clean restart'(run) {
    await run.untilStarted();
    run.sender.flaws.push('flaky', 'poison', 'flaky');
    run.releaseRest();
    await sleep(run.below(50));
    await run.anyConsumer().restart();
  },
  // A new connection remembers as little as a new process, and is much cheaper.
  'clean restarts in an outage': (run) =>
    during(run, 'failing', async () => {
      await run.untilStarted();
      // Some outages have more restarts than any broker's default limit.
      for (let left = run.below(5) === 0 ? 25 : 2 + run.below(4); left > 0; left--) {
        await sleep(run.below(60));
        await Promise.all(run.consumers.map((consumer) => consumer.ask('reopen')));
      }
    }),
  async 'consumers that take one message each'(run) {
    const made = () => run.tallies.calls?.['close session'] ?? 0;
    const enough = made() + 60;
    run.change({ only: 'receive one' });
    run.releaseRest();
    await run.until('enough consumers came and went', () => made() >= enough || run.isIdle);
    run.change({ only: null });
  },
  async 'killer message'(run) {
    run.change({ only: run.below(2) ? 'pool' : 'listener' });
    await Promise.all(run.consumers.map((consumer) => consumer.ask('settle calls')));
    run.sender.flaws.push('killer');
    run.releaseRest();
    for (let before = -1; before < run.deaths; await sleep(KILLER_QUIET_MS)) {
      before = run.deaths;
      await run.until('the healthy messages got past the killer', () => run.isIdle || run.deaths > before);
      await run.untilStarted();
    }
    run.change({ only: null });
  },
} satisfies Record<string, LossFault>;

export type LossPlan = readonly (readonly [name: string, fault: LossFault])[];

/** How often each kind of fault strikes, in relation to the others. */
export type FaultShares = Partial<Record<keyof typeof lossFaults, number>>;

/** Those that cost no connection and no session. */
export const cleanFaults: FaultShares = {
  'deleted queue': 6,
  'poison messages': 10,
  outage: 7,
  throttling: 4,
  'clean restart': 8,
  'clean restarts in an outage': 3,
  'consumers that take one message each': 2,
};

export const everyFault: FaultShares = {
  ...cleanFaults,
  cut: 22,
  'cut, and cut the reconnect': 8,
  'black hole, then cut': 8,
  'cuts in an outage': 2,
  'cut after a copy': 3,
  'kill after a copy': 3,
  'killed process': 9,
  'forbidden call': 4,
  'killer message': 1,
};

/** At least `count` faults, with at least one of each kind. */
export function lossPlan(shares: FaultShares, count: number): LossPlan {
  const total = Object.values(shares).reduce((sum, share) => sum + share, 0);
  return Object.entries(shares).flatMap(([name, share]) =>
    Array.from(
      { length: Math.ceil((count * share) / total) },
      () => [name, lossFaults[name as keyof FaultShares]] as const,
    ),
  );
}
