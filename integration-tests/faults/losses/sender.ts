import type { FaultProxy } from '@rhea-jms/testing/fault-proxy';
import { type Connection, ConnectionFactory, type JmsError, type Producer, type Queue, type Session } from 'rhea-jms';
import type { Random } from '../../../packages/testing/test/numbers';
import { urlFor } from '../../src/launchers';
import { tolerate } from './calls';
import type { Oracle } from './oracle';
import type { Order } from './setup';

const SENDS_IN_FLIGHT = 100;
const MAY_BE_STORED = ['ABORTED', 'SEND_OUTCOME_UNKNOWN'];

interface SenderOptions {
  readonly proxy: FaultProxy;
  readonly orders: Queue<Order>;
  readonly scratch: Queue;
  readonly oracle: Oracle;
  readonly below: Random;
  readonly duplicateDetection: boolean | undefined;
  /** Whether one message in ten is flawed, so that copies are always being made. */
  readonly oftenFlawed: boolean;
  count(tally: string, name: string): void;
}

/** Sends the numbered messages, on a session that also sends to the queue that is deleted. */
export class Sender {
  sent = 0;
  settled = 0;
  /** The flaws of the next messages. */
  readonly flaws: Order['flaw'][] = [];
  readonly #options: SenderOptions;
  #connection!: Connection;
  #session!: Session;
  #producer!: Producer<Order>;
  #scratchProducer: Promise<Producer> | undefined;
  #allowed = 0;

  constructor(options: SenderOptions) {
    this.#options = options;
  }

  get proxy(): FaultProxy {
    return this.#options.proxy;
  }

  async open(): Promise<void> {
    const { proxy, orders, duplicateDetection, count } = this.#options;
    const url = urlFor({ host: '127.0.0.1', port: proxy.port });
    this.#connection = await new ConnectionFactory({ url, duplicateDetection }).createConnection();
    this.#connection.setExceptionListener(({ code }) => count('exceptions', code));
    this.#connection.on('interrupted', () => count('events', 'interruptions'));
    this.#session = await this.#connection.createSession();
    this.#producer = await this.#session.createProducer(orders);
  }

  sendUpTo(count: number): void {
    this.#allowed = count;
    while (this.sent < this.#allowed && this.sent - this.settled < SENDS_IN_FLIGHT)
      void this.#send({ n: this.sent++, flaw: this.flaws.shift() ?? this.#drawFlaw() });
  }

  async close(): Promise<void> {
    this.#allowed = 0;
    this.proxy.heal();
    await this.#connection?.close();
    await this.proxy.close();
  }

  #drawFlaw(): Order['flaw'] {
    const { oftenFlawed, below } = this.#options;
    return oftenFlawed ? (['poison', 'flaky'] as const)[below(20)] : undefined;
  }

  async #send(order: Order): Promise<void> {
    const { orders, oracle, below, count } = this.#options;
    const options = order.flaw === undefined && below(500) === 0 ? { signal: AbortSignal.timeout(below(5)) } : {};
    if (below(25) === 0) this.#sendToScratch();
    try {
      await (below(2) === 0 ? this.#producer.send(order, options) : this.#session.send(orders, order, options));
      oracle.confirmed(order);
    } catch (error) {
      tolerate(error);
      const { code } = error as JmsError;
      count('failedSends', code);
      if (!MAY_BE_STORED.includes(code)) oracle.refused(order.n);
    }
    this.settled++;
    this.sendUpTo(this.#allowed);
  }

  #sendToScratch(): void {
    this.#scratchProducer ??= this.#session.createProducer(this.#options.scratch);
    const made = this.#scratchProducer;
    made
      .then((producer) => producer.send('scratch'))
      .catch(async (error) => {
        tolerate(error);
        if (this.#scratchProducer === made) this.#scratchProducer = undefined;
        await (await made.catch(tolerate))?.close();
      });
  }
}
