const CHECKS_PER_TIMEOUT = 4;

/**
 * Notices a silent socket. It counts checks instead of time, so that our own blocked event loop is not mistaken for
 * silence.
 */
export class Watchdog {
  readonly #timer: NodeJS.Timeout;
  #silentChecks = 0;

  constructor(timeoutMs: number, onSilence: () => void) {
    this.#timer = setInterval(() => {
      if (++this.#silentChecks > CHECKS_PER_TIMEOUT) onSilence();
    }, timeoutMs / CHECKS_PER_TIMEOUT).unref();
  }

  heard(): void {
    this.#silentChecks = 0;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
