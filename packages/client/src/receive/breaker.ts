import { doublingDelay } from '../failover/back-off';

const LONGEST_PROBE_DELAY_FACTOR = 8;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Counts failures in a row, and says when to pause and when to probe. */
export class Breaker {
  state: 'closed' | 'tripped' | 'probing' = 'closed';
  failures = 0;
  /** Since it tripped. */
  failedProbes = 0;
  readonly #threshold: number;
  readonly #resumeAfterMs: number | undefined;
  readonly #onProbeDue: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(threshold: number | undefined, resumeAfterMs: number | undefined, onProbeDue: () => void) {
    this.#threshold = threshold ?? Number.POSITIVE_INFINITY;
    this.#resumeAfterMs = resumeAfterMs;
    this.#onProbeDue = onProbeDue;
  }

  succeeded(): void {
    this.failures = 0;
  }

  /** Says whether this failure trips it. */
  failed(): boolean {
    if (++this.failures < this.#threshold || this.state !== 'closed') return false;
    this.#trip();
    return true;
  }

  probeFailed(): void {
    this.failedProbes++;
    this.#trip();
  }

  /** Stays tripped, with no further probe. */
  suspend(): void {
    clearTimeout(this.#timer);
    if (this.state === 'probing') this.state = 'tripped';
  }

  reset(): void {
    clearTimeout(this.#timer);
    this.state = 'closed';
    this.failures = this.failedProbes = 0;
  }

  #trip(): void {
    this.state = 'tripped';
    const initialDelayMs = this.#resumeAfterMs;
    if (initialDelayMs === undefined) return;
    const maxDelayMs = Math.min(initialDelayMs * LONGEST_PROBE_DELAY_FACTOR, MAX_TIMER_MS);
    const probe = () => {
      this.state = 'probing';
      this.#onProbeDue();
    };
    this.#timer = setTimeout(probe, doublingDelay({ initialDelayMs, maxDelayMs }, this.failedProbes + 1));
  }
}
