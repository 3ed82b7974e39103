/** What follows a failure, and how a message may go back to its broker. Nothing here has a state or an effect. */
import { doublingDelay } from '../failover/back-off';
import type { DeadLetterReason } from '../message/dead-letter';
import type { ConsumerSettings } from '../options/settings';

const ATTEMPTS_WITH_DEAD_LETTER = 5;
const ATTEMPTS_BY_DEFAULT = 20;
/** The share of a queue's delivery limit that a message may use. The rest is room for crashes while it is copied. */
const USABLE_SHARE = 0.8;
/** A message that reaches the application this soon has not waited for its turn. */
const HAND_OVER_MS = 100;

/**
 * Why a message was not acknowledged. `excused` is one that shared a batch, a transaction or an outage with the real
 * cause. `invalid` does not fit its schema, and `fatal` seems to kill the process that handles it, or has
 * outlasted the broker's consumer timeout in its last attempt.
 */
export type Cause =
  'threw' | 'retry' | 'recover' | 'loop' | 'release' | 'reject' | 'excused' | 'invalid' | 'unreadable' | 'fatal';

export interface Failure {
  readonly cause: Cause;
  readonly error?: unknown;
  /** The wait that the application asked for. */
  readonly delayMs?: number | undefined;
}

/** What is known of a message that has failed. */
export interface Standing {
  /** The number of the attempt that has failed, from 1. */
  readonly attempt: number;
  /** Whether it has failed before with this consumer. */
  readonly failedBefore: boolean;
  /** Whether it can go back to the broker at once, and lose neither its count nor its place in an order. */
  readonly returnsFreely: boolean;
  readonly lifetimeLeftMs: number;
  /** It is a request whose requestor can be told why it was given up. */
  readonly awaited?: boolean;
}

/** `probed` waits for the end of the breaker's round, or moves to the tail of its queue. */
export type Next =
  | { readonly kind: 'waitHere' | 'waitOnBroker' | 'return'; readonly ms: number; readonly counts: boolean }
  | { readonly kind: 'probed'; readonly counts: true }
  | { readonly kind: 'giveUp'; readonly reason: DeadLetterReason; readonly counts: true };

/** What the breaker makes of a listener's failure: nothing special, a probe that counts, or no fault of the message. */
export type Outage = 'none' | 'probing' | 'excusing';

export type Rules = Pick<ConsumerSettings, 'redelivery' | 'deadLetter'>;

export function maxAttemptsOf({ redelivery, deadLetter }: Rules): number {
  if (deadLetter === 'broker') return redelivery.maxAttempts ?? Number.POSITIVE_INFINITY;
  return redelivery.maxAttempts ?? (deadLetter ? ATTEMPTS_WITH_DEAD_LETTER : ATTEMPTS_BY_DEFAULT);
}

/** The longest that a message waits with its consumer between two attempts, unless the application asks for more. */
export function longestBackOffMs(rules: Rules): number {
  const failures = maxAttemptsOf(rules) - 1;
  return failures === 0 || rules.redelivery.delaysMs ? 0 : doublingDelay(rules.redelivery, failures);
}

/**
 * Whether the application is to blame for a message that the broker took back after `heldMs`. The broker's clock also
 * ran for the `waitedMs` in the buffer or in a back-off.
 */
export function hadFullTime(waitedMs: number, heldMs: number): boolean {
  return waitedMs <= Math.max(HAND_OVER_MS, heldMs / 10);
}

/** Whether the application tried the message and could not handle it. Only that can be a sign of an outage. */
export function isApplicationFailure({ cause }: Failure): boolean {
  return cause === 'threw' || cause === 'retry' || cause === 'recover';
}

export function afterFailure(failure: Failure, standing: Standing, rules: Rules, outage: Outage = 'none'): Next {
  const { cause, delayMs } = failure;
  const { attempt } = standing;
  const { delaysMs } = rules.redelivery;
  const toBroker = rules.deadLetter === 'broker';
  const inOutage = isApplicationFailure(failure) && delayMs === undefined ? outage : 'none';
  if (cause === 'excused' || inOutage === 'excusing') return { kind: 'waitHere', ms: 0, counts: false };
  if (cause === 'reject') return giveUp('rejected');
  if (cause === 'unreadable' && !toBroker) return giveUp('unreadable');
  const counts = cause !== 'release';
  if (cause === 'fatal' || (counts && attempt >= maxAttemptsOf(rules))) return giveUp('attempts');
  if (!counts && !delayMs) return { kind: standing.returnsFreely ? 'return' : 'waitHere', ms: 0, counts };
  if (delaysMs) {
    const ms = delayMs ?? (delaysMs[Math.min(attempt, delaysMs.length) - 1] as number);
    return ms < standing.lifetimeLeftMs ? { kind: 'waitOnBroker', ms, counts } : giveUp('expired');
  }
  if (inOutage === 'probing') return { kind: 'probed', counts: true };
  // The first recover() or rollback() is part of many a healthy program.
  const backOffMs = cause === 'recover' && !standing.failedBefore ? 0 : doublingDelay(rules.redelivery, attempt);
  const ms = delayMs ?? backOffMs;
  // It would expire during the wait, and its requestor would learn nothing but that.
  if (standing.awaited && counts && ms >= standing.lifetimeLeftMs) return giveUp('expired');
  return { kind: toBroker && counts ? 'return' : 'waitHere', ms, counts };
}

function giveUp(reason: DeadLetterReason): Next {
  return { kind: 'giveUp', reason, counts: true };
}

/** The count at which a message is replaced by a copy, so that its queue never drops it. */
export function copyAtCount(deliveryLimit: number): number {
  return Math.min(deliveryLimit, Math.max(2, Math.floor(deliveryLimit * USABLE_SHARE)));
}

/** What is known of a buffered message whose reader has stopped, paused or closed. */
export interface Leaving {
  /** `unacknowledged`: the application had it to the end. */
  readonly state: 'unseen' | 'failed' | 'unacknowledged';
  /** The deliveries that the broker holds against it. Absent where the broker counts and does not show that. */
  readonly counted: number | undefined;
  /** Whether the broker counts even a return that is no failure. */
  readonly everyReturnCounts: boolean;
  readonly deliveryLimit: number;
  /** Whether a copy can take its place, and whether any order would suffer from that. */
  readonly copy: 'impossible' | 'reorders' | 'harmless';
}

/** `maxReturns` is low because a limit that a policy sets cannot be seen. */
export function wayBack(
  { state, counted, everyReturnCounts, deliveryLimit, copy }: Leaving,
  why: 'stop' | 'breaker' | 'close',
  { maxReturns, deadLetter }: Pick<ConsumerSettings, 'maxReturns' | 'deadLetter'>,
): 'keep' | 'released' | 'failed' | 'copy' {
  if (deadLetter === 'broker' && state !== 'unseen') return 'failed';
  // At the tail it keeps its count, and lets the next probe try another message.
  if (why === 'breaker' && state === 'failed' && copy === 'harmless') return 'copy';
  if (counted === undefined) return 'released';
  const nearLimit = counted >= copyAtCount(deliveryLimit);
  const spent = nearLimit || counted >= maxReturns;
  if (everyReturnCounts && spent) {
    if (why !== 'stop' && copy === 'harmless' && counted > 0) return 'copy';
    if (why !== 'close') return 'keep';
    if (nearLimit && copy !== 'impossible') return 'copy';
  }
  return (state === 'unacknowledged' && !nearLimit) || (state === 'failed' && !spent) ? 'failed' : 'released';
}
