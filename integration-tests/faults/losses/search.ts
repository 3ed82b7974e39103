import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { bundleExamples } from '../../src/kit/examples';
import { shuffled } from '../fault-run';
import { historiesOf } from './history';
import type { LossPlan } from './loss-faults';
import { type LossOptions, LossRun } from './loss-run';
import type { Verdict } from './oracle';
import { HANG_MS, type Order } from './setup';

const HISTORIES_OF_EACH_KIND = 3;

export interface LossReport extends Verdict {
  readonly seed: number;
  /** Of consumer processes. */
  readonly deaths: number;
  /** Calls that stayed pending, processes that crashed, and a flow that stalled. */
  readonly problems: readonly string[];
  /** Of the first violations of each kind. */
  readonly histories: readonly string[];
  /** It is kept only if something was found. */
  readonly journal: string;
  readonly tallies: LossRun['tallies'];
  readonly seconds: number;
}

/** Bundles the consumer processes' program for the calling test file, and gives the way to its path. */
export function bundleConsumerProgram(): () => string {
  const pathOf = bundleExamples(['main.mjs'], fileURLToPath(new URL('.', import.meta.url)));
  return () => pathOf('main.mjs');
}

/** Empties the queues, and gives the orders that were left on theirs. */
async function takeAll({ target, orders, witness, until }: LossRun): Promise<Set<number>> {
  const numbers = new Set<number>();
  await until('the consumers left', async () => (await target.admin.consumerCount(orders.name)) === 0);
  witness.read<Order>(orders.name, ({ n }) => numbers.add(n));
  await witness.untilEmpty();
  return numbers;
}

/** Waits until at most so many messages are outstanding. Says whether that came before the flow stalled. */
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
    run.journal.write('note', `FAULT ${index + 1}: ${name}`);
    await fault(run);
    run.count('faults', name);
    run.releaseRest();
    await run.until(`every send settled after fault ${index + 1} (${name})`, () => sender.settled === run.batchEnd);
    // Half of the batch may still be queued when the next fault strikes.
    if (!(await caughtUp(run, index === plan.length - 1 ? 0 : half, patienceMs)))
      throw new Error(`${run.oracle.outstanding.size} messages never came after fault ${index + 1} (${name}).`);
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
  const verdict = run.oracle.judge(await takeAll(run));
  const first = Object.keys(violationsByKind(verdict)).flatMap((kind) =>
    verdict.violations.filter((violation) => violation.kind === kind).slice(0, HISTORIES_OF_EACH_KIND),
  );
  const histories = historiesOf(first, run.journalPath, (n) => run.sender.sentAt[n] as number);
  run.keepsJournal = first.length + problems.length > 0;
  const seconds = Math.round((performance.now() - began) / 1000);
  return { seed: options.seed, ...verdict, deaths, problems, histories, journal: run.journalPath, tallies, seconds };
}

export function violationsByKind({ violations }: Verdict): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { kind } of violations) counts[kind] = (counts[kind] ?? 0) + 1;
  return counts;
}

export function expectNoViolation(report: LossReport, sent: number): void {
  const { seed, problems, histories, journal, confirmed, handled } = report;
  const account = [`Seed ${seed}. The whole journal is ${journal}.`, ...histories, ''].join('\n\n');
  expect({ violations: violationsByKind(report), problems }, account).toEqual({ violations: {}, problems: [] });
  // A run would show little if many sends had failed, or if most messages had been given up.
  expect(confirmed).toBeGreaterThan(sent * 0.99);
  expect(handled).toBeGreaterThan(confirmed / 2);
}
