const SLICES = 4;
/** A timer that is later than this was held up by a blocked event loop. */
const MAX_LATENESS_MS = 20;

/**
 * A time limit for an answer from a peer. While our own event loop is blocked we neither write nor read, which is not
 * the peer's fault. So the time is counted in slices, and a block of any length uses up only one slice.
 */
export class Timeout {
  readonly #limitMs: number;
  readonly #onExpiry: () => void;
  #countedMs = 0;
  #sliceMs = 0;
  #sliceBeganAt = 0;
  #timer!: NodeJS.Timeout;
  #expiry: NodeJS.Immediate | undefined;

  constructor(limitMs: number, onExpiry: () => void) {
    this.#limitMs = limitMs;
    this.#onExpiry = onExpiry;
    this.#beginSlice();
  }

  /** The time that has counted so far. */
  get elapsedMs(): number {
    return this.#countedMs + Math.min(performance.now() - this.#sliceBeganAt, this.#sliceMs + MAX_LATENESS_MS);
  }

  /** Lets the process exit while the timeout is pending. */
  unref(): this {
    this.#timer.unref();
    return this;
  }

  clear(): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#expiry);
  }

  #beginSlice(): void {
    this.#sliceMs = Math.ceil(Math.min(this.#limitMs / SLICES, this.#limitMs - this.#countedMs));
    this.#sliceBeganAt = performance.now();
    this.#timer = setTimeout(() => this.#endSlice(), this.#sliceMs);
  }

  #endSlice(): void {
    const countedMs = Math.max(this.elapsedMs, this.#countedMs + this.#sliceMs);
    if (countedMs >= this.#limitMs) {
      // Node runs timers before it reads sockets, so read once more in case the answer has already arrived.
      this.#expiry = setImmediate(this.#onExpiry);
      return;
    }
    const keepsProcess = this.#timer.hasRef();
    this.#countedMs = countedMs;
    this.#beginSlice();
    if (!keepsProcess) this.unref();
  }
}
