import { Watchdog } from './watchdog';

const TICK_MS = 1000;
/** A gap this long between two ticks means that the process was frozen. */
const MIN_GAP_MS = 4000;
const MAX_SILENCE_MS = 3000;

/**
 * A serverless platform freezes a process between calls, and the network may drop its socket meanwhile. The idle
 * timeout would notice too late for a waiting send. So after a gap in the clock, this checks at once that the broker
 * still answers.
 */
export class ThawCheck {
  readonly #timer: NodeJS.Timeout;
  readonly #silenceMs: number;
  readonly #roundTrip: () => Promise<void>;
  readonly #onSilence: () => void;
  // Uses the wall clock, because the monotonic clock stops while a machine is suspended.
  #lastTickAt = Date.now();
  #awaitingAnswer: Watchdog | undefined;

  constructor(sendTimeoutMs: number, roundTrip: () => Promise<void>, onSilence: () => void) {
    // Give up early enough that a waiting send has time to go out on a new socket.
    this.#silenceMs = Math.min(MAX_SILENCE_MS, sendTimeoutMs / 3);
    this.#roundTrip = roundTrip;
    this.#onSilence = onSilence;
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref();
  }

  /** Whether the process was frozen, and the broker has not answered since. */
  get isUnanswered(): boolean {
    return this.#awaitingAnswer !== undefined || Date.now() - this.#lastTickAt >= MIN_GAP_MS;
  }

  /** Extends the wait, since the answer may follow these bytes. They are no answer, as they may predate the freeze. */
  heard(): void {
    this.#awaitingAnswer?.heard();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#awaitingAnswer?.stop();
  }

  #tick(): void {
    const gapMs = Date.now() - this.#lastTickAt;
    this.#lastTickAt += gapMs;
    if (gapMs < MIN_GAP_MS || this.#awaitingAnswer) return;
    const watchdog = new Watchdog(this.#silenceMs, this.#onSilence);
    this.#awaitingAnswer = watchdog;
    this.#roundTrip().then(() => {
      watchdog.stop();
      this.#awaitingAnswer = undefined;
    }, this.#onSilence);
  }
}
