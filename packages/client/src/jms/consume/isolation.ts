import type { CreditControl } from './credit-control';
import type { Incoming, Ledger } from './ledger';

/** A pool that begins with a message that has come back this often may be restarting after a crash. */
const SUSPICIOUS_COUNT = 3;

/**
 * Has a pool run its messages one at a time, with no more fetched, while one of them may be killing the process. A
 * crash spends an attempt of every message that is held, so the others must get out of its way.
 */
export class Isolation {
  stage: 'off' | 'draining' | 'on' = 'off';
  readonly #control: CreditControl;
  readonly #ledger: Ledger;
  #justStarted = true;

  constructor(control: CreditControl, ledger: Ledger) {
    this.#control = control;
    this.#ledger = ledger;
  }

  /** Says whether `next` is a reason to begin, in which case it must wait. */
  begins(next: Incoming, maxAttempts: number): boolean {
    if (this.stage !== 'off') return false;
    this.#justStarted &&= next.spentOnBroker >= SUSPICIOUS_COUNT && !next.failedHere;
    if (!this.#justStarted && next.attempt <= maxAttempts) return false;
    this.stage = 'draining';
    this.#control.demandChanged();
    const drained = () => {
      this.stage = 'on';
      this.#control.demandChanged();
    };
    this.#control.quiet().then(drained, drained);
    return true;
  }

  /** Whether no listener may begin now. */
  get waits(): boolean {
    return this.stage === 'draining' || (this.stage === 'on' && this.#ledger.inUse > 0);
  }

  /** The message with the fewest attempts. With none left, the pool goes back to its lanes. */
  choose(candidates: readonly Incoming[]): Incoming | undefined {
    let chosen: Incoming | undefined;
    for (const candidate of candidates) {
      const count = candidate.spentOnBroker;
      // Among equals the direction turns with each crash, so a message behind the fatal one comes before it next time.
      if (!chosen || count < chosen.spentOnBroker || (count === chosen.spentOnBroker && count % 2 === 0 && count > 0))
        chosen = candidate;
    }
    if (chosen !== undefined) return chosen;
    this.stage = 'off';
    this.#control.demandChanged();
    return undefined;
  }
}
