import { BoundedMap } from '@rhea-jms/flow';
import type { DelayLadder } from '../brokers/dialect';
import type { Epoch } from '../failover/dialer';
import type { Failover } from '../failover/failover';
import { type Destination, exchangesToDeclare } from '../message/destination';
import type { JmsError } from '../message/errors';

const MAX_REMEMBERED = 1000;

type Declarable = Exclude<Destination, { kind: 'topic' }>;

/** Declares the destinations that sends name, once for each destination instead of once for each message. */
export class Declarations {
  readonly #failover: Failover;
  /** The declarations that are under way. An entry becomes `undefined` when its declaration is done. */
  readonly #known = new BoundedMap<string, Promise<void> | undefined>(MAX_REMEMBERED);
  /**
   * Exchanges, and queues with bindings. They are declared again after a reconnect even if we send nothing more, since
   * other applications publish through them.
   */
  readonly #routing = new BoundedMap<string, Destination>(MAX_REMEMBERED);
  #latest: { readonly parts: readonly unknown[]; readonly key: string } | undefined;
  #epoch: Epoch | undefined;
  #ladder: DelayLadder | undefined;

  constructor(failover: Failover) {
    this.#failover = failover;
  }

  /** Declares the destination if needed. Returns a promise only if the caller must wait. */
  ensure(destination: Destination): Promise<void> | undefined {
    const declared = destination.kind === 'topic' ? exchangesToDeclare(destination)[0] : destination;
    // A partitioned queue goes on even without `declare`, so that its number of partitions is checked.
    if (declared === undefined || !(declared.declare || (declared.kind === 'queue' && declared.partitions)))
      return undefined;
    const { epoch = this.#epoch } = this.#failover;
    // After a reconnect the broker may have lost its queues, or be a different broker.
    if (epoch !== this.#epoch) this.#known.clear();
    this.#epoch = epoch;
    const key = this.#keyOf(declared);
    if (this.#known.has(key)) return this.#known.get(key);
    const declaring = this.#failover.run(({ dialect }) => dialect.declare(destination));
    this.#known.set(key, declaring);
    declaring.then(
      () => {
        this.#known.set(key, undefined);
        this.remember(destination);
      },
      () => this.#known.delete(key),
    );
    return declaring;
  }

  /** Notes a destination that has been declared, for `restore`. */
  remember(destination: Destination): void {
    const isBound = (destination.kind === 'queue' || destination.kind === 'stream') && destination.declare?.bindings;
    for (const part of [...exchangesToDeclare(destination), ...(isBound ? [destination] : [])]) {
      // Setting it again would change the order in which `restore` declares them.
      if (!this.#routing.has(keyOf(part))) this.#routing.set(keyOf(part), part);
    }
  }

  /** Declares the exchanges and bindings again, before any link that names one attaches. */
  restore({ amqp, dialect }: Epoch, report: (error: JmsError) => void): Promise<void> {
    if (this.#ladder) dialect.delayLadder?.takeOver(this.#ladder);
    this.#ladder = dialect.delayLadder;
    if (this.#routing.size === 0) return Promise.resolve();
    const declareAll = async () => {
      for (const [key, destination] of [...this.#routing]) {
        await dialect.declare(destination).catch((error: JmsError) => {
          if (amqp.error !== undefined) return;
          if (!error.retryable) this.#routing.delete(key);
          report(error);
        });
      }
    };
    return dialect.unlessBlocked(declareAll());
  }

  /** Call this when a queue may have been deleted, so that it is declared again. */
  forget(): void {
    this.#known.clear();
    this.#failover.dialect.delayLadder?.forget();
  }

  /** Most sends go where the one before went, and a key takes a tenth of a send's time to make. */
  #keyOf(destination: Declarable): string {
    const parts = partsOf(destination);
    if (!this.#latest?.parts.every((part, at) => part === parts[at])) this.#latest = { parts, key: keyOf(destination) };
    return this.#latest.key;
  }
}

function partsOf(destination: Declarable): unknown[] {
  const { kind, name, declare } = destination;
  return [kind, name, declare, kind === 'queue' && destination.partitions];
}

function keyOf(destination: Declarable): string {
  return JSON.stringify(partsOf(destination));
}
