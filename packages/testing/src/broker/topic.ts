import type { DeadLetterHandler } from './death';
import { Destination } from './destination';
import { Queue } from './queue';
import type { StoredMessage } from './stored-message';

/** Copies each message to the queue of every subscription that wants it. */
export class Topic extends Destination {
  readonly #deadLetter: DeadLetterHandler;
  readonly #named = new Map<string, SubscriptionRoute>();
  readonly #subscriptions = new Map<Queue, (message: StoredMessage) => boolean>();

  constructor(name: string, deadLetter: DeadLetterHandler, owner?: object) {
    super(name, owner);
    this.#deadLetter = deadLetter;
  }

  put(message: StoredMessage): void {
    for (const [queue, wants] of this.#subscriptions) if (wants(message)) queue.put(message);
  }

  /** The subscription lasts until its queue is deleted. */
  subscribe(wants: (message: StoredMessage) => boolean, name?: string): Queue {
    const queue = new Queue(this.name, (message, death) =>
      this.#deadLetter(message, { ...death, subscriptionQueue: name }),
    );
    this.#subscriptions.set(queue, wants);
    queue.dependents.add({ close: () => this.#subscriptions.delete(queue) });
    if (name === undefined) return queue;
    const route = new SubscriptionRoute(name, queue, (message) => wants(message) && queue.put(message));
    this.#named.set(name, route);
    queue.dependents.add({
      close: () => {
        this.#named.delete(name);
        route.delete();
      },
    });
    return queue;
  }

  /** The route to one subscription of the topic. The subscription's selector still applies, as on Artemis. */
  routeTo(subscriptionQueue: string): SubscriptionRoute | undefined {
    return this.#named.get(subscriptionQueue);
  }

  override delete(): void {
    super.delete();
    for (const queue of this.#subscriptions.keys()) queue.delete();
  }
}

export class SubscriptionRoute extends Destination {
  constructor(
    name: string,
    readonly queue: Queue,
    readonly put: (message: StoredMessage) => void,
  ) {
    super(name);
  }
}
