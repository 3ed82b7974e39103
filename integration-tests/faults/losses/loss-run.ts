import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startFaultProxy } from '@rhea-jms/testing/fault-proxy';
import { type Queue, queue } from 'rhea-jms';
import { type Random, randomFrom } from '../../../packages/testing/test/numbers';
import { accounts, deadLetterQueueOf, urlFor } from '../../src/launchers';
import { ConsumerProcess } from './consumer-process';
import { Journal } from './journal';
import { Oracle } from './oracle';
import { declarationOf, type LossTarget, type Scenario } from './scenarios';
import { Sender } from './sender';
import { type Conditions, type Effect, HANG_MS, type Order, type Setup } from './setup';
import { Witness } from './witness';

/** More than any broker's default limit. */
const KILLS_UNTIL_CURED = 25;

export interface LossOptions {
  /** The path of the bundled `main.mjs`. */
  readonly program: string;
  readonly target: LossTarget;
  readonly scenario: Scenario;
  readonly messages: number;
  readonly seed: number;
}

/** A sender and the consumer processes on one queue, and the record of what they did. */
export class LossRun implements AsyncDisposable {
  readonly target: LossTarget;
  readonly scenario: Scenario;
  readonly below: Random;
  readonly oracle: Oracle;
  readonly witness: Witness;
  readonly orders: Queue<Order>;
  readonly scratch: Queue;
  readonly consumers: ConsumerProcess[] = [];
  readonly problems: string[] = [];
  readonly tallies: Record<string, Record<string, number>> = {};
  readonly journalPath = join(mkdtempSync(join(tmpdir(), 'rhea-jms-losses-')), 'journal');
  readonly journal = new Journal(this.journalPath);
  sender!: Sender;
  /** Where the present batch ends. */
  batchEnd = 0;
  keepsJournal = false;
  readonly #program: string;
  readonly #effects: string | undefined;
  readonly #deadLetters: string;
  readonly #conditions: Conditions = { outage: null, only: null, cured: [] };
  readonly #kills = new Map<number, number>();
  readonly #reading = setInterval(() => this.readJournal(), 10);

  constructor({ program, target, scenario, messages, seed }: LossOptions) {
    const { groups, transacted, namesDeadLetter, deliveryLimit } = scenario;
    this.#program = program;
    this.target = target;
    this.scenario = scenario;
    this.below = randomFrom(seed);
    this.oracle = new Oracle(messages, { groups, transactedDeadLetters: transacted && namesDeadLetter });
    this.witness = new Witness(target, this.problems);
    // Artemis hides an address's limit from the client, so there a low one needs the broker's own dead-letter queue.
    const brokerDeadLetters = target.family === 'artemis' && deliveryLimit === 3;
    const name = `${brokerDeadLetters ? 'dl' : 'no-dlq'}.${randomUUID()}`;
    this.orders = queue(name, { declare: declarationOf(target, scenario) });
    this.scratch = queue(`${name}.scratch`, { declare: true });
    this.#effects = transacted ? `${name}.effects` : undefined;
    this.#deadLetters = `${name}.${namesDeadLetter ? 'given-up' : 'dead'}`;

    const onDeadLetter = ({ n }: Order) => {
      this.journal.write('seen', n, 'in a dead-letter queue');
      this.oracle.deadLettered(n);
    };
    const onEffect = (effect: Effect) => {
      this.journal.write('seen', effect.n, effect.ofFailure ? "a failure's effect committed" : 'effect committed');
      this.oracle.committed(effect);
    };
    this.witness.read(this.#deadLetters, onDeadLetter);
    if (brokerDeadLetters) this.witness.read(deadLetterQueueOf(name), onDeadLetter, `DLQ::${deadLetterQueueOf(name)}`);
    if (this.#effects) this.witness.read(this.#effects, onEffect);
  }

  async open(): Promise<void> {
    const { orders, scratch, oracle, count, target, scenario, problems } = this;
    const newProxy = () => startFaultProxy({ port: target.port, record: false });
    // Each has a generator of its own, so that timing does not change which faults are drawn.
    const newRandom = () => randomFrom(1 + this.below(2 ** 31));
    this.sender = new Sender({ orders, scratch, oracle, count, scenario, proxy: await newProxy(), below: newRandom() });
    await this.sender.open();
    while (this.consumers.length < scenario.replicas) {
      const [proxy, below] = [await newProxy(), newRandom()];
      const nextSetup = (): Setup => ({
        url: urlFor({ host: '127.0.0.1', port: proxy.port }, accounts.restricted),
        seed: 1 + below(2 ** 31),
        journal: this.journalPath,
        orders: orders.name,
        scratch: scratch.name,
        effects: this.#effects,
        deadLetter: scenario.namesDeadLetter ? this.#deadLetters : undefined,
        declare: declarationOf(target, scenario),
        family: target.family,
        redelivery: scenario.redelivery,
        ordered: scenario.groups !== undefined,
        duplicateDetection: scenario.duplicateDetection,
        conditions: this.#conditions,
      });
      this.consumers.push(new ConsumerProcess(this.#program, proxy, nextSetup, problems));
    }
    await this.untilStarted();
  }

  readonly count = (tally: string, name: string, more = 1): void => {
    const counts = this.tallies[tally] ?? {};
    counts[name] = (counts[name] ?? 0) + more;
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
    this.journal.write('note', `conditions ${JSON.stringify(conditions)}`);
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

  untilStarted(): Promise<void> {
    return this.until('the processes started', () => this.consumers.every(({ ready }) => ready));
  }

  readJournal(): void {
    for (const [, pid, entry] of this.journal.newLines()) {
      const [kind] = entry;
      if (kind === 'count') this.count(entry[1], entry[2], entry[3]);
      else if (kind === 'problem') this.problems.push(entry[1]);
      else if (kind === 'undone') this.oracle.undone(entry[1], pid + entry[2]);
      else if (kind === 'failed' && entry[4] === 'kill') this.#killedBy(entry[1]);
      // Transactions are judged by their effects, which come by another way and so in no order with these.
      else if (kind !== 'note' && kind !== 'seen' && !this.#effects) this.oracle.step(kind, entry[1], pid + entry[2]);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.sender?.close(), ...this.consumers.map((consumer) => consumer.end())]);
    await this.witness.close();
    clearInterval(this.#reading);
    this.journal.close();
    if (!this.keepsJournal) rmSync(dirname(this.journalPath), { recursive: true });
    for (const name of new Set([this.orders.name, this.scratch.name, ...this.witness.queues]))
      await this.target.admin.deleteQueue(name);
  }

  #killedBy(n: number): void {
    const kills = (this.#kills.get(n) ?? 0) + 1;
    this.#kills.set(n, kills);
    if (kills === KILLS_UNTIL_CURED) this.change({ cured: [...this.#conditions.cured, n] });
  }
}
