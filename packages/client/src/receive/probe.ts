import type { Incoming } from './ledger';
import type { Source } from './receiver';

/** Probes take turns over this many messages at the head of the queue, so that a poison one cannot fail them all. */
const MAX_CANDIDATES = 10;
/** How far they look for those, since a message cannot pass another of its group. */
const MAX_DEPTH = 100;

/** One try of a pool that has paused itself: which message to give the listener. */
export class Probe {
  stage: 'fetching' | 'choosing' | 'running' = 'fetching';
  /** The message to try, where that need not be the first of the queue. */
  chosen: Incoming | undefined;
  readonly #source: Source;
  readonly #failedProbes: number;
  #mayOvertake: boolean;

  /** A `serial` pool lets a message pass the head only just after the head has failed once more. */
  constructor(source: Source, failedProbes: number, serial: boolean) {
    this.#source = source;
    this.#failedProbes = failedProbes;
    this.#mayOvertake = !serial;
  }

  /** Fetches what it may choose from, for as long as it is `current`. */
  async fetch(current: () => boolean): Promise<void> {
    const source = this.#source;
    const { ledger } = source.deliveries;
    const wanted = Math.min(this.#failedProbes + 1, MAX_CANDIDATES);
    // One poison message needs only a second candidate, so only that is worth a deep search.
    const missing = () =>
      this.#candidates().length < Math.min(wanted, 2) && ledger.buffered >= wanted
        ? Math.min(MAX_CANDIDATES, MAX_DEPTH - ledger.buffered)
        : wanted - ledger.buffered;
    for (let count = missing(); count > 0 && source.link.reachable && current(); count = missing()) {
      const { received } = ledger.totals;
      await source.poll(count).catch(() => {});
      if (ledger.totals.received - received < count) break;
    }
    const candidates = this.#mayOvertake ? this.#candidates() : [];
    this.chosen = candidates[this.#failedProbes % candidates.length];
    this.stage = 'choosing';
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
    const unseen = this.#source.deliveries.unseen().slice(0, MAX_DEPTH);
    const groups = unseen.map(({ group }) => group);
    return unseen.filter((_, at) => groups[at] === undefined || groups.indexOf(groups[at]) === at);
  }
}
