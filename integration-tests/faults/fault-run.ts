import { expect } from 'vitest';
import { type Random, randomFrom } from '../../packages/testing/test/numbers';
import type { Admin, Lifecycle } from '../src/launchers';
import { brokerFault, type Fault, networkFaults } from './faults';
import { Workload, type WorkloadOptions } from './workload';

export const SEED = Number(process.env.RHEA_JMS_SEED ?? 20_250_101);
export const SCALE = Number(process.env.RHEA_JMS_SCALE ?? 1);

export type Plan = readonly (readonly [name: string, fault: Fault])[];

export interface Report {
  readonly seed: number;
  readonly faults: Record<string, number>;
  readonly interruptions: number;
  readonly confirmed: number;
  readonly lost: number;
  /** Listener calls beyond the first for each message. */
  readonly duplicates: number;
  readonly sendFailures: readonly string[];
  readonly exceptions: readonly string[];
  readonly seconds: number;
}

/** So many of each network fault, and so many of each signal. */
export function planFor(broker: Lifecycle, each: number, signals: number): Plan {
  const times = (count: number, entry: Plan[number]) => Array.from({ length: count }, () => entry);
  return [
    ...Object.entries(networkFaults).flatMap((entry) => times(entry[0] === 'cut' ? each * 3 : each, entry)),
    ...(['SIGTERM', 'SIGKILL'] as const).flatMap((signal) => times(signals, [signal, brokerFault(broker, signal)])),
  ];
}

export function shuffled<Entry>(plan: readonly Entry[], below: Random): Entry[] {
  const left = [...plan];
  return plan.flatMap(() => left.splice(below(left.length), 1));
}

/** Splits the messages into one batch for each fault. It fails if anything hangs or a confirmed message is lost. */
export async function runFaults(options: WorkloadOptions, plan: Plan, admin: Pick<Admin, 'depth'>): Promise<Report> {
  const began = performance.now();
  const below = randomFrom(SEED);
  const faults: Record<string, number> = {};
  await using workload = await Workload.open(options);

  for (const [index, [name, fault]] of shuffled(plan, below).entries()) {
    const from = workload.sent;
    const to = Math.round(((index + 1) * options.messages) / plan.length);
    const point = from + below((to - from) >> 1);
    const release = () => workload.sendUpTo(to);
    const flow = () => {
      release();
      return workload.until('the batch began to flow', () => workload.settled >= point);
    };
    try {
      await fault({ workload, below, batch: to - from, release, flow });
      await workload.until('every send of the batch settled', () => workload.settled === to);
      await workload.until('both connections were restored', () =>
        workload.sides.every((side) => side.restorations === side.interruptions),
      );
      // Half of the batch may still be queued when the next fault strikes.
      const due = to - ((to - from) >> 1) - workload.sendFailures.length;
      await workload.until('the pool caught up', () => workload.distinctHandled >= due);
    } catch (cause) {
      throw new Error(`Fault ${index + 1} (${name}) of seed ${SEED} failed.`, { cause });
    }
    faults[name] = (faults[name] ?? 0) + 1;
  }

  await workload.until('every confirmed message was handled', () => workload.missing.length === 0);
  await expect.poll(() => admin.depth(options.queue.name), { timeout: 60_000 }).toBe(0);
  await workload.pool.close();
  expect(workload.callsWhileHeld).toBe(0);

  const sum = (counts: Iterable<number>) => [...counts].reduce((total, count) => total + count, 0);
  return {
    seed: SEED,
    faults,
    interruptions: sum(workload.sides.map((side) => side.interruptions)),
    confirmed: sum(workload.confirmed),
    lost: workload.missing.length,
    duplicates: sum(workload.handled) - workload.distinctHandled,
    sendFailures: workload.sendFailures,
    exceptions: workload.exceptions,
    seconds: Math.round((performance.now() - began) / 1000),
  };
}
