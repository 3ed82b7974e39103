import { GateError, kindOf } from './error';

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

type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

export const DEFAULT_TIMEOUT_MS = 30_000;
// Node runs a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const isDelay = (value: unknown) => typeof value === 'number' && value >= 0 && value <= LONGEST_TIMER_MS;
const delayOrNever: Rule = [
  `0 to ${LONGEST_TIMER_MS} milliseconds, or Infinity`,
  (value) => isDelay(value) || value === Number.POSITIVE_INFINITY,
];

const countOrAny: Rule = [
  'a whole number from 1, or Infinity',
  (value) => (Number.isInteger(value) && Number(value) >= 1) || value === Number.POSITIVE_INFINITY,
];
const aFunction: Rule = ['a function', (value) => typeof value === 'function'];

const gateRules: Record<keyof GateOptions, Rule> = {
  prefetchedOnStop: ["'release' or 'keep'", (value) => value === 'release' || value === 'keep'],
  detachAfterMs: delayOrNever,
  maxReturns: ['a whole number from 0', (value) => Number.isInteger(value) && Number(value) >= 0],
  deferPrefetchUntilStarted: ['true or false', (value) => typeof value === 'boolean'],
  drainTimeoutMs: [`1 to ${LONGEST_TIMER_MS} milliseconds`, (value) => isDelay(value) && Number(value) >= 1],
  maxUnsettled: countOrAny,
};

export const consumeRules: Record<keyof ConsumeOptions<never>, Rule> = {
  concurrency: ['a whole number from 1 to 1000000', (value) => countOrAny[1](value) && Number(value) <= 1_000_000],
  onError: aFunction,
};

export const adoptRules: Record<keyof AdoptOptions, Rule> = { filter: aFunction };

export const waitRules: Record<keyof WaitOptions, Rule> = {
  signal: ['an AbortSignal', (value) => value instanceof AbortSignal],
};

export const idleRules: Record<keyof IdleOptions, Rule> = { ...waitRules, timeoutMs: delayOrNever };

export function checkOptions(call: string, options: unknown, rules: Record<string, Rule>): void {
  const refusal = (reason: string) => new GateError('INVALID_OPTION', `${call}: ${reason}`);
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw refusal(`the options must be an object, not ${kindOf(options)}`);
  }
  for (const [name, value] of Object.entries(options)) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) throw refusal(`unknown option "${name}"; the options are ${Object.keys(rules).join(', ')}`);
    const [expected, accepts] = rule;
    if (value !== undefined && !accepts(value)) throw refusal(`option "${name}" must be ${expected}`);
  }
}

export function settingsFrom(options: GateOptions): GateSettings {
  checkOptions('createGate', options, gateRules);
  return {
    prefetchedOnStop: options.prefetchedOnStop ?? 'release',
    detachAfterMs: options.detachAfterMs,
    maxUnsettled: options.maxUnsettled ?? Number.POSITIVE_INFINITY,
    maxReturns: options.maxReturns ?? 2,
    deferPrefetchUntilStarted: options.deferPrefetchUntilStarted ?? true,
    drainTimeoutMs: options.drainTimeoutMs ?? DEFAULT_TIMEOUT_MS,
  };
}
