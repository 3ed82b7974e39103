import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { EventContext } from 'rhea';
import { ConnectionFactory, queue } from 'rhea-jms';
import { expect } from 'vitest';
import { bundleExamples } from '../../src/kit/examples';
import { connectPlain, terminus } from '../../src/kit/plain-rhea';
import { urlFor } from '../../src/launchers';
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

/** Options for consumers that send each failed message on as a copy: twice as a retry, and then as a dead letter. */
export const withCopies = { deadLetters: true, redelivery: { delaysMs: [20, 100] } };

/** Bundles the consumer processes' program for the calling test file, and gives the way to its path. */
export function bundleConsumerProgram(): () => string {
  const pathOf = bundleExamples(['main.mjs'], fileURLToPath(new URL('.', import.meta.url)));
  return () => pathOf('main.mjs');
}

const numberIn = ({ message }: EventContext): number => JSON.parse(String(message?.body.content)).n;

async function readDeadLetters({ target, oracle }: LossRun, name: string): Promise<void> {
  const url = urlFor({ host: '127.0.0.1', port: target.port });
  await using declaring = await new ConnectionFactory({ url }).createConnection();
  await (await declaring.createSession()).createProducer(queue(name, { declare: true }));
  const connection = await connectPlain({ host: '127.0.0.1', port: target.port });
  const receiver = connection.open_receiver({ source: terminus({ kind: target.family }, name) });
  receiver.on('message', (context) => oracle.deadLettered(numberIn(context)));
}

/** Empties a queue with plain rhea, so that the client is not its own witness. */
async function takeAll({ target, until }: LossRun, name: string): Promise<Set<number>> {
  const { family: kind, port, admin } = target;
  const numbers = new Set<number>();
  await until('the consumers left', async () => (await admin.consumerCount(name)) === 0);
  await withConnection({ host: '127.0.0.1', port }, async (connection) => {
    let heardAt = performance.now();
    connection.open_receiver({ source: terminus({ kind }, name) }).on('message', (context) => {
      heardAt = performance.now();
      numbers.add(numberIn(context));
    });
    await until('the queue was empty', async () => performance.now() - heardAt > 500 && !(await admin.depth(name)));
  });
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
  if (run.deadLetters) await readDeadLetters(run, run.deadLetters);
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

export function expectNoLoss(report: LossReport, sent: number): void {
  const { seed, lost, spent, problems, storedThoughRefused, confirmed } = report;
  expect({ lost, spentInOutages: spent.outage, problems, storedThoughRefused }, `Seed ${seed}`).toEqual({
    lost: [],
    spentInOutages: 0,
    problems: [],
    storedThoughRefused: [],
  });
  // A few sends are aborted, but a run in which many failed would show little.
  expect(confirmed).toBeGreaterThan(sent * 0.99);
}

/** For a search `withCopies`, in which nothing may be dropped or left behind. */
export function expectHandledOrDeadLettered({ confirmed, handled, deadLettered, tallies }: LossReport): void {
  expect(handled + deadLettered).toBe(confirmed);
  expect(deadLettered).toBeGreaterThan(0);
  expect(Object.keys(tallies.events ?? {})).toEqual(expect.arrayContaining(['cut after a copy', 'die after a copy']));
}
