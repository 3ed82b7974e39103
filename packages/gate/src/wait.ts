import { addAbortListener } from 'node:events';
import { GateError } from './error';

/** Waits for `work`, or until `signal` aborts. */
export function abortable(call: string, work: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(new GateError('ABORTED', `${call} was aborted`, { cause: signal?.reason }));
    if (signal?.aborted) abort();
    const listener = signal && addAbortListener(signal, abort);
    work.then(() => resolve(), reject).finally(() => listener?.[Symbol.dispose]());
  });
}
