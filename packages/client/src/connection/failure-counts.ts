const MAX_REMEMBERED = 10_000;

export interface FailureCount {
  readonly attempts: number;
  /** The broker's own count, where it keeps one and does not show it. */
  readonly counted: number;
}

/** The attempts of messages that a pause or a lost link has given back. No broker counts those that were made in place. */
export class FailureCounts {
  readonly #counts = new Map<string, FailureCount>();

  get empty(): boolean {
    return this.#counts.size === 0;
  }

  /** The oldest is forgotten first. */
  set(key: string, count: FailureCount): void {
    this.#counts.set(key, count);
    if (this.#counts.size > MAX_REMEMBERED) this.#counts.delete(this.#counts.keys().next().value as string);
  }

  take(key: string): FailureCount | undefined {
    const count = this.#counts.get(key);
    this.#counts.delete(key);
    return count;
  }
}
