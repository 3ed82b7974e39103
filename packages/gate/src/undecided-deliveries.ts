/**
 * Counts the deliveries that a handler has given no outcome for and that no link waits for, since they are presettled or
 * their link is gone. An outcome is all that the gate can know of an ordinary handler's work. Watching a delivery for
 * collection is costly and keeps its bytes alive for longer, so one comes here only when it leaves `UnsettledDeliveries`.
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
