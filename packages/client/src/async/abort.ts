import { untilAborted } from '@rhea-jms/flow';
import { JmsError } from '../message/errors';

export { onAbort } from '@rhea-jms/flow';

export function abortError(signal: AbortSignal): JmsError {
  return new JmsError('The call was aborted by its signal.', { code: 'ABORTED', cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortError(signal);
}

/** Settles as `work` does, or rejects if `signal` aborts first. The work goes on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return untilAborted(work, signal, abortError);
}
