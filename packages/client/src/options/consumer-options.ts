import type { Destination } from '../message/destination';
import { ConfigurationError } from '../message/errors';
import { attempts, resolveDelays } from './back-off';
import {
  checkOptions,
  either,
  flag,
  infinity,
  integer,
  milliseconds,
  millisecondsFrom,
  millisecondsOrInfinity,
  oneOf,
  type Rule,
  type Rules,
  record,
} from './check';
import { checkDestination } from './destinations';
import type { ConsumerSettings, RedeliverySettings } from './settings';

/** What happens to a message whose listener fails. */
export interface RedeliveryOptions {
  /**
   * How many times a message is tried in all before it is given up. The default is one more than the number of
   * `delaysMs` if those are set, otherwise 5 if `deadLetter` is set, and otherwise 20. With `deadLetter: 'broker'`, the
   * broker decides.
   */
  readonly maxAttempts?: number | undefined;
  /** The wait after the first failure. It doubles with each further one. Default: 100. */
  readonly initialDelayMs?: number | undefined;
  /** The longest wait. Default: 5000. */
  readonly maxDelayMs?: number | undefined;
  /** How long the message waits on the broker after each failure. Later messages overtake it meanwhile. */
  readonly delaysMs?: readonly number[] | undefined;
}

/** How messages are fetched and given back. A consumer's own values override its factory's. */
export interface DeliveryOptions {
  /**
   * How many messages to fetch ahead of the application; 0 fetches one only when it is asked for.
   * Default: 'auto', which begins with one and holds about a second's work, up to 1000.
   */
  readonly prefetch?: number | 'auto' | undefined;
  /**
   * Limits the prefetch in bytes, estimated from the messages so far. Default: 32 MiB with 'auto', and no limit with a
   * number.
   */
  readonly prefetchBytes?: number | undefined;
  /** Whether a consumer takes nothing until its connection is started. Default: true. */
  readonly deferPrefetchUntilStarted?: boolean | undefined;
  /** Whether prefetched messages go back to the broker on stop and pause, or stay here. Default: 'release'. */
  readonly prefetchedOnStop?: 'release' | 'keep' | undefined;
  /**
   * How long a stopped or paused consumer stays attached. 0 detaches before `stop()` resolves, `Infinity` never.
   * Default: 5000 on Artemis, 0 on ActiveMQ Classic, never elsewhere.
   */
  readonly detachAfterMs?: number | undefined;
  /**
   * Some brokers count every return as a failed delivery. There, a prefetched message that has been returned this many
   * times is kept instead. Default: 2.
   */
  readonly maxReturns?: number | undefined;
  /** What happens to a message whose listener fails. Default: it is tried again after 100 ms, doubling to 5 s. */
  readonly redelivery?: RedeliveryOptions | undefined;
  /**
   * The queue for messages that are given up, each with its reason and error. With 'broker', a failed message goes back
   * to the broker, whose own policy counts, delays and dead-letters it. Default: `<queue>.dead`, made on first need.
   */
  readonly deadLetter?: Destination | 'broker' | undefined;
  /** How long a listener may run before its `signal` aborts and it has failed. Default: no limit. */
  readonly listenerTimeoutMs?: number | undefined;
}

export const defaultConsumerSettings: ConsumerSettings = {
  prefetch: 'auto',
  deferPrefetchUntilStarted: true,
  prefetchedOnStop: 'release',
  detachAfterMs: undefined,
  maxReturns: 2,
  redelivery: { maxAttempts: undefined, initialDelayMs: 100, maxDelayMs: 5000 },
};

export const deliveryRules: Rules<DeliveryOptions> = {
  prefetch: either(integer(0, 2 ** 31 - 1), oneOf('auto')),
  prefetchBytes: either(integer(1), infinity),
  deferPrefetchUntilStarted: flag,
  prefetchedOnStop: oneOf('release', 'keep'),
  detachAfterMs: millisecondsOrInfinity,
  maxReturns: integer(0),
  redelivery: record,
  deadLetter: either({ ...record, expected: 'a queue' }, oneOf('broker')),
  listenerTimeoutMs: either(millisecondsFrom(1), infinity),
};

const MAX_DELAYS = 1000;
const delays: Rule = {
  expected: `an array of 1 to ${MAX_DELAYS} numbers of milliseconds`,
  accepts: (value) =>
    Array.isArray(value) &&
    value.length > 0 &&
    value.length <= MAX_DELAYS &&
    [...value].every((delayMs) => Number.isFinite(delayMs) && delayMs >= 0),
};

const redeliveryRules: Rules<RedeliveryOptions> = {
  maxAttempts: attempts,
  initialDelayMs: milliseconds,
  maxDelayMs: milliseconds,
  delaysMs: delays,
};

/** Checks `given.redelivery`. The caller checks the top level, with `deliveryRules` among its own rules. */
export function resolveConsumerSettings(
  defaults: ConsumerSettings,
  given: DeliveryOptions | undefined,
): ConsumerSettings {
  if (given === undefined) return defaults;
  const { deadLetter = defaults.deadLetter, listenerTimeoutMs = defaults.listenerTimeoutMs } = given;
  if (deadLetter !== undefined && deadLetter !== 'broker') checkDestination(deadLetter);
  return {
    prefetch: given.prefetch ?? defaults.prefetch,
    prefetchBytes: given.prefetchBytes ?? defaults.prefetchBytes,
    deadLetter,
    listenerTimeoutMs: Number.isFinite(listenerTimeoutMs) ? listenerTimeoutMs : undefined,
    deferPrefetchUntilStarted: given.deferPrefetchUntilStarted ?? defaults.deferPrefetchUntilStarted,
    prefetchedOnStop: given.prefetchedOnStop ?? defaults.prefetchedOnStop,
    detachAfterMs: given.detachAfterMs ?? defaults.detachAfterMs,
    maxReturns: given.maxReturns ?? defaults.maxReturns,
    redelivery: resolveRedelivery(defaults.redelivery, given.redelivery ?? {}),
  };
}

/**
 * A message waits either on the broker or in the client, so giving one kind of delay drops the inherited other kind.
 */
function resolveRedelivery(defaults: RedeliverySettings, given: RedeliveryOptions): RedeliverySettings {
  checkOptions('redelivery', given, redeliveryRules);
  const waitsHere = given.initialDelayMs !== undefined || given.maxDelayMs !== undefined;
  const delaysMs = given.delaysMs ? [...given.delaysMs] : waitsHere ? undefined : defaults.delaysMs;
  const maxAttempts = given.maxAttempts ?? (given.delaysMs ? given.delaysMs.length + 1 : defaults.maxAttempts);
  if (waitsHere && delaysMs) {
    throw new ConfigurationError(
      'The option "delaysMs" of redelivery takes the place of "initialDelayMs" and "maxDelayMs". Give one kind or the other.',
    );
  }
  return { maxAttempts, ...resolveDelays('redelivery', defaults, given), delaysMs };
}

/** Resolves a consumer's settings, leaving out inherited ones that do not apply to its source. */
export function settingsFor(
  defaults: ConsumerSettings,
  destination: Destination,
  given: DeliveryOptions,
  presettled = false,
): ConsumerSettings {
  const settings = resolveConsumerSettings(defaults, given);
  if (presettled && (given.deadLetter || given.redelivery?.delaysMs)) {
    throw new ConfigurationError(
      `With acknowledge: 'none' a failed message is gone, so "deadLetter" and "delaysMs" cannot apply. Use another mode.`,
    );
  }
  if (presettled) return withoutCopies(settings);
  const inherited = given.deadLetter === undefined ? settings.deadLetter : undefined;
  const readsDeadLetters =
    typeof inherited === 'object' && inherited.kind === destination?.kind && inherited.name === destination.name;
  if (!readsDeadLetters) return settings;
  // Messages in a dead-letter queue stay there, unless this consumer sets its own limit on attempts.
  return resolveConsumerSettings(withoutCopies(defaults), given);
}

export function withoutCopies(settings: ConsumerSettings): ConsumerSettings {
  const redelivery = { ...settings.redelivery, delaysMs: undefined, maxAttempts: Number.POSITIVE_INFINITY };
  return { ...settings, deadLetter: undefined, redelivery };
}
