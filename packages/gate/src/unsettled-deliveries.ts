import type { Delivery } from './rhea-shapes';
import { TurnoverMap } from './turnover-map';
import type { UndecidedDeliveries } from './undecided-deliveries';

interface Entry {
  readonly delivery: Delivery;
  /** Its place in a stream. */
  readonly offset: number | undefined;
  /** Only its outcome shows that its handler has ended. */
  awaited: boolean;
}

export const hasOutcome = ({ settled, state }: Delivery) => settled || state !== undefined;

/** The deliveries that one receiver has handed over, and for which its link still needs an outcome. */
export class UnsettledDeliveries {
  readonly #entries = new TurnoverMap<Delivery, Entry>();
  readonly #undecided: UndecidedDeliveries;

  /** A delivery that leaves here while its outcome is awaited goes to `undecided`. */
  constructor(undecided: UndecidedDeliveries) {
    this.#undecided = undecided;
  }

  get size(): number {
    return this.#entries.size;
  }

  /** How many are with a handler whose end only an outcome shows. */
  get undecided(): number {
    return this.#entries.values().filter(({ delivery, awaited }) => awaited && !hasOutcome(delivery)).length;
  }

  get offsets(): (number | undefined)[] {
    return this.#entries.values().map(({ offset }) => offset);
  }

  add(delivery: Delivery, offset: number | undefined): void {
    this.#entries.set(delivery, { delivery, offset, awaited: false });
  }

  /** For a delivery whose handler has been called, and whose end the gate cannot see. */
  awaitOutcome(delivery: Delivery): void {
    const entry = this.#entries.get(delivery);
    if (entry) entry.awaited = true;
    else if (!hasOutcome(delivery)) this.#undecided.add(delivery);
  }

  /** Says whether it was here. */
  delete(delivery: Delivery): boolean {
    if (!hasOutcome(delivery) && this.#entries.get(delivery)?.awaited) this.#undecided.add(delivery);
    return this.#entries.delete(delivery);
  }

  /** An application that has `closed` its receiver has given up what it had not settled. */
  linkGone(closed: boolean): void {
    for (const entry of this.#entries.values()) {
      if (closed) entry.awaited = false;
      this.delete(entry.delivery);
    }
  }
}
