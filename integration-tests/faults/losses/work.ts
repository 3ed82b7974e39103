import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from 'rhea-jms';
import type { Random } from '../../../packages/testing/test/numbers';
import type { Write } from './journal';
import type { Conditions, Order } from './setup';

/** More than any broker's default limit. */
const RELEASES = 25;

/** What the work on a message came to. A `hopeless` one may be rejected, and a `slow` one may time out. */
export type Result = 'done' | 'failed' | 'slow' | 'hopeless' | 'throttled';

export function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

/** The application's work on a message. */
export class Work {
  conditions: Conditions;
  readonly #below: Random;
  readonly #write: Write;
  readonly #releases = new Map<number, number>();

  constructor(conditions: Conditions, below: Random, write: Write) {
    this.conditions = conditions;
    this.#below = below;
    this.#write = write;
  }

  async on({ body: { n, flaw }, deliveryCount }: Message<Order>, by: string): Promise<Result> {
    const { outage, cured } = this.conditions;
    if (flaw === 'killer' && !cured.includes(n)) {
      this.#write('failed', n, by, deliveryCount, 'kill');
      die();
    }
    if (outage) return outage === 'failing' ? 'failed' : 'throttled';
    if (flaw === 'poison') return 'hopeless';
    if (flaw === 'flaky' && deliveryCount < 3) return deliveryCount === 1 ? 'slow' : 'failed';
    if (flaw === 'throttled') {
      const releases = this.#releases.get(n) ?? 0;
      this.#releases.set(n, releases + 1);
      if (releases < RELEASES) return 'throttled';
    }
    // Some work lasts long enough to be overtaken by a fault.
    if (this.#below(128) === 0) await sleep(this.#below(8));
    return 'done';
  }
}
