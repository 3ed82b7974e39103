import type { ConsumerSettings } from '../options/settings';
import type { Incoming } from './incoming';

const MAX_WINDOW = 1000;
const WARM_UP_WINDOW = 100;
const DEFAULT_BYTES = 32 * 2 ** 20;
/** The window holds about this much work. */
export const WORK_MS = 1000;
/**
 * How much each finished message widens the window. Consumers that each take a few messages and close then give no
 * message back more often than this, which is below the limit of a quorum queue.
 */
const GROWTH = 15;
/** A pool fetches for a few round trips, since it asks for half of its window at a time, and for the broker's own work. */
const ROUND_TRIPS_AHEAD = 4;
const BROKER_MS = 10;
const MAX_AHEAD_MS = WORK_MS / 2;

/** A moving average of times. Each is bounded, since the clock may have been set. */
function average(soFar: number | undefined, latestMs: number): number {
  const ms = Math.min(2 * WORK_MS, Math.max(0, latestMs));
  return soFar === undefined ? ms : soFar + (ms - soFar) / 8;
}

/** How many messages to hold: the number that was set, or a window that follows the pace of the application. */
export class Prefetch {
  readonly automatic: boolean;
  /** Set by a pool: the lanes that this receiver is to keep busy. Their messages are held besides the window. */
  lanes: number | undefined;
  readonly #maxBytes: number | undefined;
  #window: number;
  #anyTaken = false;
  #finishedAt = 0;
  /** Moving averages, absent until the first message. */
  #workMs: number | undefined;
  #bytes: number | undefined;
  #listenerMs: number | undefined;
  /** How many messages a lane finishes while more are fetched. */
  #turnsAhead = 0;
  #everAhead = false;

  constructor({ prefetch, prefetchBytes }: ConsumerSettings, warm: boolean) {
    this.automatic = prefetch === 'auto';
    this.#window = prefetch !== 'auto' ? prefetch : warm ? WARM_UP_WINDOW : 1;
    this.#maxBytes = prefetchBytes ?? (this.automatic ? DEFAULT_BYTES : undefined);
    // Until a message has shown its size, only one is sure to fit.
    if (prefetchBytes !== undefined && !warm) this.#bytes = Number.POSITIVE_INFINITY;
  }

  /** How many messages of the sizes seen lately fit in `prefetchBytes`. */
  get fitting(): number {
    if (this.#maxBytes === undefined || this.#bytes === undefined) return Number.POSITIVE_INFINITY;
    return Math.max(1, Math.floor(this.#maxBytes / this.#bytes));
  }

  /** How many failed messages may wait here besides the window. */
  get maxSetAside(): number {
    return Math.min(MAX_WINDOW, Math.ceil((this.#maxBytes ?? DEFAULT_BYTES) / (this.#bytes ?? 1)));
  }

  /** 0 fetches a message only when one is asked for. */
  get size(): number {
    const size = Math.min(this.#window, this.fitting);
    if (!this.automatic) return size;
    if (size === 1 && this.#anyTaken) return 0;
    return this.lanes === undefined ? size : Math.min(size, Math.floor(this.lanes * this.#turnsAhead));
  }

  /** Whether more may have been asked for than the application's pace now calls for. */
  get mayOvershoot(): boolean {
    return this.automatic && (this.lanes === undefined || this.#everAhead);
  }

  arrived({ delivery }: Incoming): void {
    const bytes = delivery.bytes?.length || 1;
    const usual = Number.isFinite(this.#bytes) ? (this.#bytes as number) : bytes;
    // Quick to rise and slow to fall, so that a few small messages do not let in many large ones.
    this.#bytes = usual + (bytes - usual) / (bytes > usual ? 4 : 16);
  }

  taken(): void {
    this.#anyTaken = true;
  }

  /** The application is ready for the message after this one. */
  finished(incoming: Incoming): void {
    if (!this.automatic) return;
    const now = Date.now();
    this.#workMs = average(this.#workMs, now - Math.max(this.#finishedAt, incoming.arrivedAt));
    this.#finishedAt = now;
    if (incoming.history.counted > 0) this.narrow();
    else this.#window = Math.min(this.#window + GROWTH, this.#usable(this.#workMs));
  }

  /** A pool's listener has ended. One that is slow beside the round trip gains nothing from a message that waits. */
  listened(ms: number, roundTripMs: number): void {
    if (this.lanes === undefined) return;
    const listenerMs = average(this.#listenerMs, ms);
    const aheadMs = Math.min(MAX_AHEAD_MS, ROUND_TRIPS_AHEAD * roundTripMs + BROKER_MS);
    this.#listenerMs = listenerMs;
    this.#turnsAhead = Math.min(MAX_WINDOW, Math.floor(aheadMs / listenerMs));
    this.#everAhead ||= this.#turnsAhead > 0;
  }

  /** Goes back to one message at a time. */
  narrow(): void {
    if (this.automatic) this.#window = 1;
  }

  /** Narrows the window to the pace of an application that may have stalled, and says how many it can soon use. */
  review(oldest: Incoming): number {
    const stalledMs = Date.now() - Math.max(this.#finishedAt, oldest.arrivedAt);
    const usable = this.#usable(Math.max(this.#workMs ?? 0, stalledMs));
    this.#window = Math.min(this.#window, usable);
    return usable;
  }

  #usable(workMs: number): number {
    return Math.max(1, Math.min(MAX_WINDOW, Math.floor(WORK_MS / workMs)));
  }
}
