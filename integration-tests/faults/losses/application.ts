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
import { Journal, type Write } from './journal';
import { holdBriefly, meddle, readInPool, readInSession, readUnacknowledged } from './readers';
import { type Command, type Conditions, type Effect, HANG_MS, type Order, type Setup } from './setup';
import { die, Work } from './work';

const MAX_CONNECTION_LIFE_MS = 20_000;
const MAX_READER_LIFE_MS = 1500;

/** A consumer process: one connection after another, each with readers that come and go. */
export class Application {
  readonly setup: Setup;
  readonly below: Random;
  readonly calls: Calls;
  readonly work: Work;
  readonly orders: Queue<Order>;
  readonly scratch: Queue;
  readonly effects: Queue<Effect>;
  readonly orderOptions: ConsumerOptions;
  /** Those that are reading orders. */
  readonly sessions = new Set<Session>();
  readonly write: Write;
  readersMade = 0;
  readonly #counts = new Map<string, number>();
  readonly #lives = new Set<() => void>();
  readonly #running: Promise<void>;
  #connection: Connection | undefined;
  #connectionOver = new AbortController();
  #connectionClosed: Promise<unknown> | undefined;
  #finishing = false;

  constructor(setup: Setup) {
    this.setup = setup;
    this.below = randomFrom(setup.seed);
    this.write = new Journal(setup.journal).write;
    this.calls = new Calls(this.below, this.write, this.count);
    this.work = new Work(setup.conditions, this.below, this.write);
    this.orders = queue(setup.orders, { declare: setup.declare });
    this.scratch = queue(setup.scratch, { declare: true });
    this.effects = queue(setup.effects ?? setup.scratch, { declare: true });
    const { redelivery, deadLetter } = setup;
    this.orderOptions = { redelivery, ...(deadLetter && { deadLetter: queue(deadLetter, { declare: true }) }) };
    setInterval(() => this.#writeCounts(), 50).unref();
    this.#running = this.#run();
  }

  readonly pick = <Item>(items: readonly Item[]): Item => items[this.below(items.length)] as Item;

  readonly count = (tally: string, name: string): void => {
    const key = `${tally}/${name}`;
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  };

  /** Counts something rare, and notes it for histories. */
  event(name: string): void {
    this.write('count', 'events', name, 1);
    this.write('note', name);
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
    else if (command === 'die after a copy' || command === 'cut after a copy') {
      await afterNextCopy(this.setup, () => {
        this.event(command);
        (command === 'die after a copy' ? die : cutSocket)();
      });
    } else if (command === 'call forbidden') await this.#callForbidden();
    else if (command === 'finish' || command === 'reopen') {
      this.#finishing ||= command === 'finish';
      this.#connectionOver.abort();
    }
    await this.calls.settle(() => this.#connection?.stats());
    if (command === 'reopen') await this.#connectionClosed;
    if (command === 'finish') await this.#running;
    this.#writeCounts();
  }

  #writeCounts(): void {
    for (const [key, more] of this.#counts) this.write('count', ...(key.split('/') as [string, string]), more);
    this.#counts.clear();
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
    this.write('problem', 'A forbidden call never failed as such.');
  }

  async #run(): Promise<void> {
    const { url, duplicateDetection } = this.setup;
    const factory = new ConnectionFactory({ url, duplicateDetection });
    while (!this.#finishing) {
      this.#connectionOver = new AbortController();
      this.#connection = await this.calls.attempt('createConnection', (options) => factory.createConnection(options));
      this.#connectionClosed = this.#connection ? this.#use(this.#connection, this.#connectionOver) : sleep(20);
      await this.#connectionClosed;
    }
  }

  async #use(connection: Connection, over: AbortController): Promise<void> {
    const { calls, below } = this;
    setTimeout(() => over.abort(), below(MAX_CONNECTION_LIFE_MS));
    connection.setExceptionListener(({ code, message }) => {
      this.count('exceptions', code);
      if (code !== 'LISTENER_FAILED') this.write('note', `${code}: ${message.slice(0, 200)}`);
    });
    connection.on('interrupted', () => this.event('interruptions'));
    const start = () => calls.attempt('start', () => connection.start());
    const stop = () => {
      this.write('note', 'stop()');
      return calls.attempt('stop', (options) => connection.stop(options));
    };
    const again = async (read: typeof readInPool) => {
      while (!over.signal.aborted) await read(this, connection).catch((error) => tolerate(error) ?? sleep(10));
    };
    const first: typeof readInPool = (...args) => {
      const { only } = this.work.conditions;
      return ((only ? only === 'pool' : below(2) === 0) ? readInPool : readInSession)(...args);
    };
    const second: typeof readInPool = (...args) =>
      this.work.conditions.only || this.setup.ordered ? sleep(10) : readInSession(...args);
    const readers = [first, second, readUnacknowledged].map(again);
    await start();
    await meddle(this, [() => holdBriefly(this, stop, start)], 2000, over.signal);
    this.write('note', 'the connection closes');
    const closing = calls.make('close connection', () => connection.close());
    for (const end of this.#lives) end();
    await Promise.all([closing, ...readers]);
  }
}
