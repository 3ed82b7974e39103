interface Contender {
  /** Asks the receiver to try again soon. */
  wake(): void;
}

/** Shares `maxUnsettled` between receivers. Those that find no room take turns, so a busy one cannot starve the rest. */
export class UnsettledLimit {
  readonly #most: number;
  readonly #count: () => number;
  readonly #queue = new Set<Contender>();

  constructor(most: number, count: () => number) {
    this.#most = most;
    this.#count = count;
  }

  /** Whether the receiver may hand over one message now. If not, it is woken when it may. */
  admits(receiver: Contender): boolean {
    if (this.#most === Number.POSITIVE_INFINITY) return true;
    const [first = receiver] = this.#queue;
    const admitted = first === receiver && this.#count() < this.#most;
    if (admitted) this.withdraw(receiver);
    else this.#queue.add(receiver);
    return admitted;
  }

  withdraw(receiver: Contender): void {
    if (this.#queue.delete(receiver)) this.wakeNext();
  }

  wakeNext(): void {
    if (this.#queue.size === 0 || this.#count() >= this.#most) return;
    const [first] = this.#queue;
    first?.wake();
  }
}
