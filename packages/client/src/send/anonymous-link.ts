import { Timeout } from '@rhea-jms/flow';
import type { SendingLink } from '../amqp/sending-link';
import type { Route } from '../brokers/dialect';
import { relayTarget } from './link-targets';
import type { SendQueue } from './send-queue';
import type { SendQueues } from './send-queues';

const SHARED_KEY = 'anonymous';
const ownKeyOf = ({ kind, address }: Route) => `alone ${kind} ${address}`;
/** A link that has had no credit for this long is stalled. */
const STALLED_AFTER_MS = 1000;

interface Stall {
  readonly lasts: () => boolean;
  /** The addresses that have unconfirmed sends on the link. Their later sends must not overtake those. */
  readonly unconfirmed: ReadonlySet<string>;
}

/**
 * The link that a producer's destinations share. One of them that is full, or has no leader, can make the broker
 * withhold its credit. While that lasts, each destination sends on a link of its own.
 */
export class AnonymousLink {
  readonly #queues: SendQueues;
  #latestStall: Stall | undefined;
  #isWatching = false;

  constructor(queues: SendQueues) {
    this.#queues = queues;
  }

  /** The caller must add a send at once. */
  queueFor(route: Route): SendQueue {
    // Its own link is anonymous too, so that a missing or forbidden destination fails as it always does.
    if (this.#goesAlone(route)) return this.#queues.for(ownKeyOf(route), () => relayTarget);
    const shared = this.#queues.for(SHARED_KEY, () => relayTarget);
    shared.onNoCredit = this.#watch;
    return shared;
  }

  /** After a stall, a destination keeps its own link until it has no sends there, so that they stay in order. */
  #goesAlone(route: Route): boolean {
    const stall = this.#latestStall;
    if (stall === undefined) return false;
    return (stall.lasts() && !stall.unconfirmed.has(route.address)) || this.#queues.hasSends(ownKeyOf(route));
  }

  readonly #watch = (shared: SendQueue, link: SendingLink): void => {
    if (this.#isWatching) return;
    this.#isWatching = true;
    const { deliveryCount } = link;
    const lasts = () => link.open && link.obstacle === 'credit' && link.deliveryCount === deliveryCount;
    new Timeout(STALLED_AFTER_MS, () => {
      if (lasts()) {
        const unconfirmed = new Set(shared.written().map(({ route }) => route.address));
        this.#latestStall = { lasts, unconfirmed };
        shared.handOver(
          ({ route }) => !unconfirmed.has(route.address),
          ({ route }) => this.queueFor(route),
        );
      }
      this.#isWatching = false;
      // If sends still wait, this begins the next watch.
      shared.write();
    }).unref();
  };
}
