import type { Order } from './setup';

/** What may take a message away for good. Both are absent where every failure must end as a dead letter. */
export interface Limits {
  /** How often the broker delivers a message before it drops it. */
  readonly broker?: number;
  readonly maxAttempts?: number | undefined;
}

export interface Verdict {
  readonly confirmed: number;
  readonly handled: number;
  /** Never handled, and found in the dead-letter queue, if there is one. */
  readonly deadLettered: number;
  /** Never handled, and found on the broker at the end. */
  readonly onBroker: number;
  /** Gone after they had themselves failed, or killed their process, up to a limit. */
  readonly spent: Record<NonNullable<Order['flaw']> | 'outage', number>;
  /** Gone for no such reason. */
  readonly lost: string[];
  /** Stored, though their send failed with an error that says they were not. */
  readonly storedThoughRefused: number[];
}

/** Keeps what became of each numbered message, and judges it. */
export class Oracle {
  /** The confirmed messages that must yet be accounted for. With no dead-letter queue, flawed ones may stay. */
  readonly outstanding = new Set<number>();
  readonly #limits: Limits;
  readonly #confirmed: Uint8Array;
  readonly #handled: Int16Array;
  readonly #refused = new Set<number>();
  readonly #deadLetters = new Set<number>();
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

  deadLettered(n: number): void {
    this.#deadLetters.add(n);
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
    const counts = { confirmed: 0, handled: 0, deadLettered: 0, onBroker: 0 };
    const spent = { poison: 0, killer: 0, flaky: 0, outage: 0 };
    const lost: string[] = [];
    for (const [n, confirmed] of this.#confirmed.entries()) {
      if (!confirmed) continue;
      counts.confirmed++;
      const flaw = this.#flaws.get(n);
      if (this.#handled[n]) counts.handled++;
      else if (this.#deadLetters.has(n)) counts.deadLettered++;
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
    const { broker = Infinity, maxAttempts = Infinity } = this.#limits;
    const { count = 0, deliveryCount = 0 } = this.#failures.get(n) ?? {};
    return count >= Math.min(broker / 2, maxAttempts) || deliveryCount >= maxAttempts;
  }

  #review(n: number): void {
    const mayStay = this.#flaws.has(n) && this.#limits.broker !== undefined;
    const accountedFor = this.#handled[n] || this.#deadLetters.has(n) || this.#isSpent(n);
    if (this.#confirmed[n] && !accountedFor && !mayStay) this.outstanding.add(n);
    else this.outstanding.delete(n);
  }
}
