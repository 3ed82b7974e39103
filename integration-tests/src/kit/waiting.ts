import { onTestFinished } from 'vitest';

/** Longer than any wait that should succeed, and shorter than a test's limit. */
export const PATIENCE_MS = 30_000;

/** Something for a listener to wait on. It opens by itself when the test ends. */
export function latch() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  onTestFinished(() => open());
  return { open, opened };
}

/** Shows whether a promise has settled. */
export function watch<Value>(promise: Promise<Value>) {
  const watched = { settled: false, promise };
  const note = () => {
    watched.settled = true;
  };
  promise.then(note, note);
  return watched;
}
