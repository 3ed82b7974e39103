import {
  abortSignal,
  argumentChecker,
  type CheckArguments,
  type CheckOptions,
  callable,
  either,
  flag,
  infinity,
  integer,
  millisecondsFrom,
  millisecondsOrInfinity,
  oneOf,
  optionChecker,
  type Rules,
} from '@rhea-jms/flow';
import { GateError } from './error';

/** How a gate stops its receivers. */
export interface GateOptions {
  /** What a stop or pause does with messages that no handler has seen. Default `'release'`. */
  readonly prefetchedOnStop?: 'release' | 'keep' | undefined;
  /** How long a held receiver stays attached. Default 5000 on Artemis, 0 on ActiveMQ Classic, elsewhere `Infinity`. */
  readonly detachAfterMs?: number | undefined;
  /** On a RabbitMQ quorum queue before 4.3, a message returned this often is kept instead. Default 2. */
  readonly maxReturns?: number | undefined;
  /** `false` fetches messages before the first `start()`, without handing them over. Default `true`. */
  readonly deferPrefetchUntilStarted?: boolean | undefined;
  /** How long the broker has to answer a drain or a detach. Default 30000. */
  readonly drainTimeoutMs?: number | undefined;
  /** No more messages are handed over while this many are unsettled, over all receivers. Default `Infinity`. */
  readonly maxUnsettled?: number | undefined;
}

/** Options of a call that waits. */
export interface WaitOptions {
  /** Ends the wait with an `ABORTED` error. What the call began goes on. */
  readonly signal?: AbortSignal | undefined;
}

/** Options of `idle()`. */
export interface IdleOptions extends WaitOptions {
  /** Ends the wait with a `TIMEOUT` error. Default 30000. */
  readonly timeoutMs?: number | undefined;
}

/** Options of `shutdown()`. */
export interface ShutdownOptions extends WaitOptions {
  /** After this long, what is unfinished counts as abandoned. Default 30000. */
  readonly timeoutMs?: number | undefined;
}

/** Options of `consume()`. */
export interface ConsumeOptions<Context> {
  /** How many calls of the handler may run at once. Default 1. */
  readonly concurrency?: number | undefined;
  /** Hears what the handler threw. Without it, the first such error on a connection gives a process warning. */
  readonly onError?: ((error: unknown, context: Context) => unknown) | undefined;
}

/** A receiver that `adopt()` has found. */
export interface FoundReceiver {
  /** The address of its source; empty if the broker is to name it. */
  readonly address: string;
  /** The name of the link. */
  readonly name: string;
  /** Whether it reads from a temporary queue, which is where replies come. */
  readonly reply: boolean;
}

/** Options of `adopt()`. */
export interface AdoptOptions {
  /** Says which receivers to gate. Default `({ reply }) => !reply`. Management and token links never get here. */
  readonly filter?: ((receiver: FoundReceiver) => boolean) | undefined;
}

export interface GateSettings {
  readonly maxUnsettled: number;
  readonly prefetchedOnStop: 'release' | 'keep';
  readonly detachAfterMs: number | undefined;
  readonly maxReturns: number;
  readonly deferPrefetchUntilStarted: boolean;
  readonly drainTimeoutMs: number;
}

export const DEFAULT_TIMEOUT_MS = 30_000;

const gateRules: Rules<GateOptions> = {
  prefetchedOnStop: oneOf('release', 'keep'),
  detachAfterMs: millisecondsOrInfinity,
  maxReturns: integer(0),
  deferPrefetchUntilStarted: flag,
  drainTimeoutMs: millisecondsFrom(1),
  maxUnsettled: either(integer(1), infinity),
};

export const consumeRules: Rules<ConsumeOptions<never>> = { concurrency: integer(1, 1_000_000), onError: callable };
export const adoptRules: Rules<AdoptOptions> = { filter: callable };
export const waitRules: Rules<WaitOptions> = { signal: abortSignal };
export const idleRules: Rules<IdleOptions> = { ...waitRules, timeoutMs: millisecondsOrInfinity };

export const checkOptions: CheckOptions = optionChecker((message) => new GateError('INVALID_OPTION', message));
export const checkArguments: CheckArguments = argumentChecker((message) => new GateError('INVALID_ARGUMENT', message));

export function settingsFrom(options: GateOptions): GateSettings {
  checkOptions('createGate()', options, gateRules);
  return {
    prefetchedOnStop: options.prefetchedOnStop ?? 'release',
    detachAfterMs: options.detachAfterMs,
    maxUnsettled: options.maxUnsettled ?? Number.POSITIVE_INFINITY,
    maxReturns: options.maxReturns ?? 2,
    deferPrefetchUntilStarted: options.deferPrefetchUntilStarted ?? true,
    drainTimeoutMs: options.drainTimeoutMs ?? DEFAULT_TIMEOUT_MS,
  };
}
