const abortCallbacks = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `callback` when the signal aborts, and returns a function that cancels this. All callbacks on a signal share
 * one listener, because Node warns when a signal has more than ten.
 */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const callbacks = abortCallbacks.get(signal) ?? new Set();
  if (callbacks.size === 0) {
    abortCallbacks.set(signal, callbacks);
    signal.addEventListener('abort', callAborted);
  }
  callbacks.add(callback);
  return () => {
    if (callbacks.delete(callback) && callbacks.size === 0) signal.removeEventListener('abort', callAborted);
  };
}

function callAborted(this: AbortSignal): void {
  for (const callback of abortCallbacks.get(this) ?? []) callback();
}

/** Settles as `work` does, or rejects with the error from `errorFor` if `signal` aborts first. The work goes on. */
export function untilAborted<T>(
  work: Promise<T>,
  signal: AbortSignal | undefined,
  errorFor: (signal: AbortSignal) => unknown,
): Promise<T> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(errorFor(signal));
    if (signal.aborted) abort();
    work.then(resolve, reject).finally(onAbort(signal, abort));
  });
}
