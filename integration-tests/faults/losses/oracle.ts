import type { Order } from './setup';

export interface Limits {
  /** How often the broker delivers a message before it drops it. */
  readonly broker: number;
  readonly maxAttempts?: number | undefined;
}

export interface Verdict {
  readonly confirmed: number;
  readonly handled: number;
  /** Never handled, and found on the broker at the end. */
  readonly onBroker: number;
  /** Gone after they had themselves failed, or killed their process, up to a limit. */
  readonly spent: Record<'poison' | 'killer' | 'outage', number>;
  /** Gone for no such reason. */
  readonly lost: string[];
  /** Stored, though their send failed with an error that says they were not. */
  readonly storedThoughRefused: number[];
}

/** Keeps what became of each numbered message, and judges it. */
export class Oracle {
  /** The healthy messages that are confirmed, and that nothing accounts for yet. */
  readonly outstanding = new Set<number>();
  readonly #limits: Limits;
  readonly #confirmed: Uint8Array;
  readonly #handled: Int16Array;
  readonly #refused = new Set<number>();
  readonly #flaws = new Map<number, NonNullable<Order['flaw']>>();
  readonly #failures = new Map<number, { count: number; deliveryCount: number }>();

  constructor(messages: number, limits: Limits) {
    this.#limits = limits;
    this.#confirmed = new Uint8Array(messages);
    this.#handled = new Int16Array(messages);
  }

  confirmed({ n, flaw }: Order): void {
    this.#confirmed[n] = 1;
    if (flaw) this.#flaws.set(n, flaw);
    this.#review(n);
  }

  refused(n: number): void {
    this.#refused.add(n);
  }

  handled(n: number, change: 1 | -1): void {
    (this.#handled[n] as number) += change;
    this.#review(n);
  }

  /** Gives how often it has failed so far. */
  failed(n: number, deliveryCount: number): number {
    const before = this.#failures.get(n) ?? { count: 0, deliveryCount };
    this.#failures.set(n, { count: before.count + 1, deliveryCount: Math.max(before.deliveryCount, deliveryCount) });
    this.#review(n);
    return before.count + 1;
  }

  judge(onBroker: ReadonlySet<number>): Verdict {
    const counts = { confirmed: 0, handled: 0, onBroker: 0 };
    const spent = { poison: 0, killer: 0, outage: 0 };
    const lost: string[] = [];
    for (const [n, confirmed] of this.#confirmed.entries()) {
      if (!confirmed) continue;
      counts.confirmed++;
      const flaw = this.#flaws.get(n);
      if (this.#handled[n]) counts.handled++;
      else if (onBroker.has(n)) counts.onBroker++;
      else if (this.#isSpent(n)) spent[flaw ?? 'outage']++;
      else lost.push(`${n} (${flaw ?? 'healthy'}, failed ${this.#failures.get(n)?.count ?? 0} times)`);
    }
    const storedThoughRefused = [...this.#refused].filter((n) => this.#handled[n] || onBroker.has(n));
    return { ...counts, spent, lost, storedThoughRefused };
  }

  /**
   * The broker also counts the deliveries that a cut or a close has ended, so not all of its limit can be asked for.
   * Half of it must be the message's own doing.
   */
  #isSpent(n: number): boolean {
    const { broker, maxAttempts = Infinity } = this.#limits;
    const { count = 0, deliveryCount = 0 } = this.#failures.get(n) ?? {};
    return count >= Math.min(broker / 2, maxAttempts) || deliveryCount >= maxAttempts;
  }

  #review(n: number): void {
    if (this.#confirmed[n] && !this.#handled[n] && !this.#flaws.has(n) && !this.#isSpent(n)) this.outstanding.add(n);
    else this.outstanding.delete(n);
  }
}
