import type { StoredMessage } from './stored-message';

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls back at a time of `Date.now()`, however far off. It does not keep the process alive. */
export class Alarm {
  readonly #ring: () => void;
  #at = Infinity;
  #timer: NodeJS.Timeout | undefined;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  /** Replaces any time that was set before. `Infinity` means never. */
  set(at: number): void {
    if (at === this.#at) return;
    clearTimeout(this.#timer);
    this.#at = at;
    if (at !== Infinity)
      this.#timer = setTimeout(() => this.#wake(), Math.max(0, Math.min(at - Date.now(), LONGEST_TIMER_MS))).unref();
  }

  #wake(): void {
    const at = this.#at;
    this.#at = Infinity;
    if (at > Date.now()) this.set(at);
    else this.#ring();
  }
}

/** Holds messages until their delivery time. Those with the same time keep their order. */
export class Schedule {
  readonly #due: (message: StoredMessage) => void;
  readonly #alarm = new Alarm(() => this.#releaseDue());
  #waiting: StoredMessage[] = [];

  constructor(due: (message: StoredMessage) => void) {
    this.#due = due;
  }

  get waiting(): readonly StoredMessage[] {
    return this.#waiting;
  }

  get size(): number {
    return this.#waiting.length;
  }

  add(message: StoredMessage): void {
    const index = this.#waiting.findLastIndex(({ deliverAt }) => deliverAt <= message.deliverAt) + 1;
    this.#waiting.splice(index, 0, message);
    if (index === 0) this.#releaseDue();
  }

  clear(): void {
    this.#alarm.set(Infinity);
    this.#waiting = [];
  }

  #releaseDue(): void {
    const now = Date.now();
    const firstEarly = this.#waiting.findIndex(({ deliverAt }) => deliverAt > now);
    for (const message of this.#waiting.splice(0, firstEarly < 0 ? this.size : firstEarly)) this.#due(message);
    this.#alarm.set(this.#waiting[0]?.deliverAt ?? Infinity);
  }
}
