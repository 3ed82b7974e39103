import type { Runtime } from '../connection/runtime';
import type { JmsError } from '../message/errors';
import type { Receiver } from '../receive/receiver';
import { Roster, type RosterMember } from './roster';

interface Presence {
  readonly active: boolean;
  /** How often it has begun to deliver. After even a brief stop it has nothing, as a newcomer has. */
  readonly term: number;
}

export interface SharingPool {
  /** Whether it takes messages. */
  readonly active: boolean;
  fail(error: JmsError): void;
}

/**
 * Evens out the groups among replicas. The broker alone keeps each with one consumer, so a wrong roster costs no order.
 *
 * Every replica is attached to every partition, and the broker serves the one that has been there longest. So a replica
 * gives a partition up by attaching again, at the back of the line. Where the broker keeps the groups of one queue
 * itself, attaching again frees them all, and a newcomer gets its part.
 */
export class PartitionShare implements RosterMember<Presence> {
  readonly roster: Roster<Presence>;
  readonly #receivers: readonly Receiver[];
  readonly #pool: SharingPool;
  /** How many messages each receiver had had at the last look. */
  readonly #received = new Map<Receiver, number>();
  /** The ids of those that deliver, in order, each with its term. */
  #members: readonly string[] | undefined;
  #presence: Presence = { active: false, term: 0 };

  constructor(runtime: Runtime, subject: readonly string[], receivers: readonly Receiver[], pool: SharingPool) {
    this.roster = new Roster(runtime, ['partitions', ...subject], this);
    this.#receivers = receivers;
    this.#pool = pool;
  }

  state(): Presence {
    return this.#presence;
  }

  /** Tells the others if the pool has begun or ceased to deliver. */
  review(): void {
    const { active } = this.#pool;
    if (active === this.#presence.active) return;
    this.#presence = { active, term: this.#presence.term + Number(active) };
    this.roster.announce();
  }

  lapsed(): void {
    this.#presence = { ...this.#presence, term: this.#presence.term + 1 };
  }

  accepts({ active, term }: Partial<Record<keyof Presence, unknown>>): boolean {
    return typeof active === 'boolean' && typeof term === 'number';
  }

  heard(echo: Presence | undefined): void {
    const { id, peers, complete } = this.roster;
    if (!complete) return;
    const others = [...peers.values()].flatMap((peer) => (peer.state.active ? `${peer.id} ${peer.state.term}` : []));
    const members = [id, ...others].sort();
    const before = this.#members ?? members;
    const someoneCame = members.some((member) => !before.includes(member));
    const changed = someoneCame || members.length !== before.length;
    this.#members = members;
    if (!changed && echo === undefined) return;
    for (const receiver of this.#receivers) {
      const { partition } = receiver.link.request;
      const { totals, size } = receiver.ledger;
      // Only its messages show that a replica is at the front of the line.
      const isServed = size > 0 || totals.received > (this.#received.get(receiver) ?? 0);
      this.#received.set(receiver, totals.received);
      const givesUp =
        partition === undefined ? someoneCame : members[partition % members.length] !== id && (changed || isServed);
      if (givesUp) receiver.reattach();
    }
  }

  failed(error: JmsError): void {
    this.#pool.fail(error);
  }
}
