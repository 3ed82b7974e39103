import type { FaultProxy } from '@rhea-jms/testing/fault-proxy';
import { type Connection, ConnectionFactory, type JmsError, type Producer, type Queue, type Session } from 'rhea-jms';
import type { Random } from '../../../packages/testing/test/numbers';
import { urlFor } from '../../src/launchers';
import { tolerate } from './calls';
import type { Oracle } from './oracle';
import type { Scenario } from './scenarios';
import type { Order } from './setup';

const SENDS_IN_FLIGHT = 200;
/** Artemis stores a message of over 100 KiB in another way. */
const LARGE = 'x'.repeat(110_000);
const MAY_BE_STORED = ['ABORTED', 'SEND_OUTCOME_UNKNOWN'];

interface SenderOptions {
  readonly proxy: FaultProxy;
  readonly orders: Queue<Order>;
  readonly scratch: Queue;
  readonly oracle: Oracle;
  readonly below: Random;
  readonly scenario: Scenario;
  count(tally: string, name: string): void;
}

/** Sends the numbered messages, on a session that also sends to the queue that is deleted. */
export class Sender {
  sent = 0;
  settled = 0;
  readonly sentAt: number[] = [];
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
    const { proxy, orders, scenario, count } = this.#options;
    const { duplicateDetection } = scenario;
    const url = urlFor({ host: '127.0.0.1', port: proxy.port });
    this.#connection = await new ConnectionFactory({ url, duplicateDetection }).createConnection();
    this.#connection.setExceptionListener(({ code }) => count('exceptions', code));
    this.#connection.on('interrupted', () => count('events', 'interruptions'));
    this.#session = await this.#connection.createSession();
    this.#producer = await this.#session.createProducer(orders);
  }

  sendUpTo(count: number): void {
    this.#allowed = count;
    while (this.sent < this.#allowed && this.sent - this.settled < SENDS_IN_FLIGHT) void this.#send(this.#nextOrder());
  }

  async close(): Promise<void> {
    this.#allowed = 0;
    this.proxy.heal();
    await this.#connection?.close();
    await this.proxy.close();
  }

  #nextOrder(): Order {
    const { scenario, below } = this.#options;
    const drawn =
      below(scenario.flawedOneIn) === 0 ? (['poison', 'flaky', 'flaky', 'throttled'] as const)[below(4)] : undefined;
    const flaw = this.flaws.shift() ?? drawn;
    this.sentAt.push(Date.now());
    // Artemis hides the count of a large message, so no new process can know that it has killed the last one.
    const large = below(flaw ? 10 : 2000) === 0 && flaw !== 'killer';
    return { n: this.sent++, flaw, padding: large ? LARGE : undefined };
  }

  async #send(order: Order): Promise<void> {
    const { orders, oracle, below, count, scenario } = this.#options;
    const options = {
      ...(order.flaw === undefined && below(500) === 0 && { signal: AbortSignal.timeout(below(5)) }),
      ...(scenario.groups && { groupId: `group-${order.n % scenario.groups}` }),
    };
    if (order.padding) count('events', 'large messages');
    if (below(100) === 0) this.#sendToScratch();
    try {
      // Only one link keeps an order.
      const byProducer = scenario.groups || below(2) === 0;
      await (byProducer ? this.#producer.send(order, options) : this.#session.send(orders, order, options));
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
