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

/** How many messages to hold: the number that was set, or a window that follows the pace of the application. */
export class Prefetch {
  readonly automatic: boolean;
  readonly #maxBytes: number | undefined;
  #window: number;
  #anyTaken = false;
  #finishedAt = 0;
  /** Moving averages, absent until the first message. */
  #workMs: number | undefined;
  #bytes: number | undefined;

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
    return this.automatic && size === 1 && this.#anyTaken ? 0 : size;
  }

  arrived({ delivery }: Incoming): void {
    const bytes = delivery.bytes?.length || 1;
    const average = Number.isFinite(this.#bytes) ? (this.#bytes as number) : bytes;
    // Quick to rise and slow to fall, so that a few small messages do not let in many large ones.
    this.#bytes = average + (bytes - average) / (bytes > average ? 4 : 16);
  }

  taken(): void {
    this.#anyTaken = true;
  }

  /** The application is ready for the message after this one. */
  finished(incoming: Incoming): void {
    if (!this.automatic) return;
    const now = Date.now();
    const workMs = Math.min(2 * WORK_MS, Math.max(0, now - Math.max(this.#finishedAt, incoming.arrivedAt)));
    this.#finishedAt = now;
    this.#workMs = this.#workMs === undefined ? workMs : this.#workMs + (workMs - this.#workMs) / 8;
    if (incoming.history.counted > 0) this.narrow();
    else this.#window = Math.min(this.#window + GROWTH, this.#usable(this.#workMs));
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
