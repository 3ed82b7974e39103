import type { Epoch } from '../failover/dialer';
import type { Failover } from '../failover/failover';
import type { Destination } from '../message/destination';

const MAX_REMEMBERED = 1000;

/** Declares the destinations that sends name one by one, once each and not once a message. */
export class Declarations {
  readonly #failover: Failover;
  /** `undefined` once it is done. */
  readonly #known = new Map<string, Promise<void> | undefined>();
  #epoch: Epoch | undefined;

  constructor(failover: Failover) {
    this.#failover = failover;
  }

  /** Gives what to wait for, if anything. */
  ensure(destination: Destination): Promise<void> | undefined {
    if (!('declare' in destination) || destination.declare === undefined) return undefined;
    const { epoch = this.#epoch } = this.#failover;
    // The broker may have lost its queues, or be another.
    if (epoch !== this.#epoch) this.#known.clear();
    this.#epoch = epoch;
    const key = JSON.stringify([destination.kind, destination.name, destination.declare]);
    if (this.#known.has(key)) return this.#known.get(key);
    if (this.#known.size >= MAX_REMEMBERED) this.#known.clear();
    const declaring = this.#failover.run(({ dialect }) => dialect.declare(destination));
    this.#known.set(key, declaring);
    declaring.then(
      () => this.#known.set(key, undefined),
      () => this.#known.delete(key),
    );
    return declaring;
  }

  /** For when a queue may have gone. */
  forget(): void {
    this.#known.clear();
    this.#failover.dialect.delayLadder?.forget();
  }
}
