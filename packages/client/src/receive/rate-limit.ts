import { Fifo } from '@rhea-jms/flow';

/** Keeps the starts in any window of `perMs` within a quota, by remembering when each of the latest window was. */
export class RateLimit {
  /** The limit, or this replica's part of a shared one. */
  quota: number;
  readonly #windowMs: number;
  readonly #freed: () => void;
  readonly #starts = new Fifo<number>();
  #timer: NodeJS.Timeout | undefined;

  /** `freed` is called when a start has left the window. */
  constructor(quota: number, perMs: number, freed: () => void) {
    this.quota = quota;
    // To a clock of whole milliseconds, two starts that are exactly `perMs` apart could seem closer.
    this.#windowMs = perMs + 1;
    this.#freed = freed;
  }

  /** The starts of the latest window. */
  get used(): number {
    const starts = this.#starts;
    const from = performance.now() - this.#windowMs;
    while (starts.size > 0 && (starts.at(0) as number) <= from) starts.shift();
    if (starts.size > 0)
      this.#timer ??= setTimeout(this.#expired, Math.min((starts.at(0) as number) - from, 2 ** 31 - 1)).unref();
    return starts.size;
  }

  /** How many listeners may start now. */
  get room(): number {
    return Math.max(0, this.quota - this.used);
  }

  started(): void {
    this.#starts.push(performance.now());
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  readonly #expired = (): void => {
    this.#timer = undefined;
    this.#freed();
  };
}
