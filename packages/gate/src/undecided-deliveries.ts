/**
 * Counts the deliveries that a handler has and has given no outcome for, also those that are presettled or whose link is
 * gone. That is all that the gate can know of an ordinary handler's work.
 */
export class UndecidedDeliveries {
  size = 0;
  readonly #deliveries = new WeakSet<object>();
  readonly #changed: () => void;
  // A handler may just drop a delivery that it cannot settle any more, and nobody should wait for that one.
  readonly #dropped = new FinalizationRegistry<undefined>(() => this.#countDown());

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  add(delivery: object): void {
    this.size++;
    this.#deliveries.add(delivery);
    this.#dropped.register(delivery, undefined, delivery);
  }

  delete(delivery: object): void {
    if (!this.#deliveries.delete(delivery)) return;
    this.#dropped.unregister(delivery);
    this.#countDown();
  }

  #countDown(): void {
    this.size--;
    this.#changed();
  }
}
