import { setTimeout as sleep } from 'node:timers/promises';
import type { Order, Placeholder } from './buffer';
import type { Incoming, Origin } from './ledger';

/** How many messages that other consumers have returned a search will look behind. */
const SEARCH_MARGIN = 32;
/** A search waits this long between asking again for a message that may be late, before it takes it to be gone. */
const SEARCH_PAUSES_MS = [2, 8, 40, 200, 750];
/** The broker confirms no return, so each new fetch gives it longer to take the returned messages in. */
const REFETCH_PAUSES_MS = [5, 50, 250];

/** Gets returned messages from the broker when later ones have come first. */
export class Recall {
  /** While this is set, nothing is handed over and only the search gives credit. */
  searching = false;
  readonly #origin: Origin;
  readonly #order: Order;
  #latest: Incoming | undefined;
  #returns = 0;
  #refetches = 0;
  /** Whether a stop or pause gave the messages back. That is rare enough to be worth one new fetch with no proof. */
  #returnedByStop = false;
  /** Set during a refetch: the message that came out of turn, and those after it. */
  #outOfTurn: Incoming[] | undefined;

  constructor(origin: Origin, order: Order) {
    this.#origin = origin;
    this.#order = order;
  }

  /** A message has gone back, and has left a placeholder. */
  returned(): void {
    this.#returns++;
    this.#returnedByStop ||= this.#origin.control.inactive;
    if (this.#outOfTurn === undefined) this.#refetches = 0;
  }

  /** A message has been put in the buffer. */
  arrived(incoming: Incoming): void {
    if (this.searching) this.#latest = incoming;
    if (this.#order.scope !== 'arrival') return;
    if (!this.#order.expectsAny) this.#returnedByStop = false;
    if (this.#outOfTurn) this.#outOfTurn.push(incoming);
    else if (this.#order.missingBefore(incoming)) void this.#refetch(incoming);
  }

  /** For a pool, which keeps the later messages and does not go on until `wanted` has come or is gone. */
  async search(wanted: Placeholder): Promise<void> {
    this.searching = true;
    this.#origin.control.demandChanged();
    if (await this.#provesGone(wanted).catch(() => true)) this.#order.expectNone();
    this.searching = false;
    this.#latest = undefined;
    this.#origin.control.demandChanged();
  }

  /** Returned messages come before new ones, so this fetches one at a time until it meets a new one or none. */
  async #provesGone(wanted: Placeholder): Promise<boolean> {
    const { control } = this.#origin;
    const { dialect } = this.#origin;
    // Artemis requeues a return a moment after it has read it, and any broker needs time to notice a lost connection.
    const pauses = dialect.traits.overtakesReturns || !wanted.link.open ? SEARCH_PAUSES_MS : [];
    const returns = this.#returns;
    await control.quiet();
    let left = 2 * this.#order.mostHeld + SEARCH_MARGIN;
    for (let more = true; control.delivering && wanted.awaited; left--) {
      // What has gone back meanwhile may be in the way, so the search must begin anew.
      if (this.#returns !== returns) return false;
      if (left === 0 || (!more && wanted.waits >= pauses.length)) return true;
      if (!more) await sleep(pauses[wanted.waits++], undefined, { ref: false });
      const before = this.#latest;
      await control.poll(1);
      const { cameBack, content } = (this.#latest !== before && this.#latest) || {};
      more = cameBack || !!content?.failedDeliveries || (!!content && dialect.wasReturned(content));
    }
    return false;
  }

  /**
   * For a plain consumer, which must not wait for messages that its competitors have taken. A drain shows whether
   * older messages are behind the one that came out of turn, and if so they are all given back and fetched again.
   */
  async #refetch(first: Incoming): Promise<void> {
    const { control } = this.#origin;
    const { credit } = control;
    const arrivals = [first];
    this.#outOfTurn = arrivals;
    const resume = control.suspend();
    await control.quiet().catch(() => {});
    let pauseMs: number | undefined;
    if (!control.inactive) {
      const unproven = this.#returnedByStop && arrivals.length > credit;
      const overtook = unproven || arrivals.some(({ firstPosition }) => firstPosition < first.firstPosition);
      this.#returnedByStop = false;
      // A message that comes first even after the last try has a right to, such as a higher priority.
      pauseMs = overtook && control.credit === 0 ? REFETCH_PAUSES_MS[this.#refetches++] : undefined;
      if (pauseMs === undefined) this.#order.expectNone();
      else this.#origin.returnUnseen(arrivals);
    }
    this.#outOfTurn = undefined;
    if (pauseMs !== undefined) await sleep(pauseMs, undefined, { ref: false });
    resume();
  }
}
