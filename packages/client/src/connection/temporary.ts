import { protocolError } from '../amqp/performatives';
import type { SendingLink } from '../amqp/sending-link';
import { Deadline } from '../async/deadline';
import type { Epoch } from '../failover/dialer';
import type { Failover } from '../failover/failover';
import { SessionKeeper } from '../failover/session-keeper';
import { checkArguments } from '../message/check-arguments';
import { type Destination, describeDestination, type Queue, type Topic } from '../message/destination';
import { IllegalStateError, InvalidDestinationError, type JmsError } from '../message/errors';

/**
 * What temporary queues and topics have in common. After a reconnect each is created again, empty and with a new name.
 */
export interface TemporaryDestination extends AsyncDisposable {
  /** Removes it from the broker. Fails while it has a consumer. */
  delete(): Promise<void>;
}

/** A queue that only its own connection can consume from, and that ends with it. */
export interface TemporaryQueue<Body = unknown> extends Queue<Body>, TemporaryDestination {}

/** A topic that only its own connection can subscribe to, and that ends with it. */
export interface TemporaryTopic<Body = unknown> extends Topic<Body>, TemporaryDestination {}

interface Holding {
  link: SendingLink | undefined;
  consumers: number;
}

type Named = { kind: 'queue' | 'topic'; name: string; temporary: true };

/** A connection's temporary destinations. Their links have a session of their own, so they outlive the user's. */
export class TemporaryDestinations {
  readonly #failover: Failover;
  readonly #report: (error: JmsError) => void;
  readonly #sessionKeeper = new SessionKeeper();
  readonly #live = new Map<Destination, Holding>();
  readonly #deleted = new WeakSet<Destination>();

  constructor(failover: Failover, report: (error: JmsError) => void) {
    this.#report = report;
    this.#failover = failover;
  }

  async create(kind: 'queue' | 'topic', signal: AbortSignal | undefined): Promise<Destination & TemporaryDestination> {
    const deleteIt = () => this.#delete(destination);
    async function remove(): Promise<void> {
      checkArguments('delete()', arguments, 0);
      await deleteIt();
    }
    const named: Named = { kind, name: '', temporary: true };
    const members = { delete: { value: remove }, [Symbol.asyncDispose]: { value: remove } };
    const destination = Object.defineProperties(named, members) as Named & TemporaryDestination;
    const make = async (epoch: Epoch) => {
      const link = await this.#make(named, epoch);
      if (epoch.amqp.error) throw epoch.amqp.error;
      this.#live.set(destination, { link, consumers: 0 });
    };
    await this.#failover.run(make, signal, () => void remove());
    return destination;
  }

  async remakeAll(epoch: Epoch): Promise<void> {
    await Promise.all([...this.#live.keys()].map((destination) => this.#remake(destination, epoch)));
  }

  checkNotDeleted(destination: Destination): void {
    if (destination.temporary && this.#deleted.has(destination)) {
      throw new InvalidDestinationError(`The temporary ${describeDestination(destination)} has been deleted.`);
    }
  }

  /** Gives the connection's own object for the destination, whose name follows reconnects. */
  addConsumer(given: Destination): Destination {
    this.checkNotDeleted(given);
    for (const [destination, holding] of this.#live) {
      if (destination.kind !== given.kind || destination.name !== given.name) continue;
      holding.consumers++;
      return destination;
    }
    throw new InvalidDestinationError(
      `Only the connection that made the temporary ${describeDestination(given)} can consume from it.`,
    );
  }

  removeConsumer(destination: Destination): void {
    const holding = this.#live.get(destination);
    if (holding) holding.consumers--;
  }

  async #remake(destination: Destination, epoch: Epoch): Promise<void> {
    const holding = this.#live.get(destination);
    if (holding === undefined) return;
    try {
      holding.link = await this.#make(destination as Named, epoch);
      if (!this.#live.has(destination)) void holding.link?.detach();
    } catch (error) {
      if (epoch.amqp.error) throw error;
      this.#forget(destination);
      this.#report(error as JmsError);
    }
  }

  async #make(destination: Named, epoch: Epoch): Promise<SendingLink | undefined> {
    const { kind } = destination;
    const plan = epoch.dialect.temporary(kind, `rhea-jms:temp-${kind}-creator:${this.#failover.nextId()}`);
    if (typeof plan === 'string') {
      destination.name = plan;
      return undefined;
    }
    const link = await this.#sessionKeeper.attach(epoch, (session) => session.attachSender(plan));
    const { address } = link.reply;
    if (!address) {
      void link.detach();
      throw protocolError('it gave a temporary destination no address');
    }
    destination.name = epoch.dialect.destinationAt(address, `temporary-${kind}`, destination).name;
    // The destination is deleted when its link's session ends, so create it again. After a lost connection, the
    // reconnect does that.
    link.watch(({ scope }) => scope === 'session' && void this.#remake(destination, epoch).catch(() => {}));
    return link;
  }

  async #delete(destination: Destination): Promise<void> {
    const holding = this.#live.get(destination);
    if (holding === undefined) return;
    if (holding.consumers > 0)
      throw new IllegalStateError(`The temporary ${describeDestination(destination)} still has a consumer.`);
    this.#forget(destination);
    await new Deadline(this.#failover.settings.closeTimeoutMs).allow(holding.link?.detach());
  }

  #forget(destination: Destination): void {
    this.#live.delete(destination);
    this.#deleted.add(destination);
  }
}
