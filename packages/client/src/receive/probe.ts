import type { Attempt } from './attempt';
import type { Incoming } from './incoming';
import { isBuffered } from './ledger';
import type { Receiver } from './receiver';

/** Probes take turns over this many messages at the head of the queue, so that a poison one cannot fail them all. */
const MAX_CANDIDATES = 10;
/** How far they look for those, since a message cannot pass another of its group. */
const MAX_DEPTH = 100;

/**
 * One try while the breaker is open. By default it takes the next message. With the application's own threshold a
 * failed probe goes back to the head of the queue uncounted, so probes take turns over the first few.
 */
export class Probe {
  stage: 'fetching' | 'choosing' | 'running' = 'fetching';
  /** The message to try, where that need not be the first of the queue. */
  chosen: Incoming | undefined;
  taken: readonly Attempt[] | undefined;
  readonly #receiver: Receiver;
  readonly #failedProbes: number;
  #mayOvertake: boolean;

  /** A `serial` pool lets a message pass the head only just after the head has failed once more. */
  constructor(receiver: Receiver, serial: boolean) {
    this.#receiver = receiver;
    this.#failedProbes = receiver.breaker.automatic ? 0 : receiver.breaker.failedProbes;
    this.#mayOvertake = !serial;
  }

  /** Fetches what it may choose from, for as long as it is `current`. */
  async fetch(current: () => boolean): Promise<void> {
    const receiver = this.#receiver;
    const { ledger, breaker, link } = receiver;
    const wanted = Math.min(this.#failedProbes + 1, MAX_CANDIDATES);
    // One poison message needs only a second candidate, so only that is worth a deep search.
    const missing = () =>
      this.#candidates().length < Math.min(wanted, 2) && ledger.buffered >= wanted
        ? Math.min(MAX_CANDIDATES, MAX_DEPTH - ledger.buffered)
        : wanted - ledger.buffered;
    for (let count = missing(); count > 0 && !breaker.automatic && link.reachable && current(); count = missing()) {
      const { received } = ledger.totals;
      await receiver.driver.poll(count).catch(() => {});
      if (ledger.totals.received - received < count) break;
    }
    const candidates = this.#mayOvertake && !breaker.automatic ? this.#candidates() : [];
    this.chosen = candidates[this.#failedProbes % candidates.length];
    this.stage = 'choosing';
  }

  begin(taken: readonly Attempt[]): void {
    this.taken = taken;
    this.stage = 'running';
  }

  /** After a failure, with the failed message at the front again. Says whether there is another to try at once. */
  goOn(): boolean {
    const others = this.#mayOvertake || this.#failedProbes === 0 ? [] : this.#candidates().slice(1);
    if (others.length === 0) return false;
    this.chosen = others[(this.#failedProbes - 1) % others.length];
    this.#mayOvertake = true;
    this.stage = 'choosing';
    return true;
  }

  /** One message of each group, and those that have none. */
  #candidates(): Incoming[] {
    const unseen = this.#receiver.ledger.select(isBuffered).slice(0, MAX_DEPTH);
    const groups = unseen.map(({ group }) => group);
    return unseen.filter((_, at) => groups[at] === undefined || groups.indexOf(groups[at]) === at);
  }
}
