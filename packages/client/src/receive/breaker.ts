import { doublingDelay } from '../failover/back-off';
import type { RedeliverySettings } from '../options/settings';
import type { Outage } from './policy';

/** By default it opens when so many messages in a row fail for the first time, or so many are given up. */
const FIRST_FAILURES = 10;
const GIVE_UPS = 2;
/**
 * Fewer first failures are enough when one of those messages is down to its last attempt. They also are when one that
 * keeps its place has failed a few times, since a queue of few groups shows no further message until one is given up.
 */
const FEW_FIRST_FAILURES = 3;
const FEW_ATTEMPTS = 4;
/** A pause is this many times the message's own back-off, so that five attempts outlast half a minute's outage. */
const STRETCH = 24;
/** In units of `maxDelayMs`. */
const LONGEST_PAUSE = 6;
const LONGEST_ROUND = 2;
/** Artemis lets a group pass to another consumer only after a detach, which comes 5 s into a pause. */
const LONGEST_AWAY = 1.2;
/** In units of `initialDelayMs`: how much each failed probe widens the gap before the next, and its bound. */
const GAP_STEP = 0.02;
const LONGEST_GAP = 10;
/** In units of `resumeAfterMs`. */
const LONGEST_RESUME = 8;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface BreakerOptions {
  readonly maxSequentialMessageFailure?: number | undefined;
  readonly resumeAfterMs?: number | undefined;
}

/** A failure of a listener, as the breaker sees it. */
export interface Sign {
  readonly attempt: number;
  /** Whether it is this message's first here. */
  readonly first: boolean;
  readonly oneLeft: boolean;
  readonly givenUp: boolean;
  /** Whether the message keeps its place, so that it is not sent to the tail of the queue. */
  readonly keepsPlace: boolean;
  /** Whether it was retried at a time of the application's own choosing, or was one of a batch. */
  readonly expected: boolean;
}

/**
 * Tells an outage from poison: the two look alike until something succeeds. It reads no clock, and says how long to wait.
 *
 * While it is open, rounds of probes try one message at a time, with a short gap between them and a long pause between
 * rounds. So a healthy message behind bad ones is soon reached, while no message spends its attempts quickly. With the
 * application's own threshold, a round is one probe and spends no attempt.
 */
export class Breaker {
  state: 'closed' | 'open' | 'probing' = 'closed';
  /** Since the last success. */
  failures = 0;
  /** In this round, or with the application's own threshold since it opened. */
  failedProbes = 0;
  readonly automatic: boolean;
  readonly #options: BreakerOptions;
  readonly #delays: RedeliverySettings;
  #firstFailures = 0;
  #giveUps = 0;
  #everSucceeded = false;
  /** That of the latest failure, and the highest since a probe last gave a message up. */
  #lastAttempt = 1;
  #highestAttempt = 1;
  /** Since it opened: whether new messages have failed, as in an outage, and how long its pauses have lasted. */
  #newOnesFail = false;
  #pausedMs = 0;

  constructor(delays: RedeliverySettings, options: BreakerOptions = {}) {
    this.automatic = options.maxSequentialMessageFailure === undefined;
    this.#options = options;
    this.#delays = delays;
  }

  get outage(): Outage {
    if (this.state === 'closed') return 'none';
    return !this.automatic ? 'excusing' : this.state === 'probing' ? 'probing' : 'none';
  }

  /** The wait before the first probe. Absent if only the application may end the pause. */
  get firstPauseMs(): number | undefined {
    return this.automatic ? this.#delays.initialDelayMs : this.#options.resumeAfterMs;
  }

  /** How long a round may hold a failed message that other replicas could try. */
  get roundMs(): number {
    return Math.min(LONGEST_ROUND * this.#delays.maxDelayMs, MAX_TIMER_MS);
  }

  /** For how much of a pause it takes no message at all. */
  get awayMs(): number {
    return LONGEST_AWAY * this.#delays.maxDelayMs;
  }

  /** The wait after a failed probe that does not end its round. */
  get gapMs(): number {
    const { initialDelayMs, maxDelayMs } = this.#delays;
    return Math.min(initialDelayMs * Math.min(this.failedProbes * GAP_STEP, LONGEST_GAP), maxDelayMs);
  }

  succeeded(): void {
    this.#everSucceeded = true;
    this.failures = this.#firstFailures = this.#giveUps = 0;
  }

  /** Says whether this failure opens it. */
  failed({ attempt, first, oneLeft, givenUp, keepsPlace, expected }: Sign): boolean {
    this.failures++;
    if (this.state === 'closed') this.#lastAttempt = attempt;
    // Bad messages that were moved to the tail come round together, and must not open it again.
    if (first && !expected && (attempt === 1 || !this.#everSucceeded)) this.#firstFailures++;
    if (givenUp && !expected) this.#giveUps++;
    const threshold = this.#options.maxSequentialMessageFailure;
    const persists = oneLeft || (keepsPlace && attempt >= FEW_ATTEMPTS);
    const enough = persists && !expected ? FEW_FIRST_FAILURES : FIRST_FAILURES;
    const outage = threshold ? this.failures >= threshold : this.#firstFailures >= enough || this.#giveUps >= GIVE_UPS;
    if (!outage || this.state !== 'closed') return false;
    this.state = 'open';
    this.#newOnesFail = this.#firstFailures >= enough;
    return true;
  }

  /** Whether a last attempt must wait for a further pause, as when its message had used the others before it opened. */
  isTooEarlyFor(lastAttempt: number): boolean {
    return this.automatic && lastAttempt > 1 && this.#newOnesFail && this.#pausedMs < this.#pauseAfter(lastAttempt);
  }

  /** Says whether the round is over: the queue has come round, or a group has lost a message. */
  probeFailed({ attempt, givenUp, keepsPlace }: Sign): boolean {
    const cameRound = !keepsPlace && !givenUp && attempt > Math.max(this.#lastAttempt, this.#highestAttempt);
    this.#lastAttempt = attempt;
    this.failedProbes++;
    this.#newOnesFail ||= attempt === 1 && !givenUp;
    this.#highestAttempt = givenUp ? 1 : Math.max(this.#highestAttempt, attempt);
    return !this.automatic || cameRound || (keepsPlace && givenUp);
  }

  /** Gives the pause after a round whose last probe was this attempt of its message. */
  endRound(attempt: number): number {
    const { resumeAfterMs } = this.#options;
    this.state = 'open';
    if (this.automatic) this.failedProbes = 0;
    const pauseMs = resumeAfterMs
      ? resumeAfterMs * Math.min(2 ** this.failedProbes, LONGEST_RESUME)
      : this.#pauseAfter(attempt);
    this.#pausedMs += pauseMs;
    return Math.min(pauseMs, MAX_TIMER_MS);
  }

  #pauseAfter(attempt: number): number {
    return Math.min(STRETCH * doublingDelay(this.#delays, attempt), LONGEST_PAUSE * this.#delays.maxDelayMs);
  }

  close(): void {
    this.succeeded();
    this.state = 'closed';
    this.#newOnesFail = false;
    this.#pausedMs = 0;
    this.failedProbes = 0;
    this.#highestAttempt = 1;
  }
}
