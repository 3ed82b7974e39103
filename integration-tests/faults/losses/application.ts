import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Connection,
  ConnectionFactory,
  type ConsumerOptions,
  exchange,
  type Queue,
  queue,
  type Session,
} from 'rhea-jms';
import { type Random, randomFrom } from '../../../packages/testing/test/numbers';
import { Calls, tolerate } from './calls';
import { afterNextCopy, cutSocket } from './copy-faults';
import { type Entry, journalWriter } from './journal';
import { holdBriefly, meddle, readInPool, readInSession, readUnacknowledged } from './readers';
import { type Command, type Conditions, HANG_MS, type Order, type Setup } from './setup';
import { die, Work } from './work';

const MAX_CONNECTION_LIFE_MS = 20_000;
const MAX_READER_LIFE_MS = 2000;

/** A consumer process: one connection after another, each with readers that come and go. */
export class Application {
  readonly setup: Setup;
  readonly below: Random;
  readonly calls: Calls;
  readonly work: Work;
  readonly orders: Queue<Order>;
  readonly scratch: Queue;
  readonly orderOptions: ConsumerOptions;
  /** Those that are reading orders. */
  readonly sessions = new Set<Session>();
  readonly #write: (...entry: Entry) => void;
  readonly #lives = new Set<() => void>();
  readonly #running: Promise<void>;
  #connection: Connection | undefined;
  #connectionOver = new AbortController();
  #finishing = false;

  constructor(setup: Setup) {
    this.setup = setup;
    this.below = randomFrom(setup.seed);
    this.#write = journalWriter(setup.journal);
    this.calls = new Calls(this.below, this.#write);
    this.work = new Work(setup.conditions, this.below, this.#write);
    this.orders = queue(setup.orders, { declare: setup.declare });
    this.scratch = queue(setup.scratch, { declare: setup.declare });
    const { prefetch, redelivery, deadLetters } = setup;
    this.orderOptions = { prefetch, redelivery, ...(deadLetters && { deadLetter: queue(deadLetters) }) };
    this.#running = this.#run();
  }

  readonly pick = <Item>(items: readonly Item[]): Item => items[this.below(items.length)] as Item;

  count(tally: string, name: string): void {
    this.#write('count', tally, name);
  }

  /** Aborts when a reader is to close. */
  newLife(): AbortSignal {
    const life = new AbortController();
    const end = () => this.#lives.delete(end) && life.abort();
    this.#lives.add(end);
    setTimeout(end, this.below(this.below(4) === 0 ? 20 : MAX_READER_LIFE_MS));
    return life.signal;
  }

  change(conditions: Conditions): void {
    if (conditions.only !== this.work.conditions.only) for (const end of this.#lives) end();
    this.work.conditions = conditions;
  }

  async obey(command: Command): Promise<void> {
    if (command === 'die') die();
    else if (command === 'die after a copy') await afterNextCopy(this.setup, die);
    else if (command === 'cut after a copy') await afterNextCopy(this.setup, cutSocket);
    else if (command === 'call forbidden') await this.#callForbidden();
    else if (command === 'finish') {
      this.#finishing = true;
      this.#connectionOver.abort();
    }
    await this.calls.settle(() => this.#connection?.stats());
    if (command === 'finish') await this.#running;
  }

  /** On RabbitMQ this ends a session that is reading orders. */
  async #callForbidden(): Promise<void> {
    const forbidden = this.setup.family === 'rabbitmq' ? exchange('forbidden.orders') : queue('forbidden.orders');
    for (const givingUpAt = Date.now() + HANG_MS; Date.now() < givingUpAt; await sleep(20)) {
      const session = this.pick([...this.sessions]);
      const making = session && this.calls.make('createProducer', () => session.createProducer(forbidden));
      // The session may close before the broker has answered.
      if ((await making?.catch((error) => error.code)) === 'SECURITY') return;
    }
    this.#write('problem', 'A forbidden call never failed as such.');
  }

  async #run(): Promise<void> {
    const { url, duplicateDetection } = this.setup;
    const factory = new ConnectionFactory({ url, duplicateDetection });
    while (!this.#finishing) {
      this.#connectionOver = new AbortController();
      this.#connection = await this.calls.attempt('createConnection', (options) => factory.createConnection(options));
      await (this.#connection ? this.#use(this.#connection, this.#connectionOver) : sleep(20));
    }
  }

  async #use(connection: Connection, over: AbortController): Promise<void> {
    const { calls, below } = this;
    setTimeout(() => over.abort(), below(MAX_CONNECTION_LIFE_MS));
    connection.setExceptionListener(({ code }) => this.count('exceptions', code));
    connection.on('interrupted', () => this.count('events', 'interruptions'));
    const start = () => calls.attempt('start', () => connection.start());
    const stop = () => calls.attempt('stop', (options) => connection.stop(options));
    const again = async (read: typeof readInPool) => {
      while (!over.signal.aborted) await read(this, connection).catch((error) => tolerate(error) ?? sleep(10));
    };
    const first: typeof readInPool = (...args) => {
      const { only } = this.work.conditions;
      return ((only ? only === 'pool' : below(2) === 0) ? readInPool : readInSession)(...args);
    };
    const second: typeof readInPool = (...args) => (this.work.conditions.only ? sleep(10) : readInSession(...args));
    const readers = [first, second, readUnacknowledged].map(again);
    await start();
    await meddle(this, [() => holdBriefly(this, stop, start)], 2000, over.signal);
    await Promise.all([calls.make('close connection', () => connection.close()), ...readers]);
  }
}
