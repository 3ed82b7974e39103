import type { Attempt } from './attempt';
import type { Breaker, Sign } from './breaker';
import type { Incoming } from './incoming';
import { isApplicationFailure, maxAttemptsOf } from './policy';
import { Probe } from './probe';
import type { Receiver } from './receiver';
import type { Screening } from './screening';

export interface BreakerEvents {
  opened(error: unknown): void;
  closed(): void;
}

/** Where a scheduler gets messages. A pool has one for each partition. */
export interface Source {
  readonly receiver: Receiver;
  readonly screening: Screening;
  readonly takeBatch?: ((admits: (incoming: Incoming) => boolean) => Attempt[]) | undefined;
}

/** Says when a listener may begin, for a pool or a consumer: by its lanes, its breaker, and messages that must run alone. */
export class Scheduler {
  /** How many listeners may run at once. */
  lanes = 1;
  /** How many messages one listener may get. */
  batchSize = 1;
  /**
   * While messages come that may be killing the process, each is fetched and run alone, since a crash spends an
   * attempt of all that are held. A pool begins like this, as it may be restarting after one.
   */
  cautious = false;
  /** How many more listeners may begin now, where something besides the lanes limits that. */
  allowance: (() => number) | undefined;
  readonly #sources: readonly Source[];
  readonly #breaker: Breaker;
  readonly #events: BreakerEvents | undefined;
  /** The source that is asked next. */
  #turn = 0;
  /** Where a probe looks for a message other than the one that failed. */
  #lastFailed: Receiver;
  #running = 0;
  #suspect: Attempt | undefined;
  #sampling = false;
  #suspended = false;
  /** Set from when a probe is due until it has ended. */
  #probe: Probe | undefined;
  /** The wait for the next probe. */
  #timer: NodeJS.Timeout | undefined;
  #roundTimer: NodeJS.Timeout | undefined;
  /** Set for the end of a long pause, in which new messages are probed and those that have failed wait. */
  #restTimer: NodeJS.Timeout | undefined;
  /** Changes whenever the breaker's plans do, so that a wait which is under way can see that it is obsolete. */
  #plans = 0;

  /** The receivers of `sources` have the same settings, and one breaker between them. */
  constructor(sources: readonly Source[], events?: BreakerEvents) {
    this.#sources = sources;
    this.#lastFailed = (sources[0] as Source).receiver;
    this.#breaker = this.#lastFailed.breaker;
    this.#events = events;
  }

  /** Tells each receiver how many messages to hold, which is what `limitOf` says unless something is amiss. */
  want(limitOf: (receiver: Receiver) => number): void {
    const sources = this.#sources;
    const allowed = Math.ceil(((this.allowance?.() ?? Number.POSITIVE_INFINITY) * this.batchSize) / sources.length);
    const isOpen = this.#breaker.state !== 'closed';
    for (const { receiver } of sources) {
      if (isOpen)
        receiver.want(
          allowed > 0 && this.#probe?.stage === 'choosing' ? Math.min(receiver.ledger.busy, this.lanes) + 1 : 0,
          1,
        );
      else if (allowed === 0 || this.cautious) receiver.want(0, 1);
      else if (receiver.ledger.busy + allowed < limitOf(receiver)) receiver.want(receiver.ledger.busy + allowed, 1);
      else receiver.want(limitOf(receiver), Math.floor(receiver.prefetch.size / 2));
    }
    if (this.cautious && !isOpen && allowed > 0) void this.#sample();
  }

  /** What the next listener is to get, if one may begin: one message, or a batch. Follow with `ended`. */
  take(): readonly Attempt[] {
    const sources = this.#sources;
    let busyLanes = this.#running;
    for (const { receiver } of sources)
      if (receiver.ledger.concurrent) busyLanes += receiver.ledger.busy - receiver.ledger.inUse;
    const isHeld = this.#suspect || (this.#breaker.state !== 'closed' && this.#probe?.stage !== 'choosing');
    if (busyLanes >= this.lanes || isHeld || this.allowance?.() === 0) return [];
    for (let tried = 0; tried < sources.length; tried++) {
      const taken = this.#takeFrom(sources[this.#turn] as Source);
      if (taken === undefined) break;
      this.#turn = (this.#turn + 1) % sources.length;
      if (taken.length === 0) continue;
      this.#running++;
      if (this.cautious) this.#suspect = taken[0];
      this.#probe?.begin(taken);
      return taken;
    }
    return [];
  }

  /** `error` is what the listener threw, if it did. */
  ended(taken: readonly Attempt[], threw: { readonly error: unknown } | undefined): void {
    const { receiver } = taken[0] as Attempt;
    const { breaker, ledger } = receiver;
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
    const { deadLetter, redelivery } = receiver.settings;
    this.#lastFailed = receiver;
    const sign: Sign = {
      attempt,
      oneLeft: attempt > 1 && attempt === maxAttemptsOf(receiver.settings) - 1,
      // Where failures go back to the broker, each delivery of a message is new here.
      first: incoming.failures === 1 && !(deadLetter === 'broker' && failed.redelivered),
      givenUp: next?.kind === 'giveUp',
      keepsPlace: !receiver.returns.mayMove(incoming),
      expected: !next?.counts || failure?.delayMs !== undefined || redelivery.delaysMs !== undefined,
    };
    // What a lost connection has caused says nothing of the listener's health.
    if (!incoming.isStale && breaker.failed(sign)) {
      this.#events?.opened(threw ? threw.error : failure?.error);
      return this.#pause(breaker.firstPauseMs);
    }
    if (probe === undefined || probe.goOn()) return;
    // Nothing can be tried behind a message that all others must follow.
    if (breaker.probeFailed(sign) || ledger.serial) return this.#endRound(attempt);
    if (sign.keepsPlace && !this.#restTimer)
      this.#roundTimer ??= setTimeout(() => this.#endRound(attempt), breaker.roundMs);
    this.#probe = undefined;
    this.#timer = setTimeout(this.#beginProbe, breaker.gapMs);
  }

  /** Leaves the breaker as it is, with no further probe until `reset`. */
  suspend(): void {
    const breaker = this.#breaker;
    this.#cancel();
    this.#suspended = true;
    if (breaker.state === 'probing') breaker.state = 'open';
  }

  /** Closes the breaker, and lets messages flow. */
  reset(): void {
    const wasProbing = this.#breaker.state === 'probing';
    this.#cancel();
    this.#suspended = false;
    this.#breaker.close();
    for (const { receiver } of this.#sources) {
      if (wasProbing) receiver.retrier.endWaits((_, asked) => !asked);
      receiver.wake();
      receiver.lift('failing');
    }
  }

  /** Gives nothing, not even an empty array, if the other sources must wait too. */
  #takeFrom({ receiver, screening, takeBatch }: Source): Attempt[] | undefined {
    const { breaker, settings } = receiver;
    const probe = this.#probe;
    for (let next = this.#restTimer && screening.next; next && next.attempt > 1; next = screening.next)
      receiver.retrier.postpone(next);
    if (screening.capacity > 1) {
      const { next } = screening;
      if (next) this.cautious = screening.isSuspect(next);
      if (this.cautious && this.#running + screening.checks.size > 0) return undefined;
    }
    const candidate = probe && screening.next;
    if (candidate?.attempt === maxAttemptsOf(settings) && breaker.isTooEarlyFor(candidate.attempt))
      return void this.#endRound(candidate.attempt);
    if (takeBatch && !probe && !this.cautious) return takeBatch(this.#admits);
    const attempt = screening.take(this.#admits, probe?.chosen?.link === receiver.link ? probe.chosen : undefined);
    return attempt ? [attempt] : [];
  }

  readonly #admits = (incoming: Incoming): boolean => {
    const { receiver, screening } = this.#sources[this.#turn] as Source;
    if (screening.capacity === 1 || this.cautious === screening.isSuspect(incoming)) return true;
    receiver.wake();
    return false;
  };

  #recovered(): void {
    this.reset();
    this.#events?.closed();
  }

  #cancel(): void {
    clearTimeout(this.#timer);
    clearTimeout(this.#roundTimer);
    clearTimeout(this.#restTimer);
    this.#timer = this.#roundTimer = this.#restTimer = this.#probe = undefined;
    this.#plans++;
  }

  /** Other replicas need only a few seconds to take the messages, and a new message may be a healthy one. */
  #endRound(attempt: number): void {
    const breaker = this.#breaker;
    const pauseMs = breaker.endRound(attempt);
    const awayMs = breaker.automatic && !this.#lastFailed.ledger.serial ? Math.min(pauseMs, breaker.awayMs) : pauseMs;
    this.#pause(awayMs);
    if (awayMs < pauseMs) this.#restTimer = setTimeout(this.#endRest, pauseMs);
  }

  readonly #endRest = (): void => {
    this.#restTimer = undefined;
    for (const { receiver } of this.#sources) receiver.retrier.endWaits((_, asked) => !asked);
  };

  /** The wait begins when the messages are back with the broker, so that other replicas get their chance. */
  #pause(ms: number | undefined): void {
    this.#cancel();
    for (const { receiver } of this.#sources) receiver.hold('failing');
    const plans = this.#plans;
    void Promise.allSettled(this.#sources.map(({ receiver }) => receiver.cameToRest())).then(() => {
      if (plans === this.#plans && ms !== undefined && !this.#suspended) this.#timer = setTimeout(this.#beginProbe, ms);
    });
  }

  readonly #beginProbe = async (): Promise<void> => {
    const probe = new Probe(this.#lastFailed, this.lanes === 1);
    this.#probe = probe;
    this.#breaker.state = 'probing';
    for (const { receiver } of this.#sources) {
      receiver.want(0, 1);
      receiver.lift('failing');
    }
    await probe.fetch(() => this.#probe === probe);
    this.#lastFailed.wake();
  };

  /** Fetches one message from each source when there is nothing to run. Empty queues end the caution. */
  async #sample(): Promise<void> {
    const hasWork = ({ receiver, screening }: Source) =>
      receiver.ledger.inUse > 0 || screening.next !== undefined || screening.checks.size > 0;
    const delivering = this.#sources.filter(({ receiver }) => receiver.delivering);
    if (this.#sampling || delivering.length === 0 || this.#sources.some(hasWork)) return;
    this.#sampling = true;
    const empty = await Promise.all(delivering.map(({ receiver }) => this.#provesEmpty(receiver)));
    if (empty.every(Boolean)) this.cautious = false;
    this.#sampling = false;
    this.#lastFailed.wake();
  }

  async #provesEmpty(receiver: Receiver): Promise<boolean> {
    const { totals } = receiver.ledger;
    const { received } = totals;
    for (let repolls = 0; this.cautious; repolls++) {
      await receiver.driver.poll(1).catch(() => {});
      if (totals.received > received || !receiver.delivering) break;
      const pause = receiver.driver.pauseBeforeRepoll(repolls);
      if (pause === undefined) return true;
      await pause;
    }
    return false;
  }
}
