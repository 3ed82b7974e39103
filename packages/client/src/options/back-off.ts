import { ConfigurationError } from '../message/errors';
import { either, infinity, integer, type Rule } from './check';

interface Delays {
  readonly initialDelayMs: number;
  readonly maxDelayMs: number;
}

export const attempts: Rule = either(integer(1), infinity);

/** If only one delay is given, the inherited one is adjusted to fit it. If both are given, they must be in order. */
export function resolveDelays(subject: string, defaults: Delays, given: Partial<Delays>): Delays {
  const initialDelayMs =
    given.initialDelayMs ?? Math.min(defaults.initialDelayMs, given.maxDelayMs ?? Number.POSITIVE_INFINITY);
  const maxDelayMs = given.maxDelayMs ?? Math.max(defaults.maxDelayMs, initialDelayMs);
  if (initialDelayMs > maxDelayMs) {
    throw new ConfigurationError(
      `The option "initialDelayMs" of ${subject} (${initialDelayMs}) must not exceed "maxDelayMs" (${maxDelayMs}).`,
    );
  }
  return { initialDelayMs, maxDelayMs };
}
