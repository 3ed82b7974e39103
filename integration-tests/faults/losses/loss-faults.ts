import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '@rhea-jms/testing/fault-proxy';
import type { LossRun } from './loss-run';

/** It begins while a batch of messages is flowing, and resolves once it has struck and its cause is gone. */
export type LossFault = (run: LossRun) => Promise<void>;

/** A killer that has killed nothing for this long is taken to be gone. */
const KILLER_QUIET_MS = 1500;

async function connectedProxy(run: LossRun): Promise<FaultProxy> {
  const { proxy } = run.below(3) === 0 ? run.sender : run.anyConsumer();
  await run.until('a client connected', () => proxy.openConnections > 0);
  return proxy;
}

/** Cuts at a random one of the next bytes. On a connection that has fallen silent, it cuts anyway. */
async function cutWithin(run: LossRun, proxy: FaultProxy, bytes: number): Promise<void> {
  const cutting = proxy.cutAfter(1 + run.below(bytes), run.below(2) ? 'toBroker' : 'toClient');
  if (await Promise.race([cutting, sleep(300, true)])) proxy.cut();
  proxy.heal();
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
  async 'poison messages'(run) {
    run.change({ flawsEndAt: Date.now() + 3000 });
    for (let left = 1 + run.below(20); left > 0; left--) run.sender.flaws.push('poison');
  },
  async outage(run) {
    const lastsMs = 200 + run.below(2000);
    run.change({ outageEndsAt: Date.now() + lastsMs, only: (['pool', 'listener', null] as const)[run.below(3)] });
    run.releaseRest();
    await sleep(lastsMs);
    run.change({ only: null });
  },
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
      await run.until('the processes started', () => run.consumers.every(({ ready }) => ready));
    }
    run.change({ only: null });
  },
} satisfies Record<string, LossFault>;

export type LossPlan = readonly (readonly [name: string, fault: LossFault])[];

const sharesOf50: Record<keyof typeof lossFaults, number> = {
  cut: 12,
  'cut, and cut the reconnect': 5,
  'black hole, then cut': 5,
  'killed process': 7,
  'deleted queue': 6,
  'forbidden call': 3,
  'poison messages': 5,
  outage: 4,
  'consumers that take one message each': 2,
  'killer message': 1,
};

/** At least `count` faults, with at least one of each kind. */
export function lossPlan(count: number): LossPlan {
  return Object.entries(lossFaults).flatMap((entry) => {
    const share = sharesOf50[entry[0] as keyof typeof lossFaults];
    return Array.from({ length: Math.ceil((count * share) / 50) }, () => entry);
  });
}

function afterCopy(command: 'die after a copy' | 'cut after a copy'): LossFault {
  return async (run) => {
    await run.until('the processes started', () => run.consumers.every(({ ready }) => ready));
    let struck = false;
    // One process may get every failing message of the batch, so all are asked.
    for (const consumer of run.consumers) void consumer.ask(command).then(() => (struck = true));
    await run.until('a copy was made', async () => {
      run.sender.sendUpTo(Math.min(run.sender.sent + 5, run.batchEnd));
      return struck || run.isIdle;
    });
    if (struck) run.count('events', command);
  };
}

/** At least `count` faults for consumers that retry and dead-letter by copies. Half strike between copy and acknowledgement. */
export function copyPlan(count: number): LossPlan {
  const round: LossPlan = [
    ['cut after a copy', afterCopy('cut after a copy')],
    ['kill after a copy', afterCopy('die after a copy')],
    ['cut', lossFaults.cut],
    ['killed process', lossFaults['killed process']],
  ];
  return Array.from({ length: Math.ceil(count / round.length) }, () => round).flat();
}
