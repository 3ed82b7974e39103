import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startFaultProxy } from '@rhea-jms/testing/fault-proxy';
import { type Queue, type QueueOptions, queue } from 'rhea-jms';
import { type Random, randomFrom } from '../../../packages/testing/test/numbers';
import { type Admin, accounts, urlFor } from '../../src/launchers';
import { ConsumerProcess } from './consumer-process';
import { JournalReader } from './journal';
import { Oracle } from './oracle';
import { Sender } from './sender';
import { type Conditions, HANG_MS, type Order, type Setup } from './setup';

const CONSUMER_PROCESSES = 2;
/** More than any broker's default limit. */
const FAILURES_UNTIL_CURED = 25;

export interface LossTarget {
  readonly family: Setup['family'];
  readonly port: number;
  readonly admin: Pick<Admin, 'depth' | 'consumerCount' | 'deleteQueue'>;
  readonly declare: QueueOptions['declare'];
}

export interface LossOptions {
  /** The path of the bundled `main.mjs`. */
  readonly program: string;
  readonly target: LossTarget;
  readonly messages: number;
  readonly seed: number;
  readonly prefetch?: Setup['prefetch'];
  readonly redelivery?: Setup['redelivery'];
  /** Gives the consumers a `deadLetter`, and makes many messages fail. */
  readonly deadLetters?: boolean;
  readonly duplicateDetection?: boolean;
}

function deliveryLimitOf({ family, declare }: LossTarget): number {
  if (family === 'artemis') return 10;
  return typeof declare === 'object' && declare.type === 'quorum' ? 20 : Infinity;
}

/** A sender and the consumer processes on one queue, and the record of what they did. */
export class LossRun implements AsyncDisposable {
  readonly target: LossTarget;
  readonly below: Random;
  readonly oracle: Oracle;
  readonly orders: Queue<Order>;
  readonly scratch: Queue;
  readonly deadLetters: string | undefined;
  readonly consumers: ConsumerProcess[] = [];
  readonly problems: string[] = [];
  readonly tallies: Record<string, Record<string, number>> = {};
  sender!: Sender;
  /** Where the present batch ends. */
  batchEnd = 0;
  readonly #options: LossOptions;
  readonly #conditions: Conditions = { outageEndsAt: 0, flawsEndAt: 0, only: null, cured: [] };
  readonly #folder = mkdtempSync(join(tmpdir(), 'rhea-jms-losses-'));
  readonly #journalPath = join(this.#folder, 'journal');
  readonly #journal = new JournalReader(this.#journalPath);
  readonly #reading = setInterval(() => this.readJournal(), 10);

  constructor(options: LossOptions) {
    const { target, messages, seed, redelivery, deadLetters } = options;
    const { declare } = target;
    this.#options = options;
    this.target = target;
    this.below = randomFrom(seed);
    const limits = { broker: deliveryLimitOf(target), maxAttempts: redelivery?.maxAttempts };
    this.oracle = new Oracle(messages, deadLetters ? {} : limits);
    this.deadLetters = deadLetters ? `no-dlq.dead.${randomUUID()}` : undefined;
    this.orders = queue(`no-dlq.orders.${randomUUID()}`, { declare });
    this.scratch = queue(`no-dlq.scratch.${randomUUID()}`, { declare });
  }

  async open(): Promise<void> {
    const { orders, scratch, oracle, count, target, problems, deadLetters } = this;
    const { program, prefetch, redelivery, duplicateDetection } = this.#options;
    const newProxy = () => startFaultProxy({ port: target.port, record: false });
    // Each has a generator of its own, so that timing does not change which faults are drawn.
    const newRandom = () => randomFrom(1 + this.below(2 ** 31));
    const options = { orders, scratch, oracle, count, duplicateDetection, oftenFlawed: deadLetters !== undefined };
    this.sender = new Sender({ ...options, proxy: await newProxy(), below: newRandom() });
    await this.sender.open();
    while (this.consumers.length < CONSUMER_PROCESSES) {
      const [proxy, below] = [await newProxy(), newRandom()];
      const nextSetup = (): Setup => ({
        url: urlFor({ host: '127.0.0.1', port: proxy.port }, accounts.restricted),
        seed: 1 + below(2 ** 31),
        journal: this.#journalPath,
        orders: orders.name,
        scratch: scratch.name,
        declare: target.declare,
        family: target.family,
        prefetch,
        redelivery,
        deadLetters,
        duplicateDetection,
        conditions: this.#conditions,
      });
      this.consumers.push(new ConsumerProcess(program, proxy, nextSetup, problems));
    }
  }

  readonly count = (tally: string, name: string): void => {
    const counts = this.tallies[tally] ?? {};
    counts[name] = (counts[name] ?? 0) + 1;
    this.tallies[tally] = counts;
  };

  get deaths(): number {
    return this.consumers.reduce((sum, { deaths }) => sum + deaths, 0);
  }

  get isIdle(): boolean {
    return this.sender.settled === this.batchEnd && this.oracle.outstanding.size === 0;
  }

  anyConsumer(): ConsumerProcess {
    return this.consumers[this.below(this.consumers.length)] as ConsumerProcess;
  }

  /** Lets the rest of the batch flow. */
  releaseRest(): void {
    this.sender.sendUpTo(this.batchEnd);
  }

  change(conditions: Partial<Conditions>): void {
    Object.assign(this.#conditions, conditions);
    for (const consumer of this.consumers) consumer.tell(this.#conditions);
  }

  readonly until = async (what: string, condition: () => boolean | Promise<boolean>): Promise<void> => {
    const givingUpAt = performance.now() + HANG_MS;
    while (!(await condition())) {
      if (performance.now() > givingUpAt) throw new Error(`It never happened that ${what}.`);
      await sleep(5);
    }
  };

  readJournal(): void {
    for (const entry of this.#journal.newEntries()) {
      if (entry[0] === 'count') this.count(entry[1], entry[2]);
      else if (entry[0] === 'problem') this.problems.push(entry[1]);
      else if (entry[0] !== 'failed') this.oracle.handled(entry[1], entry[0] === 'handled' ? 1 : -1);
      else if (this.oracle.failed(entry[1], entry[2]) === FAILURES_UNTIL_CURED)
        this.change({ cured: [...this.#conditions.cured, entry[1]] });
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.sender?.close(), ...this.consumers.map((consumer) => consumer.end())]);
    clearInterval(this.#reading);
    this.#journal.close();
    rmSync(this.#folder, { recursive: true });
    for (const name of [this.orders.name, this.scratch.name, this.deadLetters])
      if (name) await this.target.admin.deleteQueue(name);
  }
}
