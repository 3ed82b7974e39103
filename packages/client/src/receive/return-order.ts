/** Brokers lose the order of messages that a stop gives back, each in its own way. */
import type { Incoming } from './incoming';
import type { Ledger } from './ledger';

/** A bound on memory. No prefetch that is left to the client comes near it. */
const MAX_FETCHED = 10_000;
/** Where nothing marks a returned message, every reader returns this many, so the next knows how many to fetch. */
const UNMARKED_RETURN = 1000;
/** The broker confirms no return, so each new fetch gives it longer to take the returned messages in. */
const REFETCH_PAUSES_MS = [5, 50, 250];
/** For a message that others of its group must not pass, even if nothing shows that it is still there. */
const PATIENT_PAUSES_MS = [...REFETCH_PAUSES_MS, 750];

type Arrival = Pick<Incoming, 'history'>;

/**
 * A queue that redelivers in the order of return puts what goes back now behind the rest of an earlier return. So that
 * rest is fetched first, and all go back together.
 */
export class EarlierReturns {
  #latest: Arrival | 'returned' | undefined;
  #askedAfter: Arrival | 'returned' | undefined;
  #fetched = 0;
  #emptyFetches = 0;

  arrived(incoming: Arrival): void {
    this.#latest = incoming;
  }

  /** Returned messages come first, so only a new one, or a fetch that brings none, shows that they are all here. */
  get mayRemain(): boolean {
    const latest = this.#latest;
    if (latest === this.#askedAfter || this.#fetched >= MAX_FETCHED) return false;
    return latest === 'returned' || (latest?.history.requeued ?? false);
  }

  /** How many messages to ask for now. */
  nextFetch(): number {
    this.#askedAfter = this.#latest;
    // Small steps, since each new message that is fetched joins those that the next reader must fetch.
    const count = 1 + Math.floor(this.#fetched / 16);
    this.#fetched += count;
    return count;
  }

  /** Like `nextFetch`, where returned messages have no mark. Gives 0 when there is no more to ask for. */
  nextUnmarkedFetch(held: number, fitting: number): number {
    this.#emptyFetches = this.#latest === this.#askedAfter ? this.#emptyFetches + 1 : 0;
    this.#askedAfter = this.#latest;
    // One empty answer may be the late answer to an earlier drain.
    return this.#emptyFetches > 1 ? 0 : Math.max(0, Math.min(UNMARKED_RETURN, fitting) - held);
  }

  returned(): void {
    this.#latest = 'returned';
    this.#askedAfter = undefined;
    this.#fetched = this.#emptyFetches = 0;
  }
}

/** Where newer messages can overtake those that were given back, this notices that, and says when to fetch again. */
export class Overtaking {
  /** The messages that were given back, in their order. */
  #expected: { readonly key: string; readonly position: number; readonly pausesMs: number[] | undefined }[] = [];
  #refetches = 0;
  /** A stop is rare enough to be worth one new fetch with no proof. */
  #afterStop = false;

  returned(messages: readonly Incoming[], ledger: Ledger, how: 'stop' | 'refetch' | 'other'): void {
    const returned = messages.map((incoming) => ({
      key: incoming.key,
      position: incoming.firstPosition,
      pausesMs: ledger.isOrdered(incoming) ? [...PATIENT_PAUSES_MS] : undefined,
    }));
    this.#expected = [...this.#expected, ...returned].sort((one, other) => one.position - other.position);
    this.#afterStop ||= how === 'stop';
    if (how !== 'refetch') this.#refetches = 0;
  }

  /** Notes the old position of a message that has come back. Says whether it has passed an earlier one. */
  arrived(incoming: Incoming): boolean {
    const expected = this.#expected;
    if (expected.length === 0) return false;
    const { key } = incoming;
    const at = expected.findIndex((each) => each.key === key);
    if (at >= 0) incoming.firstPosition = expected.splice(at, 1)[0]?.position as number;
    this.#afterStop &&= expected.length > 0;
    return at !== 0;
  }

  /**
   * After a drain: the pause before `arrivals` are fetched again, or nothing if their order is to be believed. Other
   * consumers may have the missing messages, and one that comes first at every try has a right to, such as a priority.
   */
  pauseBeforeRefetch(arrivals: readonly Incoming[], usedAllCredit: boolean): number | undefined {
    const overtook = arrivals.some(({ firstPosition }, at) => firstPosition < (arrivals[at - 1]?.firstPosition ?? 0));
    const doubtful = overtook || (this.#afterStop && usedAllCredit);
    const newest = arrivals.reduce((most, { firstPosition }) => Math.max(most, firstPosition), 0);
    const awaited = this.#expected.find(({ pausesMs, position }) => pausesMs && position < newest);
    const pauseMs = awaited?.pausesMs?.shift() ?? (doubtful ? REFETCH_PAUSES_MS[this.#refetches++] : undefined);
    this.#afterStop = false;
    if (pauseMs === undefined) this.#expected = [];
    return pauseMs;
  }
}
