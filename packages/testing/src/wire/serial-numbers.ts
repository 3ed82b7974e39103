import type { Composite } from './schema';

// Delivery ids, transfer ids and delivery counts all wrap at 2^32.

export function advance(serial: number, steps: number): number {
  return (serial + steps) >>> 0;
}

/** Negative when `to` is the earlier one. */
export function distance(from: number, to: number): number {
  return (to - from) | 0;
}

export function covers({ first, last = first }: Composite<'disposition'>, deliveryId: number): boolean {
  return (deliveryId - first) >>> 0 <= (last - first) >>> 0;
}

/**
 * The known ids that lie in a disposition's range. The cost is bounded by the number of known ids, however large the
 * range.
 */
export function coveredIds(disposition: Composite<'disposition'>, known: ReadonlyMap<number, unknown>): number[] {
  const { first, last = first } = disposition;
  const length = ((last - first) >>> 0) + 1;
  if (length > known.size) return [...known.keys()].filter((id) => covers(disposition, id));
  return Array.from({ length }, (_, step) => advance(first, step)).filter((id) => known.has(id));
}

/** A sending link's count of deliveries, and the credit that the receiver's flows leave it. */
export class LinkCredit {
  available = 0;
  deliveryCount: number;
  readonly #initialCount: number;

  constructor(initialCount = 0) {
    this.deliveryCount = this.#initialCount = initialCount;
  }

  grant({ deliveryCount = this.#initialCount, linkCredit }: Composite<'flow'>): void {
    if (linkCredit === undefined) return;
    this.available = Math.max(0, linkCredit - distance(deliveryCount, this.deliveryCount));
  }

  spend(count: number): void {
    this.available = Math.max(0, this.available - count);
    this.deliveryCount = advance(this.deliveryCount, count);
  }
}
