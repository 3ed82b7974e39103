export interface Delays {
  readonly initialDelayMs: number;
  readonly maxDelayMs: number;
  readonly multiplier?: number | undefined;
}

/** The wait after this many failures in a row, from 1. */
export function doublingDelay({ initialDelayMs, maxDelayMs, multiplier = 2 }: Delays, failures: number): number {
  return Math.min(maxDelayMs, initialDelayMs * Math.min(multiplier ** (failures - 1), 2 ** 40));
}

/** Up to a quarter shorter, so that the clients of a restarted broker do not all return at once. */
export function jitteredDelay(delays: Delays, failures: number): number {
  return doublingDelay(delays, failures) * (1 - Math.random() / 4);
}
