import type { CreditControl } from './credit-control';
import type { Incoming, Ledger } from './ledger';

/** A pool that begins with a message that has come back this often may be restarting after a crash. */
const SUSPICIOUS_COUNT = 3;

const isSuspicious = ({ spentOnBroker, failedHere }: Incoming) => spentOnBroker >= SUSPICIOUS_COUNT && !failedHere;

/**
 * Any of the messages may be the fatal one, so their order keeps turning round, and each of the others gets to go before
 * it. It turns at every second crash, since with two replicas every other crash may be in a pool that does not isolate.
 */
function goesBackwards(candidates: readonly Incoming[]): boolean {
  const crashes = candidates.reduce((most, { spentOnBroker }) => Math.max(most, spentOnBroker), 0);
  return crashes > 0 && crashes % 4 < 2;
}

/**
 * Has a pool run its messages one at a time, with no more fetched, while one of them may be killing the process. A
 * crash spends an attempt of every message that is held, so the others must get out of its way. It is better still
 * never to fetch them: a pool that is `sampling` asks for one message at a time.
 */
export class Isolation {
  stage: 'off' | 'sampling' | 'draining' | 'on' = 'off';
  readonly #control: CreditControl;
  readonly #ledger: Ledger;
  #justStarted = true;
  #samples = false;
  #polling = false;
  #repolls = 0;
  #backwards: boolean | undefined;

  constructor(control: CreditControl, ledger: Ledger) {
    this.#control = control;
    this.#ledger = ledger;
  }

  /** Has a new pool fetch singly, until it meets an empty queue or a message that is above suspicion. */
  beginSampling(): void {
    if (this.#samples || this.#ledger.totals.received > 0) return;
    this.#samples = true;
    this.stage = 'sampling';
  }

  /** For a pool that is sampling and has nothing to run. */
  fetchSample(): void {
    const control = this.#control;
    const { totals, inUse } = this.#ledger;
    if (this.#polling || inUse > 0 || !control.delivering) return;
    this.#polling = true;
    const { received } = totals;
    const answered = async () => {
      const empty = this.stage === 'sampling' && totals.received === received && control.delivering;
      this.#repolls = empty ? this.#repolls + 1 : 0;
      const pause = empty ? control.pauseBeforeRepoll(this.#repolls - 1) : undefined;
      if (pause) await pause;
      else if (empty) this.stage = 'off';
      this.#polling = false;
      control.demandChanged();
    };
    control.poll(1).then(answered, answered);
  }

  arrived(incoming: Incoming): void {
    if (this.stage === 'sampling' && !isSuspicious(incoming)) this.stage = 'off';
  }

  /** Says whether `next` is a reason to begin, in which case it must wait. */
  begins(next: Incoming, maxAttempts: number): boolean {
    if (this.stage !== 'off') return false;
    this.#justStarted &&= isSuspicious(next);
    if (!this.#justStarted && next.attempt <= maxAttempts) return false;
    this.stage = 'draining';
    this.#backwards = undefined;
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

  /** The first with the fewest attempts, or the last with the most. With none left, the pool goes back to its lanes. */
  choose(candidates: readonly Incoming[]): Incoming | undefined {
    this.#backwards ??= goesBackwards(candidates);
    let chosen: Incoming | undefined;
    for (const candidate of candidates) {
      const fewer = chosen !== undefined && candidate.spentOnBroker < chosen.spentOnBroker;
      if (chosen === undefined || fewer !== this.#backwards) chosen = candidate;
    }
    if (chosen !== undefined) return chosen;
    this.stage = this.#samples && this.#justStarted ? 'sampling' : 'off';
    this.#control.demandChanged();
    return undefined;
  }
}
