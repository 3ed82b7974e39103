import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { bundleExamples } from '../../src/kit/examples';
import { terminus } from '../../src/kit/plain-rhea';
import { withConnection } from '../../src/launchers/plain-connection';
import { shuffled } from '../fault-run';
import type { LossPlan } from './loss-faults';
import { type LossOptions, LossRun } from './loss-run';
import type { Verdict } from './oracle';
import { HANG_MS } from './setup';

export interface LossReport extends Verdict {
  readonly seed: number;
  /** Of consumer processes. */
  readonly deaths: number;
  /** Calls that stayed pending, processes that crashed, and a flow that stalled. */
  readonly problems: readonly string[];
  readonly tallies: LossRun['tallies'];
  readonly seconds: number;
}

/** Bundles the consumer processes' program for the calling test file, and gives the way to its path. */
export function bundleConsumerProgram(): () => string {
  const pathOf = bundleExamples(['main.mjs'], fileURLToPath(new URL('.', import.meta.url)));
  return () => pathOf('main.mjs');
}

/** Empties a queue with plain rhea, so that the client is not its own witness. */
async function takeAll({ target, until }: LossRun, name: string): Promise<Set<number>> {
  const { family: kind, port, admin } = target;
  const numbers = new Set<number>();
  await until('the consumers left', async () => (await admin.consumerCount(name)) === 0);
  await withConnection({ host: '127.0.0.1', port }, async (connection) => {
    let heardAt = performance.now();
    connection.open_receiver({ source: terminus({ kind }, name) }).on('message', ({ message: { body } }) => {
      heardAt = performance.now();
      numbers.add(JSON.parse(String(body.content ?? body)).n);
    });
    await until('the queue was empty', async () => performance.now() - heardAt > 500 && !(await admin.depth(name)));
  });
  return numbers;
}

/** Waits until at most so many healthy messages are outstanding. Says whether that came before the flow stalled. */
async function caughtUp({ oracle: { outstanding } }: LossRun, most: number, patienceMs: number): Promise<boolean> {
  for (let [least, since] = [Infinity, 0]; outstanding.size > most; await sleep(5)) {
    if (outstanding.size < least) [least, since] = [outstanding.size, performance.now()];
    if (performance.now() - since > patienceMs) return false;
  }
  return true;
}

async function strike(run: LossRun, plan: LossPlan, messages: number, patienceMs: number): Promise<void> {
  const { sender, below } = run;
  for (const [index, [name, fault]] of shuffled(plan, below).entries()) {
    run.batchEnd = Math.round(((index + 1) * messages) / plan.length);
    const half = (run.batchEnd - sender.sent) >> 1;
    const point = sender.sent + below(half);
    sender.sendUpTo(sender.sent + half);
    await run.until('the batch began to flow', () => sender.settled >= point);
    await fault(run);
    run.count('faults', name);
    run.releaseRest();
    await run.until(`every send settled after fault ${index + 1} (${name})`, () => sender.settled === run.batchEnd);
    // Half of the batch may still be queued when the next fault strikes.
    if (!(await caughtUp(run, index === plan.length - 1 ? 0 : half, patienceMs)))
      throw new Error(`${run.oracle.outstanding.size} healthy messages never came after fault ${index + 1} (${name}).`);
  }
}

/** Splits the messages into one batch for each fault, and judges what became of every one that was confirmed. */
export async function searchForLosses(options: LossOptions, plan: LossPlan, patienceMs = HANG_MS): Promise<LossReport> {
  const began = performance.now();
  await using run = new LossRun(options);
  const { problems, tallies, consumers } = run;
  await run.open();
  // After a stall, what is left on the broker still tells a loss from a wait.
  await strike(run, plan, options.messages, patienceMs).catch((error) => problems.push(error.message));
  const deaths = run.deaths;
  await Promise.all(consumers.map((consumer) => consumer.finish()));
  await Promise.all(consumers.map((consumer) => consumer.end()));
  run.readJournal();
  const verdict = run.oracle.judge(await takeAll(run, run.orders.name));
  const seconds = Math.round((performance.now() - began) / 1000);
  return { seed: options.seed, ...verdict, deaths, problems, tallies, seconds };
}

export function expectNoLoss({ seed, lost, problems, storedThoughRefused, confirmed }: LossReport, sent: number): void {
  expect({ lost, problems, storedThoughRefused }, `Seed ${seed}`).toEqual({
    lost: [],
    problems: [],
    storedThoughRefused: [],
  });
  // A few sends are aborted, but a run in which many failed would show little.
  expect(confirmed).toBeGreaterThan(sent * 0.99);
}
