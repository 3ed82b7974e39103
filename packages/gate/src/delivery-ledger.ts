import { TurnoverMap } from './turnover-map';

/**
 * Stands in for the ring in which a rhea session keeps its incoming deliveries. The ring frees entries from its head
 * only, so one unsettled delivery shuts the session window; this frees any entry.
 */
export class DeliveryLedger<Delivery extends { readonly id: number }> {
  readonly capacity: number;
  readonly #entries = new TurnoverMap<number, Delivery>();
  readonly #mustStayOpen: () => boolean;

  constructor(capacity: number, mustStayOpen: () => boolean) {
    this.capacity = capacity;
    this.#mustStayOpen = mustStayOpen;
  }

  get size(): number {
    return this.#entries.size;
  }

  /** The session window. */
  available(): number {
    const free = this.capacity - this.size;
    return free < this.capacity / 2 && this.#mustStayOpen() ? this.capacity : Math.max(0, free);
  }

  push(delivery: Delivery): void {
    this.#entries.set(delivery.id, delivery);
  }

  by_id(id: number): Delivery | undefined {
    return this.#entries.get(id);
  }

  /** rhea calls this for every run of outcomes; the gate sweeps once, after the last. */
  pop_if(): number {
    return 0;
  }

  remove(delivery: Delivery): void {
    this.#entries.delete(delivery.id);
  }

  values(): Delivery[] {
    return this.#entries.values();
  }
}
