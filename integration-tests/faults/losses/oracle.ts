import type { Effect, Order } from './setup';

export interface Violation {
  readonly kind: 'lost' | 'stored though refused' | 'repeated effect' | 'effect of a failure' | 'out of order';
  readonly messages: readonly number[];
  readonly text: string;
}

export interface Verdict {
  readonly confirmed: number;
  readonly handled: number;
  /** Never handled, and found in a dead-letter queue. */
  readonly deadLettered: number;
  /** Never handled, and found on its queue at the end. */
  readonly onQueue: number;
  readonly violations: readonly Violation[];
}

export interface Promises {
  /** Message n belongs to group n % groups, and each group must keep its order. */
  readonly groups?: number | undefined;
  /** A dead letter is made in the transaction that takes its message, so it is that message's one effect. */
  readonly transactedDeadLetters?: boolean | undefined;
}

/** Keeps what became of each numbered message, and judges it. It is told of events in the order in which they happened. */
export class Oracle {
  /** The confirmed messages that the run waits for. Poison may stay on its queue. */
  readonly outstanding = new Set<number>();
  readonly #promises: Promises;
  readonly #confirmed: Uint8Array;
  readonly #handled: Int16Array;
  readonly #effects: Uint8Array;
  readonly #deadLetters: Uint8Array;
  readonly #refused = new Set<number>();
  readonly #effectsOfFailures = new Set<number>();
  readonly #flaws = new Map<number, Order['flaw']>();
  readonly #steps = new Map<number, { at: number; kind: 'handled' | 'failed' | 'overran'; by: string }[]>();
  #clock = 0;

  constructor(messages: number, promises: Promises = {}) {
    this.#promises = promises;
    this.#confirmed = new Uint8Array(messages);
    this.#handled = new Int16Array(messages);
    this.#effects = new Uint8Array(messages);
    this.#deadLetters = new Uint8Array(messages);
  }

  confirmed({ n, flaw }: Order): void {
    this.#confirmed[n] = 1;
    if (flaw) this.#flaws.set(n, flaw);
    this.#review(n);
  }

  /** Its send failed with an error that says that it was not stored. */
  refused(n: number): void {
    this.#refused.add(n);
  }

  step(kind: 'handled' | 'failed' | 'overran', n: number, by = ''): void {
    if (this.#promises.groups) this.#steps.set(n, [...(this.#steps.get(n) ?? []), { at: ++this.#clock, kind, by }]);
    if (kind !== 'handled') return;
    (this.#handled[n] as number)++;
    this.#review(n);
  }

  undone(n: number, by = ''): void {
    const steps = this.#steps.get(n);
    steps?.splice(
      steps.findLastIndex((step) => step.kind === 'handled' && step.by === by),
      1,
    );
    (this.#handled[n] as number)--;
    this.#review(n);
  }

  committed({ n, ofFailure }: Effect): void {
    if (ofFailure) this.#effectsOfFailures.add(n);
    else {
      (this.#effects[n] as number)++;
      this.step('handled', n);
    }
  }

  deadLettered(n: number): void {
    (this.#deadLetters[n] as number)++;
    this.#review(n);
  }

  judge(onQueue: ReadonlySet<number>): Verdict {
    const counts = { confirmed: 0, handled: 0, deadLettered: 0, onQueue: 0 };
    const violations: Violation[] = [];
    for (const [n, confirmed] of this.#confirmed.entries()) {
      const found = (kind: Violation['kind'], more = '') =>
        violations.push({ kind, messages: [n], text: `${n} (${this.#flaws.get(n) ?? 'healthy'})${more}` });
      const [effects, dead, left] = [this.#effects[n] as number, this.#deadLetters[n] as number, +onQueue.has(n)];
      const place = this.#handled[n] ? 'handled' : dead ? 'deadLettered' : left ? 'onQueue' : undefined;
      if (confirmed) {
        counts.confirmed++;
        if (place) counts[place]++;
        else found('lost');
      }
      if (place && this.#refused.has(n)) found('stored though refused');
      if (this.#effectsOfFailures.has(n)) found('effect of a failure');
      // One that is still on its queue would have its effect again.
      const outcomes = effects + (this.#promises.transactedDeadLetters ? dead : 0) + left;
      if (outcomes > 1) found('repeated effect', `: ${effects} effects, ${dead} dead letters, ${left} on its queue`);
    }
    return { ...counts, violations: [...violations, ...this.#overtakings(onQueue)] };
  }

  /** No message may be handled while an earlier one of its group has yet to be tried, or is still running. */
  *#overtakings(onQueue: ReadonlySet<number>): Generator<Violation> {
    const { groups = 0 } = this.#promises;
    for (let group = 0; group < groups; group++) {
      let last = { n: -1, at: 0 };
      for (let n = group; n < this.#confirmed.length; n += groups) {
        const steps = this.#steps.get(n) ?? [];
        const handledAt = steps.find(({ kind }) => kind === 'handled')?.at;
        if (handledAt !== undefined && handledAt < last.at) {
          yield { kind: 'out of order', messages: [last.n, n], text: `${n} passed ${last.n}` };
          last = { n, at: 0 };
        }
        const waits = handledAt === undefined && onQueue.has(n) && !this.#deadLetters[n];
        const lastStep = steps.findLast(({ at, kind }) => kind === 'overran' || at <= (handledAt ?? Infinity));
        const at = waits ? Infinity : (lastStep?.at ?? 0);
        if (at > last.at) last = { n, at };
      }
    }
  }

  #review(n: number): void {
    const mayStay = this.#flaws.get(n) === 'poison' || this.#flaws.get(n) === 'killer';
    if (this.#confirmed[n] && !this.#handled[n] && !this.#deadLetters[n] && !mayStay) this.outstanding.add(n);
    else this.outstanding.delete(n);
  }
}
