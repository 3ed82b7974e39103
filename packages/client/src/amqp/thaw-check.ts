import { Watchdog } from './watchdog';

const TICK_MS = 1000;
/** A tick that comes this long after the last shows that the process has stood still. */
const MIN_GAP_MS = 4000;
const MAX_SILENCE_MS = 3000;

/**
 * A serverless platform freezes a process between calls, and the network may forget its socket meanwhile. The idle check
 * would take as long to find that as a send may wait, so after a gap in the clock this asks the broker at once.
 */
export class ThawCheck {
  readonly #timer: NodeJS.Timeout;
  readonly #silenceMs: number;
  readonly #roundTrip: () => Promise<void>;
  readonly #onSilence: () => void;
  // The monotonic clock stops while a machine is suspended.
  #lastTickAt = Date.now();
  #awaitingAnswer: Watchdog | undefined;

  constructor(sendTimeoutMs: number, roundTrip: () => Promise<void>, onSilence: () => void) {
    // This leaves a waiting send the time to go out on a new socket.
    this.#silenceMs = Math.min(MAX_SILENCE_MS, sendTimeoutMs / 3);
    this.#roundTrip = roundTrip;
    this.#onSilence = onSilence;
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref();
  }

  /** Whether the process has stood still, and the broker has not answered since. */
  get isUnanswered(): boolean {
    return this.#awaitingAnswer !== undefined || Date.now() - this.#lastTickAt >= MIN_GAP_MS;
  }

  /** The answer may be behind these bytes. They prove nothing themselves: they may be from before the gap. */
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
