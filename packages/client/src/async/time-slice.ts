const SLICE_MS = 10;

/** Tells a loop over buffered messages when to yield, so that I/O and heartbeats can run. */
export class TimeSlice {
  #endsAt: number | undefined;

  get spent(): boolean {
    const now = performance.now();
    if (this.#endsAt !== undefined) return now > this.#endsAt;
    this.#endsAt = now + SLICE_MS;
    setImmediate(this.#reset);
    return false;
  }

  readonly #reset = (): void => {
    this.#endsAt = undefined;
  };
}
