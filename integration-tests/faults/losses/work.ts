import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from 'rhea-jms';
import type { Random } from '../../../packages/testing/test/numbers';
import type { Entry } from './journal';
import type { Conditions, Order } from './setup';

export function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

/** The application's work on a message, and its record of the result. */
export class Work {
  conditions: Conditions;
  readonly #below: Random;
  readonly #write: (...entry: Entry) => void;

  constructor(conditions: Conditions, below: Random, write: (...entry: Entry) => void) {
    this.conditions = conditions;
    this.#below = below;
    this.#write = write;
  }

  /** For a listener, which leaves it to the client what follows a failure. */
  async doOrThrow(message: Message<Order>): Promise<void> {
    if (!(await this.#succeeds(message))) throw new Error(`Order ${message.body.n} failed`);
  }

  /** For code that returns failed messages itself. With no back-off to help it, it waits for the end of an outage. */
  async succeedsAfterOutage(message: Message<Order>): Promise<boolean> {
    while (this.#inOutage) await sleep(10);
    return this.#succeeds(message);
  }

  handled({ body }: Message<Order>): void {
    this.#write('handled', body.n);
  }

  undone({ body }: Message<Order>): void {
    this.#write('undone', body.n);
  }

  get #inOutage(): boolean {
    return Date.now() < this.conditions.outageEndsAt;
  }

  async #succeeds({ body: { n, flaw }, deliveryCount }: Message<Order>): Promise<boolean> {
    // Some work lasts long enough to be overtaken by a fault.
    if (this.#below(32) === 0) await sleep(this.#below(8));
    const flawed = flaw === 'flaky' ? deliveryCount < 3 : flaw !== undefined && !this.conditions.cured.includes(n);
    if (!flawed && !this.#inOutage) return true;
    this.#write('failed', n, deliveryCount);
    if (flawed && flaw === 'killer') die();
    return false;
  }
}
