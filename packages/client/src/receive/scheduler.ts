import type { Attempt } from './attempt';
import type { Sign } from './breaker';
import type { Incoming } from './incoming';
import { isApplicationFailure, maxAttemptsOf } from './policy';
import { Probe } from './probe';
import type { Receiver } from './receiver';
import type { Screening } from './screening';

export interface BreakerEvents {
  opened(error: unknown): void;
  closed(): void;
}

/** Says when a listener may begin, for a pool or a consumer: by its lanes, its breaker, and messages that must run alone. */
export class Scheduler {
  /** How many listeners may run at once. */
  lanes = 1;
  /**
   * While messages come that may be killing the process, each is fetched and run alone, since a crash spends an
   * attempt of all that are held. A pool begins like this, as it may be restarting after one.
   */
  cautious = false;
  readonly #receiver: Receiver;
  readonly #screening: Screening;
  readonly #events: BreakerEvents | undefined;
  #running = 0;
  #suspect: Attempt | undefined;
  #sampling = false;
  #suspended = false;
  /** Set from when a probe is due until it has ended. */
  #probe: Probe | undefined;
  /** The wait for the next probe. */
  #timer: NodeJS.Timeout | undefined;
  #roundTimer: NodeJS.Timeout | undefined;
  /** Changes whenever the breaker's plans do, so that a wait which is under way can see that it is obsolete. */
  #plans = 0;

  constructor(receiver: Receiver, screening: Screening, events?: BreakerEvents) {
    this.#receiver = receiver;
    this.#screening = screening;
    this.#events = events;
  }

  /** Tells the receiver how many messages to hold, which is `limit` unless something is amiss. */
  want(limit: number, batch: number): void {
    const receiver = this.#receiver;
    if (receiver.breaker.state !== 'closed') {
      receiver.want(this.#probe?.stage === 'choosing' ? receiver.ledger.busy + 1 : 0, 1);
    } else if (this.cautious) {
      receiver.want(0, 1);
      void this.#sample();
    } else receiver.want(limit, batch);
  }

  /** What the next listener is to get, if one may begin: one message, or what `takeBatch` gives. Follow with `ended`. */
  take(takeBatch?: (admits: (incoming: Incoming) => boolean) => Attempt[]): readonly Attempt[] {
    const { ledger, breaker, settings } = this.#receiver;
    const screening = this.#screening;
    const probe = this.#probe;
    const busyLanes = this.#running + (ledger.concurrent ? ledger.busy - ledger.inUse : 0);
    if (busyLanes >= this.lanes || this.#suspect || (breaker.state !== 'closed' && probe?.stage !== 'choosing'))
      return [];
    if (screening.capacity > 1) {
      const { next } = screening;
      if (next) this.cautious = screening.isSuspect(next);
      if (this.cautious && this.#running + screening.checks.size > 0) return [];
    }
    const candidate = probe && screening.next;
    if (candidate?.attempt === maxAttemptsOf(settings) && breaker.isTooEarlyFor(candidate.attempt)) {
      this.#pause(breaker.endRound(candidate.attempt));
      return [];
    }
    let taken: Attempt[];
    if (takeBatch && !probe && !this.cautious) taken = takeBatch(this.#admits);
    else {
      const attempt = screening.take(this.#admits, probe?.chosen);
      taken = attempt ? [attempt] : [];
    }
    if (taken.length === 0) return taken;
    this.#running++;
    if (this.cautious) this.#suspect = taken[0];
    if (probe) probe.begin(taken);
    return taken;
  }

  /** `error` is what the listener threw, if it did. */
  ended(taken: readonly Attempt[], threw: { readonly error: unknown } | undefined): void {
    const { breaker, ledger } = this.#receiver;
    const probe = this.#probe?.taken === taken ? this.#probe : undefined;
    this.#running--;
    this.#suspect = undefined;
    const failed = threw
      ? taken[0]
      : taken.find(({ verdict }) => typeof verdict === 'object' && isApplicationFailure(verdict));
    if (failed === undefined) {
      breaker.succeeded();
      if (probe || (breaker.automatic && breaker.state !== 'closed' && !this.#suspended)) this.#recovered();
      return;
    }
    const { incoming, number: attempt, next, verdict } = failed;
    const failure = typeof verdict === 'object' ? verdict : undefined;
    const { deadLetter, redelivery } = this.#receiver.settings;
    const sign: Sign = {
      attempt,
      // Where failures go back to the broker, each delivery of a message is new here.
      first: incoming.failures === 1 && !(deadLetter === 'broker' && failed.redelivered),
      givenUp: next?.kind === 'giveUp',
      keepsPlace: !this.#receiver.returns.mayMove(incoming),
      expected: !next?.counts || failure?.delayMs !== undefined || redelivery.delaysMs !== undefined,
    };
    // What a lost connection has caused says nothing of the listener's health.
    if (!incoming.isStale && breaker.failed(sign)) {
      this.#events?.opened(threw ? threw.error : failure?.error);
      return this.#pause(breaker.firstPauseMs);
    }
    if (probe === undefined || probe.goOn()) return;
    // Nothing can be tried behind a message that all others must follow.
    if (breaker.probeFailed(sign) || ledger.serial) return this.#pause(breaker.endRound(attempt));
    if (sign.keepsPlace) this.#roundTimer ??= setTimeout(() => this.#pause(breaker.endRound(attempt)), breaker.roundMs);
    this.#probe = undefined;
    this.#timer = setTimeout(this.#beginProbe, breaker.gapMs);
  }

  /** Leaves the breaker as it is, with no further probe until `reset`. */
  suspend(): void {
    const { breaker } = this.#receiver;
    this.#cancel();
    this.#suspended = true;
    if (breaker.state === 'probing') breaker.state = 'open';
  }

  /** Closes the breaker, and lets messages flow. */
  reset(): void {
    const receiver = this.#receiver;
    const wasProbing = receiver.breaker.state === 'probing';
    this.#cancel();
    this.#suspended = false;
    receiver.breaker.close();
    if (wasProbing) receiver.retrier.endWaits((_, asked) => !asked);
    receiver.wake();
    receiver.lift('failing');
  }

  readonly #admits = (incoming: Incoming): boolean => {
    if (this.#screening.capacity === 1 || this.cautious === this.#screening.isSuspect(incoming)) return true;
    this.#receiver.wake();
    return false;
  };

  #recovered(): void {
    this.reset();
    this.#events?.closed();
  }

  #cancel(): void {
    clearTimeout(this.#timer);
    clearTimeout(this.#roundTimer);
    this.#timer = this.#roundTimer = this.#probe = undefined;
    this.#plans++;
  }

  /** The wait begins when the messages are back with the broker, so that other replicas get their chance. */
  #pause(ms: number | undefined): void {
    const receiver = this.#receiver;
    this.#cancel();
    receiver.hold('failing');
    const plans = this.#plans;
    const wait = () => {
      if (plans === this.#plans && ms !== undefined && !this.#suspended) this.#timer = setTimeout(this.#beginProbe, ms);
    };
    receiver.cameToRest().then(wait, wait);
  }

  readonly #beginProbe = async (): Promise<void> => {
    const receiver = this.#receiver;
    const probe = new Probe(receiver, this.lanes === 1);
    this.#probe = probe;
    receiver.breaker.state = 'probing';
    receiver.want(0, 1);
    receiver.lift('failing');
    await probe.fetch(() => this.#probe === probe);
    receiver.wake();
  };

  /** Fetches one message when there is nothing to run. An empty queue ends the caution. */
  async #sample(): Promise<void> {
    const receiver = this.#receiver;
    const { totals, inUse } = receiver.ledger;
    if (this.#sampling || inUse > 0 || !receiver.delivering || this.#screening.next || this.#screening.checks.size > 0)
      return;
    const { received } = totals;
    this.#sampling = true;
    for (let repolls = 0; this.cautious; repolls++) {
      await receiver.driver.poll(1).catch(() => {});
      if (totals.received > received || !receiver.delivering) break;
      const pause = receiver.driver.pauseBeforeRepoll(repolls);
      this.cautious = pause !== undefined;
      await pause;
    }
    this.#sampling = false;
    receiver.wake();
  }
}
