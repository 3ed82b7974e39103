import { setTimeout as sleep } from 'node:timers/promises';
import type { Feed } from './feed';
import type { Incoming } from './incoming';
import { failureKeyOf } from './screening';

/**
 * The broker confirms no return, so each try gives it longer to take them in. A message that comes first even after
 * the last has a right to, such as a higher priority.
 */
const TRY_PAUSES_MS = [5, 50, 250];

/**
 * Keeps the order where, just after a grant, newer messages can overtake those that were given back. When one comes
 * out of turn, a drain shows whether older ones are behind it, and if so they are all fetched again.
 */
export class ReturnOrder {
  readonly #feed: Feed;
  /** The `sequence` of each message that went back and has not come again. */
  #expected = new Map<string, number>();
  #sorted = true;
  /** Whether a stop or pause gave them back. That is rare enough to be worth one try with no proof. */
  #rested = false;
  #tries = 0;
  /** Set during the drain: the message that came out of turn, and those after it. */
  #suspects: Incoming[] | undefined;

  constructor(feed: Feed) {
    this.#feed = feed;
  }

  gaveBack(incoming: Incoming): void {
    const { held, machine } = this.#feed.driver;
    // With credit open there is no order to keep.
    if (!held || machine.credit > 0 || incoming.delivery.bytes === undefined) return;
    this.#expected.set(failureKeyOf(incoming), incoming.sequence);
    this.#sorted = false;
    this.#rested ||= machine.inactive;
    if (this.#suspects === undefined) this.#tries = 0;
  }

  /** Puts the message into the buffer. */
  receive(incoming: Incoming): void {
    const outOfTurn = this.#expected.size > 0 && this.#overtakes(incoming);
    this.#suspects?.push(incoming);
    this.#feed.driver.received(incoming);
    if (outOfTurn && this.#suspects === undefined) void this.#examine(incoming);
  }

  /** A message that has been here before also gets its old `sequence` again. */
  #overtakes(incoming: Incoming): boolean {
    if (incoming.delivery.bytes === undefined) return false;
    if (!this.#sorted) this.#expected = new Map([...this.#expected].sort(([, a], [, b]) => a - b));
    this.#sorted = true;
    const [oldest = 0] = this.#expected.values();
    const key = failureKeyOf(incoming);
    incoming.sequence = this.#expected.get(key) ?? incoming.sequence;
    this.#expected.delete(key);
    if (this.#expected.size === 0) this.#rested = false;
    return incoming.sequence > oldest;
  }

  async #examine(first: Incoming): Promise<void> {
    const feed = this.#feed;
    const { machine } = feed.driver;
    const { credit } = machine;
    const suspects = [first];
    this.#suspects = suspects;
    const thaw = feed.freeze();
    await feed.driver.quiet().catch(() => {});
    const pauseMs = this.#returnIfOvertaking(suspects, suspects.length > credit);
    this.#suspects = undefined;
    if (pauseMs !== undefined) await sleep(pauseMs, undefined, { ref: false });
    thaw();
  }

  /** Gives the pause before the next try, if there is to be one. */
  #returnIfOvertaking(suspects: Incoming[], creditUsedUp: boolean): number | undefined {
    const feed = this.#feed;
    const { machine } = feed.driver;
    // A stop or pause gives everything back by itself.
    if (machine.inactive) return undefined;
    const first = (suspects[0] as Incoming).sequence;
    const overtaking = suspects.some(({ sequence }) => sequence < first) || (this.#rested && creditUsedUp);
    this.#rested = false;
    const pauseMs = overtaking && machine.credit === 0 ? TRY_PAUSES_MS[this.#tries++] : undefined;
    const again = new Set(suspects);
    // With no further try, other consumers are taken to have the rest.
    if (pauseMs === undefined) this.#expected.clear();
    else feed.returnUnseen((incoming) => again.has(incoming));
    return pauseMs;
  }
}
