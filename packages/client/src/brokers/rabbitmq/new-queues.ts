import { setTimeout as sleep } from 'node:timers/promises';

/**
 * The quorum queues that this connection has just made. RabbitMQ saves its list of them up to a second late. Killed
 * before that, it loses a new one's messages, though it has confirmed them.
 */
export class NewQueues {
  static unsavedMs = 1500;
  readonly #unsaved = new Map<string, Promise<void>>();
  readonly #roundTrip: (address: string) => Promise<unknown>;
  #newest: Promise<void> | undefined;

  constructor(roundTrip: (address: string) => Promise<unknown>) {
    this.#roundTrip = roundTrip;
  }

  made(address: string): void {
    const saved = sleep(NewQueues.unsavedMs, undefined, { ref: false })
      // A broker that has gone with its machine closes no socket.
      .then(() => this.#roundTrip(address))
      .catch(() => {})
      .then(() => {
        if (this.#unsaved.get(address) === saved) this.#unsaved.delete(address);
        if (this.#newest === saved) this.#newest = undefined;
      });
    this.#unsaved.set(address, saved);
    this.#newest = saved;
  }

  /** What to wait for, if a message for this address could be in such a queue. An exchange can lead to any. */
  untilSaved(address: string): Promise<void> | undefined {
    if (this.#newest === undefined) return undefined;
    return address.startsWith('/exchanges/') ? this.#newest : this.#unsaved.get(address);
  }
}
