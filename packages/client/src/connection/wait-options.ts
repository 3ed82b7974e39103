import { abortSignal, checkOptions, type Rules } from '../options/check';

/** What every call that waits takes. */
export interface WaitOptions {
  /** Ends the wait with a `JmsError` whose code is `ABORTED`. */
  readonly signal?: AbortSignal | undefined;
}

export const waitRules: Rules<WaitOptions> = { signal: abortSignal };

export function signalOf(call: string, options: WaitOptions | undefined): AbortSignal | undefined {
  checkOptions(call, options, waitRules);
  return options?.signal;
}
